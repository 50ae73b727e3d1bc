/* Plans the files of an engine that moves no data. */
#include "job/plan/planner.h"

static int check_kind(struct planner *planner, const struct plan *plan,
		      const struct plan_file *file)
{
	const bool folders = plan->engine->flags & ENGINE_FOLDERS;
	const enum target_kind kind = file->target.kind;

	if (kind != TARGET_MISSING && kind != (folders ? TARGET_DIRECTORY : TARGET_FILE))
		return fail(planner->err, EINVAL, "%s is not a %s, which ioengine=%s needs",
			    file->path, folders ? "folder" : "regular file", plan->engine->name);
	if (kind != TARGET_DIRECTORY && is_among_devices(file->path, &file->target))
		return fail(planner->err, ENODEV, "%s: no file is made or used under /dev",
			    file->path);
	return 0;
}

/* Its layout waits until the job starts, since an earlier job may create or remove the path. */
static int plan_path(struct planner *planner, const struct plan *plan, struct plan_file *file,
		     struct region region)
{
	const char *forbidder = planner->request->readonly	       ? "--readonly"
				: !planner->options->allow_file_create ? "allow_file_create=0"
								       : NULL;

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

int plan_fit_file(struct planner *planner, const struct plan *plan, struct plan_file *file,
		  struct region *region)
{
	const unsigned flags = plan->engine->flags;

	if (!(flags & ENGINE_NO_DATA))
		return 0;
	if ((flags & ENGINE_ON_PATHS) && plan_path(planner, plan, file, *region))
		return -1;
	if (flags & ENGINE_NO_FILES)
		*region = (struct region){ 0, workload_smallest_io(&plan->workload) };
	return flags & ENGINE_BURNS_CPU ? 0 : check_kind(planner, plan, file);
}
