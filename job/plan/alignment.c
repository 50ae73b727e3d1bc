/* Refuses, before any I/O, sizes and offsets that direct I/O or a discard would fail on. */
#include <inttypes.h>

#include "job/plan/planner.h"
#include "sys/geometry.h"

struct rule {
	const struct planner *planner;
	const char *path;
	const char *needer;
	uint64_t unit, read_unit;
};

/* The advice is what stands before a number that would work. */
static int check_advising(const struct rule *rule, const void *field, uint64_t value,
			  const char *advice)
{
	if (value % rule->unit == 0)
		return 0;
	return planner_fail(rule->planner, field,
			    "%" PRIu64 " is not a multiple of %" PRIu64
			    ", which %s needs on %s; try %s%" PRIu64,
			    value, rule->unit, rule->needer, rule->path, advice,
			    round_up(value, rule->unit));
}

static int check(const struct rule *rule, const void *field, uint64_t value)
{
	if (value % rule->unit == 0)
		return 0;
	return check_advising(rule, field, value,
			      pool_printf(rule->planner->pool,
					  "%s=", option_name(rule->planner->options, field)));
}

static int check_sizes(const struct rule *rule, const struct workload *w, unsigned ddir)
{
	const struct options *o = rule->planner->options;
	const struct size_rule *sizes = &w->sizes[ddir];

	for (unsigned i = 0; i < sizes->share_count; i++)
		if (check_advising(rule, &o->bssplit, sizes->shares[i].bytes, "a size of "))
			return -1;
	/* The sizes of a range are multiples of its smallest. */
	if (!sizes->share_count &&
	    (o->bsrange[ddir].low ? check_advising(rule, &o->bsrange, sizes->min, "a range from ")
				  : check(rule, &o->bs, sizes->min)))
		return -1;
	return w->random ? check(rule, &o->blockalign, w->align[ddir]) : 0;
}

static int check_file(const struct rule *rule, const struct plan *plan, uint32_t file)
{
	const struct options *o = rule->planner->options;
	const struct engine_traits *traits = &o->engine_traits;
	const struct workload *w = &plan->workload;

	for_each_ddir(d) {
		struct rule own = *rule;

		own.unit = d == DDIR_READ ? rule->read_unit : rule->unit;
		if (workload_has(w, d) && check_sizes(&own, w, d))
			return -1;
	}
	if (check_advising(rule, &o->rw, (uint64_t)imaxabs(w->skip_bytes),
			   w->skip_bytes < 0 ? "a skip of -" : "a skip of "))
		return -1;
	/* A walk that goes backwards counts from the end. */
	if (w->skip_bytes < 0 &&
	    check_advising(rule, &o->size, w->regions[file].bytes, "giving each file a size of "))
		return -1;
	if (plan->clone && check(rule, &o->offset_increment, o->offset_increment.bytes))
		return -1;
	if (check(rule, &o->zonerange, w->stride.window_bytes) ||
	    check(rule, &o->zoneskip, w->stride.step_bytes - w->stride.window_bytes))
		return -1;
	if (o->file_append && target_is_regular(&plan->files[file].target) &&
	    check_advising(rule, &o->file_append, w->regions[file].start, "a file whose size is "))
		return -1;
	if (o->offset.percent + o->offset_increment.percent > 0 &&
	    w->regions[file].start % rule->unit && check(rule, &o->offset_align, o->offset_align))
		return -1;
	if (check(rule, &o->offset, w->regions[file].start))
		return -1;
	if (check_advising(rule, NULL, traits->call_bytes,
			   pool_printf(rule->planner->pool, "%s=", traits->call_option ?: "")))
		return setting_blame(options_named_setting(o, traits->call_option),
				     rule->planner->err);
	return 0;
}

int plan_check_alignment(struct planner *planner, const struct plan *plan)
{
	const bool direct = planner->options->direct,
		   trims = workload_has(&plan->workload, DDIR_TRIM) || plan->verify.trim_percent;
	struct rule rule = { .planner = planner,
			     .needer = engine_is_remote(plan->engine) ? "the server"
				       : plan->engine->flags & ENGINE_PASSTHROUGH
					       ? "an NVMe command"
				       : direct ? "direct=1"
						: "a discard" };

	for (uint32_t i = 0;
	     i < plan->workload.file_count && !(plan->engine->flags & ENGINE_NO_FILES); i++) {
		const struct plan_file *file = &plan->files[i];
		const bool is_device = file->target.kind == TARGET_BLOCK_DEVICE;
		struct alignment alignment;

		if ((plan->engine->flags & ENGINE_RAW) && !is_device)
			return planner_fail(
				planner, &planner->options->ioengine,
				"%s is not a block device; for a file, use psync with direct=1",
				file->path);
		/* One file speaks for the others of its file system. */
		if (!(direct || (trims && is_device) || engine_is_remote(plan->engine)) ||
		    (i && file->target.device == file[-1].target.device))
			continue;
		alignment = direct_io_alignment(planner->pool, &file->target);
		rule.path = file->path;
		rule.read_unit = alignment.read_offset;
		rule.unit = plan_writes(plan) ? alignment.offset : alignment.read_offset;
		if (!plan->workload.trace && check_file(&rule, plan, i))
			return -1;
		rule.unit = direct ? alignment.memory : 1;
		if (check(&rule, &planner->options->iomem_align, planner->options->iomem_align))
			return -1;
	}
	return 0;
}
