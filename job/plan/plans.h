/* The planner: from a script to its plans. */
#ifndef BRIO_JOB_PLAN_PLANS_H
#define BRIO_JOB_PLAN_PLANS_H

#include "job/parse/script.h"
#include "job/plan.h"

/* What a file adds to a plan: measured for a job that verifies, and rounded up. */
#define PLANNED_FILE_BYTES 1024

enum plan_purpose {
	PLAN_TO_RUN,
	PLAN_TO_RUN_AND_KEEP, /* unlink is left to the caller */
	PLAN_TO_LAY_OUT,      /* only write the files that later runs will use */
};

/* The traces that are open. A command opens each once, since a pipe cannot be read again. */
struct open_traces {
	VEC(const struct trace *) list;
	struct table by_path;
};

struct plan_request {
	enum plan_purpose purpose;
	const char *log_tag;  /* goes into the names of logs and recorded traces; may be empty */
	unsigned jobs_before; /* of the job file, but not in this run; logs are numbered after them
			       */
	uint64_t nonce;	      /* of the run, which all its hosts share; 0 for a fresh one */
	bool readonly, resumes;
	const struct resume_point *resume_point; /* of all hosts; NULL until they have agreed */
	struct open_traces *open_traces;	 /* NULL to keep no list */
	const char *aux_path;
	const char
		*scratch_prefix; /* goes before the name of each file, in its directory; or NULL */
	struct memory_ceiling ceiling; /* for the pool */
	bool skip_files;	       /* check the options only: look at no file */
};

/* The script's expansion keeps its patterns in this pool, which must last as long. */
int plans_make(struct pool *pool, const struct script *script, const struct plan_request *request,
	       struct plan_set *set, struct error *err);

#endif
