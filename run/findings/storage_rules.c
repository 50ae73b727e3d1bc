/* The rules that tell when memory, and not the disk, answered a job. */
#include <fcntl.h>
#include <inttypes.h>

#include "run/findings/findings.h"

/* Fewer bytes than this may be only the file system's metadata. */
#define LEAST_TELLING_BYTES MIB

#define FALLBACK_ADVICE                                                                            \
	"The file system ignored direct=1, as ext4 does with data=journal, and btrfs for compressed data and for I/O in parts of a block."

static const char *words(const struct finder *f, uint64_t bytes)
{
	return size_in_words(f->pool, bytes);
}

static bool is_buffered(const struct plan *plan)
{
	return !(plan->file.open_flags & O_DIRECT);
}

/* Whether a check can run. A job with only memory and pipes gives it nothing to check. */
static bool has_evidence(struct finder *f, const struct job_evidence *e, bool was_gathered,
			 const char *otherwise)
{
	if (is_on_disk(&e->observed) && was_gathered)
		return true;
	if (e->observed.unknown.kind)
		skip_check(f, pool_printf(f->pool,
					  "The kernel does not show what reaches the disk on %s.",
					  e->observed.unknown.name));
	else if (e->observed.backings & 1U << BACKING_DISK)
		skip_check(f, is_on_disk(&e->observed)
				      ? otherwise
				      : "Only some of the job's files are on a disk.");
	return false;
}

static bool has_read_counts(struct finder *f, const struct job_evidence *e)
{
	return has_evidence(
		f, e, e->observed.task.has_io,
		"The job's reads from the disk were not counted, which takes /proc/self/io.");
}

static void find_memory_backed(struct finder *f, const struct job_evidence *e)
{
	const char *path = e->plan->files[e->observed.memory_file].path;

	if (!e->observed.memory.kind)
		return;
	finding_add(
		f,
		"%s is on %s, which is memory: no disk took part in this result. To measure one, point directory= or filename= at it.",
		path, e->observed.memory.name);
	finding_text(f, "file", path);
	finding_text(f, "backing", e->observed.memory.name);
}

static void find_unwritten_extents(struct finder *f, const struct job_evidence *e)
{
	const double written =
		ratio_of(e->observed.extents.written_bytes, e->observed.mapped_bytes);
	const bool is_device = e->plan->files->target.kind == TARGET_BLOCK_DEVICE;

	if (!e->result->ddir[DDIR_READ].ios || !workload_has(&e->plan->workload, DDIR_READ) ||
	    e->plan->verify.checks_reads ||
	    !(is_device ? e->observed.mapped_bytes
			: has_evidence(f, e, e->observed.mapped_bytes,
				       "The file system did not list the files' extents.")) ||
	    written >= 0.99)
		return;
	finding_add(
		f, "Only %.0f%% of the range that this job reads had ever been written; %s",
		100 * written,
		is_device
			? "reads of the rest touch no media, and are too fast. Write the whole range first."
			: "the file system answers for the rest with zeros, without asking the disk. Write the whole file first, or remove it so that brio lays it out.");
	finding_ratio(f, "written_share", written);
	finding_count(f, "range_bytes", e->observed.mapped_bytes);
}

/*
 * A random read of compressed data fetches its whole extent. In one buffered pass, hits on the rest
 * of that extent are the file system's own read-ahead, and no fault of the job.
 */
static double cold_extent_bytes(const struct job_evidence *e)
{
	const struct workload *w = &e->plan->workload;

	if (!e->observed.mapped_bytes || !w->random || w->random_percent[DDIR_READ] < 100 ||
	    w->run_length > 1 || (w->cover_once && is_buffered(e->plan)))
		return 0;
	return (double)e->result->ddir[DDIR_READ].ios * e->observed.extents.extent_weight /
	       (double)e->observed.mapped_bytes;
}

/*
 * What the disk reads for a job that the cache does not help. A direct read of a part of a block
 * may fetch all of it, which would hide as many bytes of later hits.
 */
static double cold_read_bytes(const struct job_evidence *e)
{
	const struct ddir_result *reads = &e->result->ddir[DDIR_READ];
	const uint64_t least = !is_buffered(e->plan) && e->observed.reads_whole_blocks
				       ? e->observed.file_system_block
				       : 0;
	const double stored_share =
		e->observed.mapped_bytes
			? ratio_of(e->observed.extents.stored_bytes, e->observed.mapped_bytes)
			: 1;

	return fmax(stored_share * fmax((double)reads->bytes, (double)reads->ios * (double)least),
		    cold_extent_bytes(e));
}

