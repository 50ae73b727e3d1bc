/* The distribution of latency: its body as a histogram, and its tail by percentile. */
#include <math.h>

#include "report/html/subjects.h"

/* A percentile with fewer samples beyond it than this is mostly chance. */
#define FEWEST_BEYOND 5
#define MOST_NINES 6
#define STEPS_PER_NINE 10
#define BINS_PER_DOUBLING 8
/* Up to 34 s, beyond the last bucket. */
#define BINS (35 * BINS_PER_DOUBLING)
/* More histograms than this hide each other, so each gets a lane. */
#define MOST_OVERLAID 2
/* The histogram leaves this share at each end to the chart of the tail, where it can be seen. */
#define UNSEEN_SHARE 0.001

bool has_distribution(const struct subject *subject)
{
	vec_for_each(reading, &subject->readings)
		if (is_ranked(&reading->ranked))
			return true;
	return false;
}

/* The samples of all runs together; with no histogram if any run has none. */
static struct latency_result pooled(const struct subject *subject, struct histogram *histogram)
{
	struct latency_result all = { .histogram = histogram };

	*histogram = (struct histogram){ 0 };
	vec_for_each(reading, &subject->readings) {
		if (!reading->ranked.histogram)
			return (struct latency_result){ 0 };
		latency_merge(&all.sums, &reading->ranked.sums);
		histogram_merge(histogram, reading->ranked.histogram);
	}
	return all;
}

static bool is_supported(double percent, uint64_t samples)
{
	return percent == 50 || (percent > 50 && nines_of(percent) < MOST_NINES + 0.01 &&
				 (double)samples * (100 - percent) / 100 > FEWEST_BEYOND - 0.01);
}

static void add_percentile(struct pool *pool, struct series *series, double percent, double ns,
			   bool is_marked)
{
	struct point *point = add_point(pool, series, nines_of(percent), ns);

	if (is_marked)
		point->tip = pool_printf(pool, "%s: p%g %s", series->name, percent,
					 label_metric(METRIC_PERCENTILE, ns).text);
}

static void add_measured_tail(struct pool *pool, struct series *series,
			      const struct latency_result *all)
{
	/* The third step would be 49.9%, and the median stands in for it. */
	for (int step = 3;; step++) {
		double percent = fmax(100 - 100 * pow(10, -(double)step / STEPS_PER_NINE), 50);

		if (!is_supported(percent, all->sums.count))
			return;
		add_percentile(pool, series, percent,
			       (double)latency_percentile_ns(&all->sums, all->histogram, percent),
			       percent == 50 || step % STEPS_PER_NINE == 0);
	}
}

/* Stated percentiles cannot be pooled, so each is the median of the runs. */
static void add_stated_tail(struct pool *pool, struct series *series, const struct subject *subject)
{
	const struct latency_result *first = &subject->readings.items[0].ranked;

	vec_for_each(stated, &first->stated) {
		struct spread spread = spread_of(
			pool, subject, (struct metric){ METRIC_PERCENTILE, stated->percent });

		if (spread.count && is_supported(stated->percent, first->sums.count))
			add_percentile(pool, series, stated->percent, spread.median, true);
	}
}

void add_tail(struct pool *pool, struct chart *chart, const struct subject *subject,
	      const char *name, size_t look)
{
	struct histogram histogram;
	struct latency_result all = pooled(subject, &histogram);
	struct series *series;

	if (!has_distribution(subject))
		return;
	series = add_series(pool, chart, name, look);
	if (all.histogram)
		add_measured_tail(pool, series, &all);
	else
		add_stated_tail(pool, series, subject);
	if (!series->points.count)
		chart->series.count--;
}

void put_tail_chart(struct document *doc, struct chart *chart)
{
	chart->x = (struct axis){ "Percentile", nines_scale(x_extent(chart).max) };
	chart->y = (struct axis){ "Latency", log_scale(y_extent(chart), MEASURE_TIME) };
	put_chart(doc, chart);
}

static uint64_t bin_floor_ns(unsigned bin)
{
	return (uint64_t)exp2((double)bin / BINS_PER_DOUBLING);
}

static void add_histogram(struct pool *pool, struct chart *chart, const struct subject *subject,
			  size_t look)
{
	struct histogram histogram;
	double total, below = 0, edge_ns = 0;
	struct series *series;

	if (!pooled(subject, &histogram).histogram)
		return;
	total = histogram_count_below(&histogram, bin_floor_ns(BINS));
	if (total == 0)
		return;
	series = add_series(pool, chart, subject_key(pool, subject), look);
	for (unsigned bin = 0; bin < BINS && below < total * (1 - UNSEEN_SHARE); bin++) {
		const double floor_ns = (double)bin_floor_ns(bin), before = below;

		edge_ns = (double)bin_floor_ns(bin + 1);
		below = histogram_count_below(&histogram, bin_floor_ns(bin + 1));
		if (below <= total * UNSEEN_SHARE || edge_ns == floor_ns)
			continue;
		if (!series->points.count)
			add_point(pool, series, floor_ns, 0);
		add_point(pool, series, floor_ns, 100 * (below - before) / total);
		add_point(pool, series, edge_ns, 100 * (below - before) / total);
	}
	add_point(pool, series, edge_ns, 0);
}

/* Each is scaled to its own peak, which has the lane's one tick. */
static struct scale stack_in_lanes(struct chart *chart)
{
	struct scale scale = { .high = (double)chart->series.count };
	const double height = 0.85;
	double lane = scale.high;

	vec_for_each(series, &chart->series) {
		struct tick *tick = &scale.ticks[scale.tick_count++];
		double most = 0;

		vec_for_each(point, &series->points)
			most = fmax(most, point->y);
		tick->value = --lane + height;
		snprintf(tick->label.text, sizeof(tick->label.text), "%.0f%%", most);
		vec_for_each(point, &series->points)
			point->low = point->high = point->y = lane + height * point->y / most;
	}
	return scale;
}

void put_distribution_charts(struct document *doc, const struct family *family)
{
	struct pool *pool = doc->pool;
	struct chart body = {
		.caption = caption_of(pool, "Latency histogram", family->name),
		.form = FORM_AREAS,
	};
	struct chart tail = { .caption = caption_of(pool, "Tail latency", family->name) };

	for (size_t i = 0; i < family->subjects.count; i++) {
		const struct subject *subject = family->subjects.items[i];

		add_histogram(pool, &body, subject, subject_look(doc, subject));
		add_tail(pool, &tail, subject, subject_key(pool, subject),
			 subject_look(doc, subject));
	}
	body.x = (struct axis){ "Latency", log_scale(x_extent(&body), MEASURE_TIME) };
	if (body.series.count > MOST_OVERLAID) {
		body.form = FORM_LANES;
		body.y = (struct axis){ "Share of operations at each peak", stack_in_lanes(&body) };
	} else {
		body.y = (struct axis){ "Share of operations",
					linear_scale(y_extent(&body), MEASURE_PERCENT) };
	}
	put_chart(doc, &body);
	put_tail_chart(doc, &tail);
}
