/* Gathers the evidence for findings. Nothing here needs privilege, or can make a job fail. */
#include "run/observe.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/disks.h"
#include "sys/storage.h"
#include "sys/sysfs.h"

#define MOST_SAMPLED_FILES 64

typedef void file_look(const struct plan *plan, uint32_t file, int fd,
		       struct observation *observation);

static void sample_files(const struct plan *plan, struct observation *observation, int flags,
			 file_look *look)
{
	const uint32_t count = plan->workload.file_count;
	const uint32_t step = (count + MOST_SAMPLED_FILES - 1) / MOST_SAMPLED_FILES;

	for (uint32_t i = 0; i < count && !(plan->engine->flags & ENGINE_NO_FILES); i += step) {
		/* Really opening a pipe or a character device could block, or disturb it. */
		int fd = plan->files[i].target.kind == TARGET_STREAM && flags != O_PATH
				 ? -1
				 : open(plan->files[i].path, flags | O_CLOEXEC);

		if (fd < 0)
			continue;
		look(plan, i, fd, observation);
		close(fd);
	}
}

static void look_at_backing(const struct plan *plan, uint32_t file, int fd, struct observation *o)
{
	const char *name;
	enum backing backing = backing_of(fd, &name);
	struct stat status;

	(void)plan;
	o->on_disk = backing == BACKING_DISK && (o->on_disk || !o->file_system_block);
	o->file_system_block = fstat(fd, &status) ? 1 : max_u64((uint64_t)status.st_blksize, 1);
	if (backing == BACKING_MEMORY && !*o->memory_name) {
		snprintf(o->memory_name, sizeof(o->memory_name), "%s", name);
		o->memory_file = file;
	}
}

/* Data that is still on its way from the cache counts as written. */
static void look_at_extents(const struct plan *plan, uint32_t file, int fd, struct observation *o)
{
	const struct region *region = &plan->workload.regions[file];
	uint64_t written, dirty = 0;

	if (!region->bytes || !count_written_bytes(fd, region->start, region->bytes, &written))
		return;
	if (written < region->bytes)
		count_dirty_bytes(fd, region->start, region->bytes, &dirty);
	o->mapped_bytes += region->bytes;
	o->written_bytes += min_u64(written + dirty, region->bytes);
}

static void look_at_cache(const struct plan *plan, uint32_t file, int fd, struct observation *o)
{
	const struct region *region = &plan->workload.regions[file];
	uint64_t dirty;

	if (region->bytes && count_dirty_bytes(fd, region->start, region->bytes, &dirty)) {
		o->probed_bytes += region->bytes;
		o->dirty_bytes += dirty;
	}
}

void observe_files(const struct plan *plan, struct observation *o)
{
	if (!workload_has(&plan->workload, DDIR_READ))
		return;
	sample_files(plan, o, O_PATH, look_at_backing);
	if (o->on_disk && plan->files->target.kind != TARGET_BLOCK_DEVICE)
		sample_files(plan, o, O_RDONLY, look_at_extents);
}

/* A partition has counters of its own, which its neighbours' I/O leaves alone. */
static struct device_traffic read_traffic(const struct plan *plan)
{
	struct device_traffic traffic = { 0 };
	struct pool pool = { 0 };

	for (uint32_t i = 0; i < plan->workload.file_count && (plan->file.open_flags & O_DIRECT);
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

static struct task_counters read_task(const struct plan *plan)
{
	struct task_counters counters =
		task_counters_read(plan->process.thread, !strcmp(plan->engine->name, "io_uring"));

	/* The C library's threads serve every job of their process. */
	counters.has_io &=
		!(plan->process.thread && (plan->engine->flags & ENGINE_LIBRARY_THREADS));
	return counters;
}

void observe_start(const struct plan *plan, struct observation *o)
{
	o->traffic = read_traffic(plan);
	o->task = read_task(plan);
}

/* Another job may have filled the holes meanwhile, before this one came to read them. */
static void look_at_extents_again(const struct plan *plan, struct observation *o)
{
	o->mapped_bytes = o->written_bytes = 0;
	sample_files(plan, o, O_RDONLY, look_at_extents);
}

void observe_end(const struct plan *plan, struct observation *o)
{
	const struct task_counters task = read_task(plan);
	const struct device_traffic traffic = read_traffic(plan);

	o->task.has_io &= task.has_io && task.storage_read_bytes >= o->task.storage_read_bytes;
	o->task.storage_read_bytes = task.storage_read_bytes - o->task.storage_read_bytes;
	o->task.runnable_ns = sub_saturating(task.runnable_ns, o->task.runnable_ns);
	o->task.sleeps = sub_saturating(task.sleeps, o->task.sleeps);
	o->traffic.requests = sub_saturating(traffic.requests, o->traffic.requests);
	o->traffic.bytes = sub_saturating(traffic.bytes, o->traffic.bytes);
	if (!o->file_system_block)
		sample_files(plan, o, O_PATH, look_at_backing);
	if (o->written_bytes < o->mapped_bytes && !plan_writes(plan))
		look_at_extents_again(plan, o);
	if (o->on_disk && plan_writes(plan) && !(plan->file.open_flags & (O_DIRECT | O_DSYNC)))
		sample_files(plan, o, O_RDONLY, look_at_cache);
	o->complete = true;
}
