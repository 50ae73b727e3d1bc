/* A flag may name an option of an external engine that only a later flag, or a job file, loads. */
#ifndef BRIO_CLI_PRELOAD_H
#define BRIO_CLI_PRELOAD_H

#include "job/parse/expansion.h"

/*
 * Loads the external engines that the arguments and their job files name, and says whether that
 * added any option. It sets the error only for an engine that does not load.
 */
bool preload_engines(struct pool *pool, struct expansion *expansion, char **arguments,
		     struct error *err);

#endif
