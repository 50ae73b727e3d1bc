/* The page being written, and its plain elements. Every text given to these is escaped. */
#ifndef BRIO_REPORT_HTML_MARKUP_H
#define BRIO_REPORT_HTML_MARKUP_H

#include "lib/table.h"
#include "report/runs/grid.h"

struct document {
	FILE *out;
	struct pool *pool;
	unsigned level;	    /* of the next heading */
	struct table looks; /* of the series so far, by name */
};

/* The start tag is ours, and may have attributes: "p class=\"note\"". */
void put_element(struct document *doc, const char *tag, const char *text);
void put_note(struct document *doc, const char *text);
/* "3 more jobs are left out.", or nothing if all are shown. */
void put_left_out(struct document *doc, size_t count, size_t shown, const char *things);

void begin_section(struct document *doc, const char *heading);
void end_section(struct document *doc);

/* The classes, if any, are in step with the rows. */
void put_table(struct document *doc, const struct grid *grid, const char *const *row_classes);

void put_style(FILE *out);

#endif
