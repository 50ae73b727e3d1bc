/*
 * Creates and extends a job's files. A file that is to hold data grows only by being written, so
 * a layout that is cut short leaves no hole that a later run would read as if it were the disk.
 */
#include "run/worker/layout.h"

#include <errno.h>
#include <fcntl.h>

#include "job/probe.h"
#include "run/worker/tree/scan.h"
#include "run/worker/worker.h"
#include "sys/mark.h"

#define TRANSFER_BLOCK_BYTES MIB
#define LONG_LAYOUT_BYTES (16 * MIB)

static bool takes_mark(const struct plan_file *file)
{
	return file->target.is_local &&
	       (file->uses->owner == OWNER_BRIO || file->uses->owner == OWNER_BRIO_UNSEALED);
}

/* 0 if it is missing. */
static uint64_t present_bytes(const struct plan *plan, const struct plan_file *file)
{
	struct target target;
	struct error ignored;

	return plan_probe(plan, file->path, &target, &ignored) ? 0 : target.bytes;
}

/*
 * Finds the part of the file that is missing, and reserves it. Where other hosts may be filling it
 * too, its size now says nothing, and each fills only what its own jobs can reach.
 */
static int create_file(const struct plan *plan, const struct plan_file *file, bool is_a_share,
		       const struct slot *slot, struct region *missing, struct error *err)
{
	const uint64_t start = plan->workload.regions[file - plan->files].start;

	missing->start = is_a_share ? planned_layout_start(file) : present_bytes(plan, file);
	if (plan->engine_traits.blocks_are_objects)
		missing->start = start + round_down(sub_saturating(missing->start, start),
						    workload_smallest_io(&plan->workload));
	if (missing->start >= file->laid_out_bytes)
		return 0;
	if (!plan->engine_traits.creates_filled)
		missing->bytes = file->laid_out_bytes - missing->start;
	return engine_target(plan->engine)
		->create(plan->engine_config, file->path,
			 &(struct growth){ missing->start, file->laid_out_bytes,
					   plan->layout.fallocate, plan->layout.fill, &slot->stop },
			 err);
}

/* Blocks repeat one another, and compress, at the size that the job's own writes would have. */
static uint64_t transfer_block_bytes(const struct plan *plan, bool writes)
{
	const struct payload_params *payload = &plan->payload;
	const struct filler *filler = &payload->filler;
	const bool by_block =
		payload->dedupe.percent || (!filler->chunk_bytes && filler->fixed_percent % 100);

	if (plan->engine_traits.blocks_are_objects)
		return workload_smallest_io(&plan->workload);
	return writes && by_block ? plan->workload.sizes[DDIR_WRITE].min : TRANSFER_BLOCK_BYTES;
}

static uint64_t largest_of(const struct plan *plan, const struct region *regions)
{
	uint64_t largest = 0;

	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		largest = max_u64(largest, regions[i].bytes);
	return largest;
}

/* Filling and pre-reading are jobs like any other: sequential I/O, one file after another. */
static void transfer_files(const struct plan *plan, unsigned ddir, const struct region *regions,
			   struct slot *slot)
{
	const bool writes = ddir == DDIR_WRITE;
	const struct size_share block = {
		min_u64(largest_of(plan, regions), transfer_block_bytes(plan, writes)), 1
	};
	const struct ioengine plain = { .name = plan->engine->name,
					.ops = OPS_READ_WRITE,
					.target = plan->engine->target,
					.execute = engine_target(plan->engine)->execute };
	struct plan transfer = {
		.files = plan->files,
		.workload = {
			.regions = regions,
			.file_count = plan->workload.file_count,
			.open_limit = 1,
			.file_order = FILES_SEQUENTIAL,
			.ddirs = 1U << ddir,
			.total_bytes = NEVER,
			.total_ios = NEVER,
			.loops = 1,
		},
		.payload = plan->payload,
		.engine = &plain,
		.engine_config = plan->engine_config,
		.file = {
			.open_flags = writes ? O_WRONLY : O_RDONLY,
			.advice = -1,
			.fsync_on_close = writes && plan->layout.flush,
			.until_full = writes && plan->file.until_full,
		},
		.queue = { .blocking = true, .depth = 1 },
		/* The supervisor does not see this slot, so a stop is noticed by the clock. */
		.measure = { .clat = true, .lat = true },
		.runtime_ns = NEVER,
	};

	if (!block.bytes || slot->failed)
		return;
	if (plan->engine_traits.blocks_are_objects) {
		transfer.engine = plan->engine;
		transfer.queue = plan->queue;
		transfer.file.open_flags = writes ? O_WRONLY | O_EXCL : O_RDWR;
	}
	/* The job's own writes must not repeat the layout's, unless jobs are to share their blocks.
	 */
	transfer.payload.change = PAYLOAD_REFILLED;
	transfer.payload.seed = fresh_seed();
	if (!plan->payload.dedupe.shared)
		transfer.payload.dedupe.seed = fresh_seed();
	transfer.workload.sizes[ddir] = (struct size_rule){ 1, block.bytes, 1, &block, 1 };
	worker_run_aside(&transfer, slot);
}

