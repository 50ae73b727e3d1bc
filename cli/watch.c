/* Opens and closes what watches a command, and keeps the table of --live on the screen. */
#include "cli/watch.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/terminal.h"

#define PLAIN_COLUMNS 120
#define READER_PATIENCE_MS 2000

/*
 * The cursor rests at the table's first cell. A terminal that is resized may wrap the rows anew,
 * but they all stay below it.
 */
static void draw(struct watch *watch, const struct run_name *run, const struct progress *progress)
{
	const struct winsize size = terminal_size(fileno(watch->screen));
	struct pool pool = { 0 };
	text_list lines;

	live_history_add(&watch->history, progress);
	if (watch->redraws) {
		lines = live_lines(&pool, &watch->history, run, progress,
				   size.ws_col ? size.ws_col - 1U : 79,
				   size.ws_row ? size.ws_row : 24);
		fprintf(watch->screen, "\r%s\033[J\r%s", text_join(&pool, &lines, "\033[K\n"),
			lines.count > 1 ? pool_printf(&pool, "\033[%zuA", lines.count - 1) : "");
		watch->is_drawn = true;
	} else {
		lines = live_lines(&pool, &watch->history, run, progress, PLAIN_COLUMNS, SIZE_MAX);
		fprintf(watch->screen, "%s\n\n", text_join(&pool, &lines, "\n"));
	}
	fflush(watch->screen);
	pool_free(&pool);
}

static void erase(void *context)
{
	struct watch *watch = context;

	if (watch->is_drawn) {
		fputs("\r\033[J", watch->screen);
		fflush(watch->screen);
	}
	watch->is_drawn = false;
}

static void show(void *context, const struct run_name *run, const struct progress *progress)
{
	struct watch *watch = context;

	if (watch->metrics.path)
		metrics_file_update(&watch->metrics, run, progress);
	if (progress->is_last)
		live_history_clear(&watch->history);
	else if (watch->screen)
		draw(watch, run, progress);
}

static bool is_standard_output(const char *path)
{
	struct stat named, own;

	return !strcmp(path, "-") || (!stat(path, &named) && !fstat(STDOUT_FILENO, &own) &&
				      named.st_dev == own.st_dev && named.st_ino == own.st_ino);
}

/* The table stays off a standard output that carries anything for a program to read. */
static void choose_screen(struct watch *watch, const struct command *command, bool has_report,
			  bool has_intervals)
{
	const bool is_taken =
		has_intervals || (has_report && command->output_formats != REPORT_NORMAL);
	const char *terminal = getenv("TERM");

	watch->screen =
		is_taken || (!isatty(STDOUT_FILENO) && isatty(STDERR_FILENO)) ? stderr : stdout;
	watch->redraws = isatty(fileno(watch->screen)) &&
			 !(terminal && !strcmp(terminal, "dumb")) &&
			 !(has_intervals && isatty(STDOUT_FILENO));
}

/* A file is left to the log process. Opening a FIFO waits for its reader. */
static int open_intervals(struct watch *watch, const char *path, bool is_standard,
			  struct run_request *request, struct error *err)
{
	struct stat status;

	if (!is_standard && (stat(path, &status) || !S_ISFIFO(status.st_mode)))
		return 0;
	watch->intervals.fd = is_standard ? STDOUT_FILENO : open(path, O_WRONLY | O_CLOEXEC);
	if (watch->intervals.fd < 0)
		return fail_errno(err, errno, "--intervals: cannot open %s", path);
	watch->has_intervals = true;
	request->logs.intervals = NULL;
	request->logs.interval_stream = &watch->intervals;
	return 0;
}

int watch_open(struct watch *watch, const struct command *command, struct run_request *request,
	       struct error *err)
{
	const bool has_report = !command->output || is_standard_output(command->output);
	const bool is_local = command->intervals && !has_hosts(&command->clients);
	const bool has_intervals = is_local && is_standard_output(command->intervals);

	*watch = (struct watch){ .watcher = { show, erase, watch },
				 .report = has_report && has_intervals ? request->out : NULL };
	request->outlives_reader = watch->report;
	if ((is_local && open_intervals(watch, command->intervals, has_intervals, request, err)) ||
	    (command->metrics && metrics_file_open(&watch->metrics, command->metrics, err)))
		return -1;
	if (command->live)
		choose_screen(watch, command, has_report, has_intervals);
	if (command->live || (has_intervals && command->eta != ETA_ALWAYS))
		request->progress = NULL;
	else if (has_intervals)
		request->progress = stderr;
	request->samples_each_job = command->live || command->metrics;
	request->watcher = request->samples_each_job ? &watch->watcher : NULL;
	return 0;
}

/* If the reader of the intervals has gone, the report goes to standard error. */
static void redirect_unread_report(FILE *report)
{
	struct pollfd reader = { fileno(report), 0, 0 };

	if (poll(&reader, 1, 0) > 0 && dup2(STDERR_FILENO, reader.fd) >= 0)
		clearerr(report);
}

void watch_close(struct watch *watch, struct error *err)
{
	struct error cause;
	size_t lost;

	erase(watch);
	live_history_clear(&watch->history);
	if (metrics_file_close(&watch->metrics, &cause) && !err->code)
		*err = cause;
	if (!watch->has_intervals)
		return;
	/* The report would wait for the same reader. */
	lost = line_stream_finish(&watch->intervals, watch->report ? -1 : READER_PATIENCE_MS);
	if (lost)
		fprintf(stderr,
			"brio: warning: --intervals: %zu lines were dropped, since their reader had stopped reading\n",
			lost);
	if (watch->intervals.code && !err->code)
		error_format_errno(err, watch->intervals.code,
				   "--intervals: cannot write the lines");
	if (watch->report)
		redirect_unread_report(watch->report);
	if (watch->intervals.fd != STDOUT_FILENO)
		close(watch->intervals.fd);
}
