/* The rules that tell when a job measured something other than what it seems to. */
#include <fcntl.h>
#include <inttypes.h>

#include "run/findings/findings.h"
#include "workload/trace.h"

/* In a shorter job, one delay in scheduling could decide the share of CPU time. */
#define LEAST_TELLING_NS (200 * NS_PER_MS)

/* Each I/O's slat covers its whole batch, and batches are often smaller than iodepth_batch. */
static uint64_t time_in_submit_ns(const struct job_result *result, uint64_t ios)
{
	uint64_t slat_ns = 0, calls = 0;

	for_each_ddir(d)
		slat_ns += result->ddir[d].slat.sums.sum_ns;
	for (size_t i = 0; i < ARRAY_SIZE(result->submits); i++)
		calls += result->submits[i];
	return min_u64(mul_div(slat_ns, min_u64(calls, ios), ios), result->busy_ns);
}

static void find_depth_not_reached(struct finder *f, const struct job_evidence *e)
{
	const struct plan *plan = e->plan;
	const uint64_t ios = e->ios;
	uint64_t submit_ns;

	if (plan->iodepth == 1 || !ios)
		return;
	submit_ns = time_in_submit_ns(e->result, ios);
	if (plan->queue.blocking || (plan->engine->flags & ENGINE_WORKS_IN_SUBMIT)) {
		finding_add(
			f,
			"iodepth=%u was asked for, but ioengine=%s makes one call at a time, so the depth was 1. Use ioengine=io_uring or libaio with direct=1, or raise numjobs.",
			plan->iodepth, plan->engine->name);
	} else if ((plan->engine->flags & ENGINE_LIBRARY_THREADS) &&
		   plan->workload.open_limit < plan->iodepth) {
		finding_add(
			f,
			"iodepth=%u was asked for, but under ioengine=%s the C library makes one call at a time on each file, so the device saw a depth of at most %u. Use ioengine=io_uring or libaio with direct=1, or raise numjobs.",
			plan->iodepth, plan->engine->name, plan->workload.open_limit);
	} else if (ratio_of(submit_ns, e->result->busy_ns) > 0.9 &&
		   ratio_of(e->observed.task.sleeps, ios) > 0.5) {
		finding_add(
			f,
			"iodepth=%u was asked for, but the job spent %.0f%% of its time waiting inside the submit call, so the device saw one I/O at a time. %s, or %s.",
			plan->iodepth, 100 * ratio_of(submit_ns, e->result->busy_ns),
			!(plan->file.open_flags & O_DIRECT) ? "Use direct=1"
							    : "Write the file once beforehand",
			!(plan->engine->flags & ENGINE_KERNEL_THREADS) ? "use ioengine=io_uring"
								       : "raise numjobs");
		finding_ratio(f, "submit_share", ratio_of(submit_ns, e->result->busy_ns));
		finding_ratio(f, "sleeps_per_io", ratio_of(e->observed.task.sleeps, ios));
	} else {
		return;
	}
	finding_count(f, "asked_depth", plan->iodepth);
	finding_text(f, "engine", plan->engine->name);
}

static bool spins_by_design(const struct plan *plan, const struct job_evidence *e)
{
	const struct trace *trace = plan->workload.trace;

	return (trace && trace->duration_ns && !trace->edits.no_stall) || plan->pace.has_rate ||
	       plan->pace.think_ns || plan->pace.think_cycles || plan->pace.flow_weight ||
	       (plan->engine_traits.polls && !e->observed.polling_obstacle) ||
	       (!plan->queue.blocking && !plan->queue.reap_min);
}

static void find_cpu_bound(struct finder *f, const struct job_evidence *e)
{
	const struct job_result *result = e->result;
	const uint64_t runnable_ns = max_u64(
		e->observed.task.runnable_ns,
		e->observed.task.has_schedule ? 0 : result->cpu.user_ns + result->cpu.system_ns);
	const double runnable = ratio_of(min_u64(runnable_ns, result->busy_ns), result->busy_ns);
	const double own = ratio_of(min_u64(result->cpu.user_ns, result->busy_ns), result->busy_ns);

	if (result->busy_ns < LEAST_TELLING_NS || runnable <= 0.9 || spins_by_design(e->plan, e))
		return;
	finding_add(
		f,
		"This job was on a CPU, or waiting for one, for %.0f%% of its time%s, so the CPU set the pace and not the storage. Use more jobs on more cores, or a larger bs.",
		100 * runnable,
		own > 0.5 ? pool_printf(f->pool, " (%.0f%% in brio's own code)", 100 * own) : "");
	finding_ratio(f, "runnable_share", runnable);
	finding_ratio(f, "user_share", own);
}

