/* The files that reports go to. They are opened first, so that a bad path wastes no run. */
#ifndef BRIO_CLI_OUTPUTS_H
#define BRIO_CLI_OUTPUTS_H

#include "job/parse/command.h"
#include "job/plan.h"
#include "report/report.h"

enum output_kind {
	OUTPUT_MAIN,
	OUTPUT_HTML,
	OUTPUT_MARKDOWN,
	OUTPUT_JUNIT,
	OUTPUT_METRICS,	 /* only checked here; metrics_file.c writes it */
	OUTPUT_JOB_FILE, /* the job of peak; record.c writes its own */
	OUTPUT_KINDS,
};

struct output {
	const char *flag;
	const char *path; /* NULL if it was not given */
	FILE *file;
};

struct outputs {
	struct output of[OUTPUT_KINDS];
	struct report_request request;
	const char *title; /* NULL if it was not given */
};

struct outputs outputs_of(const struct command *command);

/* Fails if an output would destroy something that these jobs use. */
int outputs_check_jobs(const struct outputs *outputs, const struct plan_set *set,
		       const struct script *script, struct error *err);
int outputs_check_input(const struct outputs *outputs, const char *path, struct error *err);

/* Truncates no file unless all of them can be written. The job file is only checked. */
int outputs_open(struct outputs *outputs, struct error *err);
/* For the job file, once there is a job to put in it. Does nothing if it was not given. */
int output_open(struct output *output, struct error *err);

/*
 * Writes the page, if there is one, and closes the files. If one file fails, the others are still
 * written; if the main report fails, it is printed on a standard stream.
 */
int outputs_finish(struct outputs *outputs, const struct page *page, struct error *err);

struct run_logs run_logs_of(const struct command *command);

/* Fails if a log could not be created, or would destroy something. Changes no file. */
int logs_check_paths(const struct plan_set *set, const struct command *command, struct error *err);

#endif
