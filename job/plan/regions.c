/* Plans which part of each file a job uses, what must be laid out first, and how much it moves. */
#include <inttypes.h>
#include <math.h>

#include "job/plan/planner.h"

static uint64_t share_of(uint64_t whole, double percent)
{
	return (uint64_t)((long double)whole * percent / 100);
}

/* A file that the shell has opened is not the job's to lay out or remove. */
static int find_standard_stream(struct planner *planner, const struct plan *plan, const char *path,
				struct target_uses **uses)
{
	void **place = table_place(&planner->set->targets, planner->pool,
				   pool_printf(planner->pool, "//-%s", path));

	*uses = *place = *place ? *place : pool_new(planner->pool, struct target_uses, 1);
	if (target_probe(path, &(*uses)->target, planner->err))
		return -1;
	plan_protect(planner->pool, &planner->set->other_files, plan, &(*uses)->target);
	if ((*uses)->target.kind != TARGET_BLOCK_DEVICE)
		(*uses)->target.kind = TARGET_STREAM;
	return 0;
}

/* Later jobs see a file as the layouts of earlier ones will leave it. */
static int find_target(struct planner *planner, const struct plan *plan,
		       const struct plan_file *file, struct target_uses **uses)
{
	const char *path = file->path, *name = path;
	struct target target;
	void **place;

	if (plan->engine->flags & ENGINE_NO_FILES) {
		/* Such a job may still take its size from a file that is there. */
		*uses = pool_new(planner->pool, struct target_uses, 1);
		if (!planner->options->filename.count && !planner->options->opendir)
			return 0;
		if (target_probe(path, &(*uses)->target, planner->err))
			return -1;
		plan_protect(planner->pool, &planner->set->other_files, plan, &(*uses)->target);
		return 0;
	}
	if (file->is_standard)
		return find_standard_stream(planner, plan, path, uses);
	/* One name may mean different things to different engines and servers. */
	if (plan->engine->target)
		name = pool_printf(planner->pool, "//%p/%s",
				   engine_is_remote(plan->engine) ? plan->engine_config
								  : plan->engine->target,
				   path);
	*uses = *table_place(&planner->set->targets, planner->pool, name);
	if (*uses)
		return 0;
	if (plan_probe(plan, path, &target, planner->err))
		return -1;
	if (target.kind == TARGET_DIRECTORY)
		return fail(planner->err, EISDIR,
			    "%s is a directory; name it with directory=", path);
	if (target_is_regular(&target) && is_among_devices(path, &target))
		return fail(
			planner->err, ENODEV,
			"%s is not a device, and no file is made or used under /dev; check the name",
			path);
	place = table_place(&planner->set->targets, planner->pool,
			    target_key(planner->pool, &target));
	if (!*place)
		*place = pool_copy(planner->pool,
				   &(struct target_uses){ .target = target,
							  .is_new = target.kind == TARGET_MISSING },
				   sizeof(**uses));
	*uses = *place;
	*table_place(&planner->set->targets, planner->pool, name) = *uses;
	return 0;
}

/* Returns NULL on failure. */
static struct target *claim_target(struct planner *planner, struct plan *plan, uint32_t index)
{
	struct plan_file *file = &plan->files[index];
	struct target_uses *uses;

	if (find_target(planner, plan, file, &uses))
		return NULL;
	*vec_push(planner->pool, &uses->list) = (struct target_use){ plan->index, index };
	file->uses = uses;
	file->target = uses->target;
	file->is_new = uses->is_new || file->target.kind == TARGET_MISSING;
	return &uses->target;
}

static uint64_t start_offset(const struct planner *planner, const struct plan *plan, uint64_t whole)
{
	const struct options *o = planner->options;
	double percent = o->offset.percent + o->offset_increment.percent * plan->clone;
	uint64_t bytes = add_saturating(o->offset.bytes + share_of(whole, percent),
					mul_div(o->offset_increment.bytes, plan->clone, 1));

	bytes = min_u64(bytes, MAX_FILE_BYTES);
	if (percent <= 0)
		return bytes;
	return round_up(bytes,
			o->offset_align ? o->offset_align : workload_smallest_io(&plan->workload));
}

