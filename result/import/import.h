/*
 * Reads the JSON report of one run, as fio or brio wrote it, into a result. Its parts:
 *
 *   run.c        the whole report
 *   job.c        one entry of "jobs"
 *   steady.c     its steady state
 *   latency.c    sums, histograms and percentiles
 *   additions.c  errors, latencies from a schedule, and the environment
 */
#ifndef BRIO_RESULT_IMPORT_IMPORT_H
#define BRIO_RESULT_IMPORT_IMPORT_H

#include "result/reader.h"

/* Refuses a report of a newer brio, or of fio 2. */
void check_version(struct reader *r, const struct node *report);
/* "jobs", or what stands for it in the report of a fio client. */
const struct node *jobs_of(const struct node *report);

/* One run, without its repetitions or its verdict. */
void read_run(struct reader *r, const struct node *report, struct result *result);

/* The entry is the job's item of brio.entries, or NULL. */
void read_job(struct reader *r, const struct node *node, const struct node *entry,
	      struct job_result *job);
/* The entry's item of "directions", or NULL. */
const struct node *direction_in(struct reader *r, const struct node *entry, unsigned ddir);

/* NULL for NULL. */
const struct steady_result *read_steady(struct reader *r, const struct node *node);

/* The histogram is brio's own, or NULL. The first list of percentiles goes into the style. */
struct latency_result read_latency(struct reader *r, const struct node *node,
				   const struct node *histogram, uint64_t ios,
				   struct report_style *style);

/* After the jobs. */
void read_additions(struct reader *r, const struct node *brio, struct result *result);
/* Those of a local run are the first host's. */
struct option_texts globals_of_host(struct reader *r, const struct node *report, size_t rank);

#endif
