/* Checks a job's options, before any request. */
#ifndef BRIO_ENGINES_HTTP_CHECK_H
#define BRIO_ENGINES_HTTP_CHECK_H

#include "engines/http/options.h"

#define SSE_KEY_BYTES 32

int check_for_blocks(void *config, struct engine_setup *setup, struct error *err);
int check_for_file_ops(void *config, struct engine_setup *setup, struct error *err);

#endif
