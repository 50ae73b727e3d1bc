/* The rank statistics against tables and enumeration. */
#include "t/unit/support.h"

#include "stats/ranks.h"
#include "t/unit/noise.h"

#define PAIRS 20
/* With fewer, no outcome at all is rarer than 5%. */
#define FEWEST_PAIRS 5
#define TRIALS 2000

#define require_near(value, expected)                                                              \
	require(fabs((value) - (expected)) < 1e-9, "%.12g, not %.12g", value, (double)(expected))

static void signed_ranks_match_the_table(void **state)
{
	/* One-sided 5%, for 1 to 30 pairs. */
	static const long table[] = { -1, -1, -1, -1, 0,   2,	3,   5,	  8,   10,
				      13, 17, 21, 25, 30,  35,	41,  47,  53,  60,
				      67, 75, 83, 91, 100, 110, 119, 130, 140, 151 };

	(void)state;
	for (size_t n = 1; n <= ARRAY_SIZE(table); n++)
		require(signed_rank_critical(n) == table[n - 1], "%zu pairs", n);
	assert_int_equal(signed_rank_critical(40), 286);
	assert_int_equal(signed_rank_critical(50), 466);
	assert_int_equal(signed_rank_critical(100), 2045);
}

static void rank_sums_match_the_table(void **state)
{
	static const struct {
		size_t m, n;
		long critical;
	} table[] = {
		{ 1, 18, -1 },	{ 1, 19, 0 },	 { 2, 4, -1 },	 { 2, 5, 0 },	 { 2, 8, 1 },
		{ 2, 20, 4 },	{ 3, 3, 0 },	 { 3, 5, 1 },	 { 3, 20, 11 },	 { 4, 4, 1 },
		{ 5, 5, 4 },	{ 5, 10, 11 },	 { 5, 20, 25 },	 { 6, 6, 7 },	 { 7, 7, 11 },
		{ 8, 8, 15 },	{ 9, 9, 21 },	 { 10, 10, 27 }, { 10, 20, 62 }, { 12, 12, 42 },
		{ 15, 15, 72 }, { 20, 20, 138 },
	};

	(void)state;
	for_each_row(row, table) {
		require(rank_sum_critical(row->m, row->n) == row->critical, "%zu, %zu", row->m,
			row->n);
		require(rank_sum_critical(row->n, row->m) == row->critical, "%zu, %zu", row->n,
			row->m);
	}
}

/* The values rise smoothly, so a fault on either side of the change of method shows as a kink. */
static void the_approximations_join_the_exact_values(void **state)
{
	(void)state;
	for (size_t n = 118; n < 124; n++)
		require(labs(signed_rank_critical(n - 1) - 2 * signed_rank_critical(n) +
			     signed_rank_critical(n + 1)) <= 2,
			"%zu pairs", n);
	for (size_t n = 59; n < 65; n++)
		require(labs(rank_sum_critical(n - 1, n - 1) - 2 * rank_sum_critical(n, n) +
			     rank_sum_critical(n + 1, n + 1)) <= 3,
			"%zu runs", n);
}

/* The sum of the ranks, from 1, that are bits of the set. */
static unsigned rank_sum(unsigned set)
{
	unsigned sum = 0;

	for (; set; set &= set - 1)
		sum += (unsigned)__builtin_ctz(set) + 1;
	return sum;
}

/* Whether the test rejects this ratio for being too low, found by trying every set of signs. */
static bool signs_reject(const double *ratios, unsigned count, double ratio)
{
	unsigned below = 0, as_rare = 0;

	for (unsigned i = 0; i < count; i++)
		for (unsigned j = 0; j < count; j++)
			below += ratios[i] < ratio &&
				 fabs(log(ratios[j] / ratio)) <= fabs(log(ratios[i] / ratio));
	for (unsigned set = 0; set < 1U << count; set++)
		as_rare += rank_sum(set) <= below;
	return as_rare * 20 <= 1U << count;
}

static void paired_bounds_are_where_the_test_turns(void **state)
{
	struct rng rng = { 1 };

	(void)state;
	for (unsigned n = FEWEST_PAIRS; n <= 12; n++) {
		double base[12], new[12], ratios[12];
		struct shift shift;

		for (unsigned i = 0; i < n; i++) {
			base[i] = exp(draw_normal(&rng));
			new[i] = exp(draw_normal(&rng));
			ratios[i] = new[i] / base[i];
		}
		shift = shift_of_pairs(base, new, n);
		require(signs_reject(ratios, n, shift.low * (1 - 1e-9)), "%u pairs", n);
		require(!signs_reject(ratios, n, shift.low * (1 + 1e-9)), "%u pairs", n);
		require_near(shift.high, 1 / shift_of_pairs(new, base, n).low);
	}
}

