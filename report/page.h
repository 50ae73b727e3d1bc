/* All that one command reports, and the documents that are made of it. */
#ifndef BRIO_REPORT_PAGE_H
#define BRIO_REPORT_PAGE_H

#include <stdio.h>

#include "report/runs/comparison.h"

struct named_result {
	const char *name; /* of its file; NULL for the run that has just ended */
	const struct result *result;
};

/* Results, a comparison (or the verdict of limits), or both. */
struct page {
	const char *title; /* the user's; NULL for none */
	VEC(struct named_result) results;
	const struct comparison *comparison; /* NULL for none */
	const struct trend *trend; /* NULL for none; with one, the page has nothing else */
	const struct qualification *qualification; /* the same */
	const char *failure; /* why the command fails, other than by a job or a verdict; or NULL */
};

/* One file, which needs no script and no network. */
void report_html(FILE *out, const struct page *page);
void report_markdown(FILE *out, const struct page *page);
void report_junit(FILE *out, const struct page *page);

#endif
