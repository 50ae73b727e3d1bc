/* A run on several hosts: how they started, and what each one did, with the slowest first. */
#include <stdlib.h>

#include "report/additions.h"
#include "report/html/sections.h"
#include "report/html/subjects.h"
#include "report/runs/formats.h"

#define MOST_CHARTS 8
#define MOST_BARS 12
#define MOST_LOST_NAMED 20
/* A host below this share of the median is drawn in the colour of a finding. */
#define MARKED_SHARE 0.5
#define ON " on "

/* One direction of one job, on one host. */
struct host_rate {
	const struct subject *subject;
	const char *host;
	double iops;
	double share; /* of the usual host's IOPS */
};

/* The same, on all the hosts that ran it. */
struct peers {
	const char *job;
	unsigned direction;
	VEC(struct host_rate) rates; /* the slowest first */
};

typedef VEC(struct peers) peers_list;

/* The same runs, with each entry called after its host too, so that a summary keeps them apart. */
static result_list by_host(struct pool *pool, result_list runs)
{
	vec_unshare(pool, &runs);
	vec_for_each(run, &runs) {
		run->jobs = pool_copy(pool, run->jobs, run->job_count * sizeof(*run->jobs));
		for (struct job_result *job = run->jobs; job < run->jobs + run->job_count; job++) {
			job->host = job->host ? job->host : "";
			job->name = pool_printf(pool, "%s" ON "%s", job->name, job->host);
		}
	}
	return runs;
}

/* The label may go on after the name, as for a job that has a namesake in an earlier group. */
static const char *label_without_host(struct pool *pool, const struct subject *subject,
				      const char *host)
{
	const size_t length = strlen(subject->job);

	return pool_printf(pool, "%.*s%s", (int)(length - strlen(ON) - strlen(host)), subject->job,
			   subject->label + length);
}

static int compare_figures(double x, double y)
{
	return (x > y) - (x < y);
}

static int by_speed(const void *a, const void *b)
{
	const struct host_rate *x = a, *y = b;
	const int order = compare_figures(x->iops, y->iops);

	return order ? order : (x->subject > y->subject) - (x->subject < y->subject);
}

static int by_share(const void *a, const void *b)
{
	const struct host_rate *x = a, *y = b;

	return x->share != y->share ? compare_figures(x->share, y->share) : by_speed(a, b);
}

static int by_slowest(const void *a, const void *b)
{
	const struct peers *x = a, *y = b;

	return by_share(x->rates.items, y->rates.items);
}

/* As for the finding "straggler". */
static const struct host_rate *median_rate(const struct peers *peers)
{
	return &peers->rates.items[peers->rates.count / 2];
}

static struct peers *peers_of(struct pool *pool, peers_list *lists, const char *job,
			      unsigned direction)
{
	vec_for_each(peers, lists)
		if (peers->direction == direction && !strcmp(peers->job, job))
			return peers;
	*vec_push(pool, lists) = (struct peers){ .job = job, .direction = direction };
	return &lists->items[lists->count - 1];
}

static peers_list list_peers(struct pool *pool, const struct summary *summary)
{
	peers_list lists = { 0 };

	vec_for_each(subject, &summary->subjects) {
		const char *host = subject->readings.items->job->host;
		const char *job = label_without_host(pool, subject, host);
		struct peers *peers = peers_of(pool, &lists, job, subject->direction);
		const double iops = spread_of(pool, subject, main_metrics[METRIC_IOPS]).median;

		*vec_push(pool, &peers->rates) = (struct host_rate){ subject, host, iops, 1 };
	}
	vec_for_each(peers, &lists) {
		qsort(peers->rates.items, peers->rates.count, sizeof(struct host_rate), by_speed);
		vec_for_each(rate, &peers->rates)
			rate->share = rate->iops / median_rate(peers)->iops;
	}
	return lists;
}

static const char *class_of(const struct host_rate *rate, const char *otherwise)
{
	return rate->share < MARKED_SHARE ? "finding" : otherwise;
}

static void add_bar(struct pool *pool, struct row_chart *chart, const struct host_rate *rate,
		    const char *name, const char *class)
{
	struct row *bar = vec_push(pool, &chart->rows);

	*bar = bar_of(pool, rate->subject, name, main_metrics[METRIC_IOPS]);
	bar->class = class;
}

