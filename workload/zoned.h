/* The zones that a job with zonemode=zbd works in. */
#ifndef BRIO_WORKLOAD_ZONED_H
#define BRIO_WORKLOAD_ZONED_H

#include "lib/zones.h"
#include "workload/workload.h"

/* They tile the job's one region. With the seed, this snapshot decides every operation. */
struct zone_map {
	struct zone *zones; /* those that are not the job's to use are offline */
	uint32_t count;
	uint32_t open_limit; /* 0 for none */
	bool reads_unwritten;
	/* For verify: it resets a zone before it first writes there, so no write pointer matters.
	 */
	bool starts_afresh;
	/* While more than this share of the capacity is written, every Nth write resets its zone.
	 */
	double reset_threshold;
	uint64_t reset_period; /* 0 for never */
};

/* The bytes that one pass moves in this zone, and in all of them. */
uint64_t zone_share(const struct workload *workload, const struct zone *zone);
uint64_t zones_share(const struct workload *workload);

/* Whether a zone may be reset after the job has written to it. */
bool zones_may_be_reused(const struct workload *workload);

#endif
