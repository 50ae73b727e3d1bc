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
