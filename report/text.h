/* Users' text, printed so that it stays text in each format. */
#ifndef BRIO_REPORT_TEXT_H
#define BRIO_REPORT_TEXT_H

#include <stdio.h>

/* Prints the text with '_' for each control character, so that it stays on its line. */
void print_line_text(FILE *out, const char *text);
/* Prints ';' and then the text as one terse field: its own ';' becomes '_' too. */
void print_terse_field(FILE *out, const char *text);
/* For HTML and XML, in elements and quoted attributes. What they cannot hold becomes U+FFFD. */
void print_markup_text(FILE *out, const char *text);
/* Within one line of Markdown, or one cell of its tables. */
void print_markdown_text(FILE *out, const char *text);
/* One field. Where a spreadsheet would see a formula, an apostrophe comes first. */
void print_csv_text(FILE *out, const char *text);

#endif
