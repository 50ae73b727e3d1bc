/* sprandom: writes that leave an SSD's flash as a long run of random writes would. */
#ifndef BRIO_WORKLOAD_SPRANDOM_H
#define BRIO_WORKLOAD_SPRANDOM_H

#include <math.h>

#include "workload/workload.h"

static inline uint64_t sprandom_blocks(const struct workload *w)
{
	return w->regions->bytes / w->sizes[DDIR_WRITE].min;
}

/* One for each block of the flash. */
static inline uint64_t sprandom_writes(const struct workload *w)
{
	const uint64_t blocks = sprandom_blocks(w);

	return blocks + (uint64_t)llround((double)blocks * w->sprandom.over_provisioning);
}

#endif
