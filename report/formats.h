/* The printers behind report_print: one for each format. */
#ifndef BRIO_REPORT_FORMATS_H
#define BRIO_REPORT_FORMATS_H

#include <stdio.h>

#include "stats/result.h"

void report_terse(FILE *out, const struct result *result, unsigned version);
void report_json(FILE *out, const struct result *result, bool with_bins);
/* Begins with a blank line, which is also how scripts find the end of a JSON report before it. */
void report_normal(FILE *out, const struct result *result);

#endif
