/* The queue of engines that finish an I/O as they accept it. */
#include "engines/common.h"

int done_ring_create(void **queue, const struct engine_params *params, struct error *err)
{
	unsigned size = done_ring_size(params->depth);

	if (allocate_queue(queue, sizeof(struct done_ring), size, sizeof(void *), err))
		return -1;
	((struct done_ring *)*queue)->mask = size - 1;
	return 0;
}

int done_ring_reap(void *queue, struct io_u **done, unsigned min, unsigned max, uint64_t timeout_ns)
{
	struct done_ring *ring = queue;
	unsigned count = 0, head = ring->head;

	(void)min;
	(void)timeout_ns;
	for (; count < max && head != ring->tail; count++)
		done[count] = ring->slots[head++ & ring->mask];
	ring->head = head;
	return (int)count;
}
