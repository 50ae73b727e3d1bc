/* From job options to their stream of operations, by way of the real planner. */
#ifndef BRIO_T_UNIT_STREAM_H
#define BRIO_T_UNIT_STREAM_H

#include "job/plan/plans.h"
#include "t/unit/support.h"

#include "job/parse/command.h"
#include "job/plan.h"
#include "workload/source.h"

/* A stream that has not ended by itself is cut here. */
#define LONGEST_STREAM 50000

typedef VEC(struct op) op_list;

/* The options are separated by spaces, and have no dashes. */
static inline const struct workload *workload_of(struct pool *pool, const char *options)
{
	const struct plan_request request = { .aux_path = ".", .ceiling = host_memory_ceiling() };
	text_list words =
		text_split(pool, pool_printf(pool, "name=t ioengine=null %s", options), " ");
	char **argv = pool_new(pool, char *, words.count + 2);
	struct command command;
	struct plan_set set;
	struct error err;

	for (size_t i = 0; i < words.count; i++)
		argv[i + 1] = pool_printf(pool, "--%s", words.items[i]);
	require(!command_parse(pool, NULL, (int)words.count + 1, argv, &command, &err) &&
			!plans_make(pool, &command.script, &request, &set, &err),
		"%s: %s", options, err.text);
	return &set.plans.items->workload;
}

static inline bool is_io(const struct op *op)
{
	return op_is(op->kind, OPS_DATA);
}

/* All but the refills, until the job ends or there are "limit" of them. */
static inline op_list drain(struct pool *pool, struct source *source, unsigned max_ios,
			    size_t limit)
{
	struct op block[SOURCE_BLOCK_OPS];
	op_list ops = { 0 };

	for (;;) {
		unsigned ios = 0;

		source_fill(source, block, max_ios);
		assert_int_not_equal(block->kind, OP_REFILL);
		for (const struct op *op = block; op->kind != OP_REFILL; op++) {
			ios += is_io(op) && !op->follows_trim;
			require(ios <= max_ios, "%u I/Os in one block", ios);
			*vec_push(pool, &ops) = *op;
			if (op->kind == OP_END_JOB || ops.count == limit)
				return ops;
		}
	}
}

static inline op_list stream_of(struct pool *pool, const char *options)
{
	return drain(pool, source_create(workload_of(pool, options), false, pool), SOURCE_BLOCK_IOS,
		     LONGEST_STREAM);
}

static inline bool ops_equal(const struct op *a, const struct op *b)
{
	return a->kind == b->kind && a->file == b->file && a->offset == b->offset &&
	       a->bytes == b->bytes;
}

static inline op_list ios_in(struct pool *pool, op_list ops)
{
	op_list ios = { 0 };

	vec_for_each(op, &ops)
		if (is_io(op))
			*vec_push(pool, &ios) = *op;
	require(ios.items, "%zu operations", ops.count);
	return ios;
}

#endif
