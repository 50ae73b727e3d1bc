/* The zones of a zoned device, as its target reports them. */
#ifndef BRIO_LIB_ZONES_H
#define BRIO_LIB_ZONES_H

#include "lib/base.h"

/* All zeros unless the target is zoned. A limit of 0 is none. */
struct zoning {
	uint64_t bytes; /* from the start of one zone to the next */
	uint32_t most_open, most_active;
	bool takes_any_write; /* it is host-aware */
	bool keeps_order;     /* writes to one zone reach it as they were submitted */
};

enum zone_kind {
	ZONE_SEQUENTIAL,
	ZONE_CONVENTIONAL, /* it has no write pointer */
	ZONE_READ_ONLY,
	ZONE_OFFLINE,
};

struct zone {
	uint64_t capacity;
	uint64_t written; /* up to the write pointer; the capacity if it is full, or has no pointer
			   */
	enum zone_kind kind;
	bool is_active; /* open or closed */
};

#endif
