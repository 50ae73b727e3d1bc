/* Gathers the evidence for findings. Nothing here needs privilege, or can make a job fail. */
#include "run/observe.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "job/probe.h"
#include "job/zones.h"
#include "sys/cache.h"
#include "sys/disks.h"
#include "sys/geometry.h"
#include "sys/sysfs.h"
#include "workload/trace.h"
#include "workload/tree.h"

#define MOST_SAMPLED_FILES 64
#define SAMPLE_BYTES (4 * MIB)

typedef void file_look(const struct plan *plan, uint32_t file, int fd, struct region region,
		       struct observation *observation);

static void look_at_file(const struct plan *plan, uint32_t file, struct region region, int flags,
			 file_look *look, struct observation *observation)
{
	/* Really opening a pipe or a character device could block, or disturb it. */
	const int fd = plan->files[file].target.kind == TARGET_STREAM && flags != O_PATH
			       ? -1
			       : open(plan->files[file].path, flags | O_CLOEXEC);

	if (fd < 0)
		return;
	look(plan, file, fd, region, observation);
	close(fd);
}

static uint32_t sampling_step(const struct plan *plan)
{
	return (plan->workload.file_count + MOST_SAMPLED_FILES - 1) / MOST_SAMPLED_FILES;
}

static void sample_files(const struct plan *plan, struct observation *observation, int flags,
			 file_look *look)
{
	for (uint32_t i = 0;
	     i < plan->workload.file_count && engine_opens_local_files(plan->engine);
	     i += sampling_step(plan))
		look_at_file(plan, i, plan->workload.regions[i], flags, look, observation);
}

static void look_at_backing(const struct plan *plan, uint32_t index, int fd, struct region region,
			    struct observation *o)
{
	const struct plan_file *file = &plan->files[index];
	const enum direct_support direct =
		plan->workload.tree ? DIRECT_HONOURED : direct_support_of(fd);
	struct backing backing;
	struct stat status;

	(void)region;
	o->may_use_cache |= !(plan->file.open_flags & O_DIRECT) || direct != DIRECT_HONOURED;
	o->reads_whole_blocks |= direct == DIRECT_IGNORED;
	/* Only the first file of each file system is examined. */
	if (o->backings && file->target.device == (file - sampling_step(plan))->target.device)
		return;
	backing = backing_of(fd, file->path, &file->target);
	o->backings |= 1U << backing.kind;
	o->may_compress |= !strcmp(backing.name, "btrfs");
	o->reads_whole_blocks |= !strcmp(backing.name, "btrfs");
	o->ignores_syncs |= backing.ignores_syncs;
	o->file_system_block = fstat(fd, &status) ? 1 : max_u64((uint64_t)status.st_blksize, 1);
	if (backing.kind == BACKING_UNKNOWN && !o->unknown.kind)
		o->unknown = backing;
	if (backing.kind == BACKING_MEMORY && !o->memory.kind) {
		o->memory = backing;
		o->memory_file = index;
	}
}

/* Data that waits in the page cache counts as written. */
static void look_at_extents(const struct plan *plan, uint32_t file, int fd, struct region region,
			    struct observation *o)
{
	struct extent_sums sums;
	uint64_t dirty = 0;

	(void)plan;
	(void)file;
	if (!region.bytes || !extents_sum(fd, region.start, region.bytes, &sums))
		return;
	if (sums.written_bytes < region.bytes)
		cache_count_dirty(fd, region.start, region.bytes, &dirty);
	dirty = min_u64(dirty, region.bytes - sums.written_bytes);
	o->mapped_bytes += region.bytes;
	o->extents.written_bytes += sums.written_bytes + dirty;
	o->extents.stored_bytes += sums.stored_bytes + dirty;
	o->extents.extent_weight += sums.extent_weight;
	o->extents.pending_bytes += sums.pending_bytes + dirty;
}

/* A trace may read only scattered blocks of the regions that enclose it. */
static void look_at_reads(const struct plan *plan, struct observation *o)
{
	const struct trace *trace = plan->workload.trace;

	if (!trace)
		sample_files(plan, o, O_RDONLY, look_at_extents);
	for (uint64_t i = 0; trace && i < min_u64(trace->read_count, SAMPLED_READS); i++) {
		const struct trace_read *read = &trace->sampled_reads[i];

		look_at_file(plan, read->file, (struct region){ read->offset, read->bytes },
			     O_RDONLY, look_at_extents, o);
	}
}

