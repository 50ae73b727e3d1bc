/* The index of I/O in flight gives the answers that a look at every io_u would. */
#include "t/unit/support.h"

#include "lib/random.h"
#include "run/worker/verify/overlaps.h"

#define MOST_DEPTH 100
#define STEPS 20000

struct queue {
	struct io_u_core io_us[MOST_DEPTH];
	struct op issued[MOST_DEPTH];
	unsigned depth;
};

static bool meets_any(const struct queue *q, const struct op *op)
{
	for (unsigned i = 0; i < q->depth; i++) {
		const struct op *other = &q->issued[i];

		if (q->io_us[i].busy && other->file == op->file &&
		    (other->kind != OP_READ || op->kind != OP_READ) &&
		    max_u64(other->offset, op->offset) <
			    min_u64(other->offset + other->bytes, op->offset + op->bytes))
			return true;
	}
	return false;
}

/* The sizes grow as the job goes on, so that the cells must too. */
static struct op draw_op(struct rng *rng, unsigned depth, unsigned step)
{
	const uint64_t longest = 1 + step / 200;
	struct op op = { .offset = rng_below(rng, longest * depth) };

	op.bytes = 1 + rng_below(rng, longest);
	op.file = (uint32_t)rng_below(rng, 2);
	op.kind = (uint8_t)rng_below(rng, OP_TRIM + 1);
	return op;
}

static void transfer_a_part(struct rng *rng, struct io_u *io_u)
{
	const uint64_t bytes = rng_below(rng, io_u->op.bytes);

	io_u->op.offset += bytes;
	io_u->op.bytes -= bytes;
	core_of(io_u)->done_bytes += bytes;
}

static void check_depth(unsigned depth)
{
	struct queue q = { .depth = depth };
	struct pool pool = { 0 };
	struct overlaps *overlaps = overlaps_create(&pool, q.io_us, depth);
	struct rng rng = { depth };
	unsigned met = 0;

	for (unsigned step = 0; step < STEPS; step++) {
		const struct op op = draw_op(&rng, depth, step);
		const uint64_t i = rng_below(&rng, depth);
		const bool meets = meets_any(&q, &op);

		require(overlaps_meet(overlaps, &op) == meets, "depth %u, step %u", depth, step);
		met += meets;
		if (!q.io_us[i].busy) {
			overlaps_note(overlaps, &q.io_us[i].io_u, &op);
			q.io_us[i] = (struct io_u_core){ .io_u.op = op, .busy = true };
			q.issued[i] = op;
		} else if (rng_below(&rng, 2)) {
			transfer_a_part(&rng, &q.io_us[i].io_u);
		} else {
			q.io_us[i].busy = false;
		}
	}
	assert_in_range(met, STEPS / 10, STEPS - STEPS / 10);
	pool_free(&pool);
}

static void it_agrees_with_a_search_of_the_whole_queue(void **state)
{
	static const unsigned depths[] = { 1, 2, 16, MOST_DEPTH };

	(void)state;
	for_each_row(depth, depths)
		check_depth(*depth);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_agrees_with_a_search_of_the_whole_queue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