static void put_peers_chart(struct document *doc, const struct peers *peers)
{
	struct pool *pool = doc->pool;
	const struct host_rate *rates = peers->rates.items;
	const size_t count = peers->rates.count, named = count > MOST_BARS ? MOST_BARS - 2 : count;
	struct row_chart chart = {
		.caption = pool_printf(pool, "%s %s", peers->job, direction_name(peers->direction)),
		.has_bars = true,
		.axis.title = rate_unit(rates->subject),
	};
	const char *colour = pool_printf(pool, "s%u", look_of(doc, chart.caption));

	for (size_t i = 0; i < named; i++)
		add_bar(pool, &chart, &rates[i], rates[i].host, class_of(&rates[i], colour));
	if (named < count) {
		add_bar(pool, &chart, median_rate(peers), "the median", "unjudged");
		add_bar(pool, &chart, &rates[count - 1], "the fastest", "unjudged");
		chart.note = pool_printf(pool, "The slowest %zu of %zu hosts.", named, count);
	}
	chart.axis.scale = linear_scale(rows_extent(&chart), measure_of(METRIC_IOPS));
	put_row_chart(doc, &chart);
}

static void put_charts(struct document *doc, peers_list lists)
{
	peers_list shared = { 0 };

	vec_for_each(peers, &lists)
		if (peers->rates.count > 1)
			*vec_push(doc->pool, &shared) = *peers;
	if (!shared.count)
		return;
	if (shared.count > MOST_CHARTS)
		qsort(shared.items, shared.count, sizeof(struct peers), by_slowest);
	fputs("<div class=\"columns\">\n", doc->out);
	for (size_t i = 0; i < shared.count && i < MOST_CHARTS; i++)
		put_peers_chart(doc, &shared.items[i]);
	fputs("</div>\n", doc->out);
	put_left_out(doc, shared.count, MOST_CHARTS,
		     "charts, which are of the jobs whose hosts were more alike");
}

static void put_rate_table(struct document *doc, const struct summary *summary, peers_list lists)
{
	struct pool *pool = doc->pool;
	struct summary shown = { .run_count = summary->run_count };
	VEC(struct host_rate) all = { 0 }, rates = { 0 };
	const char **classes;
	struct grid grid;

	vec_for_each(peers, &lists)
		vec_for_each(rate, &peers->rates)
			*vec_push(pool, &all) = *rate;
	if (!all.count)
		return;
	qsort(all.items, all.count, sizeof(struct host_rate), by_share);
	vec_for_each(peers, &lists)
		vec_for_each(rate, &peers->rates)
			if (all.count <= MOST_TABLE_ROWS ||
			    by_share(rate, &all.items[MOST_TABLE_ROWS]) < 0)
				*vec_push(pool, &rates) = *rate;
	vec_for_each(rate, &rates)
		*vec_push(pool, &shown.subjects) = *rate->subject;
	classes = pool_new(pool, const char *, rates.count);
	grid = grid_of_summary(pool, &shown);
	*vec_push(pool, &grid.columns) = (struct column){ "of median IOPS", true };
	for (size_t i = 0; i < rates.count; i++) {
		*vec_push(pool, &grid.rows.items[i]) =
			pool_printf(pool, "%.0f%%", 100 * rates.items[i].share);
		classes[i] = class_of(&rates.items[i], "");
	}
	put_table(doc, &grid, classes);
	put_left_out(doc, summary->subjects.count, rates.count,
		     "rows, which are those of the faster hosts; the JSON output has them all");
}

static void put_losses(struct document *doc, const struct result *result)
{
	text_list names = { 0 };

	vec_for_each(host, &result->hosts)
		if (host->is_lost)
			*vec_push(doc->pool, &names) = (char *)host->name;
	if (names.count)
		put_element(doc, "p",
			    pool_printf(doc->pool, "Lost, and in no total: %s.",
					some_names(doc->pool, names, MOST_LOST_NAMED)));
}

void put_hosts_section(struct document *doc, const struct result *result)
{
	if (!result->hosts.count)
		return;
	begin_section(doc, "Hosts");
	put_note(doc, start_skew_words(doc->pool, result));
	put_losses(doc, result);
	if (!result->swept.count && result->hosts.count > 1) {
		const struct summary summary =
			summarise(doc->pool, by_host(doc->pool, runs_of(result)));
		const peers_list lists = list_peers(doc->pool, &summary);

		put_charts(doc, lists);
		put_rate_table(doc, &summary, lists);
	}
	end_section(doc);
}