/*
 * The bytes for each file of a fill_device job with no size. Writing in order needs no bound.
 * Anything else needs one, and shares out the space that is free.
 */
static uint64_t bytes_to_fill(const struct plan *plan, const struct plan_file *file, uint64_t start)
{
	const struct workload *w = &plan->workload;
	const uint64_t share = (uint64_t)w->file_count * plan->clone_count;

	if (!plan->layout.fill && !w->random && w->skip_bytes >= 0)
		return round_down(MAX_FILE_BYTES / w->file_count, workload_smallest_io(w));
	return round_up(sub_saturating(file->target.bytes, start) +
				free_bytes_for(file->path) / share,
			workload_smallest_io(w));
}

static uint64_t draw_file_size(const struct planner *planner, const struct plan *plan,
			       struct rng *rng)
{
	struct range range = planner->options->filesize;
	uint64_t unit = workload_smallest_io(&plan->workload), bytes;

	if (range.low == range.high)
		return range.low;
	bytes = round_down(range.low + rng_below(rng, range.high - range.low + 1), unit);
	return min_u64(max_u64(bytes, max_u64(range.low, unit)), range.high);
}

static struct region find_region(const struct planner *planner, const struct plan *plan,
				 const struct plan_file *file, struct rng *rng)
{
	const struct options *o = planner->options;
	const struct target *target = &file->target;
	uint64_t whole = o->filesize.low ? draw_file_size(planner, plan, rng) : target->bytes;
	uint64_t start = o->file_append && target_is_regular(target)
				 ? max_u64(target->bytes, file->uses->written_end)
				 : start_offset(planner, plan, whole);
	uint64_t bytes = sub_saturating(whole, start);

	if (o->size.percent > 0)
		bytes = min_u64(bytes, round_down(share_of(whole, fmin(o->size.percent, 100)),
						  workload_smallest_io(&plan->workload)));
	else if (!o->filesize.low && o->size.bytes >= plan->workload.file_count)
		bytes = o->size.bytes / plan->workload.file_count;
	else if (!o->filesize.low && !o->size.bytes && o->fill_device &&
		 target_is_regular(target) && !(plan->engine->flags & ENGINE_NO_FILES))
		bytes = bytes_to_fill(plan, file, start);
	if (target->kind == TARGET_BLOCK_DEVICE)
		bytes = min_u64(bytes, sub_saturating(target->bytes, start));
	return (struct region){ start, bytes };
}

/* By this host or, in an earlier stage, by another. */
static bool target_will_be_written(const struct planner *planner, const struct plan *plan,
				   const struct plan_file *file)
{
	const struct plan *first = &planner->set->plans.items[file->uses->list.items->plan];

	return (workload_has(&first->workload, DDIR_WRITE) && !first->verify.replays) ||
	       (file->may_be_shared && plan->stage);
}

const char *forbidder_of_layout(const struct planner *planner)
{
	if (planner->request->readonly)
		return "--readonly";
	return planner->options->allow_file_create ? NULL : "allow_file_create=0";
}

static int plan_layout(struct planner *planner, const struct plan *plan, struct plan_file *file,
		       struct target *target, uint64_t end)
{
	const struct options *o = planner->options;
	bool is_missing = target->kind == TARGET_MISSING;
	bool must_read = workload_has(&plan->workload, DDIR_READ);
	const char *forbidder = forbidder_of_layout(planner);

	if ((plan->engine->flags & ENGINE_NO_FILES) || (!is_missing && target->kind != TARGET_FILE))
		return 0;
	/* A job that only checks has no use for new data. What is missing, it reports as lost. */
	if (plan->verify.replays || plan->verify.checks_reads)
		return is_missing && !target_will_be_written(planner, plan, file)
			       ? fail(planner->err, ENOENT,
				      "%s does not exist, so there is nothing to verify",
				      file->path)
			       : 0;
	if (forbidder && is_missing)
		return fail(planner->err, ENOENT, "%s does not exist, and %s forbids creating it",
			    file->path, forbidder);
	if (forbidder && must_read && target->bytes < end)
		return fail(planner->err, EINVAL,
			    "%s has %" PRIu64 " bytes and the job reads up to %" PRIu64
			    ", but %s forbids extending it",
			    file->path, target->bytes, end, forbidder);
	/* A job cannot read what it has only just created, so it gets a layout regardless. */
	if (forbidder || (o->create_on_open && !must_read) ||
	    ((o->fill_device || plan->engine_traits.blocks_are_objects) && !plan->layout.fill))
		return 0;
	file->laid_out_bytes = end;
	file->needs_layout = is_missing || target->bytes < end;
	target->kind = TARGET_FILE;
	/* Objects are laid out only within the region, so a later job must look for its own. */
	if (plan->engine_traits.blocks_are_objects &&
	    plan->workload.regions[file - plan->files].start > target->bytes)
		return 0;
	if (plan->layout.fill ||
	    (plan->layout.fallocate != RESERVE_NONE && plan->layout.fallocate != RESERVE_KEEP))
		target->bytes = max_u64(target->bytes, end);
	return 0;
}

