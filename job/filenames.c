/* Plans which files a job uses. */
#include <string.h>
#include <sys/stat.h>

#include "job/planner.h"

static int check_directories(struct planner *planner)
{
	vec_for_each(directory, &planner->options->directory) {
		struct stat status;
		int code = stat(*directory, &status) ? errno
			   : S_ISDIR(status.st_mode) ? 0
						     : ENOTDIR;

		if (code) {
			error_format_errno(planner->err, code, "cannot use %s", *directory);
			return options_blame(planner->options, "directory", planner->err);
		}
	}
	return 0;
}

static const char *within(struct planner *planner, size_t turn, const char *name)
{
	const text_list *directories = &planner->options->directory;

	if (!directories->count)
		return name;
	return pool_printf(planner->pool, "%s/%s", directories->items[turn % directories->count],
			   name);
}

/* The section's title goes in last, so that a $ in it stays text. */
static const char *generated_name(struct planner *planner, const struct plan *plan, unsigned file)
{
	struct pool *pool = planner->pool;
	const char *name = planner->options->filename_format;

	name = text_replace(pool, name, "$jobnum", pool_printf(pool, "%u", plan->clone));
	name = text_replace(pool, name, "$filenum", pool_printf(pool, "%u", file));
	name = text_replace(pool, name, "$clientuid", "");
	return text_replace(pool, name, "$jobname", planner->section->title);
}

/* As in fio, [/dev/sdb] or --name=/dev/sdb means that device. */
static bool is_named_after_a_device(const struct planner *planner)
{
	struct stat status;

	return planner->options->nrfiles == 1 && !stat(planner->section->title, &status) &&
	       !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

int plan_filenames(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	size_t count = o->filename.count ? o->filename.count : o->nrfiles;

	if (!plan->clone && check_directories(planner))
		return -1;
	plan->files = pool_new(planner->pool, struct plan_file, count);
	plan->workload.file_count = (uint32_t)count;
	plan->workload.open_limit = (uint32_t)(o->openfiles ? min_u64(o->openfiles, count) : count);
	for (unsigned i = 0; i < count; i++) {
		const char **path = &plan->files[i].path;

		if (o->filename.count && !strcmp(o->filename.items[i], "-"))
			return fail_option(
				o, "filename", planner->err,
				"'-' is not supported; name /dev/stdin or a pipe, with ioengine=sync");
		if (o->filename.count)
			*path = within(planner, 0, o->filename.items[i]);
		else if (is_named_after_a_device(planner))
			*path = planner->section->title;
		else
			*path = within(planner, plan->clone, generated_name(planner, plan, i));
	}
	return 0;
}

static bool is_same_target(const struct target *a, const struct target *b)
{
	return a->kind == b->kind && a->device == b->device && a->inode == b->inode &&
	       (a->inode || a->kind == TARGET_BLOCK_DEVICE);
}

int plans_check_output(const struct plan_set *set, const struct script *script, const char *path,
		       struct error *err)
{
	struct target output, other;

	if (target_probe(path, &output, err))
		return -1;
	vec_for_each(job_file, &script->paths)
		if (!target_probe(*job_file, &other, err) && is_same_target(&output, &other))
			return fail(err, EINVAL, "%s is a job file, and would be overwritten",
				    path);
	vec_for_each(plan, &set->plans)
		for (const struct plan_file *file = plan->files;
		     file < plan->files + plan->workload.file_count; file++)
			if (is_same_target(&output, &file->target) ||
			    (file->is_new && !strcmp(path, file->path)))
				return fail(err, EINVAL,
					    "%s is a file of job %s, and would be overwritten",
					    path, plan->name);
	return 0;
}
