/* The normal report's table of the operations of file_ops. */
#include <inttypes.h>

#include "report/additions.h"
#include "report/runs/grid.h"
#include "result/figures.h"

static void add_operation(struct grid *grid, const struct job_result *job, unsigned op)
{
	const struct file_op_result *own = &job->file_ops[op];
	const struct subject subject = { .direction = FIRST_FILE_OP + op };
	struct pool *pool = grid->pool;

	(void)vec_push(pool, &grid->rows);
	add_job_cell(grid, job);
	add_cell(grid, "operation", false, file_op_name(op));
	add_cell(grid, "count", true, pool_printf(pool, "%" PRIu64, own->count));
	add_cell(grid, "errors", true, pool_printf(pool, "%" PRIu64, own->errors));
	add_cell(grid, "files/s", true,
		 own->count ? rate_words(pool, &subject, "files/s", file_ops_per_sec(job, op))
			    : "-");
	add_figure_cell(grid, "bandwidth", METRIC_BANDWIDTH,
			per_second(own->bytes, job->ddir[file_op_ddir(op)].runtime_ns));
	add_latency_cells(grid, "mean lat", &own->lat);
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