int plan_given_file(struct planner *planner, struct plan *plan, uint32_t index, uint64_t end)
{
	struct target *target = claim_target(planner, plan, index);

	if (!target)
		return -1;
	plan->files[index].uses->lowest_start = 0;
	return end ? plan_layout(planner, plan, &plan->files[index], target, end) : 0;
}

static int check_kind(struct planner *planner, const struct plan *plan,
		      const struct plan_file *file)
{
	const bool folders = plan->engine->flags & ENGINE_FOLDERS;
	const enum target_kind kind = file->target.kind;

	if (kind != TARGET_MISSING && kind != (folders ? TARGET_DIRECTORY : TARGET_FILE))
		return fail(planner->err, EINVAL, "%s is not a %s, which ioengine=%s needs",
			    file->path, folders ? "directory" : "regular file", plan->engine->name);
	if (kind != TARGET_DIRECTORY && is_among_devices(file->path, &file->target))
		return fail(planner->err, ENODEV, "%s: no file is made or used under /dev",
			    file->path);
	return 0;
}

/* Its layout waits until the job starts, since an earlier job may create or remove the path. */
static int plan_path(struct planner *planner, const struct plan *plan, struct plan_file *file,
		     struct region region)
{
	const char *forbidder = forbidder_of_layout(planner);

	if (plan_probe(plan, file->path, &file->target, planner->err))
		return -1;
	file->is_new = file->target.kind == TARGET_MISSING;
	if (forbidder && file->is_new)
		return fail(planner->err, ENOENT, "%s does not exist, and %s forbids creating it",
			    file->path, forbidder);
	if (forbidder || (plan->engine->flags & (ENGINE_CREATES | ENGINE_FOLDERS)))
		return 0;
	if (region.bytes)
		file->laid_out_bytes = region.start + region.bytes;
	else if (file->is_new)
		file->laid_out_bytes = workload_smallest_io(&plan->workload);
	return 0;
}

/* For an engine that moves no data. */
static int plan_fit_file(struct planner *planner, const struct plan *plan, struct plan_file *file,
			 struct region *region)
{
	const unsigned flags = plan->engine->flags;

	if (!(flags & ENGINE_NO_DATA))
		return 0;
	if ((flags & ENGINE_ON_PATHS) && plan_path(planner, plan, file, *region))
		return -1;
	if (flags & ENGINE_NO_FILES)
		*region = (struct region){ 0, workload_least_room(&plan->workload) };
	return flags & ENGINE_BURNS_CPU ? 0 : check_kind(planner, plan, file);
}

/* Before generator 3, a mix ran if either direction fitted, and its blocks can still be checked. */
static uint64_t room_needed(const struct plan *plan)
{
	return plan->verify.replays ? workload_smallest_io(&plan->workload)
				    : workload_least_room(&plan->workload);
}