/* The same, by trying every way to deal the ranks to the two sides. */
static bool deals_reject(const double *base, unsigned m, const double *new, unsigned n,
			 double ratio)
{
	unsigned sum = n * (n + 1) / 2, as_rare = 0, deals = 0;

	for (unsigned i = 0; i < n; i++)
		for (unsigned j = 0; j < m; j++)
			sum += new[i] / ratio < base[j];
	for (unsigned set = 0; set < 1U << (m + n); set++)
		if ((unsigned)__builtin_popcount(set) == n) {
			deals++;
			as_rare += rank_sum(set) <= sum;
		}
	return as_rare * 20 <= deals;
}

static void unpaired_bounds_are_where_the_test_turns(void **state)
{
	struct rng rng = { 2 };
	double base[7], new[7];

	(void)state;
	for (unsigned i = 0; i < 7; i++) {
		base[i] = exp(draw_normal(&rng));
		new[i] = exp(draw_normal(&rng));
	}
	for (unsigned m = 2; m <= 7; m++)
		for (unsigned n = 2; n <= 7; n++) {
			struct shift shift = shift_of_samples(base, m, new, n);

			require(shift.bounded == deals_reject(base, m, new, n, 1e-9), "%u, %u", m,
				n);
			if (!shift.bounded)
				continue;
			require(deals_reject(base, m, new, n, shift.low * (1 - 1e-9)), "%u, %u", m,
				n);
			require(!deals_reject(base, m, new, n, shift.low * (1 + 1e-9)), "%u, %u", m,
				n);
			require_near(shift.high, 1 / shift_of_samples(new, n, base, m).low);
		}
}

