/* Gathers a job's evidence. No other file of the findings reads a slot or the system. */
#include "run/findings/evidence.h"

#include "run/arena.h"

struct splitting splitting_of(const struct slot *slot)
{
	const struct ddir_counters *ddir = slot->counters.ddir;
	const struct device_traffic *traffic = &slot->observation.traffic;
	const uint64_t bytes = ddir[DDIR_READ].bytes + ddir[DDIR_WRITE].bytes;
	const uint64_t flushes =
		traffic->counts_flushes ? slot->counters.sync_ios + slot->unmeasured_flushes : 0;
	struct splitting s = { .calls = slot->counters.calls
						? slot->counters.calls
						: ddir[DDIR_READ].ios + ddir[DDIR_WRITE].ios };

	if (!slot->observation.complete || !s.calls || !traffic->bytes)
		return s;
	s.requests = max_u64(sub_saturating(traffic->requests, flushes), 1);
	s.call_bytes = bytes / s.calls;
	s.request_bytes = traffic->bytes / s.requests;
	/* By size, so that it holds when several jobs share the device. */
	s.requests_per_call = ratio_of(s.requests, s.calls) * ratio_of(bytes, traffic->bytes);
	return s;
}

struct job_evidence gather_evidence(struct pool *pool, const struct plan *plan,
				    const struct slot *slot, const struct job_result *result,
				    bool at_rest)
{
	struct job_evidence e = { plan, result, &slot->verify, slot->logs.waited_ns,
				  .at_rest = at_rest };

	if (!at_rest)
		return e;
	e.start_epoch_ms = slot->start_epoch_ms;
	e.has_measured = slot->end_ns;
	for_each_ddir(d) {
		e.ios += result->ddir[d].ios;
		e.late_ios += slot->counters.ddir[d].late_ios;
	}
	e.untimed_ios = slot->counters.untimed_ios;
	e.target_misses = slot->counters.target_misses;
	e.suspended_ns = slot->counters.suspended_ns;
	e.unmeasured_ns = slot->unmeasured_ns;
	e.observed = slot->observation;
	e.splitting = splitting_of(slot);
	if (e.splitting.requests_per_call > 1 &&
	    !geometry_read(pool, plan->files->target.device, &e.device))
		e.device.name = NULL;
	return e;
}
