/* A zoned target's zones, and how the jobs that write it at one time share its limits. */
#ifndef BRIO_JOB_ZONES_H
#define BRIO_JOB_ZONES_H

#include "job/plan.h"
#include "workload/zoned.h"

static inline uint32_t zone_count_of(const struct target *target)
{
	return (uint32_t)(round_up(target->bytes, target->zoning.bytes) / target->zoning.bytes);
}

/* All of the device's, as they are now. Returns NULL on failure. */
struct zone *plan_report_zones(const struct plan *plan, uint32_t index, struct pool *pool,
			       struct error *err);

/* How many zones the job may keep open, or 0 for any number. "all" is NULL under emulation. */
int plan_open_zone_limit(const struct plan *plan, const struct zone *all, uint32_t *limit,
			 struct error *err);

#endif
