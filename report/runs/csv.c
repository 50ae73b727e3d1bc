/* Summaries and comparisons as CSV, with bare numbers in the units that the titles name. */
#include "report/runs/formats.h"
#include "report/text.h"

static const struct {
	const char *title;
	struct metric metric;
} figures[] = {
	{ "iops", { METRIC_IOPS, 0 } },
	{ "bw_bytes", { METRIC_BANDWIDTH, 0 } },
	{ "lat_mean_ns", { METRIC_MEAN_LATENCY, 0 } },
	{ "p50_ns", { METRIC_PERCENTILE, 50 } },
	{ "p90_ns", { METRIC_PERCENTILE, 90 } },
	{ "p99_ns", { METRIC_PERCENTILE, 99 } },
	{ "p99.9_ns", { METRIC_PERCENTILE, 99.9 } },
};

static void put_text(FILE *out, const char *text)
{
	fputc(',', out);
	print_csv_text(out, text);
}

/* What was not measured is an empty field. */
static void put_number(FILE *out, bool is_known, double value)
{
	fputc(',', out);
	if (is_known)
		fprintf(out, "%.2f", value);
}

static void put_figure(FILE *out, struct pool *pool, const struct subject *subject,
		       struct metric metric)
{
	const struct spread spread =
		subject ? spread_of(pool, subject, metric) : (struct spread){ 0 };

	put_number(out, spread.count, spread.quoted);
}

/* A mix's total has columns and no row, which a script that sums the rows would count twice. */
static void put_max_and_total(FILE *out, struct pool *pool, const struct subject *subject,
			      const struct subject *total)
{
	const struct metric max = { METRIC_MAX_LATENCY, 0 };

	put_figure(out, pool, subject, max);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		put_figure(out, pool, total, figures[i].metric);
	put_figure(out, pool, total, max);
}

static void put_subject(FILE *out, struct pool *pool, const struct subject *subject)
{
	const struct spread iops = spread_of(pool, subject, figures[0].metric);

	fprintf(out, ",%s,%zu", direction_name(subject->direction), subject->readings.count);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		put_figure(out, pool, subject, figures[i].metric);
	put_number(out, iops.count, iops.min);
	put_number(out, iops.count, iops.max);
}

/* Saved results may have swept different options. Each gets a column. */
static void put_results(FILE *out, struct pool *pool, const struct page *page)
{
	const bool has_files = page->results.count > 1;
	text_list swept = { 0 };

	vec_for_each(named, &page->results)
		vec_for_each(name, &named->result->swept)
			text_list_add(pool, &swept, pool_strdup(pool, *name));
	fputs("job", out);
	vec_for_each(name, &swept)
		put_text(out, *name);
	fputs(",direction,runs", out);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		put_text(out, figures[i].title);
	fprintf(out, ",iops_min,iops_max,complete%s,max_ns", has_files ? ",file" : "");
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		fprintf(out, ",total_%s", figures[i].title);
	fputs(",total_max_ns\n", out);
	vec_for_each(named, &page->results) {
		const struct summary summary = summarise(pool, runs_of(named->result));
		struct table totals = { 0 };

		vec_for_each(subject, &summary.subjects)
			if (subject->total)
				*table_place(&totals, pool, subject->label) =
					(void *)subject->total;
		vec_for_each(subject, &summary.subjects) {
			print_csv_text(out, subject->job);
			vec_for_each(name, &swept) {
				const char *value = option_text_of(&subject->point, *name);

				put_text(out, value ? value : "");
			}
			put_subject(out, pool, subject);
			fprintf(out, ",%d",
				!named->result->signal && !result_failure(named->result));
			if (has_files)
				put_text(out, named->name);
			put_max_and_total(out, pool, subject,
					  subject->direction == DIRECTION_SYNC
						  ? NULL
						  : table_find(&totals, subject->label));
			fputc('\n', out);
		}
	}
}

static void put_changes(FILE *out, const struct comparison *comparison)
{
	fputs("job,figure,base,new,change_percent,low_percent,high_percent,detectable_percent,rule,verdict\n",
	      out);
	vec_for_each(change, &comparison->changes) {
		const struct shift *shift = &change->shift;

		print_csv_text(out, change->subject->label);
		put_text(out, figure_name(change).text);
		put_number(out, change->base.count, change->base.quoted);
		put_number(out, true, change->new.quoted);
		put_number(out, change->base.count, 100 * (shift->ratio - 1));
		put_number(out, shift->bounded, 100 * (shift->low - 1));
		put_number(out, shift->bounded, 100 * (shift->high - 1));
		put_number(out, shift->bounded, 100 * (detectable_ratio(change) - 1));
		put_text(out, change->rule ? change->rule->text : "");
		put_text(out, gate_name(change->verdict));
		fputc('\n', out);
	}
}

void report_csv(FILE *out, const struct page *page)
{
	struct pool pool = { 0 };

	if (page->results.count)
		put_results(out, &pool, page);
	else
		put_changes(out, page->comparison);
	pool_free(&pool);
}
