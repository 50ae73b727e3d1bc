/* The charts of subjects, and what they share. */
#ifndef BRIO_REPORT_HTML_SUBJECTS_H
#define BRIO_REPORT_HTML_SUBJECTS_H

#include "report/html/chart.h"

/* From this size up, people speak of bandwidth and not of IOPS. */
#define LARGE_BLOCK_BYTES (64.0 * KIB)

typedef VEC(const struct subject *) subject_list;

/* Subjects that share charts. No two of them have the same look. */
struct family {
	const char *name; /* "db, log"; NULL if there is no other family */
	subject_list subjects;
};

unsigned subject_look(struct document *doc, const struct subject *subject);

/* The title, followed by the name if there is one. */
const char *caption_of(struct pool *pool, const char *title, const char *name);
/* "db read: 41.2k" or, for several runs, "db read: 41.2k (40.0k to 43.1k)". */
const char *tip_of(struct pool *pool, const struct subject *subject, enum metric_kind kind,
		   struct spread spread);

/* A bar with the range of the runs. It has no class yet. Its value is 0 if the subject lacks the
 * figure. */
struct row bar_of(struct pool *pool, const struct subject *subject, const char *name,
		  struct metric metric);

struct named_subject {
	const char *name;
	const struct subject *subject;
};

typedef VEC(struct named_subject) named_subjects;

/* A chart of bars for each of the main metrics, up to this one. */
void put_bars(struct document *doc, named_subjects subjects, enum metric_kind last);

/* Throughput and mean latency as a run went on (over_time.c). */
void put_time_charts(struct document *doc, const struct result *result,
		     const struct family *family);

/* The distribution of latency: its body as a histogram, and its tail (distribution.c). */
bool has_distribution(const struct subject *subject);
void put_distribution_charts(struct document *doc, const struct family *family);
/* For a chart of tails that are not a family's. */
void add_tail(struct pool *pool, struct chart *chart, const struct subject *subject,
	      const char *name, size_t look);
void put_tail_chart(struct document *doc, struct chart *chart);

#endif
