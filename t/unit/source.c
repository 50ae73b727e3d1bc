/* The stream of operations: coverage, shares, budgets, flushes and the order of files. */
#include "t/unit/stream.h"

static int by_place(const void *a, const void *b)
{
	const struct op *x = a, *y = b;

	if (x->file != y->file)
		return x->file < y->file ? -1 : 1;
	return (x->offset > y->offset) - (x->offset < y->offset);
}

static op_list ios_of(struct pool *pool, const char *options)
{
	return ios_in(pool, stream_of(pool, options));
}

static void require_cover(struct pool *pool, const char *options)
{
	const struct workload *w = workload_of(pool, options);
	op_list ios = ios_of(pool, options);
	const struct op *op = ios.items, *end = op + ios.count;

	qsort(ios.items, ios.count, sizeof(*op), by_place);
	for (uint32_t file = 0; file < w->file_count; file++) {
		uint64_t at = w->regions[file].start, stop = at + w->regions[file].bytes;

		for (; op < end && op->file == file; at += op++->bytes)
			require(op->offset == at, "%s: %" PRIu64 " after %" PRIu64, options,
				op->offset, at);
		require(at <= stop && stop - at < workload_smallest_io(w), "%s: ends at %" PRIu64,
			options, at);
	}
}

static void a_pass_covers_each_byte_once(void **state)
{
	static const char *const patterns[] = { "rw=write", "rw=randread", "rw=randrw",
						"rw=randwrite norandommap random_generator=lfsr" };
	static const char *const blocks[] = { "bs=4k", "bs=2300", "bsrange=1k-16k",
					      "bssplit=4k/70:16k/20:64k/10",
					      "bssplit=4k/50:6k/50" };
	static const char *const regions[] = {
		"size=4k",
		"size=12k",
		"size=1000001",
		"size=20m offset=3k",
		"size=3m nrfiles=7 openfiles=3",
		"filesize=8k-1m nrfiles=5 file_service_type=random"
	};

	for_each_row(pattern, patterns)
		for_each_row(block, blocks)
			for_each_row(region, regions)
				require_cover(*state, pool_printf(*state, "%s %s %s", *pattern,
								  *block, *region));
}

static void require_share(op_list ios, unsigned kind, uint64_t bytes, double percent)
{
	double found = 0;

	vec_for_each(op, &ios)
		found += op->kind == kind && op->bytes == bytes ? 100.0 / (double)ios.count : 0;
	require(fabs(found - percent) < 1, "%.2f%% are %s of %" PRIu64, found, ddir_name(kind),
		bytes);
}

static void sizes_keep_their_shares(void **state)
{
	static const char *const patterns[] = { "rw=read", "rw=randread",
						"rw=randread norandommap" };

	for_each_row(pattern, patterns) {
		op_list ios =
			ios_of(*state, pool_printf(*state, "%s size=400m bssplit=64k/10:4k/60:6k/",
						   *pattern));

		require_share(ios, OP_READ, 4 * KIB, 60);
		require_share(ios, OP_READ, 6 * KIB, 30);
		require_share(ios, OP_READ, 64 * KIB, 10);
		ios = ios_of(*state, pool_printf(*state, "%s size=400m bsrange=4k-16k", *pattern));
		for (uint64_t bytes = 4 * KIB; bytes <= 16 * KIB; bytes += 4 * KIB)
			require_share(ios, OP_READ, bytes, 25);
	}
}

static void directions_keep_their_shares_and_sizes(void **state)
{
	static const char *const patterns[] = { "rw=rw", "rw=randrw", "rw=randrw norandommap" };

	for_each_row(pattern, patterns) {
		op_list ios = ios_of(
			*state, pool_printf(*state, "%s size=1g bs=4k,64k rwmixread=70", *pattern));

		require_share(ios, OP_READ, 4 * KIB, 70);
		require_share(ios, OP_WRITE, 64 * KIB, 30);
	}
}

