/* The files that a trace names, and the safety of the files that traces are kept in. */
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "job/plan/planner.h"
#include "sys/geometry.h"
#include "sys/loops.h"

/* A blktrace knows its devices by MAJOR:MINOR. */
static int name_device(struct planner *planner, const char *numbers, const char **path)
{
	char folder[PATH_MAX];

	if (realpath(pool_printf(planner->pool, "/sys/dev/block/%s", numbers), folder) &&
	    (*path = block_device_node(planner->pool, folder)))
		return 0;
	return planner_fail(planner, &planner->options->read_iolog,
			    "there is no device %s here; name a target with replay_redirect",
			    numbers);
}

/* The same folder may be spelt in several ways, and a trace may have been recorded with it. */
static const char *below(const char *name, const char *directory)
{
	char folder[PATH_MAX], real[PATH_MAX], wanted[PATH_MAX];

	if (!realpath(directory, wanted))
		return name;
	for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
		snprintf(folder, sizeof(folder), "%.*s", (int)(slash + 1 - name), name);
		if (realpath(folder, real) && !strcmp(real, wanted))
			return slash + 1;
	}
	return name;
}

/* No name leads out of the directory: an absolute one starts there, and ".." becomes "__". */
static const char *move_into(struct pool *pool, const char *directory, const char *name)
{
	char *inner;

	name = below(name, directory);
	inner = pool_printf(pool, "/%s", name + strspn(name, "/"));
	for (char *dots = inner; (dots = strstr(dots, "/..")); dots += 3)
		if (!dots[3] || dots[3] == '/')
			dots[1] = dots[2] = '_';
	return pool_printf(pool, "%s%s", directory, inner);
}

static bool is_among_filenames(const struct planner *planner, const char *directory,
			       const char *path)
{
	vec_for_each(name, &planner->options->filename)
		if (paths_coincide(path,
				   directory ? pool_printf(planner->pool, "%s/%s", directory, *name)
					     : *name))
			return true;
	return false;
}

static int place_file(struct planner *planner, const struct plan *plan, const char *name,
		      struct plan_file *file)
{
	const struct trace *trace = plan->workload.trace;
	const text_list *directories = &planner->options->directory;
	const char *directory =
		directories->count ? directories->items[plan->clone % directories->count] : NULL;

	file->path = name;
	if (trace->edits.redirect || (plan->engine->flags & ENGINE_NO_FILES))
		return 0;
	if (directory)
		file->path = move_into(planner->pool, directory, name);
	else if (trace->is_binary && name_device(planner, name, &file->path))
		return -1;
	file->is_named_by_trace = !is_among_filenames(planner, directory, file->path);
	return 0;
}

static struct region region_of(const struct trace_file *file)
{
	uint64_t start = NEVER, end = 0;

	for_each_ddir(d) {
		if (file->extents[d].end)
			start = min_u64(start, file->extents[d].start);
		end = max_u64(end, file->extents[d].end);
	}
	return end ? (struct region){ start, end - start } : (struct region){ 0 };
}

static int check_alignment(struct planner *planner, const struct plan *plan, uint32_t index)
{
	const struct options *o = planner->options;
	const struct trace *trace = plan->workload.trace;
	const struct plan_file *file = &plan->files[index];
	const bool is_device = file->target.kind == TARGET_BLOCK_DEVICE;
	struct alignment alignment;

	if (!o->direct && !is_device)
		return 0;
	alignment = direct_io_alignment(planner->pool, &file->target);
	for_each_ddir(d) {
		const struct least_aligned *least = &trace->files.items[index]->least_aligned[d];
		const uint64_t unit = d == DDIR_READ ? alignment.read_offset : alignment.offset;

		if (!(d == DDIR_TRIM ? is_device : o->direct) || least->value % unit == 0)
			continue;
		error_format(planner->err, EINVAL,
			     "%" PRIu64 " is not a multiple of %" PRIu64
			     ", which %s needs on %s; for an offset, try replay_align=%" PRIu64,
			     least->value, unit, d == DDIR_TRIM ? "a discard" : "direct=1",
			     file->path, unit);
		return trace_blame(trace, least->place, planner->err);
	}
	return 0;
}

