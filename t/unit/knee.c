/* The knee of a depth sweep, on curves whose true knee is known. */
#include "t/unit/stream.h"

#include "report/runs/knee.h"
#include "t/unit/noise.h"

#define DEPTHS 8
#define TRIALS 500

/* IOPS at depths 1, 2, 4 and so on to 128. */
static const double sharp[DEPTHS] = { 10, 20, 40, 80, 80, 80, 80, 80 };
static const double gentle[DEPTHS] = { 33, 50, 67, 80, 89, 94, 97, 98 };
static const double peaked[DEPTHS] = { 10, 20, 40, 75, 100, 95, 70, 50 };
static const double flat[DEPTHS] = { 50, 51, 50, 49, 50, 52, 50, 51 };
static const double rising[DEPTHS] = { 10, 19, 36, 60, 90, 130, 170, 210 };
static const double falling[DEPTHS] = { 100, 98, 90, 80, 70, 60, 50, 40 };

struct trial {
	struct pool *pool;
	struct summary summary;
	struct rng rng;
	double noise;
	unsigned stall_percent;
	const char *bs; /* NULL unless it is swept too */
	unsigned direction;
};

static struct trial sweep_of(struct pool *pool, const char *bs)
{
	struct trial sweep = { .pool = pool, .noise = 0.002, .bs = bs };

	if (bs)
		*vec_push(pool, &sweep.summary.swept) = "bs";
	*vec_push(pool, &sweep.summary.swept) = "iodepth";
	return sweep;
}

static void add_point(struct trial *sweep, const char *depth, double iops, size_t passes)
{
	const struct option_text both[] = { { "bs", sweep->bs }, { "iodepth", depth } };
	const struct option_text *point = pool_copy(sweep->pool, both, sizeof(both));
	struct subject *subject = vec_push(sweep->pool, &sweep->summary.subjects);

	subject->job = "db";
	subject->point = (struct option_texts){ point + !sweep->bs, sweep->summary.swept.count };
	subject->direction = sweep->direction;
	for (size_t run = 0; run < passes; run++) {
		struct reading *reading = vec_push(sweep->pool, &subject->readings);

		reading->run = run;
		reading->ios_per_sec = iops * exp(sweep->noise * draw_normal(&sweep->rng));
		reading->ios_per_sec /= draw_stall(&sweep->rng, sweep->stall_percent);
	}
}

static void add_curve(struct trial *sweep, const double *iops, size_t depths, size_t passes)
{
	for (size_t i = 0; i < depths; i++)
		add_point(sweep, pool_printf(sweep->pool, "%u", 1U << i), iops[i], passes);
}

static struct curve only_curve(const struct trial *sweep)
{
	const curve_list curves = depth_curves(sweep->pool, &sweep->summary);

	require(curves.count == 1, "%zu curves", curves.count);
	return curves.items[0];
}

static void clean_curves_get_their_words(void **state)
{
	static const double on_the_line[] = { 20, 40, 70, 90, 100, 100 };
	static const double lingering[] = { 20, 90, 90, 90, 90, 100, 100 };
	static const struct {
		const double *iops;
		size_t depths, passes;
		uint64_t low, high;
		const char *words;
	} table[] = {
		{ sharp, DEPTHS, 3, 8, 8, "depth 8" },
		{ sharp, 5, 5, 8, 8, "depth 8" },
		{ gentle, DEPTHS, 5, 16, 16, "depth 16" },
		{ peaked, DEPTHS, 5, 16, 16, "depth 16" },
		{ on_the_line, 6, 5, 8, 16, "depth 8 to 16" },
		{ lingering, 7, 5, 0, 0, "none: too noisy to place; raise --repeat or runtime" },
		{ flat, DEPTHS, 5, 0, 0, "none: depth makes no difference" },
		{ falling, DEPTHS, 5, 0, 0, "none: a deeper queue only loses IOPS" },
		{ rising, DEPTHS, 5, 0, 0, "none: IOPS is still rising; sweep deeper" },
		{ sharp, 4, 5, 0, 0, "none: IOPS is still rising; sweep deeper" },
		{ sharp, 2, 5, 0, 0, "none: too few depths; sweep at least 3" },
		{ sharp, DEPTHS, 1, 0, 0, "none: one pass cannot show the noise; use --repeat=5" },
		{ sharp, DEPTHS, 2, 0, 0,
		  "none: two passes cannot show the noise; use --repeat=5" },
	};

	for_each_row(row, table) {
		struct trial sweep = sweep_of(*state, NULL);
		struct curve curve;

		add_curve(&sweep, row->iops, row->depths, row->passes);
		curve = only_curve(&sweep);
		require(!strcmp(curve.words, row->words) && curve.knee_low == row->low &&
				curve.knee_high == row->high,
			"row %td: %s", row - table, curve.words);
		assert_string_equal(curve.label, "db");
	}
}

static void small_steps_do_not_hide_a_rise(void **state)
{
	struct trial endless = sweep_of(*state, NULL), capped = sweep_of(*state, NULL);

	for (unsigned depth = 1; depth <= 32; depth++) {
		add_point(&endless, pool_printf(*state, "%u", depth), depth, 3);
		add_point(&capped, pool_printf(*state, "%u", depth), fmin(depth, 19.5), 3);
	}
	assert_non_null(strstr(only_curve(&endless).words, "still rising"));
	assert_string_equal(only_curve(&capped).words, "depth 18");
}

