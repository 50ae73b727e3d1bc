/* The table of --live: a row for each job, fitted to a terminal's size. */
#ifndef BRIO_REPORT_LIVE_H
#define BRIO_REPORT_LIVE_H

#include "lib/text.h"
#include "report/progress.h"

/* What the sparklines remember of one run. Zeroed, it is empty. */
struct live_history {
	struct pool pool;
	struct job_history *jobs;
	size_t job_count;
};

void live_history_add(struct live_history *history, const struct progress *progress);
void live_history_clear(struct live_history *history);

/*
 * At most "rows" lines of at most "columns" cells, with no control character. The history has
 * been given this progress. The user's locale decides which characters can be shown.
 */
text_list live_lines(struct pool *pool, const struct live_history *history,
		     const struct run_name *run, const struct progress *progress, unsigned columns,
		     size_t rows);

#endif
