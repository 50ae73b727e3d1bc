/* The last write to each byte, against a table that is filled by going through every write. */
#include "t/unit/support.h"

#include "workload/last_writes.h"

#define UNIT 512
#define FILE_UNITS 600

static const struct region regions[] = { { 1000, FILE_UNITS *UNIT }, { 0, FILE_UNITS / 2 * UNIT } };
static const uint64_t no_ramp = NEVER;

typedef uint64_t index_table[ARRAY_SIZE(regions)][FILE_UNITS]; /* from 1; 0 for none */

static struct workload workload_of(bool random, bool cover_once, uint64_t largest)
{
	struct workload w = {
		.seed = 7,
		.regions = regions,
		.file_count = ARRAY_SIZE(regions),
		.open_limit = ARRAY_SIZE(regions),
		.ios_per_turn = 1,
		.ddirs = 1U << DDIR_WRITE,
		.random = random,
		.cover_once = cover_once,
		.run_length = 1,
		.endless = true,
		.keeps_passes = true,
	};

	for_each_ddir(d) {
		w.sizes[d] = (struct size_rule){ UNIT, largest, .step = UNIT };
		w.random_percent[d] = 100;
		w.align[d] = UNIT;
	}
	return w;
}

static uint64_t *cells_of(index_table table, uint32_t file, uint64_t offset)
{
	return &table[file][(offset - regions[file].start) / UNIT];
}

static void fill_table(index_table table, struct write_stream *stream, uint64_t until)
{
	struct op writes[SOURCE_BLOCK_OPS];

	memset(table, 0, sizeof(index_table));
	while (write_stream_is_before(stream, until)) {
		const uint64_t first = stream->writes;
		const unsigned count = write_stream_next(stream, writes, until);

		for (unsigned i = 0; i < count; i++)
			for (uint64_t k = 0; k < writes[i].bytes / UNIT; k++)
				cells_of(table, writes[i].file, writes[i].offset)[k] =
					first + i + 1;
	}
}

static void check_run(struct last_writes *last, struct write_stream *stream, uint64_t until)
{
	index_table expected, found = { { 0 } };

	fill_table(expected, stream, until);
	for (last_writes_begin(last, until); !last_writes_are_done(last);) {
		last_writes_step(last);
		vec_for_each(write, &last->found) {
			uint64_t *cells = cells_of(found, write->file, write->range.start);

			for (uint64_t k = 0; k < write->range.bytes / UNIT; k++) {
				require(!cells[k], "write %" PRIu64 " is listed over another",
					write->index);
				cells[k] = write->index + 1;
			}
		}
	}
	assert_memory_equal(found, expected, sizeof(found));
}

static void runs_of_any_length_give_each_blocks_last_write(void **state)
{
	static const uint64_t lengths[] = {
		1, 2, 50, 700, LAST_WRITES_BATCH, LAST_WRITES_BATCH + 1, 3, 100000, 9
	};
	const struct workload workloads[] = {
		workload_of(false, true, UNIT), workload_of(false, true, 8 * UNIT),
		workload_of(true, true, UNIT),	workload_of(true, true, 8 * UNIT),
		workload_of(true, false, UNIT), workload_of(true, false, 130 * UNIT),
	};

	for_each_row(w, workloads) {
		struct write_stream stream;
		struct last_writes last = { .pool = *state };

		write_stream_init(&last.stream, w, false, &no_ramp, *state);
		write_stream_init(&stream, w, false, &no_ramp, *state);
		for_each_row(length, lengths)
			check_run(&last, &stream, stream.writes + *length);
	}
}

/* Few of the writes reach the cold blocks, so the search goes back through every batch. */
static void a_skew_is_followed_to_its_first_write(void **state)
{
	struct workload w = workload_of(true, false, UNIT);
	struct write_stream stream;
	struct last_writes last = { .pool = *state };

	for_each_ddir(d)
		w.distributions[d] = (struct distribution){ DISTRIBUTION_ZIPF, 2, .centre = -1 };
	write_stream_init(&last.stream, &w, false, &no_ramp, *state);
	write_stream_init(&stream, &w, false, &no_ramp, *state);
	check_run(&last, &stream, 300000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(runs_of_any_length_give_each_blocks_last_write),
		pooled_test(a_skew_is_followed_to_its_first_write),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
