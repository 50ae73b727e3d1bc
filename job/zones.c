/* Reads a target's zones, and gives each writer an equal part of each limit. */
#include "job/zones.h"

#include <fcntl.h>

#include "job/probe.h"

struct zone *plan_report_zones(const struct plan *plan, uint32_t index, struct pool *pool,
			       struct error *err)
{
	const struct target_ops *target = engine_target(plan->engine);
	const struct plan_file *file = &plan->files[index];
	const uint32_t count = zone_count_of(&file->target);
	struct zone *zones = pool_new(pool, struct zone, count);
	const int handle = plan_open(plan, file->path, O_RDONLY, err);
	int code;

	if (handle < 0)
		return NULL;
	code = target->report_zones ? target->report_zones(handle, 0, zones, count) : ENOTSUP;
	target->close(handle);
	if (code)
		error_format_errno(err, code, "cannot list the zones of %s", file->path);
	return code ? NULL : zones;
}

static bool is_claimed(const struct zone_policy *policy, uint64_t start)
{
	vec_for_each(writer, &policy->writers) {
		const struct workload *w = &(*writer)->workload;
		const uint64_t place = start - w->regions->start;

		if (place < w->regions->bytes &&
		    zone_share(w, &w->zones->zones[place / w->zone_bytes]))
			return true;
	}
	return false;
}

static uint64_t part_of(const struct zone_policy *policy, uint64_t whole)
{
	return (whole + policy->writers.count - 1 - policy->place) / policy->writers.count;
}

int plan_open_zone_limit(const struct plan *plan, const struct zone *all, uint32_t *limit,
			 struct error *err)
{
	const struct zone_policy *policy = &plan->zones;
	const struct target *target = &plan->files->target;
	uint64_t most = policy->job_most_open ?: NEVER, others = 0;

	if (policy->most_open)
		most = min_u64(most, part_of(policy, policy->most_open));
	if (!most)
		return fail(
			err, EINVAL,
			"%zu jobs write %s at once, and only %u zones may be open; use fewer jobs",
			policy->writers.count, plan->files->path, policy->most_open);
	if (policy->most_active) {
		for (uint32_t i = 0; i < zone_count_of(target); i++)
			others += all[i].is_active && !is_claimed(policy, i * target->zoning.bytes);
		most = min_u64(most, part_of(policy, sub_saturating(policy->most_active, others)));
	}
	*limit = most == NEVER ? 0 : (uint32_t)most;
	if (most)
		return 0;
	return fail(
		err, EOVERFLOW,
		"%s allows %u active zones, and %u outside the jobs' ranges are active, which leaves none for this job; "
		"finish or reset some with blkzone, or use fewer jobs",
		plan->files->path, policy->most_active, (unsigned)others);
}