static void budgets_are_spent_exactly(void **state)
{
	static const struct {
		const char *options;
		size_t ios;
	} rows[] = {
		{ "size=1m", 256 },
		{ "size=10k", 2 },
		{ "size=1m loops=3", 768 },
		{ "size=1m number_ios=65", 65 },
		{ "size=1m number_ios=999", 256 },
		{ "size=1m number_ios=5 loops=2", 10 },
		{ "size=1m io_size=40k", 10 },
		{ "size=1m io_size=25%", 64 },
		{ "size=1m io_size=2560k", 640 },
		{ "size=1m io_size=40k loops=3", 30 },
		{ "size=1m io_size=3m nrfiles=4", 768 },
		{ "size=1m filesize=1m nrfiles=4", 256 },
	};

	for_each_row(row, rows) {
		for (unsigned random = 0; random < 2; random++) {
			const char *options = pool_printf(*state, "rw=%sread %s",
							  random ? "rand" : "", row->options);
			size_t ios = ios_of(*state, options).count;

			require(ios == row->ios, "%s: %zu", options, ios);
		}
	}
}

static void a_warm_up_spends_no_budget(void **state)
{
	struct source *source = source_create(workload_of(*state, "size=40k"), true, *state);

	assert_int_equal(drain(*state, source, 1, 37).count, 37);
	source_end_warm_up(source);
	assert_int_equal(ios_in(*state, drain(*state, source, 1, LONGEST_STREAM)).count, 10);
}

/* An I/O is spelt as its file's number; s is fsync, d fdatasync, i a wrap, | a pass's end. */
static void require_spelling(struct pool *pool, const char *options, const char *expected)
{
	static const char letters[OP_REFILL] = { [OP_FSYNC] = 's',
						 [OP_FDATASYNC] = 'd',
						 [OP_WRAP] = 'i',
						 [OP_END_PASS] = '|',
						 [OP_END_JOB] = '.' };
	op_list ops = stream_of(pool, options);
	char *spelling = pool_new(pool, char, ops.count + 1), *out = spelling;

	vec_for_each(op, &ops)
		if (op->kind != OP_CLOSE)
			*out++ = (char)(is_io(op) ? '0' + (int)op->file : letters[op->kind]);
	require(!strncmp(spelling, expected, strlen(expected)), "%s: %.80s", options, spelling);
}

static void flushes_come_between_writes(void **state)
{
	require_spelling(*state, "rw=write size=28k fsync=3", "000s000s0|.");
	require_spelling(*state, "rw=randwrite size=16k fdatasync=2 loops=2", "00d00d|00d00|.");
	require_spelling(*state, "rw=write size=28k fsync=2 fdatasync=3", "00s0d0s00s0|.");
	require_spelling(*state, "rw=read size=16k fsync=1", "0000|.");
}

static void a_flush_counts_writes_and_goes_to_a_dirty_file(void **state)
{
	op_list ops = stream_of(*state, "rw=randrw size=3m nrfiles=3 fsync=5");
	unsigned writes = 0, flushes = 0;
	bool dirty[3] = { false };

	vec_for_each(op, &ops) {
		writes += op->kind == OP_WRITE;
		dirty[op->file] |= op->kind == OP_WRITE;
		if (op->kind != OP_FSYNC)
			continue;
		assert_int_equal(writes, 5 * ++flushes);
		assert_int_equal(op[-1].kind, OP_WRITE);
		assert_true(dirty[op->file]);
		dirty[op->file] = false;
	}
	assert_in_range(writes, 5 * flushes + 1, 5 * flushes + 5);
}

static void dirty_files_take_turns_to_be_flushed(void **state)
{
	op_list ops = stream_of(*state, "rw=write filesize=40k nrfiles=3 fsync=3");
	unsigned flushes[3] = { 0 };

	vec_for_each(op, &ops)
		flushes[op->file] += op->kind == OP_FSYNC;
	for_each_row(count, flushes)
		assert_int_equal(*count, 3);
}

/* The files that the flushes of this kind go to, in order. */
static void require_flushes(struct pool *pool, const char *options, enum op_kind kind,
			    const char *expected)
{
	const op_list ops = stream_of(pool, options);
	const char *files = "";

	vec_for_each(op, &ops)
		if (op->kind == kind)
			files = pool_printf(pool, "%s%u", files, op->file);
	assert_string_equal(files, expected);
}

