/* A rule of --fail-if: [JOB:][DIRECTION.]METRIC, then < or >, then a change or a limit. */
#ifndef BRIO_REPORT_RUNS_RULE_H
#define BRIO_REPORT_RUNS_RULE_H

#include "lib/error.h"
#include "report/runs/summary.h"

#define ANY_DIRECTION DIRECTION_COUNT

struct rule {
	const char *text;
	const char *condition; /* its end, from the < or > */
	const char *job;       /* NULL for all */
	unsigned direction;
	struct metric metric;
	bool fails_above;
	bool is_relative;
	double limit; /* a ratio if it is relative, such as 0.9; otherwise in the metric's unit */
};

typedef VEC(struct rule) rule_list;

int rule_parse(struct pool *pool, const char *text, struct rule *rule, struct error *err);

/* A rule that names no direction covers the syncs too, if it is about latency. */
bool rule_covers(const struct rule *rule, const char *job, unsigned direction);

#endif
