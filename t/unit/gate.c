/* The gate as a whole on simulated results: its false alarms and its power. t/README.md has the
 * table. */
#include "t/unit/support.h"

#include "report/runs/comparison.h"
#include "stats/max_t.h"
#include "t/unit/noise.h"

#define LONGEST_SIDE 40
/* GATE_TRIALS in the environment gives more. */
#define TRIALS 400

struct scenario {
	struct noise noise;
	bool paired;
	size_t runs, jobs;
	bool has_latency_rule;
	double drop;	     /* of the first job alone */
	double least_caught; /* percent */
};

static const struct scenario scenarios[] = {
	{ { "Gaussian", draw_normal, 0.55, 0 }, true, 20, 1, false, 0.2, 95 },
	{ { "Student", draw_student, 0.55, 5 }, true, 20, 1, false, 0.2, 85 },
	{ { "Gaussian", draw_normal, 0, 0 }, true, 20, 1, false, 0.2, 85 },
	{ { "Gaussian", draw_normal, 0.55, 0 }, true, 20, 8, false, 0.2, 90 },
	{ { "Gaussian", draw_normal, 0.55, 0 }, true, 20, 8, true, 0.2, 85 },
	{ { "Gaussian", draw_normal, 0.55, 10 }, true, 40, 8, false, 0.2, 75 },
	{ { "Gaussian", draw_normal, 0, 0 }, true, 6, 8, false, 0.5, 65 },
	{ { "Gaussian", draw_normal, 0, 0 }, false, 3, 8, false, 0.5, 0 },
	{ { "Gaussian", draw_normal, 0, 0 }, false, 4, 8, false, 0.5, 55 },
	{ { "Gaussian", draw_normal, 0, 0 }, false, 5, 8, false, 0.5, 85 },
	{ { "Gaussian", draw_normal, 0, 0 }, false, 5, 32, false, 0.5, 62 },
	{ { "Gaussian", draw_normal, 0, 0 }, false, 10, 8, false, 0.3, 75 },
};

static result_list make_runs(struct pool *pool, const struct scenario *s)
{
	result_list runs = { 0 };

	for (size_t i = 0; i < s->runs; i++)
		*vec_push(pool, &runs) = (struct result){
			.jobs = pool_new(pool, struct job_result, s->jobs),
			.job_count = s->jobs,
		};
	vec_for_each(run, &runs)
		for (size_t job = 0; job < s->jobs; job++)
			run->jobs[job].name = pool_printf(pool, "j%zu", job);
	return runs;
}

static void set_figures(struct job_result *job, double speed, double latency)
{
	const uint64_t ios = (uint64_t)(1e5 * speed);

	job->ddir[DDIR_READ] = (struct ddir_result){
		.ios = ios,
		.bytes = ios * 4096,
		.runtime_ns = NS_PER_SEC,
		.lat.sums = { .count = 1, .sum_ns = (uint64_t)(1e6 * latency) },
	};
}

/* Every job, and every latency, has noise of its own: that is the worst case for false alarms. */
static enum gate simulate(const struct scenario *s, const struct comparison_request *request,
			  struct rng *rng, double drop)
{
	double speeds[2][LONGEST_SIDE] = { 0 }, inverse_latencies[2][LONGEST_SIDE] = { 0 };
	struct comparison comparison;
	struct pool pool = { 0 };
	struct error err;

	for (size_t job = 0; job < s->jobs; job++) {
		draw_pairs(&s->noise, rng, speeds[0], speeds[1], s->runs);
		draw_pairs(&s->noise, rng, inverse_latencies[0], inverse_latencies[1], s->runs);
		for (size_t i = 0; i < request->base.runs.count && i < request->new.runs.count;
		     i++) {
			set_figures(&request->base.runs.items[i].jobs[job], speeds[0][i],
				    1 / inverse_latencies[0][i]);
			set_figures(&request->new.runs.items[i].jobs[job],
				    speeds[1][i] * (job ? 1 : 1 - drop),
				    1 / inverse_latencies[1][i]);
		}
	}
	require(!compare(&pool, request, &comparison, &err), "%s", err.text);
	/* A drop is caught only if the job that has it is blamed. */
	if (drop > 0)
		comparison.verdict = comparison.changes.items[0].verdict;
	pool_free(&pool);
	return comparison.verdict;
}

