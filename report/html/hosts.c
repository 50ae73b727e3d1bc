/* A run on several hosts: how they started, and what each one did, with the slowest first. */
#include <math.h>
#include <stdlib.h>

#include "lib/table.h"
#include "report/additions.h"
#include "report/html/rows.h"
#include "report/html/sections.h"
#include "report/html/subjects.h"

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
	struct spread iops;
	size_t race;
	double share; /* of the usual host's IOPS */
};

/* The same, on all the hosts that ran it. */
struct race {
	const char *job;
	size_t index;
	VEC(struct lane) lanes; /* the slowest first */
};

typedef VEC(struct race *) race_list;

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
	const int order = compare_figures(x->iops.median, y->iops.median);

	return order ? order : (x->subject > y->subject) - (x->subject < y->subject);
}

static int by_share(const void *a, const void *b)
{
	const struct lane *x = a, *y = b;

	return x->share != y->share ? compare_figures(x->share, y->share) : by_speed(a, b);
}

static int by_race(const void *a, const void *b)
{
	const struct lane *x = a, *y = b;

	return x->race != y->race ? (x->race > y->race) - (x->race < y->race) : by_speed(a, b);
}

static int by_slowest(const void *a, const void *b)
{
	const struct race *const *x = a, *const *y = b;

	return by_share((*x)->lanes.items, (*y)->lanes.items);
}

/* As for the finding "straggler". */
static const struct lane *usual_lane(const struct race *race)
{
	return &race->lanes.items[race->lanes.count / 2];
}

static race_list list_races(struct pool *pool, const struct summary *summary)
{
	struct table known = { 0 };
	race_list races = { 0 };

	vec_for_each(subject, &summary->subjects) {
		const char *host = subject->readings.items->job->host;
		const char *job = label_without_host(pool, subject, host);
		void **place = table_place(&known, pool,
					   pool_printf(pool, "%u %s", subject->direction, job));
		struct race *race = *place;

		if (!race) {
			race = *place =
				pool_copy(pool, &(struct race){ .job = job, .index = races.count },
					  sizeof(*race));
			*vec_push(pool, &races) = race;
		}
		*vec_push(pool, &race->lanes) =
			(struct lane){ subject, host,
				       spread_of(pool, subject, (struct metric){ METRIC_IOPS, 0 }),
				       race->index, 1 };
	}
	vec_for_each(race, &races) {
		qsort((*race)->lanes.items, (*race)->lanes.count, sizeof(struct lane), by_speed);
		vec_for_each(lane, &(*race)->lanes)
			lane->share = lane->iops.median / usual_lane(*race)->iops.median;
	}
	return races;
}

static const char *class_of(const struct lane *lane, const char *otherwise)
{
	return lane->share < MARKED_SHARE ? "finding" : otherwise;
}

static struct row bar_of(struct pool *pool, const struct lane *lane, const char *name,
			 const char *class)
{
	return (struct row){
		.name = name,
		.class = class,
		.figure = pool_strdup(pool, label_metric(METRIC_IOPS, lane->iops.median).text),
		.tip = caption_of(pool, subject_key(pool, lane->subject),
				  spread_text(pool, METRIC_IOPS, lane->iops)),
		.value = lane->iops.median,
		.low = lane->iops.min,
		.high = lane->iops.max,
		.limit = NAN,
	};
}

static void put_race(struct document *doc, const struct race *race)
{
	struct pool *pool = doc->pool;
	const struct lane *lanes = race->lanes.items;
	const size_t count = race->lanes.count, named = count > MOST_BARS ? MOST_BARS - 2 : count;
	struct row_chart chart = {
		.caption = pool_printf(pool, "%s %s", race->job,
				       direction_name(lanes->subject->direction)),
		.has_bars = true,
		.axis.title = "IOPS",
	};

	for (size_t i = 0; i < named; i++)
		*vec_push(pool, &chart.rows) =
			bar_of(pool, &lanes[i], lanes[i].host, class_of(&lanes[i], "s0"));
	if (named < count) {
		*vec_push(pool, &chart.rows) =
			bar_of(pool, usual_lane(race), "the median", "unjudged");
		*vec_push(pool, &chart.rows) =
			bar_of(pool, &lanes[count - 1], "the fastest", "unjudged");
		chart.note = pool_printf(pool, "The slowest %zu of %zu hosts.", named, count);
	}
	chart.axis.scale = linear_scale(rows_extent(&chart), measure_of(METRIC_IOPS));
	put_row_chart(doc, &chart);
}

static void put_races(struct document *doc, race_list races)
{
	race_list shared = { 0 };

	vec_for_each(race, &races)
		if ((*race)->lanes.count > 1)
			*vec_push(doc->pool, &shared) = *race;
	if (!shared.count)
		return;
	if (shared.count > MOST_CHARTS)
		qsort(shared.items, shared.count, sizeof(struct race *), by_slowest);
	fputs("<div class=\"columns\">\n", doc->out);
	for (size_t i = 0; i < shared.count && i < MOST_CHARTS; i++)
		put_race(doc, shared.items[i]);
	fputs("</div>\n", doc->out);
	put_left_out(doc, shared.count, MOST_CHARTS,
		     "charts, which are of the jobs whose hosts were more alike");
}

static void put_lanes(struct document *doc, const struct summary *summary, race_list races)
{
	struct pool *pool = doc->pool;
	struct summary shown = { .run_count = summary->run_count };
	const char **classes = pool_new(pool, const char *, MOST_TABLE_ROWS);
	VEC(struct lane) lanes = { 0 };
	struct grid grid;

	vec_for_each(race, &races)
		vec_for_each(lane, &(*race)->lanes)
			*vec_push(pool, &lanes) = *lane;
	if (!lanes.count)
		return;
	qsort(lanes.items, lanes.count, sizeof(struct lane), by_share);
	lanes.count = min_u64(lanes.count, MOST_TABLE_ROWS);
	qsort(lanes.items, lanes.count, sizeof(struct lane), by_race);
	vec_for_each(lane, &lanes)
		*vec_push(pool, &shown.subjects) = *lane->subject;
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
	const char *names = "";
	size_t count = 0;

	vec_for_each(host, &result->hosts)
		if (host->is_lost && count++ < MOST_LOST_NAMED)
			names = pool_printf(doc->pool, "%s%s%s", names, *names ? ", " : "",
					    host->name);
	if (count > MOST_LOST_NAMED)
		names = pool_printf(doc->pool, "%s and %zu more", names, count - MOST_LOST_NAMED);
	if (count)
		put_element(doc, "p", pool_printf(doc->pool, "Lost, and in no total: %s.", names));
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
