/* The search of peak, against modelled devices with noise, and its verdict on the limit. */
#include "t/unit/support.h"

#include "lib/random.h"
#include "study/peak/limit.h"

#define SEEDS 20
#define NOISE 0.03
/* So often, something else takes the machine and a trial loses a fifth. */
#define DISTURBED_PERCENT 5
#define DRIFT_KEPT_BY_UNIT 0.95

enum {
	PSYNC,
	LIBAIO,
	IO_URING
};

struct model {
	const char *name;
	unsigned cpus;
	double device_us, device_iops; /* its latency when idle, and its most; 0 for the cache */
	double cpu_us;		       /* that each I/O takes in any case */
	double most_latency_us;	       /* the rule; 0 for none */
	bool lacks_io_uring, has_poll_queues;
	unsigned most_locked; /* the buffers that fixedbufs may register; 0 for any number */
};

static const struct model models[] = {
	{ "SATA", 8, 120, 95e3, .cpu_us = 2 },
	{ "hard disk", 4, 6000, 400, .cpu_us = 2 },
	{ "network volume", 2, 900, 64e3, .cpu_us = 2 },
	{ "NVMe on two CPUs", 2, 80, 1500e3, .cpu_us = 1.5 },
	{ "NVMe on 12 CPUs", 12, 80, 2500e3, 1.5, .has_poll_queues = true },
	{ "polled NVMe on two CPUs", 2, 10, 3000e3, 1, .has_poll_queues = true },
	{ "cache", 2, 0, 0, .cpu_us = 0.7 },
	{ "cache on 48 CPUs", 48, 0, 0, .cpu_us = 0.7 },
	{ "SATA under a rule", 8, 120, 95e3, 2, .most_latency_us = 170 },
	{ "NVMe under a rule", 4, 80, 1000e3, 1.5, .most_latency_us = 120 },
	{ "cache under a rule", 2, 0, 0, 0.7, .most_latency_us = 10 },
	{ "no io_uring", 2, 80, 1500e3, 1.5, .lacks_io_uring = true },
	{ "little locked memory", 2, 80, 1500e3, 1.5, .most_locked = 16 },
};

static struct peak_space space_of(const struct model *m)
{
	return (struct peak_space){
		.engines = { { .name = "psync" },
			     { "libaio", true, 0 },
			     { "io_uring", true, PEAK_ENGINE_FLAGS } },
		.engine_count = 3,
		.has_rules = m->most_latency_us,
		.cpus = m->cpus,
		.most_in_flight = 16384,
		.unit_seconds = 0.1,
	};
}

static bool refuses(const struct model *m, struct peak_point p)
{
	return (m->lacks_io_uring && p.engine == IO_URING) ||
	       (!m->has_poll_queues && (p.flags & PEAK_HIPRI)) ||
	       (m->most_locked && (p.flags & PEAK_FIXEDBUFS) && peak_in_flight(p) > m->most_locked);
}

static double soft_min(double a, double b)
{
	return pow(pow(a, -4) + pow(b, -4), -0.25);
}

/* Calls and interrupts cost CPU time, and a batch that is gathered is not at the device. */
static double rate_of(const struct model *m, struct peak_point p)
{
	const bool has_poller = p.flags & PEAK_SQTHREAD_POLL;
	const bool waits = p.flags & PEAK_WAITS_FOR_BATCH;
	const double call_us = p.engine == PSYNC ? 0.3 : has_poller ? 0 : 0.9;
	const double wake_us = !m->device_us || (p.flags & PEAK_HIPRI) ? 0 : 2;
	const double cpu_us = m->cpu_us + call_us / p.batch +
			      wake_us * (0.3 + 0.7 / (waits ? p.batch : sqrt(p.batch))) +
			      (p.engine == LIBAIO ? 0.4 : 0) +
			      (p.flags & PEAK_FIXEDBUFS ? 0 : 0.25) +
			      (p.flags & PEAK_REGISTERFILES ? 0 : 0.05) + p.depth * 0.0005;
	const double crowding = fmax(1, p.jobs * (1.0 + has_poller) / m->cpus);
	const double cpu_rate = p.jobs / pow(crowding, has_poller ? 2 : 1.05) * 1e6 / cpu_us;
	const double at_device = p.jobs * (p.depth - (p.batch - 1) * (waits ? 0.6 : 0.3));

	if (!m->device_us)
		return cpu_rate;
	return soft_min(soft_min(at_device * 1e6 / (m->device_us + cpu_us), m->device_iops),
			cpu_rate);
}

/* By Little's law. */
static double excess_of(const struct model *m, struct peak_point p, double rate)
{
	return m->most_latency_us ? peak_in_flight(p) * 1e6 / rate / m->most_latency_us : 0;
}

