/* The totals of a command's jobs in Prometheus's text format. doc/logs.md lists the metrics. */
#ifndef BRIO_REPORT_METRICS_H
#define BRIO_REPORT_METRICS_H

#include "lib/table.h"
#include "report/progress.h"

/* Jobs with the same labels add up, over all the runs of the command. Zeroed, it is empty. */
struct metrics {
	struct pool pool;
	struct table by_labels;
	VEC(struct metric_totals *) totals;
};

void metrics_add(struct metrics *metrics, const struct run_name *run,
		 const struct progress *progress);
/* All but brio_running, which the writer of the file adds. */
void metrics_print(FILE *out, const struct metrics *metrics);
void metrics_print_running(FILE *out, bool is_running);

#endif
