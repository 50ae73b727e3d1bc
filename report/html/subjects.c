/* What several charts need to know of a subject. */
#include "report/html/subjects.h"

#include <math.h>

#include "report/html/rows.h"

const char *caption_of(struct pool *pool, const char *title, const char *name)
{
	return name ? pool_printf(pool, "%s: %s", title, name) : title;
}

const char *spread_text(struct pool *pool, enum metric_kind kind, struct spread spread)
{
	if (spread.count < 2)
		return pool_strdup(pool, label_metric(kind, spread.median).text);
	return pool_printf(pool, "%s (%s to %s)", label_metric(kind, spread.median).text,
			   label_metric(kind, spread.min).text,
			   label_metric(kind, spread.max).text);
}

double mean_block_bytes(const struct subject *subject)
{
	vec_for_each(reading, &subject->readings) {
		if (reading->ios_per_sec > 0)
			return reading->bytes_per_sec / reading->ios_per_sec;
	}
	return 0;
}

void put_bars(struct document *doc, const char *caption, subject_list subjects,
	      const char *const *names, struct metric metric)
{
	struct row_chart chart = { .caption = caption, .has_bars = true };
	struct pool *pool = doc->pool;

	for (size_t i = 0; i < subjects.count; i++) {
		const struct subject *subject = subjects.items[i];
		struct spread spread = spread_of(pool, subject, metric);

		if (!spread.count || spread.max <= 0)
			continue;
		*vec_push(pool, &chart.rows) = (struct row){
			.name = names[i],
			.class = pool_printf(pool, "s%u", subject->direction),
			.figure = pool_strdup(pool, label_metric(metric.kind, spread.median).text),
			.tip = caption_of(pool, subject_key(pool, subject),
					  spread_text(pool, metric.kind, spread)),
			.value = spread.median,
			.low = spread.min,
			.high = spread.max,
			.limit = NAN,
		};
	}
	chart.axis.title = metric_title(pool, metric);
	chart.axis.scale = linear_scale(rows_extent(&chart), measure_of(metric.kind));
	put_row_chart(doc, &chart);
}
