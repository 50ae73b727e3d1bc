/* Plans which files a job uses. */
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "job/plan/planner.h"

int plan_check_directories(struct planner *planner)
{
	const struct ioengine *engine = planner->options->ioengine;

	if (engine_is_remote(engine) ||
	    (!(engine->flags & ENGINE_NO_FILES) && !engine_opens_local_files(engine)))
		return 0;
	vec_for_each(directory, &planner->options->directory) {
		struct stat status;
		int code = stat(*directory, &status) ? errno
			   : S_ISDIR(status.st_mode) ? 0
						     : ENOTDIR;

		if (code) {
			error_format_errno(planner->err, code, "cannot use %s", *directory);
			return options_blame(planner->options, &planner->options->directory,
					     planner->err);
		}
	}
	return 0;
}

/* Hosts may share a folder. So each puts its name before those in it, and before generated ones. */
static bool gets_host_prefix(const struct planner *planner)
{
	const struct options *o = planner->options;

	return planner->host->name && o->unique_filename &&
	       (o->directory.count || (!o->filename.count && !strchr(o->filename_format, '/')));
}

static void place_file(struct planner *planner, size_t turn, const char *name,
		       struct plan_file *file)
{
	const text_list *directories = &planner->options->directory;

	if (gets_host_prefix(planner)) {
		name = pool_printf(planner->pool, "%s.%s", planner->host->name, name);
		file->may_be_shared = false;
	}
	if (planner->request->scratch_prefix)
		name = pool_printf(planner->pool, "%s%s", planner->request->scratch_prefix,
				   text_replace(planner->pool, name, "/", "_"));
	file->path = directories->count
			     ? pool_printf(planner->pool, "%s/%s",
					   directories->items[turn % directories->count], name)
			     : name;
}

static void name_by_format(struct planner *planner, const struct plan *plan, unsigned number,
			   struct plan_file *file)
{
	struct pool *pool = planner->pool;
	const char *name = planner->options->filename_format;

	/* A format without both keywords may spell the name of any file. */
	file->has_generated_name = strcasestr(name, "$jobname") && strcasestr(name, "$filenum");
	name = text_replace(pool, name, "$jobnum", pool_printf(pool, "%u", plan->clone));
	name = text_replace(pool, name, "$filenum", pool_printf(pool, "%u", number));
	name = text_replace(pool, name, "$clientuid", "");
	/* The section's title goes in last, so that a $ in it stays text. */
	name = text_replace(pool, name, "$jobname", planner->section->title);
	place_file(planner, plan->clone, name, file);
}

/* As in fio, [/dev/sdb] or --name=/dev/sdb means that device. */
static bool is_named_after_a_device(const struct planner *planner)
{
	struct stat status;

	return !engine_is_remote(planner->options->ioengine) && planner->options->nrfiles == 1 &&
	       !stat(planner->section->title, &status) && !S_ISREG(status.st_mode) &&
	       !S_ISDIR(status.st_mode);
}

static unsigned char type_of(const struct dirent *entry, const char *path)
{
	struct stat status;

	return entry->d_type != DT_UNKNOWN || lstat(path, &status) ? entry->d_type
								   : IFTODT(status.st_mode);
}

/* Adds the folder's regular files to one list and its folders to the other. Follows no link. */
static int list_folder(struct planner *planner, const char *folder, text_list *files,
		       text_list *folders)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);

	if (count < 0)
		return fail_errno(planner->err, errno, "cannot list %s", folder);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char *path = pool_printf(planner->pool, "%s%s%s", folder, slash, name);
		unsigned char type = type_of(entries[i], path);

		if (type == DT_REG)
			*vec_push(planner->pool, files) = path;
		else if (type == DT_DIR && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
			*vec_push(planner->pool, folders) = path;
		free(entries[i]);
	}
	free(entries);
	return 0;
}

