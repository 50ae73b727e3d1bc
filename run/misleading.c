/* The rules that tell when a job measured something other than what it seems to. */
#include <fcntl.h>
#include <inttypes.h>

#include "run/findings.h"
#include "sys/geometry.h"

/* Below this, a few blocks of metadata or a late start would pass for a pattern. */
#define LEAST_TELLING_BYTES MIB
#define LEAST_TELLING_NS (200 * NS_PER_MS)

static double share(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

static const char *words(const struct finder *f, uint64_t bytes)
{
	return size_in_words(f->pool, bytes);
}

static bool is_buffered(const struct plan *plan)
{
	return !(plan->file.open_flags & O_DIRECT);
}

static void find_memory_backed(struct finder *f, const struct observation *o)
{
	const char *path = f->plan->files[o->memory_file].path;

	if (!*o->memory_name)
		return;
	finding_add(
		f, "memory-backed",
		"%s is on %s, which is memory: no disk took part in this result. To measure one, point directory= or filename= at it.",
		path, o->memory_name);
	finding_text(f, "file", path);
	finding_text(f, "backing", o->memory_name);
}

static void find_unwritten_extents(struct finder *f, const struct observation *o)
{
	double written = share(o->written_bytes, o->mapped_bytes);

	if (!o->mapped_bytes || written >= 0.99 || !f->result->ddir[DDIR_READ].ios ||
	    f->plan->verify.checks_reads)
		return;
	finding_add(
		f, "unwritten-extents",
		"Only %.0f%% of the range that this job reads had ever been written; the file system answers for the rest with zeros, without asking the disk. Write the whole file first, or remove it so that brio lays it out.",
		100 * written);
	finding_ratio(f, "written_share", written);
	finding_count(f, "range_bytes", o->mapped_bytes);
}

static void find_page_cache(struct finder *f, const struct observation *o)
{
	const uint64_t read = f->result->ddir[DDIR_READ].bytes, stored = o->task.storage_read_bytes;
	const double written = o->mapped_bytes ? share(o->written_bytes, o->mapped_bytes) : 1;

	/* Verify empties the cache before it reads back, and only meets there what it has just
	 * read. */
	if (!o->on_disk || !o->task.has_io || !is_buffered(f->plan) ||
	    !workload_has(&f->plan->workload, DDIR_READ) || !read ||
	    share(stored, read) >= 0.9 * written)
		return;
	finding_add(
		f, "page-cache",
		"This job read %s, but only %s came from the disk: the page cache answered the rest. Use direct=1%s to measure the disk.",
		words(f, read), words(f, stored),
		f->plan->engine->flags & ENGINE_MAPS ? ", on another engine than mmap," : "");
	finding_count(f, "job_read_bytes", read);
	finding_count(f, "storage_read_bytes", stored);
	finding_ratio(f, "storage_share", share(stored, read));
}

/* A size of write that is not a whole number of blocks, or 0. */
static uint64_t partial_size(const struct size_rule *sizes, uint64_t block)
{
	uint64_t odd = sizes->min % block ? sizes->min : sizes->step % block ? sizes->step : 0;

	for (unsigned i = 0; i < sizes->share_count; i++)
		odd = sizes->shares[i].bytes % block ? sizes->shares[i].bytes : odd;
	return odd;
}

/* Why buffered writes must cover parts of blocks and what to do, or NULL if they need not. */
static const char *partial_block_advice(const struct finder *f, uint64_t block)
{
	const struct workload *w = &f->plan->workload;
	const uint64_t odd = partial_size(&w->sizes[DDIR_WRITE], block);

	if (!is_buffered(f->plan))
		return NULL;
	if (f->plan->engine->flags & ENGINE_MAPS)
		return "a mapped page is read before it is written. Use another engine than mmap to avoid that.";
	if (odd)
		return pool_printf(
			f->pool,
			"bs=%" PRIu64
			"%s is %s the file system's %s block, so each block is read before it is written. Use bs=%" PRIu64
			"k or direct=1.",
			odd % KIB ? odd : odd / KIB, odd % KIB ? "" : "k",
			odd < block ? "smaller than" : "not a multiple of", words(f, block),
			round_up(w->sizes[DDIR_WRITE].max, max_u64(block, KIB)) / KIB);
	if (w->regions->start % block || w->skip_bytes % (int64_t)block ||
	    (w->random && w->align[DDIR_WRITE] % block))
		return pool_printf(
			f->pool,
			"the offsets are not aligned to the file system's %s block, so each block is read before it is written. Make offset, ba and any skip multiples of it, or use direct=1.",
			words(f, block));
	return NULL;
}

static void find_read_before_write(struct finder *f, const struct observation *o)
{
	const uint64_t written = f->result->ddir[DDIR_WRITE].bytes,
		       read = o->task.storage_read_bytes;
	const uint64_t block = max_u64(o->file_system_block, 1);
	const char *advice;

	if (!o->on_disk || !o->task.has_io || f->result->ddir[DDIR_READ].ios ||
	    share(read, written) <= 0.1)
		return;
	advice = partial_block_advice(f, block);
	if (read < (advice ? 16 * block : LEAST_TELLING_BYTES))
		return;
	if (advice)
		finding_add(f, "read-before-write", "The disk read %s while this job wrote %s: %s",
			    words(f, read), words(f, written), advice);
	else
		finding_add(
			f, "read-before-write",
			"The disk read %s while this job only wrote %s, so the result includes reading that the file system needed. Try a larger bs%s.",
			words(f, read), words(f, written),
			is_buffered(f->plan) ? ", or direct=1" : "");
	finding_count(f, "storage_read_bytes", read);
	finding_count(f, "written_bytes", written);
	finding_count(f, "file_system_block", block);
}

/*
 * How much of what is dirty can be this job's. With fsync=N, no flush follows the last few writes,
 * and a small tail of them is no surprise.
 */
static uint64_t most_unflushed(const struct finder *f, uint64_t written)
{
	const struct workload *w = &f->plan->workload;
	const uint64_t period = w->fsync_period ? w->fsync_period : w->fdatasync_period;
	uint64_t tail;

	if (!period || !f->result->sync_ios || w->file_count > 1)
		return written;
	tail = min_u64(period, f->result->ddir[DDIR_WRITE].ios) * workload_largest_io(w);
	return tail < LEAST_TELLING_BYTES ? 0 : min_u64(tail, written);
}

static void find_unsynced_writes(struct finder *f, const struct observation *o)
{
	const uint64_t region = workload_region_bytes(&f->plan->workload);
	const uint64_t written = min_u64(f->result->ddir[DDIR_WRITE].bytes, region);
	const uint64_t dirty = o->probed_bytes
				       ? min_u64(mul_div(o->dirty_bytes, region, o->probed_bytes),
						 most_unflushed(f, written))
				       : 0;

	if (share(dirty, written) <= 0.1 || dirty <= workload_largest_io(&f->plan->workload))
		return;
	finding_add(
		f, "unsynced-writes",
		"%s of the %s written was still only in the page cache when the job ended, so the result is largely the speed of memory. Use end_fsync=1 or direct=1.",
		words(f, dirty), words(f, written));
	finding_count(f, "dirty_bytes", dirty);
	finding_count(f, "written_bytes", written);
}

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

static void find_depth_not_reached(struct finder *f, const struct observation *o)
{
	const struct plan *plan = f->plan;
	uint64_t submit_ns, ios = 0;

	for_each_ddir(d)
		ios += f->result->ddir[d].ios;
	if (plan->iodepth == 1 || !ios)
		return;
	submit_ns = time_in_submit_ns(f->result, ios);
	if (plan->queue.blocking || (plan->engine->flags & ENGINE_WORKS_IN_SUBMIT)) {
		finding_add(
			f, "depth-not-reached",
			"iodepth=%u was asked for, but ioengine=%s makes one call at a time, so the depth was 1. Use ioengine=io_uring or libaio with direct=1, or raise numjobs.",
			plan->iodepth, plan->engine->name);
	} else if ((plan->engine->flags & ENGINE_LIBRARY_THREADS) &&
		   plan->workload.open_limit < plan->iodepth) {
		finding_add(
			f, "depth-not-reached",
			"iodepth=%u was asked for, but under ioengine=%s the C library makes one call at a time on each file, so the device saw a depth of at most %u. Use ioengine=io_uring or libaio with direct=1, or raise numjobs.",
			plan->iodepth, plan->engine->name, plan->workload.open_limit);
	} else if (share(submit_ns, f->result->busy_ns) > 0.9 && share(o->task.sleeps, ios) > 0.5) {
		finding_add(
			f, "depth-not-reached",
			"iodepth=%u was asked for, but the job spent %.0f%% of its time waiting inside the submit call, so the device saw one I/O at a time. %s, or %s.",
			plan->iodepth, 100 * share(submit_ns, f->result->busy_ns),
			is_buffered(plan) ? "Use direct=1" : "Write the file once beforehand",
			strcmp(plan->engine->name, "io_uring") ? "use ioengine=io_uring"
							       : "raise numjobs");
		finding_ratio(f, "submit_share", share(submit_ns, f->result->busy_ns));
		finding_ratio(f, "sleeps_per_io", share(o->task.sleeps, ios));
	} else {
		return;
	}
	finding_count(f, "asked_depth", plan->iodepth);
	finding_text(f, "engine", plan->engine->name);
}

static bool spins_by_design(const struct plan *plan)
{
	const struct trace *trace = plan->workload.trace;

	return (trace && trace->duration_ns && !trace->edits.no_stall) || plan->pace.has_rate ||
	       plan->pace.think_ns || plan->pace.think_cycles || plan->pace.flow_weight ||
	       plan->engine_options.hipri || (!plan->queue.blocking && !plan->queue.reap_min);
}

static void find_cpu_bound(struct finder *f, const struct observation *o)
{
	const struct job_result *result = f->result;
	const uint64_t runnable_ns =
		max_u64(o->task.runnable_ns,
			o->task.has_schedule ? 0 : result->cpu.user_ns + result->cpu.system_ns);
	const double runnable = share(min_u64(runnable_ns, result->busy_ns), result->busy_ns);
	const double own = share(min_u64(result->cpu.user_ns, result->busy_ns), result->busy_ns);

	if (result->busy_ns < LEAST_TELLING_NS || runnable <= 0.9 || spins_by_design(f->plan))
		return;
	finding_add(
		f, "cpu-bound",
		"This job was on a CPU, or waiting for one, for %.0f%% of its time%s, so the CPU set the pace and not the storage. Use more jobs on more cores, or a larger bs.",
		100 * runnable,
		own > 0.5 ? pool_printf(f->pool, " (%.0f%% in brio's own code)", 100 * own) : "");
	finding_ratio(f, "runnable_share", runnable);
	finding_ratio(f, "user_share", own);
}

/* A job that thinks, or whose mix holds one direction back, is late by its own wish. */
static void find_schedule_missed(struct finder *f, const struct observation *o)
{
	const struct plan *plan = f->plan;
	uint64_t late = 0, paced = 0, worst_ns = 0;

	(void)o;
	for_each_ddir(d) {
		const struct latency_result *scheduled = &f->result->ddir[d].scheduled;

		late += f->slot->counters.ddir[d].late_ios;
		paced += scheduled->sums.count;
		if (scheduled->histogram)
			worst_ns =
				max_u64(worst_ns, latency_percentile_ns(&scheduled->sums,
									scheduled->histogram, 99));
	}
	if (share(late, paced) <= 0.05 ||
	    (plan->pace.think_ns && !plan->pace.thinking_moves_schedule) || plan->verify.reads_back)
		return;
	finding_add(
		f, "schedule-missed",
		"%.1f%% of the paced I/Os started more than 10 ms late, and the usual latencies leave that wait out: from the scheduled start, the 99th percentile is %.1f ms. Quote that figure, lower the rate, or raise iodepth.",
		100 * share(late, paced), (double)worst_ns / NS_PER_MS);
	finding_ratio(f, "late_share", share(late, paced));
	finding_count(f, "late_ios", late);
	finding_count(f, "scheduled_p99_ns", worst_ns);
}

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
	s.requests_per_call = share(s.requests, s.calls) * share(bytes, traffic->bytes);
	return s;
}

