/* Takes from each result the few figures that a trend follows. */
#include "report/trend/trend.h"

void trend_leave_out(struct trend *trend, const char *file, const char *reason)
{
	*vec_push(trend->pool, &trend->notes) =
		pool_printf(trend->pool, "%s is left out: %s.", file, reason);
}

/* NULL if its figures say something about speed. */
static const char *reason_to_leave_out(struct pool *pool, const struct result *result)
{
	const result_list runs = runs_of(result);

	vec_for_each(run, &runs) {
		const char *error = io_error_words(pool, run);

		if (run->signal || result->signal)
			return "the run was interrupted";
		if (error)
			return error;
	}
	return result->epoch_ms ? io_error_words(pool, result) : "it has no timestamp";
}

static struct subject copy_subject(struct pool *pool, const struct subject *subject)
{
	struct option_text *point = pool_new(pool, struct option_text, subject->point.count);

	for (size_t i = 0; i < subject->point.count; i++)
		point[i] = (struct option_text){ pool_strdup(pool, subject->point.items[i].name),
						 pool_strdup(pool, subject->point.items[i].value) };
	return (struct subject){ .job = pool_strdup(pool, subject->job),
				 .point = { point, subject->point.count },
				 .label = pool_strdup(pool, subject->label),
				 .direction = subject->direction };
}

static struct history *history_of(struct trend *trend, struct pool *scratch,
				  const struct subject *subject, struct metric metric)
{
	struct pool *pool = trend->pool;
	const char *figure = pool_printf(scratch, "%s.%s", direction_name(subject->direction),
					 metric_name(metric).text);
	const char *name = pool_printf(scratch, "%s %s", subject->label, figure);
	struct history *history = table_find(&trend->by_name, name);

	if (history)
		return history;
	history = pool_new(pool, struct history, 1);
	history->subject = copy_subject(pool, subject);
	history->metric = metric;
	history->figure = pool_strdup(pool, figure);
	*table_place(&trend->by_name, pool, pool_strdup(pool, name)) = history;
	*vec_push(pool, &trend->histories) = history;
	return history;
}

static void add_sample(struct trend *trend, struct pool *scratch, const struct subject *subject,
		       struct metric metric, struct trend_sample sample)
{
	struct history *history;

	sample.value = spread_of(scratch, subject, metric).quoted;
	if (!sample.value)
		return;
	if (subject->from_schedule)
		sample.from_schedule = spread_of(scratch, subject->from_schedule, metric).quoted;
	history = history_of(trend, scratch, subject, metric);
	/* A rule may name a figure that is followed anyway. */
	if (!history->samples.count ||
	    history->samples.items[history->samples.count - 1].result != sample.result)
		*vec_push(trend->pool, &history->samples) = sample;
}

static void add_result(struct trend *trend, struct pool *scratch, const char *file,
		       const struct result *result, const struct summary *summary)
{
	struct pool *pool = trend->pool;
	struct trend_result *kept = pool_new(pool, struct trend_result, 1);

	*kept = (struct trend_result){ .file = pool_strdup(pool, file),
				       .epoch_ms = result->epoch_ms,
				       .index = trend->results.count,
				       .machine = machine_of(pool, result) };
	*vec_push(pool, &trend->results) = kept;
	vec_for_each(subject, &summary->subjects) {
		const struct trend_sample sample = {
			.result = kept,
			.block_bytes = mean_block_bytes(subject),
			.options = options_of(pool, subject->readings.items),
		};

		for (size_t m = 0; m < ARRAY_SIZE(main_metrics); m++)
			add_sample(trend, scratch, subject, main_metrics[m], sample);
		vec_for_each(rule, &trend->rules)
			if (rule_covers(rule, subject->job, subject->direction))
				add_sample(trend, scratch, subject, rule->metric, sample);
	}
}

void trend_add(struct trend *trend, const char *file, const struct result *result)
{
	struct pool scratch = { 0 };
	const struct summary summary = summarise(&scratch, runs_of(result));
	const char *reason = reason_to_leave_out(&scratch, result);

	if (reason || !summary.subjects.count)
		trend_leave_out(trend, file, reason ? reason : "its jobs did no I/O");
	else
		add_result(trend, &scratch, file, result, &summary);
	pool_free(&scratch);
}
