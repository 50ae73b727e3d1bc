/* Plans what happens to a job's files as it runs: locks, hints, removal, and running out of space.
 */
#include <unistd.h>

#include "job/io_extent.h"
#include "job/plan/planner.h"

static bool has_regular_file(const struct plan *plan)
{
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		if (target_is_regular(&plan->files[i].target))
			return !(plan->engine->flags & ENGINE_NO_FILES);
	return false;
}

static int plan_renewal(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct workload *w = &plan->workload;
	struct verify_policy *v = &plan->verify;
	const char *objection =
		planner->request->readonly ? "--readonly forbids removing files"
		: !o->allow_file_create	   ? "allow_file_create=0 forbids making the files again"
		: v->replays || v->checks_reads
			? "each pass removes the data of the last, so only the job that writes can verify it"
			: NULL;

	if (w->loops == 1 && !w->many_passes && !w->endless && !plan->ramp_ns)
		return 0;
	if (objection)
		return planner_fail(planner, &o->unlink_each_loop, "%s", objection);
	if (v->saves_state && options_setting(o, &o->verify_state_save))
		planner_warn(
			planner, &o->verify_state_save,
			"has no effect, as unlink_each_loop removes what a state would vouch for");
	if (plan->layout.fill)
		planner_warn(
			planner, &o->unlink_each_loop,
			"the files are laid out again for each pass, and the runtime includes that");
	v->saves_state = false;
	plan->file.renews = w->keeps_passes = true;
	return 0;
}

static int plan_filling(struct planner *planner, struct plan *plan)
{
	const struct verify_policy *v = &plan->verify;

	if (v->replays && v->knowledge != KNOWN_STATE)
		return planner_fail(
			planner, &planner->options->fill_device,
			"only the writer's state file can say where the space ran out; set verify_state_load=1");
	if (v->trim_percent)
		return planner_fail(planner, &planner->options->fill_device,
				    "trim_percentage gives space back; use one or the other");
	plan->layout.fallocate = RESERVE_NONE;
	return 0;
}

static int plan_standard_stream(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const unsigned ddirs = plan->workload.ddirs;
	const bool seeks = lseek(plan_standard_fd(plan), 0, SEEK_CUR) >= 0;
	const char *objection = NULL;

	if (!options_setting(o, &o->ioengine))
		plan->engine = stream_engine;
	if (planner->host->name)
		objection = "on another host, a job has no standard input or output";
	else if (ddirs != 1U << DDIR_READ && ddirs != 1U << DDIR_WRITE)
		objection = "the job must only read standard input, or only write standard output";
	else if (o->direct || o->sync)
		objection = "the stream is already open, so direct and sync cannot apply";
	else if (plan->verify.reads_back)
		objection = "standard output cannot be read back; set do_verify=0";
	else if (!seeks && (plan->engine->flags & ENGINE_NEEDS_OFFSETS))
		objection = "a pipe has no offsets; use ioengine=sync";
	plan->verify.saves_state = false;
	return objection ? planner_fail(planner, &o->filename, "%s", objection) : 0;
}

/* The jobs of a stage share one lock for a file, under whatever names they know it. */
static void share_file(struct planner *planner, const struct plan *plan, struct plan_file *file)
{
	struct stage_use *use = &file->uses->latest;

	if (use->stage != plan->stage)
		*use = (struct stage_use){ .stage = plan->stage };
	if (!plan->file.locks)
		return;
	if (!use->lock) {
		use->lock = pool_new(planner->pool, struct planned_lock, 1);
		use->lock->index = planner->set->lock_count++;
	}
	use->lock->users++;
	file->lock = use->lock;
}

/*
 * Other hosts' writes in an earlier stage are not in these plans. So a file that they may have made
 * is filled only once its stage has come, and only if it is still short then.
 */
static void plan_shared_layout(struct planner *planner, struct plan *plan)
{
	const struct setting *offset = options_setting(planner->options, &planner->options->offset);
	const bool is_late = planner->has_writer && planner->first_writing_stage < plan->stage;

	for (uint32_t i = 0; plan->layout.fill && i < plan->workload.file_count; i++) {
		struct plan_file *file = &plan->files[i];

		if (!file->may_be_shared)
			continue;
		file->is_split = offset && offset->with_keywords &&
				 strcasestr(offset->with_keywords, "rank");
		plan->layout.again |= is_late && file->needs_layout;
		file->needs_layout &= !is_late;
	}
	if (plan_writes(plan) && !planner->has_writer) {
		planner->has_writer = true;
		planner->first_writing_stage = plan->stage;
	}
}

int plan_file_use(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct file_policy *policy = &plan->file;

	policy->locks = o->lockfile;
	policy->write_hint = o->write_hint;
	policy->until_full = o->fill_device;
	policy->pre_read = o->pre_read;
	policy->invalidate &= !o->pre_read;
	policy->invalidate_on_wrap &= !o->pre_read;
	policy->range_sync_flags = o->sync_file_range;
	policy->opens_early = planner->host->name && !plan->start_delay_ns &&
			      !plan->control.prerun.text && !plan->recording_path;
	if (workload_has(&plan->workload, DDIR_WRITE))
		plan->workload.range_sync_period = o->sync_file_range_writes;
	plan->layout.by_job = !o->create_serialize && planner->request->purpose != PLAN_TO_LAY_OUT;
	plan->layout.again |= plan->layout.by_job;
	plan_shared_layout(planner, plan);

	if (o->unlink_each_loop && has_regular_file(plan) && plan_renewal(planner, plan))
		return -1;
	if (o->fill_device && has_regular_file(plan) && plan_filling(planner, plan))
		return -1;
	for (uint32_t i = 0; i < plan->workload.file_count; i++) {
		if (plan->files[i].is_standard && plan_standard_stream(planner, plan))
			return -1;
		share_file(planner, plan, &plan->files[i]);
		/* A check goes as far as the writer did, whatever its own budget. */
		plan->files[i].extent_bytes =
			plan->verify.replays || plan->workload.trace
				? plan->workload.regions[i].bytes
				: plan_io_extent(plan, i).end - plan->workload.regions[i].start;
	}
	/* Later jobs may find less than this one's layout left. */
	planner->removes_files |= policy->renews;
	return 0;
}
