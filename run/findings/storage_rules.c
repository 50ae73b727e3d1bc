/* The rules that tell when memory, and not the disk, answered a job. */
#include <fcntl.h>
#include <inttypes.h>

#include "run/findings/findings.h"

/* Below this, a few blocks of metadata would pass for a pattern. */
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
static bool has_evidence(struct finder *f, const struct observation *o, const char *id,
			 bool was_gathered, const char *otherwise)
{
	if (is_on_disk(o) && was_gathered)
		return true;
	if (o->unknown.kind)
		skip_check(f, id,
			   pool_printf(f->pool,
				       "The kernel does not show what reaches the disk on %s.",
				       o->unknown.name));
	else if (o->backings & 1U << BACKING_DISK)
		skip_check(f, id,
			   is_on_disk(o) ? otherwise
					 : "Only some of the job's files are on a disk.");
	return false;
}

static bool has_read_counts(struct finder *f, const struct observation *o, const char *id)
{
	return has_evidence(
		f, o, id, o->task.has_io,
		"The job's reads from the disk were not counted, which takes /proc/self/io.");
}

static void find_memory_backed(struct finder *f, const struct observation *o)
{
	const char *path = f->plan->files[o->memory_file].path;

	if (!o->memory.kind)
		return;
	finding_add(
		f, "memory-backed",
		"%s is on %s, which is memory: no disk took part in this result. To measure one, point directory= or filename= at it.",
		path, o->memory.name);
	finding_text(f, "file", path);
	finding_text(f, "backing", o->memory.name);
}

static void find_unwritten_extents(struct finder *f, const struct observation *o)
{
	const double written = ratio_of(o->extents.written_bytes, o->mapped_bytes);

	if (!f->result->ddir[DDIR_READ].ios || !workload_has(&f->plan->workload, DDIR_READ) ||
	    f->plan->verify.checks_reads || f->plan->files->target.kind == TARGET_BLOCK_DEVICE ||
	    !has_evidence(f, o, "unwritten-extents", o->mapped_bytes,
			  "The file system did not list the files' extents.") ||
	    written >= 0.99)
		return;
	finding_add(
		f, "unwritten-extents",
		"Only %.0f%% of the range that this job reads had ever been written; the file system answers for the rest with zeros, without asking the disk. Write the whole file first, or remove it so that brio lays it out.",
		100 * written);
	finding_ratio(f, "written_share", written);
	finding_count(f, "range_bytes", o->mapped_bytes);
}

/*
 * A random read of compressed data fetches its whole extent. In one buffered pass, hits on the rest
 * of that extent are the file system's own read-ahead, and no fault of the job.
 */
static double cold_extent_bytes(const struct finder *f, const struct observation *o)
{
	const struct workload *w = &f->plan->workload;

	if (!o->mapped_bytes || !w->random || w->random_percent[DDIR_READ] < 100 ||
	    w->run_length > 1 || (w->cover_once && is_buffered(f->plan)))
		return 0;
	return (double)f->result->ddir[DDIR_READ].ios * o->extents.extent_weight /
	       (double)o->mapped_bytes;
}

/*
 * What the disk reads for a job that the cache does not help. A direct read of a part of a block
 * may fetch all of it, which would hide as many bytes of later hits.
 */
static double cold_read_bytes(const struct finder *f, const struct observation *o)
{
	const struct ddir_result *reads = &f->result->ddir[DDIR_READ];
	const uint64_t least =
		!is_buffered(f->plan) && o->reads_whole_blocks ? o->file_system_block : 0;
	const double stored_share =
		o->mapped_bytes ? ratio_of(o->extents.stored_bytes, o->mapped_bytes) : 1;

	return fmax(stored_share * fmax((double)reads->bytes, (double)reads->ios * (double)least),
		    cold_extent_bytes(f, o));
}

static void find_page_cache(struct finder *f, const struct observation *o)
{
	const uint64_t read = f->result->ddir[DDIR_READ].bytes, stored = o->task.storage_read_bytes;

	/* Verify empties the cache before it reads back, and only meets there what it has just
	 * read. */
	if (!o->may_use_cache || !workload_has(&f->plan->workload, DDIR_READ) || !read ||
	    !has_read_counts(f, o, "page-cache") || (double)stored >= 0.9 * cold_read_bytes(f, o))
		return;
	if (is_buffered(f->plan) && !o->extents.extent_weight)
		finding_add(
			f, "page-cache",
			"This job read %s, but only %s came from the disk: the page cache answered the rest. Use direct=1%s to measure the disk.",
			words(f, read), words(f, stored),
			f->plan->engine->flags & ENGINE_MAPS ? ", on another engine than mmap,"
							     : "");
	else
		finding_add(
			f, "page-cache",
			"The page cache answered at least %.0f%% of this job's reads. %s",
			100 * (1 - (double)stored / cold_read_bytes(f, o)),
			is_buffered(f->plan)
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

	if (!written || f->result->ddir[DDIR_READ].ios ||
	    !has_read_counts(f, o, "read-before-write") || ratio_of(read, written) <= 0.1)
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
	const uint64_t dirty =
		o->probed_bytes ? min_u64(mul_div(o->dirty_bytes, region, o->probed_bytes),
					  o->ignores_syncs ? written : most_unflushed(f, written))
				: 0;

	if (!written || !may_leave_dirty_pages(f->plan, o) ||
	    !has_evidence(
		    f, o, "unsynced-writes", o->probed_bytes,
		    "The kernel did not say which pages are dirty, which takes Linux 5.14 and the right to read the files.") ||
	    ratio_of(dirty, written) <= 0.1 || dirty <= workload_largest_io(&f->plan->workload))
		return;
	finding_add(
		f, "unsynced-writes",
		"%s of the %s written was still only in the page cache when the job ended, so the result is largely the speed of memory. %s",
		words(f, dirty), words(f, written),
		o->ignores_syncs
			? "An overlay that is mounted with volatile ignores fsync. Use direct=1, or a volume."
		: is_buffered(f->plan) ? "Use end_fsync=1 or direct=1."
				       : FALLBACK_ADVICE " Use end_fsync=1.");
	finding_count(f, "dirty_bytes", dirty);
	finding_count(f, "written_bytes", written);
}

void find_storage_traps(struct finder *f, const struct observation *o)
{
	find_memory_backed(f, o);
	if (f->plan->engine->flags & ENGINE_NO_DATA)
		return;
	find_unwritten_extents(f, o);
	find_page_cache(f, o);
	find_read_before_write(f, o);
	find_unsynced_writes(f, o);
}
