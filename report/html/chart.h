/* The charts: lines or points on two axes, and named rows. Each is a figure with a caption. */
#ifndef BRIO_REPORT_HTML_CHART_H
#define BRIO_REPORT_HTML_CHART_H

#include "report/html/markup.h"
#include "report/html/scale.h"

/* Each has a colour, a dash and a marker of its own. */
#define MOST_SERIES 7
/* How many characters fit along the x axis. */
#define AXIS_COLUMNS 52

enum {
	PICTURE_WIDTH = 480,
	PICTURE_HEIGHT = 276,
	PLOT_LEFT = 68,
	PLOT_RIGHT = 454,
	PLOT_TOP = 14,
	PLOT_BOTTOM = 232,
};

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

/* The same on every chart of the page. Names take the looks in turn, as they are first seen. */
unsigned look_of(struct document *doc, const char *name);

struct series *add_series(struct pool *pool, struct chart *chart, const char *name, size_t look);
struct point *add_point(struct pool *pool, struct series *series, double x, double y);

struct extent x_extent(const struct chart *chart);
struct extent y_extent(const struct chart *chart);
/* Linear, unless that would flatten a whole series against the axis. */
struct scale fitting_y_scale(const struct chart *chart, enum measure measure);

/* "IOPS", "Bandwidth", "Mean latency", "p99 latency". */
/* "unit" is that of METRIC_IOPS, as rate_unit() gives it. */
const char *metric_title(struct pool *pool, struct metric metric, const char *unit);
/* With its unit, or the word that the scale is logarithmic. */
const char *axis_title(struct pool *pool, const struct axis *axis);

/* Writes nothing if there is no point to draw. */
void put_chart(struct document *doc, const struct chart *chart);

/* Where a value falls in the picture. */
double plot_x(const struct chart *chart, double value);
double plot_y(const struct chart *chart, double value);
/* Writes each point's tag where it covers no other tag and no point, or else leaves it out. */
void put_tags(struct document *doc, const struct chart *chart);

#define MOST_CHART_ROWS 32

struct row {
	const char *name;
	const char *class; /* gives the colour */
	const char *figure, *tip;
	double value;
	double low, high; /* drawn unless they are equal */
	double limit;	  /* NaN for none */
};

/* Bars, or a forest plot. The names are HTML, so they wrap however long they are. */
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
