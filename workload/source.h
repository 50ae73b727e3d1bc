/*
 * The stream of a job's operations: I/Os, the flushes between them, and the marks where a file,
 * a pass or the job ends. It is made a block at a time, so the worker's loop holds no budget.
 */
#ifndef BRIO_WORKLOAD_SOURCE_H
#define BRIO_WORKLOAD_SOURCE_H

#include "ioengine.h"
#include "workload/workload.h"

#define SOURCE_BLOCK_IOS 64
/* Room for a full block, the marks that may come with its last I/O, and OP_REFILL. */
#define SOURCE_BLOCK_OPS (SOURCE_BLOCK_IOS + 8)

/* What every source shows. It is the first member of the source's own state. */
struct source {
	const struct source_type *type;
	const struct workload *workload;
	uint64_t ios_made, bytes_left;
	bool warming_up;	   /* it spends no budget, and so does not end */
	bool ended;		   /* the last pass is over */
	const struct error *error; /* why it ended early, or NULL */
	/* A steered workload takes the other direction when the mix draws one in this mask. */
	unsigned vetoed_ddirs;
};

/* Verify makes the stream again, so it must depend only on the workload. */
struct source_type {
	size_t state_bytes;
	void (*init)(struct source *source, struct pool *pool);
	/* The copy goes on from the same place. It is zeroed, or an earlier copy to overwrite.
	 * A tree has none, since its verify keeps records in place of a second stream. Nor has
	 * sprandom, which refuses verify. */
	void (*copy)(struct source *copy, const struct source *source, struct pool *pool);
	void (*end_warm_up)(struct source *source); /* optional */
	void (*fill)(struct source *source, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios);
	/* Optional. False if an operation so far has removed the write with this index. */
	bool (*holds_write)(const struct source *source, uint64_t offset, uint64_t index);
};

extern const struct source_type synthetic_source, sprandom_source, trace_source, tree_source,
	zoned_source;

static inline struct source *source_create(const struct workload *workload, bool warming_up,
					   struct pool *pool)
{
	const struct source_type *type = workload->trace		   ? &trace_source
					 : workload->tree		   ? &tree_source
					 : workload->zones		   ? &zoned_source
					 : workload->sprandom.region_count ? &sprandom_source
									   : &synthetic_source;
	struct source *source = pool_array(pool, 1, type->state_bytes);

	*source = (struct source){ type, workload, .warming_up = warming_up };
	type->init(source, pool);
	return source;
}

/* The whole budget starts here. Offsets go on from where they are. */
static inline void source_end_warm_up(struct source *source)
{
	source->warming_up = false;
	if (source->type->end_warm_up)
		source->type->end_warm_up(source);
}

/* Gives at most max_ios I/Os of one pass (a trim and its write are one), and then OP_REFILL. */
static inline void source_fill(struct source *source, struct op ops[SOURCE_BLOCK_OPS],
			       unsigned max_ios)
{
	source->type->fill(source, ops, max_ios);
}

#endif
