/* What several engines share: flags for each call, and a queue of finished I/Os. */
#include "engines/common.h"

int call_flags_check(void *config, struct engine_setup *setup, struct error *err)
{
	struct call_flags *flags = config;

	(void)err;
	flags->atomic = setup->atomic;
	flags->uncached &= !setup->direct;
	setup->traits.polls = flags->hipri;
	return 0;
}

const char *call_flags_explain(const void *config, int code)
{
	const struct call_flags *flags = config;

	if ((code == EINVAL || code == EOPNOTSUPP) && flags->atomic)
		return "atomic=1 needs direct=1, and storage with atomic writes of this size";
	if (code == EOPNOTSUPP && flags->uncached)
		return "uncached=1 needs Linux 6.14, and a file system that supports it";
	if (code == EOPNOTSUPP && flags->hipri)
		return "hipri needs direct=1 and a device with poll queues";
	return NULL;
}

int done_ring_create(void **queue, const struct engine_params *params, struct error *err)
{
	const unsigned size = 2U << log2_floor(params->depth);
	struct done_ring *ring = *queue =
		pool_array(params->pool, 1, sizeof(*ring) + size * sizeof(void *));

	(void)err;
	ring->mask = size - 1;
	return 0;
}

int done_ring_reap(void *queue, struct io_u **done, unsigned min, unsigned max, uint64_t timeout_ns)
{
	struct done_ring *ring = queue;
	const unsigned count = max < ring->tail - ring->head ? max : ring->tail - ring->head;

	(void)min;
	(void)timeout_ns;
	if (likely(count == 1)) {
		*done = ring->slots[ring->head++ & ring->mask];
		return 1;
	}
	for (unsigned i = 0; i < count; i++)
		done[i] = ring->slots[(ring->head + i) & ring->mask];
	ring->head += count;
	return (int)count;
}
