/* How metrics, their changes and the verdicts on them are told, in every format. */
#include <stdio.h>

#include "report/runs/comparison.h"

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
		[METRIC_MAX_LATENCY] = { "max" },
	};
	struct label label;

	if (metric.kind != METRIC_PERCENTILE)
		return names[metric.kind];
	snprintf(label.text, sizeof(label.text), "p%.15g", metric.percent);
	return label;
}

const char *rate_unit(const struct subject *subject)
{
	if (direction_is_op(subject->direction, FILE_OPS_ON_FOLDERS | 1U << FILE_LIST))
		return "dirs/s";
	return subject->counts_files || subject->direction >= FIRST_FILE_OP ? "files/s" : "IOPS";
}

const char *joint_rate_unit(const char *so_far, const struct subject *subject)
{
	const char *own = rate_unit(subject);

	if (!so_far || !strcmp(so_far, own))
		return own;
	return !strcmp(so_far, "IOPS") || !strcmp(own, "IOPS") ? "IOPS" : "files/s";
}

const char *rate_words(struct pool *pool, const struct subject *subject, const char *unit,
		       double rate)
{
	const bool differs = !strcmp(unit, "files/s") && !strcmp(rate_unit(subject), "dirs/s");

	return pool_printf(pool, "%s%s", label_metric(METRIC_IOPS, rate).text,
			   differs ? " dirs" : "");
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

const char *gate_name(enum gate gate)
{
	static const char *const names[] = { "", "pass", "inconclusive", "regression" };

	return names[gate];
}

const char *change_verdict_name(const struct change *change)
{
	return misses_limit(change) ? "limit missed" : gate_name(change->verdict);
}

bool has_regression(const struct comparison *comparison)
{
	vec_for_each(change, &comparison->changes)
		if (change->verdict == GATE_REGRESSION && !misses_limit(change))
			return true;
	return false;
}

const char *comparison_verdict_name(const struct comparison *comparison)
{
	static const char *const of_check[] = { "no limit", "fit", "inconclusive", "not fit" };

	if (comparison->request.profile.name)
		return of_check[comparison->verdict];
	return comparison->verdict == GATE_REGRESSION && !has_regression(comparison)
		       ? "limit missed"
		       : gate_name(comparison->verdict);
}

struct label figure_name(const struct change *change)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%s.%.32s",
		 direction_name(change->subject->direction), metric_name(change->metric).text);
	return label;
}

enum gate gate_outcome(const struct comparison *comparison, enum gate verdict)
{
	const enum gate asked = comparison->request.inconclusive_is;

	return verdict == GATE_INCONCLUSIVE && asked ? asked : verdict;
}

double detectable_ratio(const struct change *change)
{
	const bool rises =
		change->rule ? change->rule->fails_above : change->metric.kind > METRIC_BANDWIDTH;

	return rises ? change->shift.detectable : 1 / change->shift.detectable;
}

const char *shift_words(struct pool *pool, const struct shift *shift)
{
	if (!shift->bounded)
		return pool_strdup(pool, label_change(shift->ratio).text);
	return pool_printf(pool, "%s (%s to %s)", label_change(shift->ratio).text,
			   label_change(shift->low).text, label_change(shift->high).text);
}

const char *change_words(struct pool *pool, const struct change *change)
{
	const char *what =
		pool_printf(pool, "%s %s", change->subject->label, figure_name(change).text);

	if (!change->rule->is_relative)
		return pool_printf(pool, "%s is %s", what,
				   label_metric(change->metric.kind, change->new.quoted).text);
	return pool_printf(pool, "%s changed by %s", what, shift_words(pool, &change->shift));
}