static void estimates_are_medians(void **state)
{
	static const double ones[] = { 1, 1, 1 }, wild[] = { 1024, 1, 4 }, even[] = { 9, 1, 2, 4 };

	(void)state;
	/* In powers of two, the Walsh averages are 0, 1, 2, 5, 6 and 10. */
	require_near(shift_of_pairs(ones, wild, 3).ratio, exp2(3.5));
	require_near(shift_of_samples(ones, 2, wild, 3).ratio, 4);
	require_near(median_of(wild, 1), 1024);
	require_near(median_of(wild, 3), 4);
	require_near(median_of(even, 4), 3);
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void require_order_statistics(struct shift shift, double *logs, size_t count, long critical)
{
	qsort(logs, count, sizeof(*logs), ascending);
	require(shift.ratio == exp((logs[(count - 1) / 2] + logs[count / 2]) / 2), "of %zu", count);
	require(!shift.bounded || (shift.low == exp(logs[critical]) &&
				   shift.high == exp(logs[count - 1 - (size_t)critical])),
		"of %zu", count);
}

static void shifts_are_those_of_the_sorted_list(void **state)
{
	enum {
		MOST = 70
	};
	static double base[MOST], new[MOST], logs[MOST * MOST];
	struct rng rng = { 5 };

	(void)state;
	for (int trial = 0; trial < 600; trial++) {
		const size_t m = 1 + rng_below(&rng, MOST), n = 1 + rng_below(&rng, MOST);
		/* Few levels give many ties. */
		const uint64_t levels = 2ULL << rng_below(&rng, 20);
		size_t count = 0;

		for (size_t i = 0; i < MOST; i++) {
			base[i] = (double)(1 + rng_below(&rng, levels));
			new[i] = (double)(1 + rng_below(&rng, levels));
		}
		for (size_t i = 0; i < n; i++)
			for (size_t j = 0; j <= i; j++)
				logs[count++] = (log(new[i] / base[i]) + log(new[j] / base[j])) / 2;
		require_order_statistics(shift_of_pairs(base, new, n), logs, count,
					 signed_rank_critical(n));
		for (size_t i = 0; i < m * n; i++)
			logs[i] = log(new[i / m] / base[i % m]);
		require_order_statistics(shift_of_samples(base, m, new, n), logs, m * n,
					 rank_sum_critical(m, n));
	}
}

static void equal_values_show_no_change(void **state)
{
	static double same[MOST_RUNS];
	static const size_t counts[] = { FEWEST_PAIRS, PAIRS, MOST_RUNS };

	(void)state;
	for_each_row(value, same)
		*value = 41234.5;
	for_each_row(count, counts) {
		const struct shift both[] = { shift_of_pairs(same, same, *count),
					      shift_of_samples(same, *count, same, *count) };

		for_each_row(shift, both) {
			require(shift->ratio == 1 && shift->low == 1 && shift->high == 1 &&
					shift->detectable == 1,
				"%zu runs", *count);
			assert_int_equal(shift_judge(shift, 0.9), GATE_PASS);
		}
	}
	assert_false(shift_of_pairs(same, same, FEWEST_PAIRS - 1).bounded);
	assert_false(shift_of_samples(same, 1, same, MOST_RUNS).bounded);
	assert_false(shift_of_samples(same, MOST_RUNS, same, 1).bounded);
}

static void the_gate_follows_its_rule(void **state)
{
	static const struct {
		double threshold, low, ratio, high;
		enum gate gate;
	} table[] = {
		{ 0.9, 0.80, 0.89, 0.99, GATE_REGRESSION },
		{ 0.9, 0.88, 0.89, 0.895, GATE_REGRESSION },
		{ 0.9, 0.80, 0.89, 1.01, GATE_INCONCLUSIVE },
		{ 0.9, 0.84, 0.91, 0.99, GATE_INCONCLUSIVE },
		{ 0.9, 0.86, 0.91, 0.99, GATE_PASS },
		{ 0.9, 1.50, 2.00, 3.00, GATE_PASS },
		{ 1.2, 1.01, 1.21, 1.50, GATE_REGRESSION },
		{ 1.2, 0.99, 1.21, 1.50, GATE_INCONCLUSIVE },
		{ 1.2, 1.01, 1.19, 1.31, GATE_INCONCLUSIVE },
		{ 1.2, 1.01, 1.19, 1.29, GATE_PASS },
		{ 1.2, 0.30, 0.50, 0.70, GATE_PASS },
		{ 0.3, 0.10, 0.29, 0.90, GATE_REGRESSION },
		{ 0.3, 0.14, 0.50, 1.50, GATE_INCONCLUSIVE },
		{ 0.3, 0.16, 0.50, 1.50, GATE_PASS },
	};

	(void)state;
	for_each_row(row, table) {
		struct shift shift = {
			.ratio = row->ratio, .bounded = true, .low = row->low, .high = row->high
		};

		require(shift_judge(&shift, row->threshold) == row->gate, "row %td", row - table);
		shift.bounded = false;
		require(shift_judge(&shift, row->threshold) == GATE_INCONCLUSIVE, "row %td",
			row - table);
	}
}

static struct shift simulate(const struct noise *noise, struct rng *rng, size_t pairs, double ratio)
{
	double base[PAIRS], new[PAIRS];

	draw_pairs(noise, rng, base, new, pairs);
	for (size_t i = 0; i < pairs; i++)
		new[i] *= ratio;
	return shift_of_pairs(base, new, pairs);
}

static void a_detectable_change_is_seen_nine_times_in_ten(void **state)
{
	static const struct noise models[] = { { "normal", draw_normal, 0.55, 0 },
					       { "Student", draw_student, 0.55, 0 } };
	static const size_t counts[] = { FEWEST_PAIRS, PAIRS };
	struct rng rng = { 4 };

	(void)state;
	for_each_row(model, models)
		for_each_row(pairs, counts) {
			double factors[TRIALS], usual, seen = 0;

			for_each_row(factor, factors)
				*factor = simulate(model, &rng, *pairs, 1).detectable;
			usual = median_of(factors, TRIALS);
			for (int i = 0; i < TRIALS; i++)
				seen += 100.0 / TRIALS *
					(simulate(model, &rng, *pairs, 1 / usual).high < 1);
			print_message(
				"%s, %zu pairs: a factor of %.3f is seen %.1f%% of the time\n",
				model->name, *pairs, usual, seen);
			require(seen > 80 && seen < 95, "%s, %zu pairs", model->name, *pairs);
		}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(signed_ranks_match_the_table),
		cmocka_unit_test(rank_sums_match_the_table),
		cmocka_unit_test(the_approximations_join_the_exact_values),
		cmocka_unit_test(paired_bounds_are_where_the_test_turns),
		cmocka_unit_test(unpaired_bounds_are_where_the_test_turns),
		cmocka_unit_test(estimates_are_medians),
		cmocka_unit_test(shifts_are_those_of_the_sorted_list),
		cmocka_unit_test(equal_values_show_no_change),
		cmocka_unit_test(the_gate_follows_its_rule),
		cmocka_unit_test(a_detectable_change_is_seen_nine_times_in_ten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
