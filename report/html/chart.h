/* A chart of lines or points on two axes, as a figure with its caption and legend. */
#ifndef BRIO_REPORT_HTML_CHART_H
#define BRIO_REPORT_HTML_CHART_H

#include "report/html/markup.h"
#include "report/html/scale.h"

/* Each has a colour, a dash and a marker of its own. */
#define MOST_SERIES 7
/* How many characters fit along the x axis. */
#define AXIS_COLUMNS 52

struct point {
	double x, y;	  /* a y of NaN breaks the line */
	double low, high; /* a range of y, drawn unless they are equal */
	const char *tag;  /* written beside the point, where there is room */
	const char *tip;  /* shown under the pointer */
	bool is_shaded;
};

struct series {
	const char *name;
	unsigned look; /* below MOST_SERIES */
	VEC(struct point) points;
};

struct axis {
	const char *title;
	struct scale scale;
};

enum chart_form {
	FORM_LINES,
	FORM_MARKED_LINES,
	FORM_AREAS,
	FORM_LANES, /* areas above each other, with names in place of a legend */
};

struct chart {
	const char *caption;
	const char *note; /* NULL for none */
	enum chart_form form;
	struct axis x, y;
	VEC(struct series) series;
};

struct series *add_series(struct pool *pool, struct chart *chart, const char *name, size_t look);
struct point *add_point(struct pool *pool, struct series *series, double x, double y);

struct extent x_extent(const struct chart *chart);
struct extent y_extent(const struct chart *chart);
/* Linear, unless that would flatten a whole series against the axis. */
struct scale fitting_y_scale(const struct chart *chart, enum measure measure);

/* "IOPS", "Bandwidth", "Mean latency", "p99 latency". */
const char *metric_title(struct pool *pool, struct metric metric);
/* With its unit, or the word that the scale is logarithmic. */
const char *axis_title(struct pool *pool, const struct axis *axis);

/* Writes nothing if there is no point to draw. */
void put_chart(struct document *doc, const struct chart *chart);

#endif
