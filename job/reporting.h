/* What a job asks of its report, and the steady state that may end it. */
#ifndef BRIO_JOB_REPORTING_H
#define BRIO_JOB_REPORTING_H

#include "result/result.h"

struct reporting_policy {
	bool hidden;		   /* its figures are left out of the report */
	struct steady_goal steady; /* all zero if it has none */
};

#endif
