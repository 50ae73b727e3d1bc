/*
 * Turns a tree of nodes into a result. Its parts:
 *
 *   saved.c      files and folders
 *   documents.c  finds the report among whatever else a file holds
 *   fields.c     checked access to values
 *   result.c     a whole report, and a comparison
 *   job.c        one entry of "jobs"
 *   steady.c     its steady state
 *   latency.c    sums, histograms and percentiles
 *   additions.c  errors, findings, hosts, the environment and verify results
 *
 * A value that is absent or null reads as empty, and so does any member of NULL. One of the wrong
 * kind or out of range reads the same and fails the reader, which keeps its first complaint.
 */
#ifndef BRIO_REPORT_SAVED_READER_H
#define BRIO_REPORT_SAVED_READER_H

#include <errno.h>

#include "report/saved/node.h"
#include "report/saved/saved.h"

struct reader {
	struct pool *pool; /* of the result, which outlives the nodes */
	struct error *err;
	bool failed;
	bool is_from_a_host; /* it may be read as the job runs, and then the counts need not agree
			      */
};

#define for_each_node(item, parent)                                                                \
	for (const struct node *item = (parent) ? (parent)->items : NULL;                          \
	     (item) && (item) < (parent)->items + (parent)->count; (item)++)

#define reject(reader, ...)                                                                        \
	((reader)->failed ? (void)0 : error_format((reader)->err, EINVAL, __VA_ARGS__),            \
	 (void)((reader)->failed = true))

/* Of any kind. */
const struct node *member(const struct node *object, const char *key);
const struct node *item_at(const struct node *array, size_t index);
size_t count_of(const struct node *node);

const struct node *as_kind(struct reader *r, const struct node *node, enum node_kind kind);
/* From 0 to 2^64. */
double as_figure(struct reader *r, const struct node *node);
uint64_t as_count(struct reader *r, const struct node *node);
/* A sum of times, which may pass 2^64. */
uint128 as_sum(struct reader *r, const struct node *node);
/* A copy, or "" if there is none. */
const char *as_text(struct reader *r, const struct node *node);

const struct node *get_object(struct reader *r, const struct node *object, const char *key);
const struct node *get_array(struct reader *r, const struct node *object, const char *key);
double get_figure(struct reader *r, const struct node *object, const char *key);
uint64_t get_count(struct reader *r, const struct node *object, const char *key);
/* At most INT_MAX. */
int get_int(struct reader *r, const struct node *object, const char *key);
bool get_bool(struct reader *r, const struct node *object, const char *key);
const char *get_text(struct reader *r, const struct node *object, const char *key);
struct option_texts as_options(struct reader *r, const struct node *node);

/* The last report in the text. Its nodes are in the scratch pool. */
int find_report(struct pool *scratch, const char *text, size_t bytes, struct node *report,
		struct error *err);
/* "jobs", or what stands for it in the report of a fio client. */
const struct node *jobs_of(const struct node *report);

void read_saved(struct reader *r, const struct node *report, struct saved *saved);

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
/* Before them. */
void read_hosts(struct reader *r, const struct node *report, struct result *result);
/* Those of a local run are the first host's. */
struct option_texts globals_of_host(struct reader *r, const struct node *report, size_t rank);

#endif
