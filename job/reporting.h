/* What a job asks of its report, and the steady state that may end it: options and policy. */
#ifndef BRIO_JOB_REPORTING_H
#define BRIO_JOB_REPORTING_H

#include "stats/result.h"

struct reporting_options {
	bool stats;
	unsigned unified_rw_reporting, unit_base;
	struct steady_goal steady;
};

struct reporting_policy {
	bool hidden;		   /* its figures are left out of the report */
	struct steady_goal steady; /* all zero if it has none */
};

struct plan;
struct planner;

extern const struct value_type steadystate_value;

int plan_reporting(struct planner *planner, struct plan *plan);

#endif
