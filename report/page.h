/* All that one command reports: results, a comparison (or the verdict of limits), or both. */
#ifndef BRIO_REPORT_PAGE_H
#define BRIO_REPORT_PAGE_H

#include "report/html/html.h"

void report_markdown(FILE *out, const struct page *page);
void report_junit(FILE *out, const struct page *page);

#endif
