/* The patterns of a command. Each is read and kept once, however many jobs and runs use it. */
#ifndef BRIO_JOB_PARSE_PATTERNS_H
#define BRIO_JOB_PARSE_PATTERNS_H

#include "job/parse/script.h"

/* The pool and the text must last as long as the expansion. */
int pattern_get(struct pool *pool, struct expansion *expansion, const char *text,
		struct pattern *pattern, struct error *err);

#endif