/* Of powers of two, and a job for each CPU. */
static double exhaustive_best(const struct model *m, const struct peak_space *space)
{
	double best = 0;

	for (unsigned n = 0; n < 3 * 10 * 10 * 8 * 32; n++) {
		const unsigned jobs = n / 300 % 8;
		const struct peak_point p = peak_clamp(
			space, (struct peak_point){ n % 3, 1U << n / 3 % 10, 1U << n / 30 % 10,
						    jobs == 7 ? m->cpus : 1U << jobs, n / 2400 });
		const double rate = refuses(m, p) ? 0 : rate_of(m, p);

		if (rate > best && excess_of(m, p, rate) <= 1)
			best = rate;
	}
	return best;
}

static double normal(struct rng *rng)
{
	return sqrt(-2 * log(rng_unit(rng))) * cos(2 * M_PI * rng_unit(rng));
}

/* Each trial has noise of its own, and the machine's speed wanders by twice as much. */
static double noise_factor(struct rng *rng, double noise, unsigned units, double *drift)
{
	const double kept = pow(DRIFT_KEPT_BY_UNIT, units);

	*drift = *drift * kept + 2 * noise * sqrt(1 - kept * kept) * normal(rng);
	return exp(*drift + noise * normal(rng)) *
	       (noise && rng_percent(rng, DISTURBED_PERCENT) ? 0.8 : 1);
}

static peak_trials search(struct pool *pool, const struct model *m, const struct peak_space *space,
			  uint64_t seed, double noise)
{
	struct rng rng = { mix64(seed) };
	peak_trials trials = { 0 };
	struct peak_trial trial;
	double drift = 0;

	while (peak_next(space, trials, &trial)) {
		require(trials.count < 440, "%s: the search goes on", m->name);
		require(peak_is_same(trial.point, peak_clamp(space, trial.point)), "%s", m->name);
		trial.is_refused = refuses(m, trial.point);
		/* The final run is long. */
		trial.ios_per_sec = rate_of(m, trial.point) *
				    (trial.stage == PEAK_FINAL
					     ? 1
					     : noise_factor(&rng, noise, trial.units, &drift));
		trial.excess = excess_of(m, trial.point, trial.ios_per_sec);
		*vec_push(pool, &trials) = trial;
	}
	require(trials.items, "%s: there was no trial", m->name);
	return trials;
}

static const struct peak_trial *last_of(peak_trials trials)
{
	return &trials.items[trials.count - 1];
}

static void reaches_the_exhaustive_best(void **state)
{
	unsigned short_of_goal = 0;

	for_each_row(m, models) {
		const struct peak_space space = space_of(m);
		const double best = exhaustive_best(m, &space);
		double sum = 0;

		for (uint64_t seed = 0; seed <= SEEDS; seed++) {
			const struct peak_trial *final =
				last_of(search(*state, m, &space, seed, seed ? NOISE : 0));
			const double share = final->ios_per_sec / best;

			require(final->stage == PEAK_FINAL && !final->is_refused &&
					final->excess <= 1,
				"%s, seed %" PRIu64, m->name, seed);
			/* Noise makes a point near a rule's limit break it. */
			require(share >= (!seed		       ? 0.97
					  : m->most_latency_us ? 0.75
							       : 0.9),
				"%s, seed %" PRIu64 ": %.3f", m->name, seed, share);
			short_of_goal += share < 0.95;
			sum += seed ? share : 0;
		}
		require(sum / SEEDS >= 0.965, "%s: %.3f on average", m->name, sum / SEEDS);
	}
	require(short_of_goal <= ARRAY_SIZE(models) * SEEDS / 25, "%u searches", short_of_goal);
}

static void a_slow_device_gets_a_plain_job(void **state)
{
	const struct peak_space space = space_of(models);
	const struct peak_point winner = last_of(search(*state, models, &space, 0, 0))->point;

	assert_true(winner.jobs == 1 && winner.batch == 1 && !winner.flags);
	assert_int_equal(winner.depth, 32);
}

/* Each point in turn has one trial that is twice as fast as it should be. */
static void a_lucky_trial_does_not_win(void **state)
{
	const struct model *m = &models[3];
	const struct peak_space space = space_of(m);
	const double best = exhaustive_best(m, &space);

	for (size_t lucky = 0; lucky < 300; lucky += 7) {
		peak_trials trials = { 0 };
		struct peak_trial trial;

		while (peak_next(&space, trials, &trial)) {
			trial.is_refused = refuses(m, trial.point);
			trial.ios_per_sec =
				rate_of(m, trial.point) * (trials.count == lucky ? 2 : 1);
			*vec_push(*state, &trials) = trial;
		}
		require(rate_of(m, last_of(trials)->point) >= 0.95 * best, "trial %zu", lucky);
	}
}

static void a_refused_engine_or_flag_is_tried_once(void **state)
{
	for (unsigned lacks_io_uring = 0; lacks_io_uring < 2; lacks_io_uring++) {
		const struct model m = { "", 2, 80, 1e6, 1, .lacks_io_uring = lacks_io_uring };
		const struct peak_space space = space_of(&m);
		const peak_trials trials = search(*state, &m, &space, 1, NOISE);
		unsigned refused = 0;

		vec_for_each(trial, &trials)
			refused += trial->is_refused;
		assert_int_equal(refused, 1);
	}
}

