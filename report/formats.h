/* The printers behind report_print: one for each format. */
#ifndef BRIO_REPORT_FORMATS_H
#define BRIO_REPORT_FORMATS_H

#include <stdio.h>

#include "report/runs/comparison.h"

void report_terse(FILE *out, const struct result *result, unsigned version);
/* Either the result or the comparison may be NULL. */
void report_json(FILE *out, const struct result *result, const struct comparison *comparison,
		 bool with_bins);
/* Begins with a blank line, which is also how scripts find the end of a JSON report before it. */
void report_normal(FILE *out, const struct result *result);

#endif