static void find_page_cache(struct finder *f, const struct job_evidence *e)
{
	const uint64_t read = e->result->ddir[DDIR_READ].bytes,
		       stored = e->observed.task.storage_read_bytes;

	/* Verify's read-back is exempt, since it drops the cache first. */
	if (!e->observed.may_use_cache || !workload_has(&e->plan->workload, DDIR_READ) || !read ||
	    !has_read_counts(f, e) || (double)stored >= 0.9 * cold_read_bytes(e))
		return;
	if (is_buffered(e->plan) && !e->observed.extents.extent_weight)
		finding_add(
			f,
			"This job read %s, but only %s came from the disk: the page cache answered the rest. Use direct=1%s to measure the disk.",
			words(f, read), words(f, stored),
			e->plan->engine->flags & ENGINE_MAPS ? ", on another engine than mmap,"
							     : "");
	else
		finding_add(
			f, "The page cache answered at least %.0f%% of this job's reads. %s",
			100 * (1 - (double)stored / cold_read_bytes(e)),
			is_buffered(e->plan)
				? "The data is compressed, so direct=1 would not prevent that: use far larger files, or read each block once."
				: FALLBACK_ADVICE);
	finding_count(f, "job_read_bytes", read);
	finding_count(f, "storage_read_bytes", stored);
	finding_ratio(f, "storage_share", ratio_of(stored, read));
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
static const char *partial_block_advice(const struct finder *f, const struct job_evidence *e,
					uint64_t block)
{
	const struct workload *w = &e->plan->workload;
	const uint64_t odd = partial_size(&w->sizes[DDIR_WRITE], block);

	if (!is_buffered(e->plan))
		return NULL;
	if (e->plan->engine->flags & ENGINE_MAPS)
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

static void find_read_before_write(struct finder *f, const struct job_evidence *e)
{
	const uint64_t written = e->result->ddir[DDIR_WRITE].bytes,
		       read = e->observed.task.storage_read_bytes;
	const uint64_t block = max_u64(e->observed.file_system_block, 1);
	const char *advice;

	if (!written || e->result->ddir[DDIR_READ].ios || !has_read_counts(f, e) ||
	    ratio_of(read, written) <= 0.1)
		return;
	advice = partial_block_advice(f, e, block);
	if (read < (advice ? 16 * block : LEAST_TELLING_BYTES))
		return;
	if (advice)
		finding_add(f, "The disk read %s while this job wrote %s: %s", words(f, read),
			    words(f, written), advice);
	else
		finding_add(
			f,
			"The disk read %s while this job only wrote %s, so the result includes reading that the file system needed. Try a larger bs%s.",
			words(f, read), words(f, written),
			is_buffered(e->plan) ? ", or direct=1" : "");
	finding_count(f, "storage_read_bytes", read);
	finding_count(f, "written_bytes", written);
	finding_count(f, "file_system_block", block);
}

/*
 * How much of what is dirty can be this job's. With fsync=N, no flush follows the last few writes,
 * and a small tail of them is no surprise.
 */
static uint64_t most_unflushed(const struct job_evidence *e, uint64_t written)
{
	const struct workload *w = &e->plan->workload;
	const uint64_t period = w->fsync_period ? w->fsync_period : w->fdatasync_period;
	uint64_t tail;

	if (!period || !e->result->sync_ios || w->file_count > 1)
		return written;
	tail = min_u64(period, e->result->ddir[DDIR_WRITE].ios) * workload_largest_io(w);
	return tail < LEAST_TELLING_BYTES ? 0 : min_u64(tail, written);
}

/* Syncs that do nothing flatter a job even if it leaves no dirty page, as under direct=1. */
static void find_ignored_syncs(struct finder *f, const struct job_evidence *e)
{
	if (!e->observed.ignores_syncs || !e->result->sync_ios)
		return;
	finding_add(
		f,
		"This job's syncs did nothing: an overlay that is mounted with volatile ignores fsync. Use a volume.");
	finding_count(f, "written_bytes", e->result->ddir[DDIR_WRITE].bytes);
}

static void find_unsynced_writes(struct finder *f, const struct job_evidence *e)
{
	const uint64_t region = workload_region_bytes(&e->plan->workload);
	const uint64_t written = min_u64(e->result->ddir[DDIR_WRITE].bytes, region);
	const uint64_t dirty =
		e->observed.probed_bytes
			? min_u64(mul_div(e->observed.dirty_bytes, region,
					  e->observed.probed_bytes),
				  e->observed.ignores_syncs ? written : most_unflushed(e, written))
			: 0;

	if (!written || !may_leave_dirty_pages(e->plan, &e->observed) ||
	    !has_evidence(
		    f, e, e->observed.probed_bytes,
		    "The kernel did not say which pages are dirty, which takes Linux 5.14 and the right to read the files.") ||
	    ratio_of(dirty, written) <= 0.1 || dirty <= workload_largest_io(&e->plan->workload)) {
		find_ignored_syncs(f, e);
		return;
	}
	finding_add(
		f,
		"%s of the %s written was still only in the page cache when the job ended, so the result is largely the speed of memory. %s",
		words(f, dirty), words(f, written),
		e->observed.ignores_syncs
			? "An overlay that is mounted with volatile ignores fsync. Use direct=1, or a volume."
		: is_buffered(e->plan) ? "Use end_fsync=1 or direct=1."
				       : FALLBACK_ADVICE " Use end_fsync=1.");
	finding_count(f, "dirty_bytes", dirty);
	finding_count(f, "written_bytes", written);
}

/* An inode takes 256 bytes on the disk. A server's answer takes a sleep, and far longer than this.
 */
#define LEAST_BYTES_FOR_A_LOOKUP 32
#define LONGEST_CACHED_NS (5 * NS_PER_US)
/* A journal is committed this often, so a longer job has waited for its own changes. */
#define COMMIT_NS (5 * NS_PER_SEC)

static bool lookups_were_cached(const struct job_evidence *e, uint64_t lookups)
{
	const struct latency_result *stats = &e->result->file_ops[FILE_STAT].lat;

	if (is_on_disk(&e->observed))
		return e->observed.task.has_io &&
		       e->observed.task.storage_read_bytes < lookups * LEAST_BYTES_FOR_A_LOOKUP;
	return e->observed.unknown.kind &&
	       ((e->plan->queue.blocking && e->observed.task.sleeps < lookups / 10) ||
		(stats->histogram &&
		 latency_percentile_ns(&stats->sums, stats->histogram, 50) < LONGEST_CACHED_NS));
}

static void find_metadata_cache(struct finder *f, const struct job_evidence *e)
{
	const struct file_op_result *ops = e->result->file_ops;
	const struct file_policy *file = &e->plan->file;
	const uint64_t lookups = ops[FILE_STAT].count + ops[FILE_LIST].count;
	uint64_t changes = 0;

	for_each_file_op(op)
		if (file_op_is(op, FILE_OPS_ON_NAMES | 1U << FILE_SETATTR) &&
		    (op != FILE_CREATE || (!ops[op].bytes && !file->fsync_on_close)))
			changes += ops[op].count;
	if (lookups && lookups_were_cached(e, lookups)) {
		finding_add(
			f,
			"The kernel's caches of directories and inodes answered this job's %" PRIu64
			" lookups, so their rate is not the storage's. Use a tree that does not fit in memory, another host's (tree_rank), or exec_prerun='sync; echo 2 >/proc/sys/vm/drop_caches'.",
			lookups);
		finding_count(f, "lookups", lookups);
	} else if (changes && is_on_disk(&e->observed) && !file->end_syncfs &&
		   !file->fsync_on_close && e->result->busy_ns < COMMIT_NS) {
		finding_add(
			f,
			"The kernel's caches took this job's %" PRIu64
			" changes to directories and inodes, and nothing waited for them to reach the disk. Use end_fsync=1, or run for longer.",
			changes);
		finding_count(f, "changes", changes);
	}
}

static void find_throttled(struct finder *f, const struct job_evidence *e)
{
	const struct reply_result *replies = &e->result->replies;
	uint64_t requests = 0;

	if (!replies->retries)
		return;
	vec_for_each(status, &replies->statuses)
		requests += status->count;
	finding_add(
		f,
		"The server throttled this job: it answered %" PRIu64 " of %" PRIu64
		" requests with 503 or 429, and brio sent them again. The latencies include the waits. To stay under its limit, lower iodepth or set rate_iops.",
		replies->retries, requests);
	finding_count(f, "retries", replies->retries);
	finding_count(f, "requests", requests);
}

const struct finding_rule storage_rules[] = {
	{ "memory-backed", OBSERVED, find_memory_backed },
	{ "unwritten-extents", IN_BLOCKS, find_unwritten_extents },
	{ "page-cache", MOVED_DATA, find_page_cache },
	{ "read-before-write", IN_BLOCKS, find_read_before_write },
	{ "metadata-cache", AT_WORK, find_metadata_cache },
	{ "unsynced-writes", MOVED_DATA, find_unsynced_writes },
	{ "throttled", ENDED, find_throttled },
	{ 0 },
};
