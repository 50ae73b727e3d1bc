/* The rules about time: a suspension, and a latency target that was missed. */
#include <inttypes.h>

#include "run/findings/findings.h"

void find_suspension(struct finder *f)
{
	const struct counters *counters = &f->slot->counters;

	if (!f->result->busy_ns || (!counters->suspended_ns && !counters->untimed_ios))
		return;
	finding_add(
		f, "suspended",
		"This job was suspended, as by Ctrl-Z, for about %.1f s. The latencies leave out the %" PRIu64
		" I/Os that were in flight, but the runtime includes the pause, so the bandwidth and IOPS are not the device's. Run it again.",
		(double)counters->suspended_ns / NS_PER_SEC, counters->untimed_ios);
	finding_count(f, "suspended_ns", counters->suspended_ns);
	finding_count(f, "untimed_ios", counters->untimed_ios);
}

void find_missed_target(struct finder *f)
{
	const struct latency_policy *policy = &f->plan->latency;
	const uint64_t misses = f->slot->counters.target_misses;
	uint64_t ios = 0;

	for_each_ddir(d)
		ios += f->result->ddir[d].ios;
	if (!policy->target_ns || !ios || meets_target(policy, misses, ios))
		return;
	finding_add(
		f, "latency-target-missed",
		"This result misses latency_target: %" PRIu64 " of its %" PRIu64
		" I/Os took longer than %.10g us, and latency_percentile allows %.6g%%. %s",
		misses, ios, (double)policy->target_ns / NS_PER_US, 100 - policy->percentile,
		policy->keeps_running
			? "With latency_run=1 or verify, it includes the depths that failed."
			: "Use a longer latency_window, with the runtime and size for the search to end, or a lower latency_percentile.");
	finding_count(f, "missed_ios", misses);
	finding_count(f, "ios", ios);
	finding_count(f, "target_ns", policy->target_ns);
	finding_count(f, "depth", f->result->iodepth);
}
