/* Throughput and mean latency as a run went on. */
#ifndef BRIO_REPORT_HTML_OVER_TIME_H
#define BRIO_REPORT_HTML_OVER_TIME_H

#include "report/html/subjects.h"

/* In points. */
size_t longest_timeline(const struct result *result);
void put_time_charts(struct document *doc, const struct result *result,
		     const struct family *family);

#endif