/*
 * The job must not find its data cached merely because it was laid out a moment ago, and a
 * filling that was cut short must not leave space reserved past the end.
 */
static void settle_file(const struct plan *plan, const struct plan_file *file, struct region filled)
{
	const struct target_ops *target = engine_target(plan->engine);
	const uint64_t end = present_bytes(plan, file);
	struct error ignored;
	const int handle = plan_open(plan, file->path, O_WRONLY, &ignored);

	if (handle < 0)
		return;
	if ((end >= filled.start + filled.bytes || !target->truncate(handle, end)) &&
	    target->drop_cache)
		target->drop_cache(handle, filled.start, 0,
				   plan->layout.flush ? DROP_ALL : DROP_CLEAN);
	target->close(handle);
}

/* A part that is left short would be a hole below the next host's, so all of the layout goes. */
static void undo_share(const struct plan *plan, const struct plan_file *file)
{
	const struct target_ops *target = engine_target(plan->engine);
	struct error ignored;
	const int handle = present_bytes(plan, file) > file->target.bytes
				   ? plan_open(plan, file->path, O_WRONLY, &ignored)
				   : -1;

	if (handle < 0)
		return;
	target->truncate(handle, file->target.bytes);
	target->close(handle);
}

/* A long layout may be killed, and the next command must still know the file as brio's. */
static void begin_long_files(const struct plan *plan, struct region *missing, struct slot *slot,
			     struct pool *pool)
{
	const uint32_t count = plan->workload.file_count;
	struct region *heads = pool_new(pool, struct region, count);
	struct plan unsynced = *plan;

	for (uint32_t i = 0; i < count; i++) {
		if (missing[i].bytes < LONG_LAYOUT_BYTES || !takes_mark(&plan->files[i]) ||
		    plan->files[i].has_generated_name || plan->files[i].is_split)
			continue;
		heads[i].start = missing[i].start;
		heads[i].bytes = min_u64(transfer_block_bytes(plan, true), missing[i].bytes / 2);
	}
	unsynced.layout.flush = false;
	transfer_files(&unsynced, DDIR_WRITE, heads, slot);
	for (uint32_t i = 0; i < count && !slot->failed && !slot->stop; i++) {
		if (heads[i].bytes)
			mark_unsealed(plan->files[i].path);
		missing[i].start += heads[i].bytes;
		missing[i].bytes -= heads[i].bytes;
	}
}

void layout_files(const struct plan *plan, struct slot *slot, bool look_again)
{
	const uint32_t count = plan->workload.file_count;
	const unsigned flags = plan->engine->flags;
	/* An engine on paths needs the folders above them, and some need them to be folders. */
	const struct growth folders = { .to = (flags & ENGINE_FOLDERS) &&
					      !(flags & ENGINE_CREATES) };
	struct pool pool = { 0 };
	struct region *missing = pool_new(&pool, struct region, count);
	struct error err;

	for (uint32_t i = 0; i < count && !slot->failed && !slot->stop; i++) {
		const struct plan_file *file = &plan->files[i];

		in_flight_add_call(engine_is_remote(plan->engine) &&
						   !plan->engine_traits.creates_filled
					   ? slot->in_flight
					   : NULL,
				   "creating", i);
		if (look_again && (flags & ENGINE_ON_PATHS) &&
		    engine_target(plan->engine)
			    ->create(plan->engine_config, file->path, &folders, &err))
			slot_fail(slot, &err);
		if ((look_again ? file->laid_out_bytes
				: file->needs_layout && !plan->layout.by_job) &&
		    create_file(plan, file, file->is_split && !look_again, slot, &missing[i], &err))
			slot_fail(slot, &err);
		in_flight_remove_call(slot->in_flight);
	}
	if (plan->layout.fill && largest_of(plan, missing) && !slot->failed) {
		struct region *rest = pool_copy(&pool, missing, count * sizeof(*missing));

		if (!plan->file.until_full)
			begin_long_files(plan, rest, slot, &pool);
		transfer_files(plan, DDIR_WRITE, rest, slot);
		for (uint32_t i = 0; i < count; i++)
			if (missing[i].bytes)
				settle_file(plan, &plan->files[i], missing[i]);
	}
	for (uint32_t i = 0; !look_again && slot->stop && i < count; i++)
		if (plan->files[i].is_split && plan->files[i].needs_layout)
			undo_share(plan, &plan->files[i]);
	if (slot->failed)
		error_prepend(&slot->error, "laying out files: ");
	pool_free(&pool);
}

/* The parts of the job's regions that its files hold now. */
static struct region *present_regions(const struct plan *plan, struct pool *pool)
{
	const uint32_t count = plan->workload.file_count;
	struct region *regions = pool_copy(pool, plan->workload.regions, count * sizeof(*regions));

