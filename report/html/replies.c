/* A server's replies. */
#include "report/additions.h"
#include "report/html/sections.h"

void put_replies_section(struct document *doc, const struct result *result)
{
	struct grid grid = grid_of_replies(doc->pool, result);
	const size_t count = grid.rows.count;

	if (!count)
		return;
	grid.rows.count = min_u64(count, MOST_TABLE_ROWS);
	begin_section(doc, REPLIES_TITLE);
	put_note(doc, result->repetitions.count
			      ? "Each job's median run. The times are to the first byte of a reply."
			      : "The times are to the first byte of a reply.");
	put_table(doc, &grid, NULL);
	put_left_out(doc, count, grid.rows.count, "jobs");
	end_section(doc);
}
