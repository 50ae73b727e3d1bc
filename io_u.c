/* The pool of io_u and their buffers: prefill and scramble. */
#include "io_u.h"

#include <unistd.h>

void io_u_scramble_any(char *buffer, uint64_t bytes, uint64_t offset, uint64_t stamp)
{
	size_t place = FIRST_PLACE(stamp);
	sector_mark mark = { offset, stamp };

	for (; bytes >= GROUP_BYTES; bytes -= GROUP_BYTES, buffer += GROUP_BYTES)
		mark = scramble_group(buffer, place, mark);
	for (; bytes >= SECTOR_BYTES;
	     bytes -= SECTOR_BYTES, buffer += SECTOR_BYTES, mark += MARK_STEP) {
		memcpy(buffer + place, &mark, sizeof(mark));
		place = (place + CACHE_LINE) % SECTOR_BYTES;
	}
	if (bytes >= sizeof(mark))
		memcpy(buffer, &mark, sizeof(mark));
	else if (bytes)
		memcpy(buffer, &stamp, min_u64(bytes, sizeof(stamp)));
}

/* A duplicate is made again from the seed of the write that it repeats. */
static uint64_t next_content_seed(struct io_u_pool *pool)
{
	const struct dedupe *dedupe = &pool->payload.dedupe;
	uint64_t sharer = dedupe->sharer, write = pool->unique_writes;

	if (!dedupe->percent)
		return rng_next(&pool->rng);
	if (!write || !rng_percent(&pool->rng, dedupe->percent)) {
		pool->unique_writes++;
	} else if (!dedupe->working_set) {
		write--;
	} else {
		sharer = rng_below(&pool->rng, dedupe->sharer_count);
		write = rng_below(&pool->rng, dedupe->working_set);
	}
	return derive_seed(derive_seed(dedupe->seed, sharer), write);
}

void io_u_refill(struct io_u_pool *pool, struct io_u *io_u)
{
	filler_fill(&pool->payload.filler, io_u->buf, io_u->op.bytes, next_content_seed(pool));
}

int io_u_pool_create(struct io_u_pool *pool, const struct io_u_params *params, struct pool *lists,
		     struct error *err)
{
	uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
	uint64_t unit = params->packed && 2 * params->buffer_bytes <= page_bytes ? SECTOR_BYTES
										 : page_bytes;
	uint64_t stride =
		round_up(params->buffer_bytes, unit) + (params->staggered ? CACHE_LINE : 0);
	uint64_t each = params->reads && params->writes ? 2 : 1;
	char *memory;

	*pool = (struct io_u_pool){
		.payload = params->payload,
		.stamp = fresh_seed(),
		.rng = { params->payload.seed },
		.free = pool_new(lists, struct io_u *, params->count),
		.all = pool_aligned(lists, params->count * sizeof(*pool->all), CACHE_LINE),
	};
	if (memory_get(&params->memory,
		       max_u64(stride * each * params->count + params->misalignment, 1),
		       &pool->buffers, err))
		return fail_within(err, "buffers for this bs and iodepth: ");
	memory = pool->buffers.start + params->misalignment;

	for (unsigned i = params->count; i--;) {
		struct io_u *io_u = &pool->all[i].io_u;

		io_u->index = i;
		io_u->buffers[OP_READ] = memory + i * each * stride;
		io_u->buffers[OP_WRITE] = io_u->buffers[OP_READ] + (each - 1) * stride;
		if (params->writes)
			filler_fill(&pool->payload.filler, io_u->buffers[OP_WRITE],
				    params->buffer_bytes, rng_next(&pool->rng));
		io_u_put(pool, io_u);
	}
	return 0;
}