/* In order of name, so that a job gives the same stream on any file system. */
int plan_list_tree(struct planner *planner, text_list *files, text_list *folders)
{
	const struct options *o = planner->options;

	*vec_push(planner->pool, folders) = pool_strdup(planner->pool, o->opendir);
	for (size_t i = 0; i < folders->count; i++)
		if (list_folder(planner, folders->items[i], files, folders))
			return options_blame(o, &o->opendir, planner->err);
	if (!files->count)
		return planner_fail(planner, &o->opendir, "there is no regular file below it");
	return 0;
}

/*
 * As in fio, the later setting decides the count: nrfiles, or the list of names. Within one section
 * of a job file, filename counts as the later wherever it stands.
 */
static bool nrfiles_comes_last(const struct options *o)
{
	const struct setting *nrfiles = options_setting(o, &o->nrfiles),
			     *filename = options_setting(o, &o->filename),
			     *opendir = options_setting(o, &o->opendir);

	if (!nrfiles ||
	    (filename && filename->file_section && filename->file_section == nrfiles->file_section))
		return false;
	return (!filename || nrfiles > filename) && (!opendir || nrfiles > opendir);
}

static int plan_only_target(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const char *name = plan->engine_traits.only_target;
	const void *unused[] = { o->filename.count ? &o->filename : NULL,
				 o->directory.count ? &o->directory : NULL,
				 o->nrfiles > 1 ? &o->nrfiles : NULL };

	for (size_t i = 0; i < ARRAY_SIZE(unused); i++)
		if (unused[i])
			planner_warn(planner, unused[i],
				     pool_printf(planner->pool,
						 "has no effect, since the target is %s", name));
	plan->files = pool_new(planner->pool, struct plan_file, 1);
	*plan->files = (struct plan_file){ name, .may_be_shared = planner->host->ranks > 1 };
	plan->workload.file_count = plan->workload.open_limit = 1;
	return 0;
}

int plan_filenames(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const size_t named = o->filename.count || o->opendir ? o->filename.count : o->nrfiles;
	text_list found = { 0 }, folders = { 0 };
	uint64_t all_files;
	size_t count;

	if (o->opendir && engine_is_remote(plan->engine))
		return planner_fail(planner, &o->opendir, "ioengine=%s has no local files",
				    plan->engine->name);
	if (plan->engine_traits.only_target)
		return plan_only_target(planner, plan);
	if ((!plan->clone && plan_check_directories(planner)) ||
	    (o->opendir && plan_list_tree(planner, &found, &folders)))
		return -1;
	count = named + found.count;
	if (nrfiles_comes_last(o) && !workload_predates(&plan->workload, 2))
		count = min_u64(count, o->nrfiles);
	all_files = (uint64_t)count * plan->clone_count;
	if (!plan->clone && memory_check(planner->pool->bytes + all_files * PLANNED_FILE_BYTES,
					 planner->request->ceiling, planner->err))
		return fail_within(planner->err,
				   "numjobs=%u with %" PRIu64 " files (nrfiles) in all ",
				   plan->clone_count, all_files);
	plan->files = pool_new(planner->pool, struct plan_file, count);
	plan->workload.file_count = (uint32_t)count;
	plan->workload.open_limit = (uint32_t)(o->openfiles ? min_u64(o->openfiles, count) : count);
	for (unsigned i = 0; i < count; i++) {
		struct plan_file *file = &plan->files[i];

		file->may_be_shared = planner->host->ranks > 1;
		file->is_standard = !engine_is_remote(plan->engine) && i < o->filename.count &&
				    !strcmp(o->filename.items[i], "-");
		if (i >= named)
			file->path = found.items[i - named];
		else if (file->is_standard)
			file->path = plan_writes(plan) ? "/dev/stdout" : "/dev/stdin";
		else if (o->filename.count)
			place_file(planner, 0, o->filename.items[i], file);
		else if (is_named_after_a_device(planner))
			file->path = planner->section->title;
		else
			name_by_format(planner, plan, i, file);
	}
	return 0;
}
