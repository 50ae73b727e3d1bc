/* Keeps reports, logs and traces from overwriting a file that the run uses. */
#include <stdint.h>
#include <sys/stat.h>

#include "job/plan/planner.h"
#include "sys/usage.h"

const char *target_identity(struct pool *pool, const char *path, const struct target *target)
{
	const char *name = basename(path);
	struct stat folder;

	if (target->inode || target->kind == TARGET_BLOCK_DEVICE)
		return pool_printf(pool, "//%jx/%jx", (uintmax_t)target->device,
				   (uintmax_t)target->inode);
	if (stat(pool_printf(pool, "%.*s.", (int)(name - path), path), &folder))
		return path;
	return pool_printf(pool, "//%jx/%jx/%s", (uintmax_t)folder.st_dev, (uintmax_t)folder.st_ino,
			   name);
}

void plan_protect(struct planner *planner, struct table *table, const struct plan *plan,
		  const char *path, const struct target *target)
{
	void **place =
		table_place(table, planner->pool, target_identity(planner->pool, path, target));

	if (!*place)
		*place = pool_strdup(planner->pool, plan->name);
}

static void protect_pattern(struct planner *planner, const struct plan *plan,
			    const struct pattern *pattern)
{
	struct target target;
	struct error ignored;

	vec_for_each(path, &pattern->files)
		if (!target_probe(*path, &target, &ignored))
			plan_protect(planner, &planner->set->other_files, plan, *path, &target);
}

void plan_protect_patterns(struct planner *planner, const struct plan *plan)
{
	protect_pattern(planner, plan, &planner->options->buffer_pattern);
	protect_pattern(planner, plan, &planner->options->verify_pattern);
}

void script_protect(struct script *script, const char *path)
{
	struct target target;
	struct error ignored;

	if (!target_probe(path, &target, &ignored) &&
	    (target.inode || target.kind == TARGET_BLOCK_DEVICE))
		table_add(&script->file_identities, script->pool,
			  target_identity(script->pool, path, &target));
}

static void *look_up(const struct table *table, const char *path, const struct target *target)
{
	struct pool scratch = { 0 };
	void *found = NULL;

	if (target->inode || target->kind == TARGET_BLOCK_DEVICE || target_is_regular(target))
		found = table_find(table, target_identity(&scratch, path, target));
	pool_free(&scratch);
	return found;
}

int plans_check_overwrite(const struct plan_set *set, const struct script *script, const char *path,
			  struct error *err)
{
	const struct target_uses *uses;
	struct target output;
	const char *job, *use;

	if (target_probe(path, &output, err))
		return -1;
	use = output.inode ? storage_use(set->usage, path, &output) : NULL;
	if (use)
		return fail(err, EBUSY, "refusing to write to %s: %s", path, use);
	if (look_up(&script->file_identities, path, &output))
		return fail(err, EINVAL, "%s is a job file, and would be overwritten", path);
	uses = look_up(&set->targets, path, &output);
	job = uses ? set->plans.items[uses->list.items->plan].name
		   : look_up(&set->other_files, path, &output);
	if (job)
		return fail(err, EINVAL, "%s is a file of job %s, and would be overwritten", path,
			    job);
	return 0;
}

int plans_check_output(const struct plan_set *set, const struct script *script, const char *path,
		       struct error *err)
{
	struct target output;
	const char *job;

	if (target_probe(path, &output, err))
		return -1;
	job = target_is_regular(&output) ? look_up(&set->traces, path, &output) : NULL;
	if (job)
		return fail(err, EINVAL, "%s is the trace of job %s, and would be overwritten",
			    path, job);
	return plans_check_overwrite(set, script, path, err);
}

static int check_buffer_file(struct planner *planner, const struct script *script, const char *path)
{
	struct target target;

	if (target_probe(path, &target, planner->err))
		return -1;
	if (target.kind == TARGET_BLOCK_DEVICE)
		return fail(planner->err, EINVAL, "%s is a block device; name a file", path);
	if (planner->request->readonly && target.kind != TARGET_MISSING && !holds_no_data(path))
		return fail(
			planner->err, EPERM,
			"the buffers would overwrite %s, which --readonly forbids; name a new file",
			path);
	return plans_check_output(planner->set, script, path, planner->err);
}

int plans_check_side_files(struct planner *planner, const struct script *script)
{
	vec_for_each(plan, &planner->set->plans) {
		const struct {
			const char *option, *path;
		} outputs[] = {
			{ "exec_prerun", plan->control.prerun.output_path },
			{ "exec_postrun", plan->control.postrun.output_path },
			{ "verify_state_save",
			  plan->verify.saves_state ? plan->verify.state_path : NULL },
		};

		if (!plan->clone && plan->memory.buffers.path &&
		    check_buffer_file(planner, script, plan->memory.buffers.path))
			return fail_within(planner->err, "job %s: mem: ", plan->name);
		for (size_t i = 0; i < ARRAY_SIZE(outputs); i++)
			if (outputs[i].path &&
			    plans_check_output(planner->set, script, outputs[i].path, planner->err))
				return fail_within(planner->err, "job %s: %s: ", plan->name,
						   outputs[i].option);
	}
	return 0;
}
