/* --sweep: the product of lists of values, each point of which is a set of settings. */
#ifndef BRIO_JOB_PARSE_SWEEP_H
#define BRIO_JOB_PARSE_SWEEP_H

#include "job/parse/script.h"

#define MOST_POINTS 4096

struct sweep {
	VEC(setting_list) axes; /* each holds one option, with its values in turn */
	const char *section;	/* the name of the job that they are limited to; NULL for all */
};

/* Reads OPTION=VALUE. The origin is the flag, for messages. */
int setting_parse(struct pool *pool, struct expansion *expansion, const char *text,
		  const char *origin, struct setting *setting, struct error *err);

/* Reads [SECTION:]OPTION=LIST, in which FIRST..LAST doubles. */
int sweep_add_axis(struct pool *pool, struct expansion *expansion, struct sweep *sweep,
		   const char *text, struct error *err);

/* 1 if there is no axis. */
size_t sweep_points(const struct sweep *sweep);

/* The last axis varies fastest. */
setting_list sweep_point(struct pool *pool, const struct sweep *sweep, size_t point);

#endif
