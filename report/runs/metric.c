/* Metrics and their values, as text. */
#include <stdio.h>

#include "report/runs/summary.h"

const struct metric main_metrics[] = {
	{ METRIC_IOPS, 0 },
	{ METRIC_BANDWIDTH, 0 },
	{ METRIC_MEAN_LATENCY, 0 },
	{ METRIC_PERCENTILE, 99 },
};

struct label metric_name(struct metric metric)
{
	static const struct label names[] = {
		[METRIC_IOPS] = { "iops" },
		[METRIC_BANDWIDTH] = { "bw" },
		[METRIC_MEAN_LATENCY] = { "lat" },
	};
	struct label label;

	if (metric.kind != METRIC_PERCENTILE)
		return names[metric.kind];
	snprintf(label.text, sizeof(label.text), "p%.15g", metric.percent);
	return label;
}

struct label label_metric(enum metric_kind kind, double value)
{
	static const char *const counts[] = { "", "k", "M", "G", NULL };
	static const char *const rates[] = { " B/s", " KiB/s", " MiB/s", " GiB/s", " TiB/s", NULL };
	static const char *const times[] = { " ns", " µs", " ms", " s", NULL };
	const char *const *unit = kind == METRIC_IOPS	     ? counts
				  : kind == METRIC_BANDWIDTH ? rates
							     : times;
	const double step = kind == METRIC_BANDWIDTH ? 1024 : 1000;
	struct label label;

	for (; value >= step - 0.5 && unit[1]; unit++)
		value /= step;
	snprintf(label.text, sizeof(label.text), "%.*f%s",
		 value >= 99.95	  ? 0
		 : value >= 9.995 ? 1
				  : 2,
		 value, *unit);
	return label;
}

struct label label_change(double ratio)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%+.*f%%", ratio < 11, 100 * (ratio - 1));
	return label;
}
