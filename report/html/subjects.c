/* What several charts need to know of a subject. */
#include "report/html/subjects.h"

#include <math.h>

unsigned subject_look(struct document *doc, const struct subject *subject)
{
	return look_of(doc, subject_key(doc->pool, subject));
}

const char *caption_of(struct pool *pool, const char *title, const char *name)
{
	return name ? pool_printf(pool, "%s: %s", title, name) : title;
}

const char *tip_of(struct pool *pool, const struct subject *subject, enum metric_kind kind,
		   struct spread spread)
{
	const char *tip = caption_of(pool, subject_key(pool, subject),
				     label_metric(kind, spread.median).text);

	if (spread.count < 2)
		return tip;
	return pool_printf(pool, "%s (%s to %s)", tip, label_metric(kind, spread.min).text,
			   label_metric(kind, spread.max).text);
}

struct row bar_of(struct pool *pool, const struct subject *subject, const char *name,
		  struct metric metric)
{
	const struct spread spread = spread_of(pool, subject, metric);

	return (struct row){
		.name = name,
		.figure = pool_strdup(pool, label_metric(metric.kind, spread.median).text),
		.tip = tip_of(pool, subject, metric.kind, spread),
		.value = spread.median,
		.low = spread.min,
		.high = spread.max,
		.limit = NAN,
	};
}

void put_bars(struct document *doc, named_subjects subjects, enum metric_kind last)
{
	const char *unit = NULL;

	vec_for_each(named, &subjects)
		unit = joint_rate_unit(unit, named->subject);
	fputs("<div class=\"columns\">\n", doc->out);
	for (const struct metric *metric = main_metrics; metric <= &main_metrics[last]; metric++) {
		const char *title = metric_title(doc->pool, *metric, unit);
		struct row_chart chart = { .caption = title,
					   .has_bars = true,
					   .axis.title = title };

		vec_for_each(named, &subjects) {
			struct row bar = bar_of(doc->pool, named->subject, named->name, *metric);

			bar.class =
				pool_printf(doc->pool, "s%u", subject_look(doc, named->subject));
			if (metric->kind == METRIC_IOPS)
				bar.figure = rate_words(doc->pool, named->subject, unit, bar.value);
			if (bar.value > 0)
				*vec_push(doc->pool, &chart.rows) = bar;
		}
		chart.axis.scale = linear_scale(rows_extent(&chart), measure_of(metric->kind));
		put_row_chart(doc, &chart);
	}
	fputs("</div>\n", doc->out);
}
