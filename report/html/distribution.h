/* The distribution of latency: its body as a histogram, and its tail by percentile. */
#ifndef BRIO_REPORT_HTML_DISTRIBUTION_H
#define BRIO_REPORT_HTML_DISTRIBUTION_H

#include "report/html/chart.h"
#include "report/html/subjects.h"

bool has_distribution(const struct subject *subject);
void put_distribution_charts(struct document *doc, const struct family *family);

/* For a chart of tails that are not a family's. */
void add_tail(struct pool *pool, struct chart *chart, const struct subject *subject,
	      const char *name, size_t look);
void put_tail_chart(struct document *doc, struct chart *chart);

#endif