static int explain_no_room(struct planner *planner, const struct plan *plan)
{
	const struct options *o = planner->options;
	const struct plan_file *file = plan->files;
	const struct region *region = plan->workload.regions;

	if (o->fill_device && !o->size.bytes && !o->filesize.low &&
	    file->target.kind == TARGET_MISSING && !(plan->engine->flags & ENGINE_NO_FILES))
		return planner_fail(planner, &o->fill_device, "there is no free space for %s",
				    file->path);
	if (!o->size.bytes && !o->filesize.low && !file->target.bytes)
		return fail(planner->err, EINVAL, "%s %s, so the job needs size= in bytes",
			    file->path,
			    file->target.kind == TARGET_MISSING ? "does not exist" : "has no size");
	if (!region->bytes && o->file_append && target_is_regular(&file->target))
		return planner_fail(planner, &o->file_append,
				    "the job starts at the end of %s, so it needs size= in bytes",
				    file->path);
	if (!region->bytes && region->start)
		return planner_fail(planner, &o->offset,
				    "the job would start at %" PRIu64
				    ", which is past the end of %s",
				    region->start, file->path);
	return planner_fail(planner, o->filesize.low ? (const void *)&o->filesize : &o->size,
			    "the job has %" PRIu64 " bytes of %s, less than one block of %" PRIu64,
			    region->bytes, file->path, room_needed(plan));
}

static int check_appending(struct planner *planner, const struct plan *plan,
			   const struct plan_file *file)
{
	const struct options *o = planner->options;

	if (!o->file_append || !target_is_regular(&file->target))
		return 0;
	if (plan->verify.replays || plan->verify.checks_reads)
		return planner_fail(
			planner, &o->file_append,
			"there is nothing to verify past the end of %s; give the offset= at which the writer began",
			file->path);
	if (file == plan->files && (o->offset.bytes || o->offset.percent > 0))
		planner_warn(planner, &o->offset, "has no effect with file_append");
	return 0;
}

static void plan_budget(const struct options *o, struct workload *w, uint64_t region_bytes)
{
	uint64_t size = o->size.bytes ? o->size.bytes : region_bytes;

	w->many_passes = o->io_size.bytes || o->io_size.percent > 0;
	if (o->io_size.bytes)
		size = o->io_size.bytes;
	else if (w->many_passes)
		size = max_u64(share_of(size, o->io_size.percent), 1);
	w->total_bytes = mul_div(size, w->loops, 1);
}

int plan_regions(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct workload *w = &plan->workload;
	struct region *regions = pool_new(planner->pool, struct region, w->file_count);
	struct rng rng = { derive_seed(planner->seed, SEED_FILE_SIZES) };
	uint64_t total = 0, largest = 0;

	w->regions = regions;
	for (uint32_t i = 0; i < w->file_count; i++) {
		struct plan_file *file = &plan->files[i];
		struct target *target = claim_target(planner, plan, i);

		if (!target)
			return -1;
		if (planner->options->size.percent > 100 && target->kind != TARGET_BLOCK_DEVICE)
			return planner_fail(
				planner, &planner->options->size,
				"%s is not a block device, so the percentage is at most 100; give the size in bytes, or repeat the job with loops=",
				file->path);
		regions[i] = find_region(planner, plan, file, &rng);
		if (plan_fit_file(planner, plan, file, &regions[i]) ||
		    check_appending(planner, plan, file))
			return -1;
		if (file->uses->list.count == 1 || regions[i].start < file->uses->lowest_start)
			file->uses->lowest_start = planner->host->rank ? regions[i].start : 0;
		if (plan_writes(plan) && !o->fill_device)
			file->uses->written_end = max_u64(file->uses->written_end,
							  regions[i].start + regions[i].bytes);
		if (!regions[i].bytes && target->kind == TARGET_MISSING && w->file_count > 1)
			return fail(planner->err, ENOENT,
				    "%s does not exist, so the job needs size= in bytes",
				    file->path);
		/* fio's walk comes round again only when it runs off the end of the file. */
		w->holes_count |=
			w->skip_bytes > 0 && target->bytes > regions[i].start + regions[i].bytes;
		if (regions[i].bytes &&
		    plan_layout(planner, plan, file, target, regions[i].start + regions[i].bytes))
			return -1;
		total = add_saturating(total, regions[i].bytes);
		largest = max_u64(largest, regions[i].bytes);
	}
	if (largest < room_needed(plan))
		return explain_no_room(planner, plan);
	if (w->stride.window_bytes && w->stride.window_bytes < room_needed(plan))
		return planner_fail(planner, o->zonerange ? &o->zonerange : &o->zonesize,
				    "a zone must hold at least one block of %" PRIu64 " bytes",
				    room_needed(plan));
	plan_budget(o, w, total);
	return 0;
}
