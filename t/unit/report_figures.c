/* The figures that all formats derive from a result. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "result/figures.h"

static void record(struct latency_result *latency, struct histogram *histogram, uint64_t ns,
		   unsigned times)
{
	latency->histogram = histogram;
	for (unsigned i = 0; i < times; i++) {
		latency_add(&latency->sums, ns);
		histogram_add(histogram, ns);
	}
}

static void runtimes_round_but_never_vanish(void **state)
{
	(void)state;
	assert_int_equal(runtime_ms(0), 0);
	assert_int_equal(runtime_ms(1), 1);
	assert_int_equal(runtime_ms(2499999), 2);
	assert_int_equal(runtime_ms(2500000), 3);
}

static void rates_are_exact_and_finite(void **state)
{
	struct sampled_rate rate = { .samples = 1, .min = 2560, .max = 2560, .mean = 2560 };
	struct rate_figures kib = rate_in_units(&rate, KIB);

	(void)state;
	assert_int_equal(whole_per_second(4096, 250), UINT64_C(16384000000));
	assert_int_equal(whole_per_second(UINT64_C(1) << 60, 4 * NS_PER_SEC), UINT64_C(1) << 58);
	assert_int_equal(whole_per_second(4096, 0), 0);
	assert_int_equal(whole_figure(NAN), 0);
	assert_int_equal(whole_figure(-1), 0);
	assert_int_equal(whole_figure(1e30), UINT64_MAX);
	assert_int_equal(kib.min, 2);
	assert_true(kib.mean == 2.5);
	assert_int_equal(kib.max, 3);
}

static void depth_bands_have_a_floor(void **state)
{
	const uint64_t counts[DEPTH_BANDS] = { 1, 0, 4999, 5000 }, none[DEPTH_BANDS] = { 0 };

	(void)state;
	assert_true(band_percent(counts, DEPTH_BANDS, 0) == 0.1);
	assert_true(band_percent(counts, DEPTH_BANDS, 1) == 0);
	assert_true(band_percent(counts, DEPTH_BANDS, 3) == 50);
	assert_true(band_percent(none, DEPTH_BANDS, 0) == 0);
}

static void latency_bands_span_directions(void **state)
{
	static struct histogram reads, writes;
	struct job_result job = { 0 };
	struct latency_bands bands;

	(void)state;
	record(&job.ddir[DDIR_READ].clat, &reads, 49, 1);
	record(&job.ddir[DDIR_READ].clat, &reads, 50, 49997);
	record(&job.ddir[DDIR_WRITE].clat, &writes, 1500, 50000);
	record(&job.ddir[DDIR_WRITE].clat, &writes, 1500 * NS_PER_MS, 1);
	record(&job.ddir[DDIR_WRITE].clat, &writes, 60 * NS_PER_SEC, 1);
	bands = latency_bands_of(&job);

	assert_int_equal(bands.total, 100000);
	assert_string_equal(latency_band_name(4), "50");
	assert_int_equal(bands.counts[4], 1);
	assert_int_equal(bands.counts[5], 49997);
	assert_int_equal(bands.counts[FIRST_US_BAND], 50000);
	assert_int_equal(bands.counts[LATENCY_BANDS - 2], 1);
	assert_int_equal(bands.counts[LATENCY_BANDS - 1], 1);
	assert_true(latency_bands_percent(&bands, 4, 4) == 0.01);
	assert_true(latency_bands_percent(&bands, 0, 3) == 0);
	assert_true(latency_bands_percent(&bands, FIRST_US_BAND, FIRST_US_BAND) == 50);
}

/* 9990 and 10100 share a bucket, which the limit of 10 microseconds cuts. */
static void no_band_lies_beyond_the_extremes(void **state)
{
	static struct histogram below, above;
	struct job_result job = { 0 };
	struct latency_bands bands;

	(void)state;
	assert_int_equal(histogram_index(9990), histogram_index(10100));
	record(&job.ddir[DDIR_READ].clat, &below, 9990, 100);
	record(&job.ddir[DDIR_TRIM].clat, &above, 10100, 300);
	bands = latency_bands_of(&job);
	assert_int_equal(bands.counts[FIRST_US_BAND + 2], 100);
	assert_int_equal(bands.counts[FIRST_US_BAND + 3], 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runtimes_round_but_never_vanish),
		cmocka_unit_test(rates_are_exact_and_finite),
		cmocka_unit_test(depth_bands_have_a_floor),
		cmocka_unit_test(latency_bands_span_directions),
		cmocka_unit_test(no_band_lies_beyond_the_extremes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
