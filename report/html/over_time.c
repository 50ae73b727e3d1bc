/* Throughput and mean latency as a run went on, from the totals of the timelines. */
#include <math.h>
#include <string.h>

#include "report/html/subjects.h"

#define MOST_INTERVALS 150

typedef VEC(const timeline *) timeline_list;

struct totals {
	double ios, bytes, latency_sum_ns;
};

static bool is_job_of(const struct subject *subject, const struct job_result *job)
{
	if (strcmp(job->name, subject->job))
		return false;
	if (!subject->point.count || subject->runs_once)
		return job->group == subject->readings.items->job->group;
	for (size_t i = 0; i < subject->point.count; i++) {
		const struct option_text *option = &subject->point.items[i];
		const char *value = option_text_of(&job->options, option->name);

		if (value && strcmp(value, option->value))
			return false;
	}
	return true;
}

static uint64_t end_ns(const timeline *line)
{
	return line->items[line->count - 1].time_ns;
}

/* Those of all copies of the job, the longest first. */
static timeline_list timelines_of(struct pool *pool, const struct result *result,
				  const struct subject *subject)
{
	const unsigned ddir = fio_direction(subject->direction);
	timeline_list lines = { 0 };

	for (size_t i = 0; i < result->job_count && ddir < RESULT_DDIRS; i++) {
		const timeline *line = &result->jobs[i].ddir[ddir].timeline;

		if (!line->count || !is_job_of(subject, &result->jobs[i]))
			continue;
		*vec_push(pool, &lines) = line;
		if (end_ns(line) > end_ns(lines.items[0])) {
			lines.items[lines.count - 1] = lines.items[0];
			lines.items[0] = line;
		}
	}
	return lines;
}

static double between(uint64_t from, uint64_t to, double share)
{
	return (double)from + ((double)to - (double)from) * share;
}

static struct totals totals_at(timeline_list lines, uint64_t time_ns)
{
	struct totals totals = { 0 };

	vec_for_each(line, &lines) {
		struct timeline_point before = { 0 }, after = { 0 };
		double share = 1;

		vec_for_each(point, *line) {
			before = after;
			after = *point;
			if (after.time_ns >= time_ns)
				break;
		}
		if (after.time_ns > time_ns)
			share = (double)(time_ns - before.time_ns) /
				(double)(after.time_ns - before.time_ns);
		totals.ios += between(before.ios, after.ios, share);
		totals.bytes += between(before.bytes, after.bytes, share);
		totals.latency_sum_ns +=
			between(before.latency_sum_ns, after.latency_sum_ns, share);
	}
	return totals;
}

/*
 * A point stands in the middle of its interval. One that is much shorter than the rest, as the
 * last often is, would be a spike of noise, so it joins its neighbour.
 */
static void add_intervals(struct pool *pool, timeline_list lines, bool in_bytes,
			  struct series *rate, struct series *latency)
{
	const timeline *clock = lines.items[0];
	const uint64_t last_ns = end_ns(clock);
	const uint64_t least_ns = max_u64(last_ns / clock->count / 2, last_ns / MOST_INTERVALS);
	struct totals before = { 0 };
	uint64_t from_ns = 0;

	vec_for_each(point, clock) {
		const uint64_t to_ns = point->time_ns;
		struct totals after;
		double middle_ns, ios, waited_ns, amount;

		if (sub_saturating(to_ns, from_ns) <= least_ns ||
		    (to_ns != last_ns && sub_saturating(last_ns, to_ns) < least_ns))
			continue;
		after = totals_at(lines, to_ns);
		middle_ns = between(from_ns, to_ns, 0.5);
		ios = after.ios - before.ios;
		waited_ns = after.latency_sum_ns - before.latency_sum_ns;
		amount = fmax(in_bytes ? after.bytes - before.bytes : ios, 0);
		add_point(pool, rate, middle_ns, amount * 1e9 / (double)(to_ns - from_ns));
		if (latency)
			add_point(pool, latency, middle_ns,
				  ios > 0 && waited_ns > 0 ? waited_ns / ios : NAN);
		before = after;
		from_ns = to_ns;
	}
}

static void put_time_chart(struct document *doc, struct chart *chart, const struct family *family,
			   enum metric_kind kind)
{
	const char *unit = NULL, *title;

	vec_for_each(subject, &family->subjects)
		unit = joint_rate_unit(unit, *subject);
	title = metric_title(doc->pool, (struct metric){ kind, 0 }, unit);
	chart->caption =
		caption_of(doc->pool, pool_printf(doc->pool, "%s over time", title), family->name);
	chart->x = (struct axis){ "Time since the job began",
				  linear_scale(x_extent(chart), MEASURE_TIME) };
	chart->y = (struct axis){ title, fitting_y_scale(chart, measure_of(kind)) };
	put_chart(doc, chart);
}

/* The operations of a direction share its timeline: "mail read+stat". NULL but for the first. */
static const char *line_name(struct pool *pool, const struct subject *subject)
{
	const struct job_result *job = subject->readings.items->job;
	text_list ops = { 0 };

	for_each_file_op(op)
		if (job->file_ops[op].count &&
		    file_op_ddir(op) == fio_direction(subject->direction))
			*vec_push(pool, &ops) = (char *)file_op_name(op);
	if (subject->direction < FIRST_FILE_OP || !ops.count)
		return subject_key(pool, subject);
	if (strcmp(ops.items[0], direction_name(subject->direction)) != 0)
		return NULL;
	return pool_printf(pool, "%s %s", subject->label, text_join(pool, &ops, "+"));
}

void put_time_charts(struct document *doc, const struct result *result, const struct family *family)
{
	struct chart rates = { 0 }, latencies = { 0 };
	struct pool *pool = doc->pool;
	bool in_bytes = false;

	vec_for_each(subject, &family->subjects)
		in_bytes |= mean_block_bytes(*subject) >= LARGE_BLOCK_BYTES;
	for (size_t i = 0; i < family->subjects.count; i++) {
		const struct subject *subject = family->subjects.items[i];
		timeline_list lines = timelines_of(pool, result, subject);
		const char *name = line_name(pool, subject);
		const unsigned look = subject_look(doc, subject);
		bool is_timed;

		if (!lines.count || !name)
			continue;
		is_timed = totals_at(lines, NEVER).latency_sum_ns > 0;
		add_intervals(pool, lines, in_bytes, add_series(pool, &rates, name, look),
			      is_timed ? add_series(pool, &latencies, name, look) : NULL);
	}
	put_time_chart(doc, &rates, family, in_bytes ? METRIC_BANDWIDTH : METRIC_IOPS);
	put_time_chart(doc, &latencies, family, METRIC_MEAN_LATENCY);
}