	for (uint32_t i = 0; i < count; i++)
		if (target_is_regular(&plan->files[i].target))
			regions[i].bytes =
				min_u64(regions[i].bytes,
					sub_saturating(present_bytes(plan, &plan->files[i]),
						       regions[i].start));
	return regions;
}

/* How much a file system takes is known only once it is full. */
static const struct plan *fit_to_files(const struct plan *plan, struct slot *slot,
				       struct pool *pool)
{
	struct plan *fitted = pool_copy(pool, plan, sizeof(*plan));
	struct error err;

	fitted->workload.regions = present_regions(plan, pool);
	if (largest_of(plan, fitted->workload.regions) < workload_smallest_io(&plan->workload)) {
		error_format(&err, ENOSPC, "fill_device: there was no space for one block of %s",
			     plan->files->path);
		slot_fail(slot, &err);
	}
	/* The stream is no longer the planned one, so no later run may replay it from the state. */
	if (workload_hash(&fitted->workload) != workload_hash(&plan->workload))
		fitted->verify.state.plan_hash = ~plan->verify.state.plan_hash;
	return fitted;
}

static void pre_read(const struct plan *plan, struct slot *slot, struct pool *pool)
{
	struct region *regions = present_regions(plan, pool);

	/* What is read from a pipe is gone. */
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		if (plan->files[i].target.kind == TARGET_STREAM)
			regions[i].bytes = 0;
	transfer_files(plan, DDIR_READ, regions, slot);
	if (slot->failed)
		error_prepend(&slot->error, "pre_read: ");
}

const struct plan *layout_prepare(const struct plan *plan, struct slot *slot, struct pool *pool)
{
	if (plan->layout.again)
		layout_files(plan, slot, true);
	if (slot->failed || slot->stop || plan->layout.only ||
	    (plan->engine->flags & ENGINE_NO_FILES))
		return plan;
	if (plan->file.until_full && plan->layout.fill && !plan->verify.replays)
		plan = fit_to_files(plan, slot, pool);
	if (plan->file.pre_read && !slot->failed)
		pre_read(plan, slot, pool);
	return plan;
}

/* An empty file needs no mark, and the engines that work on paths write no data. */
static bool needs_seal(const struct plan *plan, uint32_t file)
{
	return takes_mark(&plan->files[file]) && plan_changes(plan, file) && !plan->file.unlink &&
	       !(plan->engine->flags & ENGINE_ON_PATHS);
}

bool layout_has_files_to_seal(const struct plan *plan)
{
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		if (needs_seal(plan, i))
			return true;
	return false;
}

void layout_seal(const struct plan *plan)
{
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		if (needs_seal(plan, i))
			mark_seal(plan->files[i].path);
}

/* In a slot of its own, since the job's may have failed or been stopped. */
static int remove_objects(const struct plan *plan, bool has_run, struct error *err)
{
	struct pool pool = { 0 };
	struct slot *slot = pool_aligned(&pool, sizeof(*slot), CACHE_LINE);
	struct region *regions = pool_new(&pool, struct region, plan->workload.file_count);
	int status;

	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		if (has_run || !plan->files[i].target.bytes)
			regions[i] = plan->workload.regions[i];
	transfer_files(plan, DDIR_TRIM, regions, slot);
	*err = slot->error;
	status = slot->failed ? fail_within(err, "unlink: ") : 0;
	pool_free(&pool);
	return status;
}

struct removal {
	const struct plan *plan;
	bool has_run;
	struct in_flight_table *in_flight;
};

static int remove_targets(const void *argument, struct error *err)
{
	const struct removal *removal = argument;
	const struct plan *plan = removal->plan;
	const bool has_run = removal->has_run;
	int status = 0;

	if (plan->workload.tree)
		return has_run ? tree_remove(plan, err) : 0;
	if (plan->engine_traits.blocks_are_objects)
		return remove_objects(plan, has_run, err);
	for (uint32_t i = 0; i < plan->workload.file_count; i++) {
		const struct plan_file *file = &plan->files[i];
		const bool is_ours = file->is_new || (has_run && file->target.kind == TARGET_FILE);
		int code;

		in_flight_add_call(removal->in_flight, "unlink", i);
		code = is_ours ? engine_target(plan->engine)
					 ->remove(plan->engine_config, file->path)
			       : 0;
		in_flight_remove_call(removal->in_flight);
		if (code && code != ENOENT && !status)
			status = fail_errno(err, code, "cannot remove %s", file->path);
	}
	return status;
}

int layout_unlink(const struct plan *plan, bool has_run, struct error *err)
{
	return plan_call_connected(plan, remove_targets, &(struct removal){ plan, has_run, NULL },
				   err);
}

void layout_remove(const struct plan *plan, struct slot *slot)
{
	struct error err;

	if (plan_call_connected(plan, remove_targets,
				&(struct removal){ plan, slot->pid, slot->in_flight }, &err))
		slot_fail(slot, &err);
}
