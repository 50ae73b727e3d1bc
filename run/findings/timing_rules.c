/* The rules about time: pauses, missed goals, and waiting for the logs. */
#include <inttypes.h>

#include "run/findings/findings.h"

static void find_suspension(struct finder *f, const struct job_evidence *e)
{
	if (!e->result->busy_ns || (!e->suspended_ns && !e->untimed_ios))
		return;
	finding_add(
		f,
		"This job was suspended, as by Ctrl-Z, for about %.1f s. The latencies leave out the %" PRIu64
		" I/Os that were in flight, but the runtime includes the pause, so the bandwidth and IOPS are not the device's. Run it again.",
		(double)e->suspended_ns / NS_PER_SEC, e->untimed_ios);
	finding_count(f, "suspended_ns", e->suspended_ns);
	finding_count(f, "untimed_ios", e->untimed_ios);
}

static void find_missed_target(struct finder *f, const struct job_evidence *e)
{
	const struct latency_policy *policy = &e->plan->latency;
	const uint64_t misses = e->target_misses, ios = e->ios;

	if (!policy->target_ns || !ios || meets_target(policy, misses, ios))
		return;
	finding_add(
		f,
		"This result misses latency_target: %" PRIu64 " of its %" PRIu64
		" I/Os took longer than %.10g us, and latency_percentile allows %.6g%%. %s",
		misses, ios, (double)policy->target_ns / NS_PER_US, 100 - policy->percentile,
		policy->keeps_running
			? "With latency_run=1 or verify, it includes the depths that failed."
			: "Use a longer latency_window, with the runtime and size for the search to end, or a lower latency_percentile.");
	finding_count(f, "missed_ios", misses);
	finding_count(f, "ios", ios);
	finding_count(f, "target_ns", policy->target_ns);
	finding_count(f, "depth", e->result->iodepth);
}

static void find_missed_steady_state(struct finder *f, const struct job_evidence *e)
{
	const struct steady_result *steady = e->result->steady;
	const char *unit;

	if (!steady || steady->attained || !e->result->busy_ns)
		return;
	unit = steady->goal.is_percent ? "%" : "";
	if (steady->deviation || steady->slope) {
		finding_add(
			f,
			"This job ended without reaching steady state: the %s of its last %s was %.4g%s, and the limit is %.4g%s. Its figures may still have been changing. Use a longer runtime, or a wider limit.",
			steady->goal.criterion & STEADY_SLOPE ? "slope" : "deviation",
			time_in_words(f->pool, steady->goal.duration_ns), steady->figure, unit,
			steady->goal.limit, unit);
		finding_ratio(f, "figure", steady->figure);
	} else {
		finding_add(
			f,
			"This job ended without reaching steady state, which takes a whole window of %s with I/O in it. Use a longer runtime or a larger size.",
			time_in_words(f->pool, steady->goal.duration_ns));
	}
	finding_ratio(f, "limit", steady->goal.limit);
	finding_count(f, "window_ns", steady->goal.duration_ns);
}

static void find_log_backlog(struct finder *f, const struct job_evidence *e)
{
	const double share = (double)e->log_wait_ns / (double)max_u64(e->result->busy_ns, 1);

	if (share <= 0.01)
		return;
	finding_add(
		f,
		"The job spent %.0f%% of its time waiting for its logs to be written, which lowers its rate. Use log_avg_msec, a larger log_entries, or a faster disk for the logs.",
		100 * share);
	finding_count(f, "waited_ns", e->log_wait_ns);
	finding_ratio(f, "waited_share", share);
}

const struct finding_rule timing_rules[] = {
	{ "suspended", ENDED, find_suspension },
	{ "stall", ENDED, find_stall },
	{ "rate-dropped", ENDED, find_rate_drop },
	{ "steady-state-missed", ENDED, find_missed_steady_state },
	{ "latency-target-missed", ENDED, find_missed_target },
	{ "log-backlog", ALWAYS, find_log_backlog },
	{ 0 },
};
