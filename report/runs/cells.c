/* The cells that the tables of file operations and of replies share. */
#include "report/runs/grid.h"
#include "result/figures.h"

void add_figure_cell(struct grid *grid, const char *title, enum metric_kind kind, double value)
{
	add_cell(grid, title, true, value > 0 ? label_metric(kind, value).text : "-");
}

void add_job_cell(struct grid *grid, const struct job_result *job)
{
	add_cell(grid, "job", false,
		 job->host && *job->host ? pool_printf(grid->pool, "%s on %s", job->name, job->host)
					 : job->name);
}

void add_latency_cells(struct grid *grid, const char *mean_title,
		       const struct latency_result *latency)
{
	static const double percentiles[] = { 50, 99, 99.9 };

	add_figure_cell(grid, mean_title, METRIC_MEAN_LATENCY, latency_mean_ns(&latency->sums));
	for (const double *p = percentiles; p < percentiles + ARRAY_SIZE(percentiles); p++)
		add_figure_cell(grid, pool_printf(grid->pool, "p%g", *p), METRIC_PERCENTILE,
				latency->sums.count >= samples_for_percentile(*p)
					? (double)percentile_ns(latency, *p)
					: 0);
	add_figure_cell(grid, "max", METRIC_MAX_LATENCY, (double)latency->sums.max_ns);
}
