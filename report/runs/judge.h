/* What the steps of a comparison share. Private to report/runs/. */
#ifndef BRIO_REPORT_RUNS_JUDGE_H
#define BRIO_REPORT_RUNS_JUDGE_H

#include "lib/table.h"
#include "report/runs/comparison.h"

struct judge {
	struct pool *pool;
	struct comparison *c;
	const struct comparison_request *request;
	struct summary base, new;
	bool *rule_used;
	struct table unmet_points; /* of a sweep: a rule fails there, or cannot be judged */
	bool is_partial;	   /* a run failed or was cut short, so nothing can be judged */
	bool is_unlike;		   /* the machines differ, so no change can be */
	bool has_gap;		   /* something that should be judged is missing on one side */
	bool is_refused;	   /* the comparison itself is an error */
	bool uses_schedule, lacks_schedule; /* for a paced job; one side has none */
	size_t runs_needed; /* pairs, or runs on each side; 0 unless there were too few for a rule
			     */
};

#define note(j, ...) (*vec_push((j)->pool, &(j)->c->notes) = pool_printf((j)->pool, __VA_ARGS__))

/* Each notes what differs between the sides, which both have runs (differences.c). */
void note_options(struct judge *j);
/* Returns whether the machines differ. */
bool note_environments(struct judge *j);
/* Fails if one name has different workloads, whose median would mean nothing. */
int check_runs_alike(struct pool *pool, const struct summary *summary, struct error *err);

/*
 * Turns a regression that may be chance, given all that is judged, into an inconclusive change. If
 * the runs are too few for a verdict, it sets runs_needed (significance.c).
 */
void check_significance(struct judge *j);

/* In a sweep with rules, finds and notes the best points that are not ruled out (best_point.c). */
void find_best_points(struct judge *j);
void rule_out_point(struct judge *j, const struct subject *subject);

/* Gives the comparison its method, verdict and headline, and the notes on them (conclusion.c). */
void conclude(struct judge *j);

/* The runs as a sweep over their hosts, so that each host is judged alone (fitness.c). */
result_list runs_by_host(struct pool *pool, result_list runs);
/* Turns the verdict and the headline of limits into those of `brio check`. */
void judge_fitness(struct judge *j);

#endif
