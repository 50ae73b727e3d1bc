/* Finds, for each job of a sweep, the point with the most throughput among those that break no
 * rule. */
#include "report/runs/judge.h"

static const char *point_words(struct pool *pool, const struct subject *subject)
{
	text_list words = { 0 };

	for (size_t i = 0; i < subject->point.count; i++)
		*vec_push(pool, &words) = pool_printf(pool, "%s=%s", subject->point.items[i].name,
						      subject->point.items[i].value);
	return text_join(pool, &words, " ");
}

void rule_out_point(struct judge *j, const struct subject *subject)
{
	table_add(&j->unmet_points, j->pool, point_words(j->pool, subject));
}

/* Bandwidth, which stays comparable when the size varies; IOPS for a job that moves no data. */
static struct best_point rate(struct pool *pool, const struct subject *subject)
{
	return (struct best_point){
		subject, spread_of(pool, subject, main_metrics[METRIC_IOPS]).median,
		spread_of(pool, subject, main_metrics[METRIC_BANDWIDTH]).median
	};
}

static bool is_better(const struct best_point *a, const struct best_point *b)
{
	return a->bytes_per_sec != b->bytes_per_sec ? a->bytes_per_sec > b->bytes_per_sec
						    : a->ios_per_sec > b->ios_per_sec;
}

static void consider(struct judge *j, const struct best_point *point)
{
	vec_for_each(best, &j->c->best_points) {
		if (strcmp(best->subject->job, point->subject->job) != 0)
			continue;
		if (is_better(point, best))
			*best = *point;
		return;
	}
	*vec_push(j->pool, &j->c->best_points) = *point;
}

static const char *throughput_words(struct pool *pool, const struct best_point *best)
{
	const struct label iops = label_metric(METRIC_IOPS, best->ios_per_sec);

	if (!best->bytes_per_sec)
		return pool_printf(pool, "%s %s", iops.text, rate_unit(best->subject));
	return pool_printf(pool, "%s and %s %s",
			   label_metric(METRIC_BANDWIDTH, best->bytes_per_sec).text, iops.text,
			   rate_unit(best->subject));
}

static void note_best_points(struct judge *j)
{
	const struct best_point *first = j->c->best_points.items;
	const char *point = point_words(j->pool, first->subject);
	bool jobs_agree = true;

	vec_for_each(best, &j->c->best_points)
		jobs_agree &= !strcmp(point, point_words(j->pool, best->subject));
	if (j->c->best_points.count == 1)
		note(j, "The best point that meets the rules is %s, with %s.", point,
		     throughput_words(j->pool, first));
	else if (jobs_agree)
		note(j, "The best point that meets the rules is %s, for every job.", point);
	vec_for_each(best, &j->c->best_points)
		if (!jobs_agree)
			note(j, "For job %s, the best point that meets the rules is %s, with %s.",
			     best->subject->job, point_words(j->pool, best->subject),
			     throughput_words(j->pool, best));
}

void find_best_points(struct judge *j)
{
	subject_refs jobs;

	if (!j->new.swept.count || !j->request->rules.count || j->is_partial ||
	    j->request->profile.name)
		return;
	vec_for_each(change, &j->c->changes)
		if (change->verdict > GATE_PASS)
			rule_out_point(j, change->subject);
	jobs = whole_jobs(j->pool, &j->new);
	vec_for_each(job, &jobs) {
		const struct best_point point = rate(j->pool, *job);

		if (!(*job)->runs_once && !table_find(&j->unmet_points, point_words(j->pool, *job)))
			consider(j, &point);
	}
	j->c->has_sought_best = true;
	if (j->c->best_points.count)
		note_best_points(j);
	else
		note(j, "No point meets the rules.");
}