static void what_is_fixed_stays(void **state)
{
	struct peak_space space = space_of(models);
	peak_trials trials;

	space.fixed_depth = 5;
	space.fixed_jobs = 3;
	space.has_fixed_batch = true;
	trials = search(*state, models, &space, 1, NOISE);
	vec_for_each(trial, &trials)
		assert_true(trial->point.depth == 5 && trial->point.jobs == 3 &&
			    trial->point.batch == 1);
}

static void a_rule_that_none_meets_ends_with_the_nearest(void **state)
{
	const struct model m = { "", 8, 120, 95e3, 2, .most_latency_us = 50 };
	const struct peak_space space = space_of(&m);
	const peak_trials trials = search(*state, &m, &space, 0, 0);

	assert_int_equal(last_of(trials)->stage, PEAK_FINAL);
	assert_int_equal(last_of(trials)[-1].stage, PEAK_CONFIRM);
	assert_int_equal(peak_in_flight(last_of(trials)->point), 1);
}

static void a_winner_that_breaks_a_rule_gives_way(void **state)
{
	const struct model *m = &models[8];
	const struct peak_space space = space_of(m);
	peak_trials trials = search(*state, m, &space, 0, 0);
	struct peak_trial next;

	trials.items[trials.count - 1].excess = 1.1;
	assert_true(peak_next(&space, trials, &next));
	assert_int_equal(next.stage, PEAK_FINAL);
	assert_false(peak_is_same(next.point, last_of(trials)->point));
}

static void the_limit_follows_the_evidence(void **state)
{
	static const struct {
		unsigned model, fixed_depth, fixed_jobs;
		struct peak_evidence evidence;
		const char *limit, *words;
	} rows[] = {
		{ 0, 0, 0, { 0.4, 1, .disk = "sda", 99 }, "device", "sda was busy for 99%" },
		{ 0, 0, 0, { 0.4, .threads = 1 }, "device", "0.40 of 8 CPUs" },
		/* One job is busy, but more of them gained nothing. */
		{ 0, 0, 0, { 0.95, 1, .disk = "sda", 99 }, "device", "in flight" },
		{ 0, 0, 1, { 0.95, 1, .disk = "sda", 99 }, "cpu", "0.95 of 8" },
		{ 0, 0, 1, { 1.9, 2, .polls = true }, "device", "polling included" },
		{ 0, 0, 0, { 0.4, 1, .disk = "sda", 30 }, "neither", "idle" },
		{ 0, 0, 0, { 0.4, 1, .is_from_memory = true }, "neither", "did not reach" },
		{ 0, 0, 0, { 0.4, 1, .is_paced = true }, "neither", "pace" },
		{ 0, 1, 1, { 0.1, 1, .disk = "sda", 99 }, "neither", "twice" },
		{ 3, 0, 0, { 1.95, 2, .disk = "sda", 99 }, "cpu", "1.95 of 2 CPUs" },
		{ 3, 0, 0, { 1.95, 2, .polls = true }, "cpu", "polling included" },
		{ 6, 0, 0, { 1.1, 2, .is_cpu_bound = true }, "cpu", "waiting for one" },
		{ 9, 0, 0, { 2, 4, .disk = "sda", 99 }, "rules", "breaks them gave" },
	};

	for_each_row(row, rows) {
		struct peak_space space = space_of(&models[row->model]);
		struct peak_limit limit;

		space.fixed_depth = row->fixed_depth;
		space.fixed_jobs = row->fixed_jobs;
		limit = peak_find_limit(*state, &space,
					search(*state, &models[row->model], &space, 0, 0),
					&row->evidence);
		require(!strcmp(limit.name, row->limit) && strstr(limit.reason, row->words),
			"row %td: %s", row - rows, limit.reason);
	}
}

static void a_faster_deeper_trial_clears_the_device(void **state)
{
	const struct peak_space space = space_of(models);
	const peak_trials trials = search(*state, models, &space, 0, 0);
	const struct peak_evidence evidence = { 0.4, 1, .disk = "sda", 99 };

	vec_for_each(trial, &trials)
		trial->ios_per_sec *= peak_in_flight(trial->point) > 100 ? 1.5 : 1;
	assert_string_equal(peak_find_limit(*state, &space, trials, &evidence).name, "neither");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(reaches_the_exhaustive_best),
		pooled_test(a_slow_device_gets_a_plain_job),
		pooled_test(a_lucky_trial_does_not_win),
		pooled_test(a_refused_engine_or_flag_is_tried_once),
		pooled_test(what_is_fixed_stays),
		pooled_test(a_rule_that_none_meets_ends_with_the_nearest),
		pooled_test(a_winner_that_breaks_a_rule_gives_way),
		pooled_test(the_limit_follows_the_evidence),
		pooled_test(a_faster_deeper_trial_clears_the_device),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
