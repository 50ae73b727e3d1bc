/* The range of an axis, and its round ticks. Any values will do, even NaN or none that differ. */
#ifndef BRIO_REPORT_HTML_SCALE_H
#define BRIO_REPORT_HTML_SCALE_H

#include "report/runs/summary.h"

#define MOST_TICKS 64

enum measure {
	MEASURE_COUNT,
	MEASURE_BANDWIDTH, /* bytes a second */
	MEASURE_TIME,	   /* ns */
	MEASURE_PERCENT,
	MEASURE_CHANGE, /* a percentage with its sign */
};

struct tick {
	double value;
	struct label label;
};

struct scale {
	double low, high; /* finite, and low < high */
	bool is_log;
	const char *unit; /* for the title of the axis; NULL if the ticks say it all */
	unsigned tick_count;
	struct tick ticks[MOST_TICKS];
};

/* The finite values seen so far. A zeroed one has seen none. */
struct extent {
	bool is_set;
	double min, max;
	double least_positive; /* 0 if there is none */
};

void extent_add(struct extent *extent, double value);

/* Always includes zero. */
struct scale linear_scale(struct extent extent, enum measure measure);
/* Covers the values above zero. */
struct scale log_scale(struct extent extent, enum measure measure);
/* The Nth name stands at N. Only as many have a tick as fit in `columns` characters. */
struct scale ordinal_scale(const char *const *names, size_t count, unsigned columns);

/* On a scale of nines, 90% stands at 1, 99% at 2, and so on. */
double nines_of(double percent);
struct scale nines_scale(double most_nines);

/* From 0 at the low end to 1 at the high end, and never outside them. */
double scale_share(const struct scale *scale, double value);

/* Cut between characters, and then ended with an ellipsis. */
struct label shortened(const char *text, unsigned most_bytes);

/* "88.0 µs", "1.51 s". */
struct label time_label(double ns);

enum measure measure_of(enum metric_kind kind);

#endif
