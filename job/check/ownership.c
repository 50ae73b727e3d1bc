/* Keeps jobs that only read, and replays, from changing files that hold someone else's data. */
#include "job/check/ownership.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "sys/mark.h"

#define OVERRIDE " (allow_file_modify=1 overrides this)"

/* To remove its files is what such a job is asked to do. */
static bool measures_removal(const struct plan *plan)
{
	const unsigned flags = plan->engine->flags;

	return (flags & ENGINE_ON_PATHS) && (flags & ENGINE_ALTERS) && !(flags & ENGINE_CREATES);
}

static const struct plan_file *file_of(const struct plan_set *set, const struct target_use *use)
{
	return &set->plans.items[use->plan].files[use->file];
}

/* A link under one of brio's names may lead to anything. */
static bool is_named_by_brio(const struct plan_set *set, const struct target_uses *uses)
{
	struct stat status;

	vec_for_each(use, &uses->list)
		if (file_of(set, use)->has_generated_name)
			return !uses->target.is_local ||
			       (!lstat(file_of(set, use)->path, &status) &&
				S_ISREG(status.st_mode) && status.st_nlink == 1);
	return false;
}

/* Only the first job to use a file sees it as it is now. */
static enum owner find_owner(const struct plan_set *set, const struct target_uses *uses)
{
	const struct plan_file *first = file_of(set, uses->list.items);
	enum mark mark;

	if (first->is_new || !first->target.bytes || is_named_by_brio(set, uses))
		return OWNER_BRIO;
	mark = first->target.is_local ? mark_read(first->path) : MARK_NONE;
	return mark == MARK_SEALED     ? OWNER_BRIO
	       : mark == MARK_UNSEALED ? OWNER_BRIO_UNSEALED
				       : OWNER_OTHER;
}

void ownership_find(struct plan_set *set)
{
	vec_for_each(plan, &set->plans) {
		for (uint32_t i = 0; i < plan->workload.file_count; i++) {
			const struct plan_file *file = &plan->files[i];

			if (!target_is_regular(&file->target) || !plan_changes(plan, i))
				continue;
			if (!file->uses->owner)
				file->uses->owner = find_owner(set, file->uses);
			file->uses->is_removed_on_request |= plan_writes_file(plan, i) &&
							     plan_removes_files(plan) &&
							     !plan->workload.trace;
		}
	}
}

static int check_replay(const struct plan_file *file, struct error *err)
{
	const bool is_device = file->target.kind == TARGET_BLOCK_DEVICE ||
			       (file->target.kind == TARGET_STREAM && !holds_no_data(file->path));

	if (!file->is_named_by_trace || !(is_device || file->uses->owner == OWNER_OTHER))
		return 0;
	return fail(err, EPERM,
		    "refusing to write to %s: only the trace names it, and %s; point the replay "
		    "at a target with directory= or replay_redirect=" OVERRIDE,
		    file->path,
		    is_device ? "it is a device" : "it holds data that brio did not write");
}

/* What a job that writes was asked to do to the file anyway is no loss. */
static int check_reader(const struct plan *plan, const struct plan_file *file, struct error *err)
{
	if (file->uses->owner != OWNER_OTHER || file->uses->is_removed_on_request ||
	    measures_removal(plan))
		return 0;
	if (plan_removes_files(plan))
		return fail(err, EPERM,
			    "refusing to remove %s, as %s asks: this job only reads it, and it "
			    "holds data that brio did not write" OVERRIDE,
			    file->path, plan->file.unlink ? "unlink" : "unlink_each_loop");
	/* Blocks that are objects are added beside those that exist, which stay as they are. */
	if (layout_extends(file) && file->laid_out_bytes > file->uses->written_end &&
	    !plan->engine_traits.blocks_are_objects)
		return fail(err, EPERM,
			    "refusing to extend %s from %" PRIu64 " to %" PRIu64
			    " bytes: this job only reads it, and it holds data that brio did not "
			    "write; %s" OVERRIDE,
			    file->path, file->target.bytes, file->laid_out_bytes,
			    plan->workload.trace
				    ? "see replay_scale"
				    : "leave size and filesize out to read what is there");
	return 0;
}

static int check_buffer_file(const struct plan *plan, struct error *err)
{
	const char *path = plan->memory.buffers.path;
	struct target target;

	if (!path || plan_writes(plan))
		return 0;
	if (target_probe(path, &target, err))
		return -1;
	if (!target.inode || !target.bytes || mark_read(path))
		return 0;
	return fail(err, EPERM,
		    "mem: refusing to keep buffers in %s: this job only reads, and that file holds "
		    "data that brio did not write; name a new file" OVERRIDE,
		    path);
}

static int check_plan(const struct plan *plan, struct error *err)
{
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		if (plan_changes(plan, i) &&
		    (plan_writes_file(plan, i) ? check_replay(&plan->files[i], err)
					       : check_reader(plan, &plan->files[i], err)))
			return -1;
	return check_buffer_file(plan, err);
}

int ownership_check(const struct plan_set *set, struct error *err)
{
	vec_for_each(plan, &set->plans)
		if (!plan->guard.allows_modifying && check_plan(plan, err))
			return fail_within(err, "job %s: ", plan->name);
	return 0;
}
