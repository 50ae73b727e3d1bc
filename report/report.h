/* Turns a result into the normal, terse and JSON reports, laid out as fio's scripts expect. */
#ifndef BRIO_REPORT_REPORT_H
#define BRIO_REPORT_REPORT_H

#include <stdio.h>

#include "report/page.h"
#include "report/progress.h"
#include "result/json_writer.h"

enum report_format {
	REPORT_NORMAL = 1 << 0,
	REPORT_TERSE = 1 << 1,
	REPORT_JSON = 1 << 2,
	REPORT_JSON_BINS = 1 << 3, /* with REPORT_JSON: json+ */
	REPORT_CSV = 1 << 4,
};

struct report_request {
	unsigned formats;	/* a mask of enum report_format */
	unsigned terse_version; /* 2 to 5 */
	bool is_brief;		/* normal output is one table */
};

/* Prints in the order terse, JSON, CSV, normal. */
void report_page(FILE *out, const struct report_request *request, const struct page *page);
/* The same for one result, and flushes. Returns 0, or an errno of the stream. */
int report_print(FILE *out, const struct report_request *request, const struct result *result);

/* The JSON report, as a value inside another document. */
void report_put_json(struct json_writer *json, const char *key, const struct result *result);

/* The headline alone, as a message. */
void report_verdict(FILE *out, const struct comparison *comparison);

/* The part of normal output that --idle-prof=calibrate prints alone. */
void report_idleness(FILE *out, const struct idleness_result *idleness);

/* What normal output says about a job before it runs. */
struct job_banner {
	const char *name;
	unsigned group;
	const char *rw;
	uint64_t min_bs[DDIR_COUNT], max_bs[DDIR_COUNT];
	const char *engine;
	unsigned iodepth;
	unsigned kb_base;
	bool has_clones; /* numjobs is above 1; the clones get no banner of their own */
};

void report_banner(FILE *out, const struct job_banner *banner);
/* The version, and the line that begins "Starting". */
void report_starting(FILE *out, unsigned threads, unsigned processes);
void report_layout(FILE *out, const char *job_name, size_t files, uint64_t bytes);

/* Latencies that were not measured are empty. */
struct interval_ddir {
	uint64_t ios, bytes;
	struct latency clat, lat;	   /* only their counts and sums */
	const struct histogram *histogram; /* of clat */
	struct latency ranked;		   /* the histogram's own count and bounds */
};

/* What one job did in one interval. */
struct interval {
	const char *name;
	unsigned number, group;
	const struct report_style *style;
	uint64_t time_ms, epoch_ms; /* of its end */
	uint64_t duration_ns;
	const struct run_name *run;
	struct interval_ddir ops[COUNTED_OPS];
	struct facts system;
};

/* One line of JSON. */
void report_interval(FILE *out, const struct interval *interval);

/* One moment of a sweep, a comparison or a repeated run. */
struct study_progress {
	size_t done, total;	    /* runs */
	uint64_t spent_ns, left_ns; /* NEVER if it cannot be told */
	const char *label;	    /* of the current run; may be NULL */
};

/* Draws a bar over the last one, and returns its width. */
int report_study_progress(FILE *out, const struct study_progress *progress, int old_width);

#endif
