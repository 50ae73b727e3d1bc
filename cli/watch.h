/* What follows a command through all its runs: --live, --metrics, and --intervals to a reader. */
#ifndef BRIO_CLI_WATCH_H
#define BRIO_CLI_WATCH_H

#include "cli/metrics_file.h"
#include "job/parse/command.h"
#include "report/live.h"
#include "run/supervisor/run.h"
#include "sys/line_stream.h"

struct watch {
	struct watcher watcher;
	FILE *screen; /* NULL without --live */
	bool redraws, is_drawn;
	struct live_history history;
	struct metrics_file metrics;
	struct line_stream intervals;
	bool has_intervals;
	FILE *report; /* if it follows the intervals on standard output; otherwise NULL */
};

/* Opens what the command asks for, and enters it in the request. */
int watch_open(struct watch *watch, const struct command *command, struct run_request *request,
	       struct error *err);
/* Before the report. Sets the error only if it fails and there is none yet. */
void watch_close(struct watch *watch, struct error *err);

#endif
