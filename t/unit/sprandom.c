/* sprandom's stream, and its effect on a simulated flash translation layer. */
#include "t/unit/stream.h"

#define BLOCK 4096
#define ERASE_PAGES 256
#define USER_PAGES ((size_t)400 * ERASE_PAGES)
#define NO_PAGE SIZE_MAX

static op_list writes_of(struct pool *pool, const char *options)
{
	const struct workload *w =
		workload_of(pool, pool_printf(pool, "rw=randwrite sprandom=1 %s", options));
	op_list ops = drain(pool, source_create(w, false, pool), SOURCE_BLOCK_IOS, SIZE_MAX);

	ops.count -= 2;
	assert_int_equal(ops.items[ops.count].kind, OP_END_PASS);
	assert_int_equal(ops.count * BLOCK, workload_total_bytes(w));
	return ops;
}

static void every_block_is_written_at_any_size(void **state)
{
	for (size_t blocks = 1; blocks < 300; blocks += 1 + blocks / 8) {
		for (size_t eighths = 1; eighths < 8; eighths += 3) {
			const size_t regions = eighths == 1 ? 1 : blocks * eighths / 7 ?: 1;
			const op_list ops = writes_of(
				*state,
				pool_printf(*state,
					    "offset=4k size=%zu spr_op=%g spr_num_regions=%zu",
					    blocks * BLOCK, (double)eighths / 8, regions));
			bool *seen = pool_new(*state, bool, blocks);

			assert_int_equal(ops.count, blocks + (blocks * eighths + 4) / 8);
			vec_for_each(op, &ops) {
				assert_in_range(op->offset, BLOCK, blocks * BLOCK);
				seen[op->offset / BLOCK - 1] = true;
			}
			require(!memchr(seen, 0, blocks), "%zu blocks, %zu/8", blocks, eighths);
		}
	}
}

/* The means of exp(-a) over each fifth of the ages. Its mean over all is 1 / 1.58198. */
static void each_region_keeps_its_valid_share(void **state)
{
	static const double valid[] = { 0.4072, 0.4974, 0.6075, 0.7421, 0.9063 };
	const op_list ops = writes_of(*state, "size=100m spr_op=0.58198 spr_num_regions=5");
	bool *seen = pool_new(*state, bool, 100 * MIB / BLOCK);
	double kept[5] = { 0 };

	for (size_t i = ops.count; i--;) {
		kept[i * 5 / ops.count] += !seen[ops.items[i].offset / BLOCK];
		seen[ops.items[i].offset / BLOCK] = true;
	}
	for (size_t i = 0; i < 5; i++)
		require(fabs(kept[i] * 5 / (double)ops.count - valid[i]) < 0.001,
			"region %zu kept %g", i, kept[i] * 5 / (double)ops.count);
}

static void thirty_tebibytes_take_little_memory(void **state)
{
	const struct workload *w = workload_of(*state, "rw=randwrite sprandom=1 size=30t");
	struct pool pool = { 0 };
	struct source *source = source_create(w, false, &pool);
	unsigned bins[30] = { 0 };
	const op_list ops = drain(*state, source, SOURCE_BLOCK_IOS, 30000);

	assert_in_range(pool.bytes, 1, 1024);
	assert_int_equal(workload_total_bytes(w), (UINT64_C(69) << 40) / 2);
	vec_for_each(op, &ops) {
		assert_in_range(op->offset >> 40, 0, 29);
		bins[op->offset >> 40]++;
	}
	assert_true(unevenness(bins, 30) < MOST_UNEVENNESS);
	pool_free(&pool);
}

/* It fills one erase block at a time, and then collects the one with the fewest valid pages. */
struct flash {
	size_t erase_blocks, next_page, programs;
	size_t *page_of, *owner_of, *valid;
};

static struct flash flash_new(struct pool *pool, double over_provisioning)
{
	const size_t pages = (size_t)llround(USER_PAGES * (1 + over_provisioning));
	struct flash f = { pages / ERASE_PAGES, .page_of = pool_new(pool, size_t, USER_PAGES),
			   .owner_of = pool_new(pool, size_t, pages),
			   .valid = pool_new(pool, size_t, pages / ERASE_PAGES) };

	memset(f.page_of, 0xff, USER_PAGES * sizeof(size_t));
	memset(f.owner_of, 0xff, pages * sizeof(size_t));
	return f;
}

static void program(struct flash *f, size_t block)
{
	const size_t old = f->page_of[block];

	if (old != NO_PAGE) {
		f->owner_of[old] = NO_PAGE;
		f->valid[old / ERASE_PAGES]--;
	}
	f->owner_of[f->next_page] = block;
	f->valid[f->next_page / ERASE_PAGES]++;
	f->page_of[block] = f->next_page++;
	f->programs++;
}

static void flash_write(struct flash *f, size_t block)
{
	if (f->next_page % ERASE_PAGES == 0) {
		size_t victim = 0;

		for (size_t i = 0; i < f->erase_blocks; i++)
			victim = f->valid[i] < f->valid[victim] ? i : victim;
		f->next_page = victim * ERASE_PAGES;
		for (size_t page = f->next_page; page < (victim + 1) * ERASE_PAGES; page++)
			if (f->owner_of[page] != NO_PAGE)
				program(f, f->owner_of[page]);
	}
	program(f, block);
}

static double amplification(struct flash *f, struct rng *rng, size_t writes)
{
	const size_t before = f->programs;

	for (size_t i = 0; i < writes; i++)
		flash_write(f, rng_below(rng, USER_PAGES));
	return (double)(f->programs - before) / (double)writes;
}

/* The most that it strays from its steady state, in each twentieth of the next drive write. */
static double worst_departure(struct pool *pool, double over_provisioning, op_list ops)
{
	struct flash f = flash_new(pool, over_provisioning);
	double early[20], steady, worst = 0;
	struct rng rng = { 1 };

	vec_for_each(op, &ops)
		if (is_io(op))
			flash_write(&f, op->offset / BLOCK);
	assert_int_equal(f.programs, f.erase_blocks * ERASE_PAGES);
	for_each_row(value, early)
		*value = amplification(&f, &rng, USER_PAGES / ARRAY_SIZE(early));
	amplification(&f, &rng, 2 * USER_PAGES);
	steady = amplification(&f, &rng, USER_PAGES);
	for_each_row(value, early)
		worst = fmax(worst, fabs(*value / steady - 1));
	print_message("op %g: %.2f at first, %.2f when steady, at most %.1f%% apart\n",
		      over_provisioning, *early, steady, 100 * worst);
	return worst;
}

static void write_amplification_is_steady_at_once(void **state)
{
	static const double ratios[] = { 0.07, 0.15, 0.28 };
	const struct workload *plain =
		workload_of(*state, "rw=randwrite size=400m io_size=460m randrepeat=0 randseed=1");

	for_each_row(ratio, ratios)
		assert_true(
			worst_departure(*state, *ratio,
					writes_of(*state, pool_printf(*state, "size=400m spr_op=%g",
								      *ratio))) < 0.05);
	/* As many plain random writes do not get there. */
	assert_true(worst_departure(*state, 0.15,
				    drain(*state, source_create(plain, false, *state),
					  SOURCE_BLOCK_IOS, SIZE_MAX)) > 0.2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(every_block_is_written_at_any_size),
		pooled_test(each_region_keeps_its_valid_share),
		pooled_test(thirty_tebibytes_take_little_memory),
		pooled_test(write_amplification_is_steady_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
