/* The printers of summaries and comparisons. */
#ifndef BRIO_REPORT_RUNS_FORMATS_H
#define BRIO_REPORT_RUNS_FORMATS_H

#include "lib/table.h"
#include "lib/text.h"
#include "report/page.h"

/* For a terminal: the table and the knees. */
void print_summary(FILE *out, const struct result *result);
/* The same, with the errors, what verify found, and the findings. */
void print_brief(FILE *out, const struct result *result);
void print_comparison(FILE *out, const struct comparison *comparison);

/* A comparison's changes if it has a base, and otherwise the results' summaries. */
void report_csv(FILE *out, const struct page *page);

/* A sentence. */
const char *failure_words(struct pool *pool, const struct job_result *job);

/* Distinct texts, in the order in which they came. */
struct text_set {
	text_list list;
	struct table known;
};

void text_set_add(struct pool *pool, struct text_set *set, const char *text);
/* "db, log", or "db, log and 3 more". */
const char *some_names(struct pool *pool, text_list names, size_t most);

/* The findings of one id, told once. */
struct digest {
	const struct finding *first;
	struct text_set jobs, cases; /* a case is "JOB: MESSAGE" */
	bool messages_differ;
};

typedef VEC(struct digest) digest_list;

/* A result's repetitions, and then itself: it alone has the findings about them all. */
result_list finding_sources(struct pool *pool, const struct result *result);
digest_list digest_findings(struct pool *pool, result_list runs);

#endif
