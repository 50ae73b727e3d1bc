/* Plans sprandom, which decides every offset and how much is written. */
#include "workload/sprandom.h"

#include <inttypes.h>

#include "job/plan/planner.h"

int plan_sprandom_shape(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct workload *w = &plan->workload;
	const struct size_rule *sizes = &w->sizes[DDIR_WRITE];
	const struct {
		bool holds;
		const char *rule;
	} conflicts[] = {
		{ o->read_iolog.count || o->file_ops.ops,
		  "cannot be combined with read_iolog or file_ops" },
		{ w->ddirs != 1U << DDIR_WRITE || !(o->rw & RW_RANDOM) || o->rw_modifier > 1,
		  "needs rw=randwrite" },
		{ sizes->min != sizes->max || w->align[DDIR_WRITE] != sizes->min,
		  "needs one block size, and no other blockalign" },
		{ w->random_percent[DDIR_WRITE] < 100 || o->zonemode || w->stride.window_bytes ||
			  w->distributions[DDIR_WRITE].kind != DISTRIBUTION_UNIFORM,
		  "chooses the offsets, so remove random_distribution, percentage_random and zonemode" },
		{ w->endless || w->loops > 1 || o->number_ios || o->io_size.bytes ||
			  o->io_size.percent > 0 || o->fill_device,
		  "writes 1 + spr_op times the size, so remove time_based, loops, io_size, number_ios and fill_device" },
		{ o->ramp_time_ns || o->ramp_size,
		  "has no ramp, so remove ramp_time and ramp_size" },
		{ o->fsync || o->fdatasync || o->sync_file_range_writes,
		  "takes no fsync, fdatasync or sync_file_range; use end_fsync" },
		{ options_ask_for_verify(o), "cannot be combined with verify" },
		{ o->numjobs > 1 && o->filename.count && !o->offset_increment.bytes &&
			  o->offset_increment.percent <= 0,
		  "would run once for each of numjobs over the same blocks; raise iodepth instead" },
	};

	if (!o->sprandom)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++)
		if (conflicts[i].holds)
			return planner_fail(planner, &o->sprandom, "this %s", conflicts[i].rule);
	if (!(o->spr_op > 0 && o->spr_op < 1))
		return planner_fail(planner, &o->spr_op,
				    "this is a ratio above 0 and below 1, such as 0.15 for 15%%");
	if (o->runtime_ns)
		planner_warn(planner, &o->runtime_ns,
			     "may end sprandom before the drive is preconditioned");
	w->sprandom = (struct sprandom){ o->spr_op, o->spr_num_regions };
	w->cover_once = w->repeat_each_pass = false;
	return 0;
}

int plan_sprandom_budget(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct workload *w = &plan->workload;

	if (!o->sprandom)
		return 0;
	if (w->file_count > 1)
		return planner_fail(planner, &o->sprandom,
				    "this takes one target; give each a job of its own");
	if (sprandom_blocks(w) < o->spr_num_regions)
		return planner_fail(planner, &o->sprandom,
				    "the job has %" PRIu64
				    " blocks, fewer than spr_num_regions=%" PRIu64,
				    sprandom_blocks(w), o->spr_num_regions);
	w->many_passes = true;
	w->total_bytes = sprandom_writes(w) * w->sizes[DDIR_WRITE].min;
	return 0;
}
