/* Keeps reports, logs and traces from overwriting a file that the run uses. */
#include "job/check/outputs.h"

#include "sys/usage.h"

void plan_protect(struct pool *pool, struct table *table, const struct plan *plan,
		  const struct target *target)
{
	void **place = table_place(table, pool, target_key(pool, target));

	if (!*place)
		*place = pool_strdup(pool, plan->name);
}

void plan_protect_path(struct pool *pool, struct table *table, const struct plan *plan,
		       const char *path)
{
	struct target target;
	struct error ignored;

	if (path && !target_probe(path, &target, &ignored))
		plan_protect(pool, table, plan, &target);
}

static void *look_up(const struct table *table, const struct target *target)
{
	struct pool scratch = { 0 };
	void *found = NULL;

	if (target->inode || target->kind == TARGET_BLOCK_DEVICE || target_is_regular(target))
		found = table_find(table, target_key(&scratch, target));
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
	if (look_up(&script->file_identities, &output))
		return fail(err, EINVAL, "%s is a job file, and would be overwritten", path);
	uses = look_up(&set->targets, &output);
	job = uses ? set->plans.items[uses->list.items->plan].name
		   : look_up(&set->other_files, &output);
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
	job = target_is_regular(&output) ? look_up(&set->traces, &output) : NULL;
	if (job)
		return fail(err, EINVAL, "%s is the trace of job %s, and would be overwritten",
			    path, job);
	return plans_check_overwrite(set, script, path, err);
}

static int check_buffer_file(const struct plan_set *set, const struct script *script, bool readonly,
			     const char *path, struct error *err)
{
	struct target target;

	if (target_probe(path, &target, err))
		return -1;
	if (target.kind == TARGET_BLOCK_DEVICE)
		return fail(err, EINVAL, "%s is a block device; name a file", path);
	if (readonly && target.kind != TARGET_MISSING && !holds_no_data(path))
		return fail(
			err, EPERM,
			"the buffers would overwrite %s, which --readonly forbids; name a new file",
			path);
	return plans_check_output(set, script, path, err);
}

int plans_check_side_files(const struct plan_set *set, const struct script *script, bool readonly,
			   struct error *err)
{
	vec_for_each(plan, &set->plans) {
		const struct {
			const char *option, *path;
		} outputs[] = {
			{ "exec_prerun", plan->control.prerun.output_path },
			{ "exec_postrun", plan->control.postrun.output_path },
			{ "verify_state_save",
			  plan->verify.saves_state ? plan->verify.state_path : NULL },
		};

		if (!plan->clone && plan->memory.buffers.path &&
		    check_buffer_file(set, script, readonly, plan->memory.buffers.path, err))
			return fail_within(err, "job %s: mem: ", plan->name);
		for (size_t i = 0; i < ARRAY_SIZE(outputs); i++)
			if (outputs[i].path &&
			    plans_check_output(set, script, outputs[i].path, err))
				return fail_within(err, "job %s: %s: ", plan->name,
						   outputs[i].option);
	}
	return 0;
}
