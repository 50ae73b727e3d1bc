/* The tables of the method, and its rules for ending a cycle. */
#include "result/pts.h"

#include <math.h>

const struct pts_class pts_classes[PTS_CLASSES] = {
	[PTS_ENTERPRISE] = { "enterprise", false, 100, 4, 32 },
	[PTS_CLIENT] = { "client", true, 75, 2, 16 },
};

/* clang-format off */
#define LIST(items, count, type, ...) \
	.items = (const type[]){ __VA_ARGS__ }, .count = sizeof((type[]){ __VA_ARGS__ }) / sizeof(type)
#define READ_PERCENTS(...) LIST(read_percents, mix_count, unsigned, __VA_ARGS__)
#define BLOCK_SIZES(...) LIST(block_sizes, size_count, uint64_t, __VA_ARGS__)
#define TRACKED(...) LIST(tracked, tracked_count, struct pts_cell, __VA_ARGS__)

const struct pts_test pts_tests[PTS_TESTS] = {
	[PTS_TEST_IOPS] = {
		"iops", "IOPS",
		READ_PERCENTS(100, 95, 65, 50, 35, 5, 0),
		BLOCK_SIZES(MIB, 128 * KIB, 64 * KIB, 32 * KIB, 16 * KIB, 8 * KIB, 4 * KIB, 512),
		TRACKED({ 4 * KIB, 0, true }, { 64 * KIB, 65, true }, { MIB, 100, true }),
		.figure = PTS_IOPS, .most_rounds = 25, .sample_stride = 1,
	},
	[PTS_TEST_THROUGHPUT] = {
		"throughput", "Throughput",
		READ_PERCENTS(100, 0),
		BLOCK_SIZES(128 * KIB, MIB),
		TRACKED({ 128 * KIB, 0, true }, { MIB, 0, true }),
		.figure = PTS_BYTES_PER_SEC, .most_rounds = 25, .sample_stride = 1,
		.is_sequential = true, .has_cycle_per_size = true,
	},
	[PTS_TEST_LATENCY] = {
		"latency", "Latency",
		READ_PERCENTS(100, 65, 0),
		BLOCK_SIZES(8 * KIB, 4 * KIB, 512),
		TRACKED({ 4 * KIB, 0, true }),
		.figure = PTS_MEAN_LATENCY_NS, .most_rounds = 25, .sample_stride = 1,
		.is_one_at_a_time = true,
	},
	/* Its times are counted in rounds, so that they scale with the length of a cell. */
	[PTS_TEST_SATURATION] = {
		"write-saturation", "Write saturation",
		READ_PERCENTS(0),
		BLOCK_SIZES(4 * KIB),
		TRACKED({ 4 * KIB, 0, true }),
		.figure = PTS_IOPS, .most_rounds = 24 * 60, .sample_stride = 30,
		.most_capacities = 4, .skips_preconditioning = true,
	},
};
/* clang-format on */

static struct pts_cell cell_of(const struct pts_test *test, uint64_t bytes, unsigned read_percent)
{
	for (size_t i = 0; i < test->tracked_count; i++)
		if (test->tracked[i].block_bytes == bytes &&
		    test->tracked[i].read_percent == read_percent)
			return test->tracked[i];
	return (struct pts_cell){ bytes, read_percent, false };
}

void pts_add_cycles(struct pool *pool, pts_cycle_list *cycles, const struct pts_test *test,
		    uint64_t capacity_bytes, uint64_t sector_bytes)
{
	const size_t sizes = test->has_cycle_per_size ? 1 : test->size_count;

	for (size_t first = 0; first < test->size_count; first += sizes) {
		struct pts_cycle cycle = { .test = test, .capacity_bytes = capacity_bytes };

		for (size_t mix = 0; mix < test->mix_count; mix++)
			for (size_t size = first; size < first + sizes; size++)
				if (test->block_sizes[size] >= sector_bytes)
					*vec_push(pool, &cycle.cells) =
						cell_of(test, test->block_sizes[size],
							test->read_percents[mix]);
		*vec_push(pool, cycles) = cycle;
	}
}

uint64_t pts_active_bytes(const struct pts_class *class, uint64_t capacity_bytes)
{
	return mul_div(capacity_bytes, class->active_percent, 100) / PTS_LARGEST_BLOCK_BYTES *
	       PTS_LARGEST_BLOCK_BYTES;
}