static void find_request_split(struct finder *f, const struct observation *o)
{
	const struct splitting s = splitting_of(f->slot);
	struct geometry device;

	(void)o;
	if (s.requests_per_call < 1.1 ||
	    !geometry_read(f->pool, f->plan->files->target.device, &device))
		return;
	/* Within both limits nothing is split, and the small requests were someone else's. */
	if (workload_buffer_bytes(&f->plan->workload) <=
	    min_u64(device.largest_request, device.most_segments * 4 * KIB))
		return;
	finding_add(
		f, "request-split",
		"Each call of %s reached the device as %.4g requests of %s, since %s takes at most %s in %" PRIu64
		" segments. Use a smaller bs, huge pages (ioengine=raw or mem=mmaphuge), or a larger queue/max_sectors_kb.",
		words(f, s.call_bytes), s.requests_per_call, words(f, s.request_bytes), device.name,
		words(f, device.largest_request), device.most_segments);
	finding_count(f, "calls", s.calls);
	finding_count(f, "requests", s.requests);
	finding_ratio(f, "requests_per_call", s.requests_per_call);
	finding_count(f, "mean_request_bytes", s.request_bytes);
}

void find_misleading(struct finder *f)
{
	static void (*const rules[])(struct finder *, const struct observation *) = {
		find_memory_backed,	find_unwritten_extents, find_page_cache,
		find_read_before_write, find_unsynced_writes,	find_depth_not_reached,
		find_request_split,	find_cpu_bound,		find_schedule_missed,
	};

	/* All but the first are about moving data. */
	const size_t count = f->plan->engine->flags & ENGINE_NO_DATA ? 1 : ARRAY_SIZE(rules);

	for (size_t i = 0; f->slot->observation.complete && f->result->busy_ns && i < count; i++)
		rules[i](f, &f->slot->observation);
}
