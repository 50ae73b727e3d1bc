/* Runs a set of plans and reports on them. */
#ifndef BRIO_RUN_RUN_H
#define BRIO_RUN_RUN_H

#include "job/plan.h"
#include "report/report.h"

struct trigger {
	const char *file;    /* NULL for none */
	uint64_t timeout_ns; /* 0 for none */
	const char *command;
};

struct run_request {
	FILE *out;
	struct report_request report;
	FILE *progress; /* NULL for none */
	/* Optional. It is called in place of the usual line; left_ns may be NEVER. */
	void (*show_progress)(void *context, uint64_t left_ns);
	void *progress_context;
	uint64_t progress_interval_ns, progress_newline_ns;
	uint64_t status_interval_ns; /* 0 for no reports during the run */
	struct trigger trigger;
	enum idle_mode idle_mode;
	struct run_logs logs;
};

struct run_outcome {
	struct result result; /* in the caller's pool */
	unsigned failed_jobs;
	struct error error; /* a failure that is no job's */
	bool stuck;	    /* a thread did not stop: exit without freeing what it may be using */
};

/* Fails only if nothing could be started. A job's own failure is part of the outcome. */
int run_plans(struct pool *pool, const struct plan_set *set, const struct run_request *request,
	      struct run_outcome *outcome, struct error *err);

#endif
