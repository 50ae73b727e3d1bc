/*
 * Keeps the file of --metrics up to date. A process of its own replaces the file, so that a frozen
 * file system holds up neither the supervisor nor brio's exit. That process outlives a brio that
 * is killed for long enough to say that the run is over.
 */
#ifndef BRIO_CLI_METRICS_FILE_H
#define BRIO_CLI_METRICS_FILE_H

#include <sys/types.h>

#include "lib/error.h"
#include "report/metrics.h"

struct metrics_file {
	const char *path; /* NULL unless it is open */
	struct metrics metrics;
	pid_t writer;
	int socket;   /* takes a byte, whether the command is running; answers with an errno */
	FILE *text;   /* in memory. The writer may read it until it has answered */
	bool is_busy; /* an answer is owed */
	int code;     /* the last answer */
};

/* Writes the file for the first time. */
int metrics_file_open(struct metrics_file *file, const char *path, struct error *err);
/* Never waits. If the last update is still being written, this one is left to the next. */
void metrics_file_update(struct metrics_file *file, const struct run_name *run,
			 const struct progress *progress);
/* Fails if the final totals cannot be written within a few seconds. */
int metrics_file_close(struct metrics_file *file, struct error *err);

#endif