static void depths_are_ordered_by_value(void **state)
{
	static const char *const ordered[] = { "2", "0x10", "128", "1k", "1024" };
	static const unsigned typed[] = { 3, 0, 2, 4, 1 };
	struct trial sweep = sweep_of(*state, NULL);
	struct curve curve;

	sweep.noise = 0;
	for_each_row(i, typed)
		add_point(&sweep, ordered[*i], *i ? 80 : 10, 3);
	add_point(&sweep, "deep", 500, 3);
	curve = only_curve(&sweep);
	assert_string_equal(curve.words, "depth 16");
	assert_int_equal(curve.subjects.count, ARRAY_SIZE(ordered));
	for (size_t i = 0; i < ARRAY_SIZE(ordered); i++)
		assert_string_equal(curve.subjects.items[i]->point.items[0].value, ordered[i]);
}

static void other_options_and_directions_have_their_own_curves(void **state)
{
	struct trial sweep = sweep_of(*state, "4k");
	curve_list curves;

	add_curve(&sweep, sharp, DEPTHS, 3);
	sweep.bs = "1m";
	add_curve(&sweep, flat, DEPTHS, 3);
	sweep.direction = DDIR_WRITE;
	add_curve(&sweep, peaked, DEPTHS, 3);
	sweep.direction = DIRECTION_SYNC;
	add_curve(&sweep, sharp, DEPTHS, 3);

	curves = depth_curves(*state, &sweep.summary);
	require(curves.count == 3, "%zu curves", curves.count);
	assert_string_equal(curves.items[0].label, "db (bs=4k)");
	assert_int_equal(curves.items[0].knee_low, 8);
	assert_string_equal(curves.items[1].label, "db (bs=1m)");
	assert_int_equal(curves.items[1].knee_low, 0);
	assert_int_equal(curves.items[2].direction, DDIR_WRITE);
	assert_int_equal(curves.items[2].knee_low, 16);

	sweep.summary.swept.items[1] = "numjobs";
	assert_int_equal(depth_curves(*state, &sweep.summary).count, 0);
}

static void an_interrupted_sweep_counts_its_least_measured_depth(void **state)
{
	struct trial sweep = sweep_of(*state, NULL);

	add_curve(&sweep, sharp, 5, 4);
	add_point(&sweep, "32", 80, 3);
	assert_string_equal(only_curve(&sweep).words, "depth 8");
	add_point(&sweep, "64", 80, 2);
	assert_non_null(strstr(only_curve(&sweep).words, "two passes"));
}

struct claims {
	unsigned made, right;
};

static struct claims simulate(const double *iops, uint64_t knee, double noise,
			      unsigned stall_percent, size_t passes)
{
	struct claims claims = { 0 };

	for (unsigned trial = 0; trial < TRIALS; trial++) {
		struct pool pool = { 0 };
		struct trial sweep = sweep_of(&pool, NULL);
		struct curve curve;

		sweep.rng.state = derive_seed(1, trial);
		sweep.noise = noise;
		sweep.stall_percent = stall_percent;
		add_curve(&sweep, iops, DEPTHS, passes);
		curve = only_curve(&sweep);
		claims.made += curve.knee_low != 0;
		claims.right += curve.knee_low <= knee && knee <= curve.knee_high;
		pool_free(&pool);
	}
	return claims;
}

static void claimed_ranges_hold_the_true_knee(void **state)
{
	static const struct {
		const char *name;
		const double *iops;
		uint64_t knee;
	} shapes[] = { { "sharp", sharp, 8 }, { "gentle", gentle, 16 }, { "peaked", peaked, 16 } };
	static const struct {
		double noise;
		unsigned stall_percent, passes, least_claims;
	} trials[] = {
		{ 0.02, 0, 3, TRIALS * 9 / 10 }, { 0.05, 0, 5, TRIALS / 2 },
		{ 0.05, 5, 5, TRIALS / 3 },	 { 0.10, 0, 5, TRIALS / 10 },
		{ 0.10, 0, 10, TRIALS / 4 },
	};

	(void)state;
	for_each_row(shape, shapes)
		for_each_row(row, trials) {
			const struct claims claims = simulate(shape->iops, shape->knee, row->noise,
							      row->stall_percent, row->passes);

			print_message(
				"%s, noise %.2f, %u%% stalls, %u passes: %u claims in %d, %u right\n",
				shape->name, row->noise, row->stall_percent, row->passes,
				claims.made, TRIALS, claims.right);
			require(claims.made >= row->least_claims &&
					claims.right * 10 >= claims.made * 9,
				"%s, row %td", shape->name, row - trials);
		}
}

static void noise_makes_no_knee(void **state)
{
	static const struct {
		const double *iops;
		double noise;
	} table[] = {
		{ sharp, 0.3 },	 { gentle, 0.3 },  { peaked, 0.3 },
		{ sharp, 0.18 }, { gentle, 0.18 }, { flat, 0.05 },
		{ flat, 0.1 },	 { rising, 0.05 }, { rising, 0.1 },
	};

	(void)state;
	for_each_row(row, table) {
		const unsigned made = simulate(row->iops, 0, row->noise, 0, 5).made;

		print_message("row %td: %u claims in %d\n", row - table, made, TRIALS);
		require(made <= TRIALS / 50, "row %td", row - table);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(clean_curves_get_their_words),
		pooled_test(small_steps_do_not_hide_a_rise),
		pooled_test(depths_are_ordered_by_value),
		pooled_test(other_options_and_directions_have_their_own_curves),
		pooled_test(an_interrupted_sweep_counts_its_least_measured_depth),
		cmocka_unit_test(claimed_ranges_hold_the_true_knee),
		cmocka_unit_test(noise_makes_no_knee),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