static int check_target(struct planner *planner, const struct plan *plan, uint32_t index)
{
	const struct options *o = planner->options;
	const struct plan_file *file = &plan->files[index];
	const struct region *region = &plan->workload.regions[index];

	if (file->uses->target.kind == TARGET_MISSING && !plan->verify.replays &&
	    !plan->verify.checks_reads && !(plan_writes(plan) && o->allow_file_create))
		return fail(planner->err, ENOENT,
			    "%s does not exist, and this job cannot create it", file->path);
	if (file->target.kind == TARGET_BLOCK_DEVICE &&
	    region->start + region->bytes > file->target.bytes)
		return planner_fail(planner, &o->read_iolog,
				    "the trace reaches offset %" PRIu64 ", but %s has %" PRIu64
				    " bytes; see replay_scale",
				    region->start + region->bytes, file->path, file->target.bytes);
	return check_alignment(planner, plan, index);
}

/* Only what is to be read is laid out: writes may be few, and very far apart. */
int plan_trace_files(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct workload *w = &plan->workload;
	const struct trace *trace = w->trace;
	const bool is_real = !(plan->engine->flags & ENGINE_NO_FILES);
	struct region *regions = pool_new(planner->pool, struct region, trace->files.count);

	if (!plan->clone && plan_check_directories(planner))
		return -1;
	w->regions = regions;
	w->file_count = (uint32_t)trace->files.count;
	w->open_limit = (uint32_t)min_u64(o->openfiles ? o->openfiles : NEVER, w->file_count);
	plan->files = pool_new(planner->pool, struct plan_file, w->file_count);
	plan->layout.fill = true;
	for (uint32_t i = 0; i < w->file_count; i++) {
		const struct trace_file *file = trace->files.items[i];

		regions[i] = region_of(file);
		if (place_file(planner, plan, file->name, &plan->files[i]) ||
		    plan_given_file(planner, plan, i, file->extents[DDIR_READ].end) ||
		    (is_real && check_target(planner, plan, i)))
			return -1;
	}
	return 0;
}

static bool fits_a_line(const char *path)
{
	return !strchr(path, '\n') && !isspace((unsigned char)*path) &&
	       !isspace((unsigned char)path[strlen(path) - 1]);
}

static int check_recording(struct planner *planner, const struct plan *plan)
{
	const char *path = plan->recording_path;
	struct error *err = planner->err;
	struct target target;
	int code;

	if (target_probe(path, &target, err))
		return -1;
	if (target.kind == TARGET_BLOCK_DEVICE || target.kind == TARGET_DIRECTORY)
		return fail(err, EINVAL, "%s is not a file", path);
	code = obstacle_to_writing(path, &target);
	if (code)
		return fail_errno(err, code, "cannot write to %s", path);
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		if (!fits_a_line(plan->files[i].path))
			return fail(err, EINVAL, "a trace cannot hold the name '%s'",
				    plan->files[i].path);
	return 0;
}

/* Lines are appended whole, so a shared file is still a trace, but its times are mixed. */
static void note_sharing(struct planner *planner, const struct plan *plan, struct table *recorders)
{
	const struct plan **last =
		(const struct plan **)table_place(recorders, planner->pool, plan->recording_path);

	if (*last && (*last)->stage == plan->stage && plan->clone <= 1)
		*vec_push(planner->pool, &planner->set->warnings) = pool_printf(
			planner->pool,
			"job %s: write_iolog: several jobs record in %s at once, so it will not replay as they ran",
			plan->name, plan->recording_path);
	*last = plan;
}

int plans_check_traces(struct planner *planner, const struct script *script)
{
	struct plan_set *set = planner->set;
	struct table recorders = { 0 };

	if (planner->request->skip_files)
		return 0;
	vec_for_each(plan, &set->plans) {
		const struct trace *trace = plan->workload.trace;

		plan_protect_path(planner->pool, &set->traces, plan,
				  trace ? input_path(trace->path) : NULL);
		plan_protect_path(planner->pool, &set->traces, plan, plan->recording_path);
		if (trace &&
		    plans_check_overwrite(set, script, input_path(trace->path), planner->err))
			return fail_within(planner->err, "job %s: read_iolog: ", plan->name);
		if (!plan->recording_path)
			continue;
		if (plans_check_overwrite(set, script, plan->recording_path, planner->err) ||
		    check_recording(planner, plan))
			return fail_within(planner->err, "job %s: write_iolog: ", plan->name);
		note_sharing(planner, plan, &recorders);
	}
	return 0;
}
