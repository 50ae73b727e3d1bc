/* Runs a set of plans and reports on them. */
#ifndef BRIO_RUN_SUPERVISOR_RUN_H
#define BRIO_RUN_SUPERVISOR_RUN_H

#include "job/plan.h"
#include "report/report.h"
#include "run/supervisor/cluster_link.h"
#include "run/supervisor/trigger.h"

/* Follows the progress of each job. */
struct watcher {
	void (*show)(void *context, const struct run_name *run, const struct progress *progress);
	void (*erase)(void *context); /* from the screen, before anything else is printed */
	void *context;
};

struct run_request {
	struct run_name name;
	FILE *out;
	bool outlives_reader; /* of "out"; otherwise the run stops when its pipe is closed */
	struct report_request report;
	FILE *progress; /* NULL for none */
			/* Optional. It is called in place of the usual line. */
	void (*show_progress)(void *context, const struct progress *progress);
	void *progress_context;
	const struct watcher *watcher; /* NULL for none */
	bool samples_each_job;	       /* in each progress, and once more at the end */
	uint64_t progress_interval_ns, progress_newline_ns;
	uint64_t status_interval_ns; /* 0 for no reports during the run */
	struct trigger trigger;
	enum idle_mode idle_mode;
	struct run_logs logs;
	struct cluster_link *cluster_link; /* NULL in a local run */
};

struct run_outcome {
	struct result result; /* in the caller's pool */
	unsigned failed_jobs;
	struct error error; /* a failure that is no job's */
	bool stuck;	    /* a thread did not stop: exit without freeing what it may be using */
};

static inline bool wants_progress(const struct run_request *request)
{
	return request->progress || request->watcher;
}

/* The progress line on the screen. */
struct progress_line {
	uint64_t last_newline_ns; /* into the run */
	int width;		  /* of what is showing */
};

/* Shows it in whichever way the request asks for. */
void progress_show(const struct run_request *request, struct progress_line *line,
		   const struct progress *progress);
void progress_end_line(const struct run_request *request, struct progress_line *line);

/* Fails only if nothing could be started. A job's own failure is part of the outcome. */
int run_plans(struct pool *pool, const struct plan_set *set, const struct run_request *request,
	      struct run_outcome *outcome, struct error *err);

#endif
