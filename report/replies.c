/* The table of a server's replies: their counts by status, and the time to the first byte. */
#include <inttypes.h>

#include "report/additions.h"
#include "report/fact_words.h"
#include "report/runs/grid.h"

static void add_entry(struct grid *grid, const struct result *result, const struct job_result *job)
{
	struct pool *pool = grid->pool;
	text_list counts = { 0 };

	vec_for_each(status, &job->replies.statuses)
		*vec_push(pool, &counts) =
			pool_printf(pool, "%s=%s", status->name, fact_words(pool, status));
	(void)vec_push(pool, &grid->rows);
	add_job_cell(grid, job);
	vec_for_each(name, &result->swept)
		add_cell(grid, *name, false, option_text_of(&job->options, *name) ?: "-");
	add_cell(grid, "status", false, text_join(pool, &counts, ", "));
	add_cell(grid, "retries", true, pool_printf(pool, "%" PRIu64, job->replies.retries));
	add_latency_cells(grid, "mean first byte", &job->replies.first_byte);
}

struct grid grid_of_replies(struct pool *pool, const struct result *result)
{
	struct grid grid = { .pool = pool };

	for (size_t i = 0; i < entry_count(result); i++)
		if (entry_at(result, i)->replies.statuses.count)
			add_entry(&grid, result, entry_at(result, i));
	return grid;
}

void print_replies(FILE *out, const struct result *result)
{
	struct pool pool = { 0 };
	const struct grid grid = grid_of_replies(&pool, result);

	if (grid.rows.count)
		fputs("\n" REPLIES_TITLE ":\n", out);
	grid_print(out, &grid);
	pool_free(&pool);
}
