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
struct lane {
	const struct subject *subject;
	const char *host;
	double iops;
	double share; /* of the usual host's IOPS */
};

/* The same, on all the hosts that ran it. */
struct race {
	const char *job;
	unsigned direction;
	VEC(struct lane) lanes; /* the slowest first */
};

typedef VEC(struct race) race_list;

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
	const struct lane *x = a, *y = b;
	const int order = compare_figures(x->iops, y->iops);

	return order ? order : (x->subject > y->subject) - (x->subject < y->subject);
}

static int by_share(const void *a, const void *b)
{
	const struct lane *x = a, *y = b;

	return x->share != y->share ? compare_figures(x->share, y->share) : by_speed(a, b);
}

static int by_slowest(const void *a, const void *b)
{
	const struct race *x = a, *y = b;

	return by_share(x->lanes.items, y->lanes.items);
}

/* As for the finding "straggler". */
static const struct lane *usual_lane(const struct race *race)
{
	return &race->lanes.items[race->lanes.count / 2];
}

static struct race *race_of(struct pool *pool, race_list *races, const char *job,
			    unsigned direction)
{
	vec_for_each(race, races)
		if (race->direction == direction && !strcmp(race->job, job))
			return race;
	*vec_push(pool, races) = (struct race){ .job = job, .direction = direction };
	return &races->items[races->count - 1];
}

static race_list list_races(struct pool *pool, const struct summary *summary)
{
	race_list races = { 0 };

	vec_for_each(subject, &summary->subjects) {
		const char *host = subject->readings.items->job->host;
		const char *job = label_without_host(pool, subject, host);
		struct race *race = race_of(pool, &races, job, subject->direction);
		const double iops = spread_of(pool, subject, main_metrics[METRIC_IOPS]).median;

		*vec_push(pool, &race->lanes) = (struct lane){ subject, host, iops, 1 };
	}
	vec_for_each(race, &races) {
		qsort(race->lanes.items, race->lanes.count, sizeof(struct lane), by_speed);
		vec_for_each(lane, &race->lanes)
			lane->share = lane->iops / usual_lane(race)->iops;
	}
	return races;
}

static const char *class_of(const struct lane *lane, const char *otherwise)
{
	return lane->share < MARKED_SHARE ? "finding" : otherwise;
}

static void add_bar(struct pool *pool, struct row_chart *chart, const struct lane *lane,
		    const char *name, const char *class)
{
	struct row *bar = vec_push(pool, &chart->rows);

	*bar = bar_of(pool, lane->subject, name, main_metrics[METRIC_IOPS]);
	bar->class = class;
}

static void put_race(struct document *doc, const struct race *race)
{
	struct pool *pool = doc->pool;
	const struct lane *lanes = race->lanes.items;
	const size_t count = race->lanes.count, named = count > MOST_BARS ? MOST_BARS - 2 : count;
	struct row_chart chart = {
		.caption = pool_printf(pool, "%s %s", race->job, direction_name(race->direction)),
		.has_bars = true,
		.axis.title = "IOPS",
	};

	for (size_t i = 0; i < named; i++)
		add_bar(pool, &chart, &lanes[i], lanes[i].host, class_of(&lanes[i], "s0"));
	if (named < count) {
		add_bar(pool, &chart, usual_lane(race), "the median", "unjudged");
		add_bar(pool, &chart, &lanes[count - 1], "the fastest", "unjudged");
		chart.note = pool_printf(pool, "The slowest %zu of %zu hosts.", named, count);
	}
	chart.axis.scale = linear_scale(rows_extent(&chart), measure_of(METRIC_IOPS));
	put_row_chart(doc, &chart);
}

static void put_races(struct document *doc, race_list races)
{
	race_list shared = { 0 };

	vec_for_each(race, &races)
		if (race->lanes.count > 1)
			*vec_push(doc->pool, &shared) = *race;
	if (!shared.count)
		return;
	if (shared.count > MOST_CHARTS)
		qsort(shared.items, shared.count, sizeof(struct race), by_slowest);
	fputs("<div class=\"columns\">\n", doc->out);
	for (size_t i = 0; i < shared.count && i < MOST_CHARTS; i++)
		put_race(doc, &shared.items[i]);
	fputs("</div>\n", doc->out);
	put_left_out(doc, shared.count, MOST_CHARTS,
		     "charts, which are of the jobs whose hosts were more alike");
}

static void put_lanes(struct document *doc, const struct summary *summary, race_list races)
{
	struct pool *pool = doc->pool;
	struct summary shown = { .run_count = summary->run_count };
	VEC(struct lane) all = { 0 }, lanes = { 0 };
	const char **classes;
	struct grid grid;

	vec_for_each(race, &races)
		vec_for_each(lane, &race->lanes)
			*vec_push(pool, &all) = *lane;
	if (!all.count)
		return;
	qsort(all.items, all.count, sizeof(struct lane), by_share);
	vec_for_each(race, &races)
		vec_for_each(lane, &race->lanes)
			if (all.count <= MOST_TABLE_ROWS ||
			    by_share(lane, &all.items[MOST_TABLE_ROWS]) < 0)
				*vec_push(pool, &lanes) = *lane;
	vec_for_each(lane, &lanes)
		*vec_push(pool, &shown.subjects) = *lane->subject;
	classes = pool_new(pool, const char *, lanes.count);
	grid = grid_of_summary(pool, &shown);
	*vec_push(pool, &grid.columns) = (struct column){ "of median IOPS", true };
	for (size_t i = 0; i < lanes.count; i++) {
		*vec_push(pool, &grid.rows.items[i]) =
			pool_printf(pool, "%.0f%%", 100 * lanes.items[i].share);
		classes[i] = class_of(&lanes.items[i], "");
	}
	put_table(doc, &grid, classes);
	put_left_out(doc, summary->subjects.count, lanes.count,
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
		const race_list races = list_races(doc->pool, &summary);

		put_races(doc, races);
		put_lanes(doc, &summary, races);
	}
	end_section(doc);
}
