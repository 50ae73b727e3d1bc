/* What must hold for any workload, checked over seeded random combinations of options. */
#include "t/unit/stream.h"

#define WORKLOADS 1500
#define OPS_EACH 1500

/* A workload takes one from each row. A missing entry leaves the defaults. */
static const char *const menu[][8] = {
	{ "rw=read", "rw=write", "rw=randread", "rw=randwrite", "rw=rw", "rw=randrw",
	  "rw=randwrite", "rw=write" },
	{ "rw=write:4k", "rw=read:-8k", "rw=randwrite:5", "rw=randtrimwrite", "rw=trimwrite" },
	{ "size=400k", "size=1m", "size=999999", "size=3m", "filesize=64k-700k", "filesize=260k",
	  "filesize=64k", "size=2m filesize=1m" },
	{ "bs=2300", "bs=4k,16k", "bsrange=1k-16k", "bssplit=4k/50:6k/30:32k/20" },
	{ "nrfiles=2", "nrfiles=5", "nrfiles=5 openfiles=2" },
	{ "file_service_type=random", "file_service_type=random:7", "file_service_type=sequential",
	  "file_service_type=roundrobin:3" },
	{ "io_size=100k", "io_size=3333333", "number_ios=64", "number_ios=129",
	  "time_based runtime=1" },
	{ "loops=3", "loops=2 randrepeat=0" },
	{ "fsync=1", "fsync=64", "fdatasync=7", "fsync=2 fdatasync=3", "sync_file_range=write:5",
	  "sync_file_range=write:9 fsync=6" },
	{ "norandommap", "blockalign=512", "percentage_random=60" },
	{ "offset=12k", "rwmixread=90" },
};

static const char *draw_options(struct pool *pool, uint64_t seed)
{
	const char *options = pool_printf(pool, "randseed=%" PRIu64, seed);
	struct rng rng = { mix64(seed) };

	for_each_row(row, menu) {
		const char *option = (*row)[rng_below(&rng, ARRAY_SIZE(*row))];

		if (option)
			options = pool_printf(pool, "%s %s", options, option);
	}
	return options;
}

static op_list stream_by(struct pool *pool, const struct workload *w, unsigned max_ios)
{
	return drain(pool, source_create(w, false, pool), max_ios, OPS_EACH);
}

static void check_drawn_workloads(void (*check)(struct pool *pool, const struct workload *w,
						const char *options))
{
	for (uint64_t seed = 0; seed < WORKLOADS; seed++) {
		struct pool pool = { 0 };
		const char *options = draw_options(&pool, seed);

		check(&pool, workload_of(&pool, options), options);
		pool_free(&pool);
	}
}

static op_list stream_after_warm_up(struct pool *pool, const struct workload *w, uint64_t ios,
				    unsigned max_ios)
{
	struct source *source = source_create(w, true, pool);
	struct op ops[SOURCE_BLOCK_OPS];

	while (source->ios_made < ios)
		source_fill(source, ops, (unsigned)min_u64(max_ios, ios - source->ios_made));
	source_end_warm_up(source);
	return drain(pool, source, max_ios, OPS_EACH);
}

static void require_equal(op_list a, op_list b, const char *options)
{
	require(a.count == b.count, "%s", options);
	for (size_t i = 0; i < a.count; i++)
		require(ops_equal(&a.items[i], &b.items[i]), "%s: operation %zu", options, i);
}

static void check_blocks(struct pool *pool, const struct workload *w, const char *options)
{
	const op_list singly = stream_by(pool, w, 1);

	require_equal(singly, stream_by(pool, w, 5), options);
	require_equal(singly, stream_by(pool, w, SOURCE_BLOCK_IOS), options);
}

static void check_bounds(struct pool *pool, const struct workload *w, const char *options)
{
	op_list ops = stream_by(pool, w, SOURCE_BLOCK_IOS);

	vec_for_each(op, &ops) {
		const struct region *region = &w->regions[op->file];

		require(op->file < w->file_count, "%s", options);
		if (!is_io(op))
			continue;
		require(workload_has(w, op->kind), "%s", options);
		require(op->bytes >= w->sizes[op->kind].min && op->bytes <= w->sizes[op->kind].max,
			"%s", options);
		require(op->offset >= region->start &&
				op->offset + op->bytes <= region->start + region->bytes,
			"%s", options);
	}
}

