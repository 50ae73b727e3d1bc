/* Where a chart's values fall in its picture. */
#ifndef BRIO_REPORT_HTML_PLOT_H
#define BRIO_REPORT_HTML_PLOT_H

#include "report/html/chart.h"

enum {
	PICTURE_WIDTH = 480,
	PICTURE_HEIGHT = 276,
	PLOT_LEFT = 68,
	PLOT_RIGHT = 454,
	PLOT_TOP = 14,
	PLOT_BOTTOM = 232,
};

static inline double plot_x(const struct chart *chart, double value)
{
	return PLOT_LEFT + scale_share(&chart->x.scale, value) * (PLOT_RIGHT - PLOT_LEFT);
}

static inline double plot_y(const struct chart *chart, double value)
{
	return PLOT_BOTTOM - scale_share(&chart->y.scale, value) * (PLOT_BOTTOM - PLOT_TOP);
}

/* Writes each point's tag where it covers no other tag and no point, or else leaves it out. */
void put_tags(struct document *doc, const struct chart *chart);

#endif