static void false_alarms_are_rare_and_drops_are_caught(void **state)
{
	static const char *const rules[] = { "iops<-10%", "bw<-10%", "lat>+10%" };
	const char *asked = getenv("GATE_TRIALS");
	const long trials = asked ? strtol(asked, NULL, 10) : TRIALS;
	const size_t scenario_count = ARRAY_SIZE(scenarios);
	/* Three standard deviations of a rate of 2%, measured so many times. */
	const double slack = 3 * sqrt(2.0 * 98 / (double)trials);
	const double step = 100 / (double)trials;
	double all_alarms = 0;
	unsigned misses = 0;
	struct rng rng = { 3 };
	struct error err;

	for_each_row(s, scenarios) {
		struct comparison_request request = { .base = { "base", make_runs(*state, s) },
						      .new = { "new", make_runs(*state, s) },
						      .paired = s->paired };
		double alarms = 0, undecided = 0, caught = 0;

		for (size_t i = 0; s->has_latency_rule && i < ARRAY_SIZE(rules); i++)
			assert_int_equal(rule_parse(*state, rules[i],
						    vec_push(*state, &request.rules), &err),
					 0);
		for (long i = 0; i < trials; i++) {
			const enum gate unchanged = simulate(s, &request, &rng, 0);

			alarms += step * (unchanged == GATE_REGRESSION);
			undecided += step * (unchanged == GATE_INCONCLUSIVE);
			caught += step * (simulate(s, &request, &rng, s->drop) == GATE_REGRESSION);
		}
		print_message(
			"%s, correlation %.2f, %u%% stalls, %zu %s, %zu jobs%s: %.2f%% false alarms, %.1f%% inconclusive; %.1f%% of %.0f%% drops caught\n",
			s->noise.name, s->noise.correlation, s->noise.stall_percent, s->runs,
			s->paired ? "pairs" : "saved runs", s->jobs,
			s->has_latency_rule ? ", 3 rules" : "", alarms, undecided, caught,
			100 * s->drop);
		misses += alarms >= 2 + slack || caught < s->least_caught;
		all_alarms += alarms;
	}
	assert_int_equal(misses, 0);
	require(all_alarms < 2.0 * (double)scenario_count, "%g", all_alarms);
}

/* One figure's p-value is that of the exact rank test, which counts as follows. */
static void p_values_are_exact(void **state)
{
	static const double base[] = { 10, 11, 12, 13, 14, 15 }, lower[] = { 1, 2, 3, 4, 5, 6 };
	static const double one_above[] = { 10.5, 2, 3, 4, 5, 6 };
	static const struct {
		struct design design;
		const double *new;
		bool rises;
		double p_value;
	} table[] = {
		{ { true, 6, 6 }, lower, false, 1.0 / 64 },
		{ { true, 6, 6 }, one_above, false, 2.0 / 64 },
		{ { true, 6, 6 }, lower, true, 1 },
		{ { true, 6, 6 }, base, false, 1 },
		{ { false, 4, 4 }, lower, false, 1.0 / 70 },
		{ { false, 6, 3 }, one_above, false, 2.0 / 84 },
		{ { false, 3, 6 }, lower, true, 1 },
	};

	(void)state;
	for_each_row(row, table) {
		/* A figure that repeats another costs nothing. */
		struct tested_figure twins[] = { { base, row->new, row->rises, 0 },
						 { base, row->new, row->rises, 0 } };

		max_t_test(row->design, twins, 2);
		require(twins[0].p_value == row->p_value && twins[1].p_value == row->p_value,
			"row %td: %g", row - table, twins[0].p_value);
	}
}

static void a_percentile_takes_one_sample_beyond_it(void **state)
{
	static const double table[][2] = { { 50, 2 },	   { 1, 100 },	   { 99, 100 },
					   { 99.9, 1000 }, { 99.99, 1e4 }, { 99.9999, 1e6 },
					   { 97, 34 },	   { 100, 1 } };

	(void)state;
	for_each_row(row, table)
		assert_int_equal(samples_for_percentile((*row)[0]), (uint64_t)(*row)[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(p_values_are_exact),
		cmocka_unit_test(a_percentile_takes_one_sample_beyond_it),
		pooled_test(false_alarms_are_rare_and_drops_are_caught),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