/* A job with thinktime, or one that verifies, is late because its options say so. */
static void find_schedule_missed(struct finder *f, const struct job_evidence *e)
{
	const struct plan *plan = e->plan;
	uint64_t paced = 0, worst_ns = 0;

	for_each_ddir(d) {
		const struct latency_result *scheduled = &e->result->ddir[d].scheduled;

		paced += scheduled->sums.count;
		if (scheduled->histogram)
			worst_ns =
				max_u64(worst_ns, latency_percentile_ns(&scheduled->sums,
									scheduled->histogram, 99));
	}
	if (ratio_of(e->late_ios, paced) <= 0.05 ||
	    (plan->pace.think_ns && !plan->pace.thinking_moves_schedule) || plan->verify.reads_back)
		return;
	finding_add(
		f,
		"%.1f%% of the paced I/Os started more than 10 ms late, and the usual latencies leave that wait out: from the scheduled start, the 99th percentile is %.1f ms. Quote that figure, lower the rate, or raise iodepth.",
		100 * ratio_of(e->late_ios, paced), (double)worst_ns / NS_PER_MS);
	finding_ratio(f, "late_share", ratio_of(e->late_ios, paced));
	finding_count(f, "late_ios", e->late_ios);
	finding_count(f, "scheduled_p99_ns", worst_ns);
}

static void find_request_split(struct finder *f, const struct job_evidence *e)
{
	const struct splitting s = e->splitting;
	const struct geometry device = e->device;

	if (e->plan->files->target.kind == TARGET_BLOCK_DEVICE && !e->observed.may_use_cache &&
	    e->observed.backings &&
	    (e->result->ddir[DDIR_READ].ios || e->result->ddir[DDIR_WRITE].ios) && !s.requests)
		skip_check(f, "The device's counters in /sys show no request.");
	if (s.requests_per_call < 1.1 || !device.name)
		return;
	/* A call within both limits is not split, so another program made the small requests. */
	if (workload_buffer_bytes(&e->plan->workload) <=
	    min_u64(device.largest_request, device.most_segments * 4 * KIB))
		return;
	finding_add(
		f,
		"Each call of %s reached the device as %.4g requests of %s, since %s takes at most %s in %" PRIu64
		" segments. Use a smaller bs, huge pages (ioengine=raw or mem=mmaphuge), or a larger queue/max_sectors_kb.",
		size_in_words(f->pool, s.call_bytes), s.requests_per_call,
		size_in_words(f->pool, s.request_bytes), device.name,
		size_in_words(f->pool, device.largest_request), device.most_segments);
	finding_count(f, "calls", s.calls);
	finding_count(f, "requests", s.requests);
	finding_ratio(f, "requests_per_call", s.requests_per_call);
	finding_count(f, "mean_request_bytes", s.request_bytes);
}

static void find_not_polled(struct finder *f, const struct job_evidence *e)
{
	static const struct {
		const char *cause, *words;
	} obstacles[] = {
		[POLLING_BUFFERED] = { "buffered", "only direct I/O is polled. Use direct=1" },
		[POLLING_NO_QUEUES] = { "no-poll-queues",
					"its files are on no device with poll queues (queue/io_poll in /sys). For NVMe, load the driver with poll_queues=N" },
		[POLLING_SYNCHRONOUS] = { "synchronous",
					  "Linux has not polled synchronous calls since 5.19. Use ioengine=io_uring" },
	};

	if (!e->observed.polling_obstacle)
		return;
	finding_add(f, "hipri was asked for, but this job's I/O was not polled: %s.",
		    obstacles[e->observed.polling_obstacle].words);
	finding_text(f, "cause", obstacles[e->observed.polling_obstacle].cause);
	finding_text(f, "engine", e->plan->engine->name);
}

/* What divides every size and offset of the job's I/O, counted from the start of a region. */
static uint64_t io_unit(const struct workload *w)
{
	uint64_t unit = 0;

	for_each_ddir(d)
		if (workload_has(w, d))
			unit = gcd(gcd(unit, size_rule_unit(&w->sizes[d])),
				   w->random ? w->align[d] : 0);
	return unit;
}

/* As in fio, no I/O is shortened to fit a file. A trace or a skip has offsets of its own. */
static void find_skipped_tails(struct finder *f, const struct job_evidence *e)
{
	const struct workload *w = &e->plan->workload;
	const uint64_t total = workload_region_bytes(w), smallest = workload_smallest_io(w);
	uint64_t unit, skipped = 0;

	if (w->trace || w->skip_bytes || !(e->observed.backings & ~(1U << BACKING_NONE)))
		return;
	unit = io_unit(w);
	for (const struct region *r = w->regions; r < w->regions + w->file_count; r++)
		skipped += r->bytes < smallest || !unit ? r->bytes : r->bytes % unit;
	if (ratio_of(skipped, total) <= 0.1)
		return;
	finding_add(
		f,
		"This job leaves out %s of its %s (%.0f%%): the end of a file is skipped where it is less than a block of %s. Use a smaller bs, or one that divides the files.",
		size_in_words(f->pool, skipped), size_in_words(f->pool, total),
		100 * ratio_of(skipped, total), size_in_words(f->pool, smallest));
	finding_count(f, "skipped_bytes", skipped);
	finding_count(f, "range_bytes", total);
}

const struct finding_rule workload_rules[] = {
	{ "skipped-tails", IN_BLOCKS, find_skipped_tails },
	{ "depth-not-reached", IN_BLOCKS, find_depth_not_reached },
	{ "not-polled", MOVED_DATA, find_not_polled },
	{ "request-split", MOVED_DATA, find_request_split },
	{ "cpu-bound", AT_WORK, find_cpu_bound },
	{ "schedule-missed", AT_WORK, find_schedule_missed },
	{ 0 },
};
