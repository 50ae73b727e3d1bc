/* Says what set the limit of a search's winner. */
#ifndef BRIO_STUDY_PEAK_LIMIT_H
#define BRIO_STUDY_PEAK_LIMIT_H

#include "study/peak/search.h"

/* Of the final run. */
struct peak_evidence {
	double busy_cpus;    /* the jobs' CPU time, with their kernel threads', over the runtime */
	unsigned threads;    /* the jobs, and their polling threads */
	bool polls;	     /* so some of that time is spent waiting */
	bool is_cpu_bound;   /* the jobs were on a CPU, or waiting for one, nearly all the time */
	bool is_from_memory; /* much of the I/O reached no device */
	bool is_paced;
	const char *disk; /* NULL if the kernel counted for none */
	double disk_busy_percent;
};

struct peak_limit {
	const char *name;   /* "device", "cpu", "rules" or "neither" */
	const char *reason; /* sentences, with the evidence */
};

/* The last trial is the final run. */
struct peak_limit peak_find_limit(struct pool *pool, const struct peak_space *space,
				  peak_trials trials, const struct peak_evidence *evidence);

#endif
