/* What several charts need to know of a subject. */
#ifndef BRIO_REPORT_HTML_SUBJECTS_H
#define BRIO_REPORT_HTML_SUBJECTS_H

#include "report/html/markup.h"

typedef VEC(const struct subject *) subject_list;

/* Subjects that share charts. Each keeps its place, and so its colour, in all of them. */
struct family {
	const char *name; /* "reads"; NULL if there is no other family */
	subject_list subjects;
};

/* The title, followed by the name if there is one. */
const char *caption_of(struct pool *pool, const char *title, const char *name);
/* "41.2k" or, for several runs, "41.2k (40.0k to 43.1k)". */
const char *spread_text(struct pool *pool, enum metric_kind kind, struct spread spread);

double mean_block_bytes(const struct subject *subject);

/* Bars with the range of the runs. The names are in step with the subjects. */
void put_bars(struct document *doc, const char *caption, subject_list subjects,
	      const char *const *names, struct metric metric);

#endif
