/* The report as one HTML file, which needs no script and no network. */
#ifndef BRIO_REPORT_HTML_HTML_H
#define BRIO_REPORT_HTML_HTML_H

#include <stdio.h>

#include "report/runs/comparison.h"

struct named_result {
	const char *name; /* of its file; NULL for the run that has just ended */
	const struct result *result;
};

/* Results, a comparison (or the verdict of limits), or both. */
struct page {
	VEC(struct named_result) results;
	const struct comparison *comparison; /* NULL for none */
};

void report_html(FILE *out, const struct page *page);

#endif
