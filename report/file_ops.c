/* The normal report's table of the operations of file_ops. */
#include <inttypes.h>

#include "report/additions.h"
#include "report/runs/grid.h"
#include "result/figures.h"

static void add_figure(struct grid *grid, const char *title, enum metric_kind kind, double value)
{
	add_cell(grid, title, true, value > 0 ? label_metric(kind, value).text : "-");
}

static void add_operation(struct grid *grid, const struct job_result *job, unsigned op)
{
	static const double percentiles[] = { 50, 99, 99.9 };
	const struct file_op_result *own = &job->file_ops[op];
	const struct subject subject = { .direction = FIRST_FILE_OP + op };
	struct pool *pool = grid->pool;

	(void)vec_push(pool, &grid->rows);
	add_cell(grid, "job", false,
		 job->host && *job->host ? pool_printf(pool, "%s on %s", job->name, job->host)
					 : job->name);
	add_cell(grid, "operation", false, file_op_name(op));
	add_cell(grid, "count", true, pool_printf(pool, "%" PRIu64, own->count));
	add_cell(grid, "errors", true, pool_printf(pool, "%" PRIu64, own->errors));
	add_cell(grid, "files/s", true,
		 own->count ? rate_words(pool, &subject, "files/s", file_ops_per_sec(job, op))
			    : "-");
	add_figure(grid, "bandwidth", METRIC_BANDWIDTH,
		   per_second(own->bytes, job->ddir[file_op_ddir(op)].runtime_ns));
	add_figure(grid, "mean lat", METRIC_MEAN_LATENCY, latency_mean_ns(&own->lat.sums));
	for (const double *p = percentiles; p < percentiles + ARRAY_SIZE(percentiles); p++)
		add_figure(grid, pool_printf(pool, "p%g", *p), METRIC_PERCENTILE,
			   own->lat.sums.count >= samples_for_percentile(*p)
				   ? (double)percentile_ns(&own->lat, *p)
				   : 0);
	add_figure(grid, "max", METRIC_MAX_LATENCY, (double)own->lat.sums.max_ns);
}

void print_file_ops(FILE *out, const struct result *result)
{
	struct pool pool = { 0 };
	struct grid grid = { .pool = &pool };

	for (size_t i = 0; i < entry_count(result); i++)
		for_each_file_op(op)
			if (file_op_is(op, entry_at(result, i)->named_file_ops))
				add_operation(&grid, entry_at(result, i), op);
	if (grid.rows.count)
		fputs("\nFile operations:\n", out);
	grid_print(out, &grid);
	pool_free(&pool);
}
