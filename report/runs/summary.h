/*
 * Several runs, arranged by what was measured. Sweeps, repetitions, comparisons and charts all
 * start from here.
 */
#ifndef BRIO_REPORT_RUNS_SUMMARY_H
#define BRIO_REPORT_RUNS_SUMMARY_H

#include "report/units.h"

/* After the directions of a result: the flushes, and then each enum file_op. */
#define DIRECTION_SYNC RESULT_DDIRS
#define FIRST_FILE_OP (DIRECTION_SYNC + 1)
#define DIRECTION_COUNT (FIRST_FILE_OP + FILE_OP_COUNT)

/* Whether it is an operation of file_ops in this mask. */
static inline bool direction_is_op(unsigned direction, unsigned ops)
{
	return direction >= FIRST_FILE_OP && direction < DIRECTION_COUNT &&
	       file_op_is(direction - FIRST_FILE_OP, ops);
}

/* An operation's direction in fio's figures. Any other direction is its own. */
static inline unsigned fio_direction(unsigned direction)
{
	return direction_is_op(direction, ~0U) ? file_op_ddir(direction - FIRST_FILE_OP)
					       : direction;
}

enum metric_kind {
	METRIC_IOPS,
	METRIC_BANDWIDTH,    /* bytes a second */
	METRIC_MEAN_LATENCY, /* ns, as are percentiles */
	METRIC_PERCENTILE,
	METRIC_MAX_LATENCY, /* from submission, as the mean, and never from a schedule */
};

struct metric {
	enum metric_kind kind;
	double percent;
};

/* IOPS, bandwidth, mean latency and p99, each at the index of its kind. */
extern const struct metric main_metrics[METRIC_PERCENTILE + 1];

/* One subject in one run. */
struct reading {
	size_t run;
	struct option_texts global_options; /* of that run */
	const struct job_result *job;	    /* the first of its entries */
	double ios_per_sec, bytes_per_sec;
	struct latency latency;		 /* lat or, without that, clat */
	struct latency_result ranked;	 /* clat or, under lat_percentiles, lat */
	struct histogram *summed;	 /* its histogram, if that is of several entries */
	struct latency_result scheduled; /* from when a rate wanted each I/O to start */
	struct histogram *scheduled_summed;
};

/* One direction or file operation of the jobs of one name, at one point of a sweep. */
struct subject {
	const char *job;

	struct option_texts point; /* in step with summary.swept */
	const char *label;	   /* "db", or "db (bs=4k iodepth=8)" */
	bool runs_once;		   /* it is outside the swept section, and its values are empty */
	unsigned direction;
	bool counts_files;	      /* all its I/Os are operations of file_ops */
	VEC(struct reading) readings; /* in order of the runs; none for a run with no such I/O */
	/* If every run was paced, the same subject with counts_from_schedule; otherwise NULL. */
	const struct subject *from_schedule;
	bool counts_from_schedule;
	/* On the last direction of a mix, all of them together; NULL if the job shows "mixed". */
	const struct subject *total;
};

struct summary {
	VEC(struct subject) subjects; /* in the order of the jobs */
	VEC(const char *) swept;
	size_t run_count;
};

/* One metric of a subject, over the runs. */
struct spread {
	size_t count;	      /* 0 if any run lacks the figure, or the samples for it */
	const double *values; /* in step with the readings */
	double median, min, max;
	double quoted; /* the median or, since that would hide a stall, the highest of maxima */
};

struct summary summarise(struct pool *pool, result_list runs);
struct spread spread_of(struct pool *pool, const struct subject *subject, struct metric metric);

/* For each job and point, the subject that has all its I/O but the syncs. */
typedef VEC(const struct subject *) subject_refs;
subject_refs whole_jobs(struct pool *pool, const struct summary *summary);

/* In its first run. */
double mean_block_bytes(const struct subject *subject);

/* Whether it has samples, and percentiles of them. */
bool is_ranked(const struct latency_result *latency);
/* It takes one sample beyond the percentile: 100 for p99. p100 is the maximum, and takes one. */
uint64_t samples_for_percentile(double percent);
/* The latencies that percentiles are taken from, in the run that has the fewest. */
uint64_t fewest_samples(const struct subject *subject);

/* "job db had 3 I/O errors", for those that a run went on after too. NULL if it had none. */
const char *io_error_words(struct pool *pool, const struct result *run);

/* "db (bs=4k) read": no two subjects of a summary have the same. */
const char *subject_key(struct pool *pool, const struct subject *subject);
/* "read", "write", "trim", "mixed", "sync", or an operation such as "stat". */
const char *direction_name(unsigned direction);
/* What its METRIC_IOPS counts: "IOPS", "files/s" or "dirs/s". */
const char *rate_unit(const struct subject *subject);
/* The unit for this subject together with those that gave "so_far", which is NULL for none. */
const char *joint_rate_unit(const char *so_far, const struct subject *subject);
/* Its rate under such a unit: "41.2k" or, where directories stand among files, "1.20k dirs". */
const char *rate_words(struct pool *pool, const struct subject *subject, const char *unit,
		       double rate);
/* As a rule spells it: "iops", "bw", "lat", "p99.9", "max". */
struct label metric_name(struct metric metric);
/* To three figures, with its unit: "41.2k", "161 MiB/s", "2.05 ms", "88.0 µs". */
struct label label_metric(enum metric_kind kind, double value);
/* "-12.3%" for 0.877. */
struct label label_change(double ratio);

#endif