static uint64_t written_in(const struct pts_cycle *cycle, const struct pts_measurement *round)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < cycle->cells.count; i++)
		bytes = add_saturating(bytes, round[i].written_bytes);
	return bytes;
}

uint64_t pts_sequential_start(const struct pts_cycle *cycle, unsigned threads, uint64_t part_bytes)
{
	const uint64_t block_bytes = cycle->cells.items->block_bytes;
	uint64_t start = 0;

	vec_for_each(round, &cycle->rounds) {
		const uint64_t bytes =
			written_in(cycle, *round) / threads / block_bytes * block_bytes;

		start = bytes <= (part_bytes - start) / 2 ? start + bytes : 0;
	}
	return start;
}

struct pts_fit pts_fit_of(const double samples[PTS_WINDOW])
{
	double sum = 0, products = 0, squares = 0, min = INFINITY, max = 0;
	struct pts_fit fit = { 0 };

	for (unsigned i = 0; i < PTS_WINDOW; i++) {
		const double x = i - (PTS_WINDOW - 1) / 2.0;

		sum += samples[i];
		products += x * samples[i];
		squares += x * x;
		min = fmin(min, samples[i]);
		max = fmax(max, samples[i]);
	}
	if (sum <= 0)
		return fit;
	fit.mean = sum / PTS_WINDOW;
	fit.range_percent = 100 * (max - min) / fit.mean;
	fit.slope_percent = 100 * fabs(products) * (PTS_WINDOW - 1) / squares / fit.mean;
	fit.is_steady =
		fit.range_percent <= PTS_RANGE_PERCENT && fit.slope_percent <= PTS_SLOPE_PERCENT;
	return fit;
}

struct pts_fit pts_cell_fit(const struct pts_cycle *cycle, size_t cell, struct pts_window window)
{
	double samples[PTS_WINDOW];

	for (size_t i = 0; i < PTS_WINDOW; i++)
		samples[i] = cycle->rounds.items[window.first + i * window.stride][cell]
				     .of[cycle->test->figure];
	return pts_fit_of(samples);
}

unsigned pts_fewest_rounds(const struct pts_test *test)
{
	return (PTS_WINDOW - 1) * test->sample_stride + 1;
}

static struct pts_window last_samples(const struct pts_cycle *cycle)
{
	return (struct pts_window){ cycle->rounds.count - pts_fewest_rounds(cycle->test),
				    cycle->test->sample_stride, PTS_WINDOW };
}

static bool is_steady(const struct pts_cycle *cycle)
{
	if (cycle->rounds.count < pts_fewest_rounds(cycle->test) ||
	    (cycle->rounds.count - 1) % cycle->test->sample_stride)
		return false;
	for (size_t i = 0; i < cycle->cells.count; i++)
		if (cycle->cells.items[i].is_tracked &&
		    !pts_cell_fit(cycle, i, last_samples(cycle)).is_steady)
			return false;
	return true;
}

uint64_t pts_written_bytes(const struct pts_cycle *cycle)
{
	uint64_t bytes = 0;

	vec_for_each(round, &cycle->rounds)
		bytes = add_saturating(bytes, written_in(cycle, *round));
	return bytes;
}

enum pts_ending pts_ending(const struct pts_cycle *cycle)
{
	const struct pts_test *test = cycle->test;

	if (is_steady(cycle))
		return PTS_STEADY;
	if (test->most_capacities &&
	    pts_written_bytes(cycle) / test->most_capacities >= cycle->capacity_bytes)
		return PTS_WRITE_LIMIT;
	return cycle->rounds.count >= test->most_rounds ? PTS_ROUND_LIMIT : PTS_UNFINISHED;
}

struct pts_window pts_window_of(const struct pts_cycle *cycle)
{
	const size_t count = min_u64(cycle->rounds.count, PTS_WINDOW);

	return is_steady(cycle) ? last_samples(cycle)
				: (struct pts_window){ cycle->rounds.count - count, 1, count };
}

struct pts_measurement pts_cell_result(const struct pts_cycle *cycle, size_t cell)
{
	const struct pts_window window = pts_window_of(cycle);
	struct pts_measurement result = { 0 };

	for (size_t i = 0; i < window.count; i++) {
		const double *of = cycle->rounds.items[window.first + i * window.stride][cell].of;

		for (unsigned f = 0; f < PTS_FIGURES; f++)
			result.of[f] = f == PTS_MAX_LATENCY_NS
					       ? fmax(result.of[f], of[f])
					       : result.of[f] + of[f] / (double)window.count;
	}
	return result;
}
