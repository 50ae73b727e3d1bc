/* Users' text in the reports that are read by line and by field. */
#ifndef BRIO_REPORT_TEXT_H
#define BRIO_REPORT_TEXT_H

#include <stdio.h>

/* Prints the text with '_' for each control byte, so that it stays on its line. */
void print_line_text(FILE *out, const char *text);
/* Prints ';' and then the text as one terse field: its own ';' becomes '_' too. */
void print_terse_field(FILE *out, const char *text);

#endif