static void look_at_cache(const struct plan *plan, uint32_t file, int fd, struct region region,
			  struct observation *o)
{
	uint64_t dirty;

	(void)plan;
	(void)file;
	if (region.bytes && cache_count_dirty(fd, region.start, region.bytes, &dirty)) {
		o->probed_bytes += region.bytes;
		o->dirty_bytes += dirty;
	}
}

/* Of a tree, a file that is gone or renamed counts as clean. */
static void sample_dirty_pages(const struct plan *plan, struct observation *o)
{
	const struct tree *tree = plan->workload.tree;
	struct pool pool = { 0 };

	if (!tree)
		sample_files(plan, o, O_RDONLY, look_at_cache);
	for (uint64_t slot = 0; tree && slot < tree->share;
	     slot += round_up(tree->share, MOST_SAMPLED_FILES) / MOST_SAMPLED_FILES) {
		const int fd =
			open(tree_path_text(tree, (struct entry){ tree->first + slot, ENTRY_FILE },
					    &pool),
			     O_RDONLY | O_CLOEXEC);
		struct stat status;

		if (fd >= 0 && !fstat(fd, &status))
			look_at_cache(plan, 0, fd, (struct region){ 0, (uint64_t)status.st_size },
				      o);
		else
			o->probed_bytes += tree_file_bytes(tree, tree->first + slot);
		if (fd >= 0)
			close(fd);
	}
	pool_free(&pool);
}

/* A server may have to ask about each object, so a large region is sampled. */
static void ask_what_is_written(const struct plan *plan, uint32_t file, struct observation *o)
{
	const struct target_ops *target = engine_target(plan->engine);
	const struct region region = plan->workload.regions[file];
	const uint64_t step =
		max_u64(round_down(region.bytes / MOST_SAMPLED_FILES, MIB), SAMPLE_BYTES);
	struct error ignored;
	const int handle = plan_open(plan, plan->files[file].path, O_RDONLY, &ignored);

	if (handle < 0)
		return;
	for (uint64_t at = 0, written; at < region.bytes; at += step) {
		const uint64_t bytes = min_u64(SAMPLE_BYTES, region.bytes - at);

		if (target->count_written(handle, region.start + at, bytes, &written))
			break;
		o->mapped_bytes += bytes;
		o->extents.written_bytes += written;
	}
	target->close(handle);
}

static void look_at_remote_reads(const struct plan *plan, struct observation *o)
{
	for (uint32_t i = 0; i < plan->workload.file_count; i += sampling_step(plan))
		ask_what_is_written(plan, i, o);
}

static void look_at_zones(const struct plan *plan, struct observation *o)
{
	const struct workload *w = &plan->workload;
	const uint64_t step = plan->files->target.zoning.bytes,
		       end = w->regions->start + w->regions->bytes;
	struct pool pool = { 0 };
	struct error ignored;
	const struct zone *zones = plan_report_zones(plan, 0, &pool, &ignored);

	for (uint64_t at = round_down(w->regions->start, step); zones && at < end; at += step) {
		const uint64_t from = max_u64(at, w->regions->start);
		const struct zone *zone = &zones[at / step];

		o->mapped_bytes +=
			sub_saturating(min_u64(at + (w->zones ? zone->capacity : step), end), from);
		o->extents.written_bytes += sub_saturating(min_u64(at + zone->written, end), from);
	}
	pool_free(&pool);
}

void observe_files(const struct plan *plan, struct observation *o)
{
	if (!workload_has(&plan->workload, DDIR_READ))
		return;
	if (plan->files->target.zoning.bytes &&
	    (!plan->workload.zones || plan->workload.zones->reads_unwritten))
		look_at_zones(plan, o);
	if (engine_target(plan->engine)->count_written && !plan->workload.tree)
		look_at_remote_reads(plan, o);
	sample_files(plan, o, O_PATH, look_at_backing);
	if (is_on_disk(o) && plan->files->target.kind != TARGET_BLOCK_DEVICE &&
	    !plan->workload.tree)
		look_at_reads(plan, o);
}

/* A partition has counters of its own, which its neighbours' I/O leaves alone. */
static struct device_traffic read_traffic(const struct plan *plan)
{
	struct device_traffic traffic = { 0 };
	struct pool pool = { 0 };