static void the_open_file_that_has_waited_longest_is_flushed(void **state)
{
	require_flushes(*state, "rw=write filesize=16k nrfiles=4 fsync=3", OP_FSYNC, "01232");
	require_flushes(*state, "rw=write filesize=16k nrfiles=4 sync_file_range=write:3",
			OP_SYNC_RANGE, "01232");
	require_flushes(*state, "rw=write filesize=8k nrfiles=3 fdatasync=1", OP_FDATASYNC,
			"01201");
	require_flushes(*state, "rw=write filesize=8k nrfiles=4 openfiles=1 fsync=3 loops=2",
			OP_FSYNC, "12013");
}

static void a_timed_job_marks_each_wrap(void **state)
{
	require_spelling(*state, "size=12k time_based runtime=1", "000i000i000i");
	require_spelling(*state, "size=12k time_based runtime=1 rw=randread", "000i000i000i");
	require_spelling(*state, "size=12k time_based runtime=1 invalidate=0", "000i000i000i");
}

static void a_loop_goes_on_where_the_budget_stopped(void **state)
{
	op_list ios = ios_of(*state, "size=20k io_size=12k loops=3");

	require_spelling(*state, "size=20k io_size=12k loops=3", "00000|0000|.");
	for (size_t i = 0; i < ios.count; i++)
		assert_int_equal(ios.items[i].offset, i % 5 * 4 * KIB);
	require_spelling(*state, "size=20k number_ios=2 loops=2", "0000|.");
}

static void files_take_their_turns(void **state)
{
	require_spelling(*state, "nrfiles=3 filesize=12k", "012012012|.");
	require_spelling(*state, "nrfiles=3 filesize=16k file_service_type=roundrobin:2",
			 "001122001122|.");
	require_spelling(*state, "nrfiles=3 filesize=12k file_service_type=sequential",
			 "000111222|.");
	require_spelling(*state, "nrfiles=4 filesize=8k openfiles=2", "01012323|.");
}

static void random_turns_are_even_and_independent(void **state)
{
	op_list ios =
		ios_of(*state, "nrfiles=4 filesize=1g number_ios=8000 file_service_type=random");
	unsigned pairs[16] = { 0 };

	for (size_t i = 1; i < ios.count; i += 2)
		pairs[ios.items[i - 1].file * 4 + ios.items[i].file]++;
	assert_true(unevenness(pairs, 16) < MOST_UNEVENNESS);
}

static size_t places_in_common(struct pool *pool, const char *these, const char *those)
{
	op_list a = ios_of(pool, these), b = ios_of(pool, those);
	size_t same = 0;

	for (size_t i = 0; i < min_u64(a.count, b.count); i++)
		same += a.items[i].offset == b.items[i].offset &&
			a.items[i].bytes == b.items[i].bytes;
	return same;
}

static void the_seed_alone_decides_the_order(void **state)
{
	const char *writer = "rw=randwrite size=1g bsrange=4k-64k number_ios=500";

	assert_int_equal(
		places_in_common(*state, writer, pool_printf(*state, "%s rw=randread", writer)),
		500);
	assert_in_range(
		places_in_common(*state, writer, pool_printf(*state, "%s randseed=1", writer)), 0,
		5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(a_pass_covers_each_byte_once),
		pooled_test(sizes_keep_their_shares),
		pooled_test(directions_keep_their_shares_and_sizes),
		pooled_test(budgets_are_spent_exactly),
		pooled_test(a_warm_up_spends_no_budget),
		pooled_test(flushes_come_between_writes),
		pooled_test(a_flush_counts_writes_and_goes_to_a_dirty_file),
		pooled_test(dirty_files_take_turns_to_be_flushed),
		pooled_test(the_open_file_that_has_waited_longest_is_flushed),
		pooled_test(a_timed_job_marks_each_wrap),
		pooled_test(a_loop_goes_on_where_the_budget_stopped),
		pooled_test(files_take_their_turns),
		pooled_test(random_turns_are_even_and_independent),
		pooled_test(the_seed_alone_decides_the_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
