/*
 * A chart with one named row for each value: bars, or a forest plot. The names are HTML, so they
 * wrap however long they are.
 */
#ifndef BRIO_REPORT_HTML_ROWS_H
#define BRIO_REPORT_HTML_ROWS_H

#include "report/html/chart.h"

#define MOST_CHART_ROWS 32

struct row {
	const char *name;
	const char *class; /* gives the colour */
	const char *figure, *tip;
	double value;
	double low, high; /* drawn unless they are equal */
	double limit;	  /* NaN for none */
};

struct row_chart {
	const char *caption;
	const char *note; /* NULL for none */
	bool has_bars;
	struct axis axis;
	VEC(struct row) rows;
};

struct extent rows_extent(const struct row_chart *chart);

/* Writes nothing if there is no row. */
void put_row_chart(struct document *doc, const struct row_chart *chart);

#endif