	for (uint32_t i = 0; i < plan->workload.file_count && (plan->file.open_flags & O_DIRECT) &&
			     !(plan->engine->flags & ENGINE_PASSTHROUGH);
	     i++) {
		const struct target *target = &plan->files[i].target;
		const char *folder = target->kind == TARGET_BLOCK_DEVICE
					     ? device_folder(&pool, target->device)
					     : NULL;
		uint64_t counters[DISK_COUNTERS];
		char cache[32];

		if (!folder || !disk_read_counters(folder, counters))
			continue;
		traffic.counts_flushes = sysfs_line(disk_folder(&pool, target->device),
						    "queue/write_cache", cache, sizeof(cache)) &&
					 !strcmp(cache, "write back");
		traffic.requests += counters[DISK_READS] + counters[DISK_WRITES];
		traffic.bytes +=
			(counters[DISK_READ_SECTORS] + counters[DISK_WRITE_SECTORS]) * SECTOR_BYTES;
	}
	pool_free(&pool);
	return traffic;
}

void observe_start(const struct plan *plan, struct observation *o)
{
	o->traffic = read_traffic(plan);
	o->task = task_counters_read(plan->process.thread);
}

/*
 * Another job, or the trace itself, may have filled the holes before they were read, and pending
 * data may have been compressed since. Data under write-back can look unwritten for a moment.
 */
static void look_at_reads_again(const struct plan *plan, struct observation *o)
{
	struct observation later = { 0 };

	look_at_reads(plan, &later);
	if (later.mapped_bytes == o->mapped_bytes &&
	    later.extents.written_bytes >= o->extents.written_bytes)
		o->extents = later.extents;
}

static bool has_poll_queues(const struct plan *plan)
{
	struct pool pool = { 0 };
	const mount_list mounts = mounts_read(&pool);
	device_list seen = { 0 };
	bool all = true;

	for (uint32_t i = 0; all && i < plan->workload.file_count; i++) {
		const struct plan_file *file = &plan->files[i];
		const char *disk;
		char polls[8];

		if (!device_list_add(&seen, &pool, file->target.device))
			continue;
		disk = disk_folder(&pool, storage_of(&mounts, file->path, &file->target).device);
		all = disk && sysfs_line(disk, "queue/io_poll", polls, sizeof(polls)) &&
		      *polls == '1';
	}
	pool_free(&pool);
	return all;
}

/* The kernel takes RWF_HIPRI where it cannot poll, and some kernels take IOPOLL too. */
static enum polling_obstacle find_polling_obstacle(const struct plan *plan)
{
	const bool is_synchronous = plan->queue.blocking || plan->queue.offloaded;
	struct utsname system = { 0 };

	if (!plan->engine_traits.polls || !engine_uses_local_storage(plan->engine))
		return POLLING_NO_OBSTACLE;
	if (!(plan->file.open_flags & O_DIRECT))
		return POLLING_BUFFERED;
	if (!has_poll_queues(plan))
		return POLLING_NO_QUEUES;
	uname(&system);
	return is_synchronous && strverscmp(system.release, "5.19") >= 0 ? POLLING_SYNCHRONOUS
									 : POLLING_NO_OBSTACLE;
}

void observe_end(const struct plan *plan, struct observation *o)
{
	const struct task_counters task = task_counters_read(plan->process.thread);
	const struct device_traffic traffic = read_traffic(plan);

	o->task.has_io &= task.has_io && task.storage_read_bytes >= o->task.storage_read_bytes;
	o->task.storage_read_bytes = task.storage_read_bytes - o->task.storage_read_bytes;
	o->task.runnable_ns = sub_saturating(task.runnable_ns, o->task.runnable_ns);
	o->task.sleeps = sub_saturating(task.sleeps, o->task.sleeps);
	o->traffic.requests = sub_saturating(traffic.requests, o->traffic.requests);
	o->traffic.bytes = sub_saturating(traffic.bytes, o->traffic.bytes);
	if (!o->backings)
		sample_files(plan, o, O_PATH, look_at_backing);
	if (engine_opens_local_files(plan->engine) &&
	    (o->extents.written_bytes < o->mapped_bytes ||
	     (o->may_compress && o->extents.pending_bytes)) &&
	    (!plan_writes(plan) || plan->workload.trace))
		look_at_reads_again(plan, o);
	if (is_on_disk(o) && may_leave_dirty_pages(plan, o))
		sample_dirty_pages(plan, o);
	o->polling_obstacle = find_polling_obstacle(plan);
	o->complete = true;
}
