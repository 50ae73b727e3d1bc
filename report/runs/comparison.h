/* Sets new runs against base runs, or against limits alone, and judges them by rules. */
#ifndef BRIO_REPORT_RUNS_COMPARISON_H
#define BRIO_REPORT_RUNS_COMPARISON_H

#include "report/runs/rule.h"
#include "stats/ranks.h"

struct side {
	const char *name;
	result_list runs;
};

/* What `brio check` runs. */
struct profile {
	const char *name; /* NULL for any other command */
	bool is_built_in;
	rule_list figures; /* those that have names, and no condition */
};

struct comparison_request {
	struct side base, new; /* with no name, there is no base: only limits are judged */
	rule_list rules;       /* with none, a drop of 10% in throughput fails */
	bool paired;	       /* the Nth runs of the sides were made one after the other */
	bool is_cut_short;     /* not all the planned runs were made */
	bool trusts_few_runs, trusts_environments;
	enum gate inconclusive_is; /* for the exit status */
	struct profile profile;
};

static inline bool has_limits(const struct comparison_request *request)
{
	return request->rules.count || request->profile.name;
}

/* One figure, under one rule or none. */
struct change {
	const struct subject *subject;	    /* of the new side */
	const struct subject *base_subject; /* NULL if no base has the figure */
	struct metric metric;
	struct spread base, new;
	bool paired;		 /* each run has its partner on the other side */
	struct shift shift;	 /* only if there is a base */
	const struct rule *rule; /* NULL if it is only shown */
	enum gate verdict;
};

typedef VEC(struct change) change_list;

/* Of the points of a sweep that meet every rule, the one with the most throughput for a job. */
struct best_point {
	const struct subject *subject;
	double ios_per_sec, bytes_per_sec;
};

struct profile_figure {
	const struct subject *subject;
	struct metric metric;
	const char *name;
	double value; /* 0 with too few samples */
	const struct rule *rule;
};

/* What the sentence of `brio check` rests on. */
struct fitness {
	struct profile_figure deciding; /* its rule is NULL if there is none */
	VEC(struct profile_figure) figures;
};

struct comparison {
	struct comparison_request request;
	change_list changes;
	VEC(const char *) notes; /* sentences: what differs, and why there is no verdict */
	VEC(struct best_point) best_points;
	bool has_sought_best; /* it is a whole sweep, with rules */
	enum gate verdict;
	const char *error;    /* a side's I/O or verify errors, which prevent a verdict; or NULL */
	const char *method;   /* "20 interleaved pairs" */
	const char *headline; /* a sentence that starts with the verdict */
	struct fitness fitness;
};

/*
 * Fails if the sides share nothing, a rule has nothing to judge, or a side mixes workloads. The
 * comparison is then still whole, and says so, so that the runs can be saved.
 */
int compare(struct pool *pool, const struct comparison_request *request,
	    struct comparison *comparison, struct error *err);

/* "read.p99" */
struct label figure_name(const struct change *change);
/* "-21.0%" or, if it has an interval, "-21.0% (-25.1% to -17.3%)" */
const char *shift_words(struct pool *pool, const struct shift *shift);
/* "db read.iops changed by -21.0% (-25.1% to -17.3%)" */
const char *change_words(struct pool *pool, const struct change *change);
/* The smallest change for the worse that these runs could tell from none. */
double detectable_ratio(const struct change *change);
/* What a verdict counts as, under --on-inconclusive. */
enum gate gate_outcome(const struct comparison *comparison, enum gate verdict);
/* "pass", "inconclusive" or "regression"; "" for a figure that is not judged. */
const char *gate_name(enum gate gate);
/* For people: a figure beyond an absolute limit is "limit missed", and a check is "fit" or not. */
const char *change_verdict_name(const struct change *change);
const char *comparison_verdict_name(const struct comparison *comparison);

static inline bool misses_limit(const struct change *change)
{
	return change->verdict == GATE_REGRESSION && change->rule && !change->rule->is_relative;
}

/* Whether any figure is worse than its base, beyond a rule. */
bool has_regression(const struct comparison *comparison);

#endif
