/* The patterns of a command. Each is read and kept once, however many jobs and runs use it. */
#ifndef BRIO_JOB_PARSE_PATTERNS_H
#define BRIO_JOB_PARSE_PATTERNS_H

#include "job/parse/script.h"
#include "sys/host.h"

/* The pool and the text must last as long as the expansion. */
int pattern_get(struct pool *pool, struct expansion *expansion, const char *text,
		struct pattern *pattern, struct error *err);

/* Fails, having read no file, if the script's patterns would not fit beside what the pool holds. */
int patterns_check_room(const struct pool *pool, const struct script *script,
			struct memory_ceiling ceiling, struct error *err);

#endif