static void check_open_files(struct pool *pool, const struct workload *w, const char *options)
{
	op_list ops = stream_by(pool, w, SOURCE_BLOCK_IOS);
	unsigned open = 0;

	vec_for_each(op, &ops) {
		if (op->kind == OP_END_PASS)
			open = 0;
		else if (op->kind == OP_CLOSE)
			open &= ~(1U << op->file);
		else if (op->kind != OP_END_JOB)
			open |= 1U << op->file;
		require((unsigned)__builtin_popcount(open) <= w->open_limit, "%s", options);
	}
}

static void the_size_of_a_block_does_not_change_the_stream(void **state)
{
	(void)state;
	check_drawn_workloads(check_blocks);
}

/* Verify makes a zoned stream again in other blocks, and ends its warm-up at the job's I/O. */
static void the_size_of_a_block_does_not_change_a_zoned_stream(void **state)
{
	static const char *const shapes[] = { "rw=write", "rw=randwrite", "rw=rw", "rw=randrw",
					      "rw=randread read_beyond_wp=1" };
	static const char *const extras[] = {
		"loops=3",
		"io_size=9m bssplit=4k/50:24k/50",
		"fsync=3 max_open_zones=2",
		"io_size=5m zonecapacity=50k",
		"zone_reset_threshold=0.1 zone_reset_frequency=0.2 loops=2",
	};

	for_each_row(shape, shapes) {
		for_each_row(extra, extras) {
			const char *options = pool_printf(
				*state, "zonemode=zbd zonesize=64k size=1m %s %s", *shape, *extra);
			const struct workload *w = workload_of(*state, options);

			check_blocks(*state, w, options);
			for (uint64_t ios = 1; ios < 300; ios += 13)
				require_equal(
					stream_after_warm_up(*state, w, ios, 1),
					stream_after_warm_up(*state, w, ios, SOURCE_BLOCK_IOS),
					options);
		}
	}
}

/* A job leaves its warm-up after any block, which may end in marks. Verify counts only I/Os. */
static void check_warm_up(struct pool *pool, const struct workload *w, const char *options)
{
	for (unsigned blocks = 1; blocks < 6; blocks++) {
		struct source *job = source_create(w, true, pool);
		struct op ops[SOURCE_BLOCK_OPS];
		op_list again, made;

		for (unsigned i = 0; i < blocks; i++)
			source_fill(job, ops, SOURCE_BLOCK_IOS);
		again = ios_in(pool, stream_after_warm_up(pool, w, job->ios_made, 1));
		source_end_warm_up(job);
		made = ios_in(pool, drain(pool, job, SOURCE_BLOCK_IOS, OPS_EACH));
		again.count = made.count = min_u64(again.count, made.count);
		require_equal(made, again, options);
	}
}

static void a_count_of_ios_tells_where_a_warm_up_ended(void **state)
{
	static const char *const shapes[] = { "rw=rw bs=4k,64k filesize=100k nrfiles=5",
					      "rw=randrw bs=64k,4k filesize=200k nrfiles=3",
					      "rw=randwrite bs=16k filesize=4k-64k nrfiles=9" };

	for_each_row(shape, shapes) {
		for (unsigned seed = 0; seed < 20; seed++) {
			const char *options = pool_printf(*state, "%s randseed=%u", *shape, seed);

			check_warm_up(*state, workload_of(*state, options), options);
		}
	}
	check_drawn_workloads(check_warm_up);
}

static void every_io_fits_its_region_and_its_buffer(void **state)
{
	(void)state;
	check_drawn_workloads(check_bounds);
}

static void no_more_than_openfiles_are_open(void **state)
{
	(void)state;
	check_drawn_workloads(check_open_files);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_size_of_a_block_does_not_change_the_stream),
		pooled_test(the_size_of_a_block_does_not_change_a_zoned_stream),
		pooled_test(a_count_of_ios_tells_where_a_warm_up_ended),
		cmocka_unit_test(every_io_fits_its_region_and_its_buffer),
		cmocka_unit_test(no_more_than_openfiles_are_open),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
