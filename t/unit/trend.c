/* brio trend on simulated histories: its false alarms, and how well it places a step. t/README.md
 * has the table. */
#include "t/unit/support.h"

#include "report/trend/trend.h"
#include "t/unit/noise.h"

#define RESULTS 60
/* TREND_TRIALS in the environment gives more. */
#define TRIALS 500

struct step {
	size_t at; /* 0 for none */
	double factor;
};

/* The steps and the outlier are in the first job. */
struct scenario {
	const char *name;
	unsigned jobs;
	double noise;
	struct step steps[2], outlier;
	enum gate verdict;
	double least_percent; /* of the trials that must be wholly right */
};

static double factor_at(const struct scenario *s, size_t index)
{
	double factor = s->outlier.at && index == s->outlier.at ? s->outlier.factor : 1;

	for (size_t i = 0; i < ARRAY_SIZE(s->steps); i++)
		factor *= s->steps[i].at && index >= s->steps[i].at ? s->steps[i].factor : 1;
	return factor;
}

/* IOPS and bandwidth share their noise. Each latency has its own, and the tail twice as much. */
static void add_job(struct trend *trend, const struct scenario *s, unsigned job, struct rng *rng)
{
	struct pool *pool = trend->pool;
	double draws[RESULTS];

	for (size_t m = 0; m < ARRAY_SIZE(main_metrics); m++) {
		struct history *history = pool_new(pool, struct history, 1);
		const double noise = s->noise * (m == METRIC_PERCENTILE ? 2 : 1);

		history->subject.job = history->subject.label = pool_printf(pool, "%u", job);
		history->metric = main_metrics[m];
		history->figure = pool_strdup(pool, metric_name(history->metric).text);
		for (size_t i = 0; i < RESULTS; i++) {
			if (m != METRIC_BANDWIDTH)
				draws[i] = exp(noise * draw_normal(rng));
			*vec_push(pool, &history->samples) = (struct trend_sample){
				.result = trend->results.items[i],
				.value = draws[i] *
					 (job || m > METRIC_BANDWIDTH ? 1 : factor_at(s, i)),
			};
		}
		*vec_push(pool, &trend->histories) = history;
	}
}

/* Without steps, no figure may change. With them, each is found within one result, and no more. */
static bool is_right(const struct scenario *s, const struct trend *trend)
{
	const struct levels *levels = &trend->histories.items[0]->levels;
	const size_t steps = !!s->steps[0].at + !!s->steps[1].at;

	if (trend->verdict != s->verdict || levels->count != steps + 1)
		return false;
	for (size_t i = 0; i < steps; i++)
		if (labs((long)levels->items[i + 1].first - (long)s->steps[i].at) > 1)
			return false;
	return steps || !trend->changes.count;
}

static bool run_trial(const struct scenario *s, struct rng *rng)
{
	struct pool pool = { 0 };
	struct trend trend = { .pool = &pool };
	struct trend_result results[RESULTS];
	struct error err;
	bool right;

	for (size_t i = 0; i < RESULTS; i++) {
		results[i] = (struct trend_result){ .file = "", .epoch_ms = i + 1 };
		*vec_push(&pool, &trend.results) = &results[i];
	}
	for (unsigned job = 0; job < s->jobs; job++)
		add_job(&trend, s, job, rng);
	assert_int_equal(trend_judge(&trend, &err), 0);
	right = is_right(s, &trend);
	pool_free(&pool);
	return right;
}

static void steps_are_placed_and_false_alarms_are_rare(void **state)
{
	static const struct scenario table[] = {
		{ "unchanged", 8, 0.05, { { 0 } }, { 0 }, GATE_PASS, 98 },
		{ "unchanged, 18% noise", 8, 0.18, { { 0 } }, { 0 }, GATE_PASS, 98 },
		{ "outlier at 30", 8, 0.05, { { 0 } }, { 30, 0.5 }, GATE_PASS, 98 },
		{ "outlier at 59", 8, 0.05, { { 0 } }, { 59, 0.5 }, GATE_PASS, 98 },
		{ "small outlier at 59", 1, 0.05, { { 0 } }, { 59, 0.8 }, GATE_PASS, 98 },
		{ "-15% at 30", 1, 0.05, { { 30, 0.85 } }, { 0 }, GATE_REGRESSION, 95 },
		{ "-15% at 30", 8, 0.05, { { 30, 0.85 } }, { 0 }, GATE_REGRESSION, 95 },
		{ "-15% at 5", 8, 0.05, { { 5, 0.85 } }, { 0 }, GATE_REGRESSION, 95 },
		{ "-15% at 55", 8, 0.05, { { 55, 0.85 } }, { 0 }, GATE_REGRESSION, 95 },
		{ "+15% at 30", 8, 0.05, { { 30, 1.15 } }, { 0 }, GATE_PASS, 95 },
		{ "-15%, outlier", 1, 0.05, { { 30, 0.85 } }, { 45, 3 }, GATE_REGRESSION, 95 },
		{ "twice", 1, 0.05, { { 20, 0.85 }, { 40, 0.85 } }, { 0 }, GATE_REGRESSION, 95 },
		{ "recovered", 1, 0.05, { { 25, 0.8 }, { 31, 1.25 } }, { 0 }, GATE_PASS, 95 },
	};
	const char *asked = getenv("TREND_TRIALS");
	const unsigned long trials = asked ? strtoul(asked, NULL, 10) : TRIALS;
	unsigned missed = 0;

	(void)state;
	for_each_row(s, table) {
		struct rng rng = { derive_seed(1, (uint64_t)(s - table)) };
		/* Two standard errors of a rate that just meets the goal. */
		const double least =
			s->least_percent -
			2 * sqrt(s->least_percent * (100 - s->least_percent) / (double)trials);
		double right = 0;

		for (unsigned long i = 0; i < trials; i++)
			right += run_trial(s, &rng);
		right *= 100 / (double)trials;
		missed += right < least;
		if (asked || right < least)
			print_message("%s, %u jobs: %.1f%% right\n", s->name, s->jobs, right);
	}
	assert_int_equal(missed, 0);
}

static void exact_levels_are_found_exactly(void **state)
{
	static const double values[] = { 100, 100, 100, 100, 9, 100, 100, 100, 70, 70, 70 };
	const struct levels levels = find_levels(*state, values, ARRAY_SIZE(values), 1.05, 0.01);

	assert_int_equal(levels.count, 2);
	assert_int_equal(levels.items[1].first, 8);
	assert_true(fabs(levels.items[0].value - 100) + fabs(levels.items[1].value - 70) < 1e-9);
	for (size_t count = 1; count < ARRAY_SIZE(values); count++)
		assert_int_equal(find_levels(*state, values, count, 1.05, 0.01).count, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(exact_levels_are_found_exactly),
		cmocka_unit_test(steps_are_placed_and_false_alarms_are_rare),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
