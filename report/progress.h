/* One moment of a run, as the progress line, --live and --metrics get it. */
#ifndef BRIO_REPORT_PROGRESS_H
#define BRIO_REPORT_PROGRESS_H

#include <stdio.h>

#include "result/result.h"

/* The kinds of operation are the directions, and then this. */
#define SYNC_OPS DDIR_COUNT
#define COUNTED_OPS (DDIR_COUNT + 1)

/* Their upper bounds are 1, 2.5 and 5 times each power of ten from 1 us to 10 s, and infinity. */
#define METRIC_BANDS 23

static inline uint64_t metric_band_bound_ns(unsigned band)
{
	uint64_t ns = band % 3 == 0 ? 1000 : band % 3 == 1 ? 2500 : 5000;

	for (unsigned i = 0; i < band / 3; i++)
		ns *= 10;
	return band == METRIC_BANDS - 1 ? NEVER : ns;
}

static inline const char *counted_op_name(unsigned op)
{
	return op == SYNC_OPS ? "sync" : ddir_name(op);
}

/* Which run of a command this is. */
struct run_name {
	const char *point, *side; /* NULL outside a sweep, and outside a comparison */
	size_t number;		  /* from 1, among the runs of that point and side */
};

/* The rates and percentiles are of the time since the last moment, the rest since the start. */
struct job_progress {
	const char *name;
	const char *host; /* NULL in a local run */
	char state;
	uint64_t errors;
	uint64_t p50_ns, p99_ns, max_ns; /* of all directions; 0 if nothing was timed */
	uint64_t sync_p99_ns;
	struct op_progress {
		bool is_used;
		double ios_per_sec, bytes_per_sec;
		uint64_t ios, bytes, sum_ns, max_ns;
		uint64_t bands[METRIC_BANDS];
	} ops[COUNTED_OPS];
};

struct progress {
	const char *states; /* one of fio's state letters for each job */
	unsigned running_jobs;
	unsigned open_files;
	uint64_t laid_out_files;    /* so far, by the jobs that are laying out a tree */
	uint64_t spent_ns, left_ns; /* NEVER if it cannot be told */
	bool active[DDIR_COUNT];    /* a running job uses this direction, even if it is stalled */
	double bytes_per_sec[DDIR_COUNT];
	double ios_per_sec[DDIR_COUNT];
	struct report_style style;
	struct histogram clat;	       /* of all jobs' I/O since the last moment */
	VEC(struct job_progress) jobs; /* empty unless they were asked for */
	bool is_last;		       /* the jobs have ended, and these are their totals */
};

/* The middle of the bucket that holds this percentile, or 0 for an empty histogram. */
uint64_t progress_percentile_ns(const struct histogram *histogram, double percent);

/*
 * Writes the progress line, with no line end, cut to fit the buffer. The latency is shortened or
 * left out if it alone would make the line wider than "columns", which is 0 for no limit.
 */
void report_progress(char *line, size_t size, unsigned columns, const struct progress *progress);

#endif
