/* A rule of --fail-if: [JOB:][DIRECTION.]METRIC, then < or >, then a change or a limit. */
#ifndef BRIO_REPORT_RUNS_RULE_H
#define BRIO_REPORT_RUNS_RULE_H

#include "lib/error.h"
#include "lib/table.h"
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

	/* Only from a job option: */
	const char *origin; /* "db.fio:7" */
	const char *words;  /* the source of the limit, or the name of the figure */
	text_list jobs;	    /* those that have the option */
	struct table job_names;
};

typedef VEC(struct rule) rule_list;

int rule_parse(struct pool *pool, const char *text, struct rule *rule, struct error *err);

/* The part before the < or > alone. */
int rule_parse_figure(struct pool *pool, const char *text, struct rule *rule, struct error *err);
void rule_add_job(struct pool *pool, struct rule *rule, const char *job);

/* For a message: "--fail-if=iops<50", or "db.fio:7: fail_if=iops<50". */
const char *rule_location(struct pool *pool, const struct rule *rule);
const char *rule_source(const struct rule *rule);
/*
 * For a rule that covers nothing. Fails with a hint if what was read as the job's name looks like a
 * direction, as in fsync.p99. Otherwise returns 0.
 */
int rule_check_direction(struct pool *pool, const struct rule *rule, struct error *err);

static inline bool is_same_metric(struct metric a, struct metric b)
{
	return a.kind == b.kind && a.percent == b.percent;
}

bool rule_covers_job(const struct rule *rule, const char *job);
/*
 * A rule that names no direction covers the syncs too, if it is about latency. Of file_ops, "read"
 * is the operation of that name, and "write" is each one that changes the tree.
 */
bool rule_covers(const struct rule *rule, const char *job, unsigned direction);

#endif
