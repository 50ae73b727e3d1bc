/* Refuses, before any I/O, sizes and offsets that direct I/O or a discard would fail on. */
#include <inttypes.h>

#include "job/planner.h"
#include "sys/geometry.h"

struct rule {
	const struct planner *planner;
	const char *path;
	const char *needer;
	uint64_t unit;
};

static int check(const struct rule *rule, const char *option, uint64_t value)
{
	if (value % rule->unit == 0)
		return 0;
	return fail_option(rule->planner->options, option, rule->planner->err,
			   "%s %" PRIu64 " is not a multiple of %" PRIu64
			   ", which %s needs on %s; try %s=%" PRIu64,
			   option, value, rule->unit, rule->needer, rule->path, option,
			   round_up(value, rule->unit));
}

static int check_sizes(const struct rule *rule, const struct workload *w, unsigned ddir)
{
	const struct options *o = rule->planner->options;
	const struct size_rule *sizes = &w->sizes[ddir];
	const char *option = sizes->share_count	    ? "bssplit"
			     : o->bsrange[ddir].low ? "bsrange"
						    : "bs";

	for (unsigned i = 0; i < sizes->share_count; i++)
		if (check(rule, option, sizes->shares[i].bytes))
			return -1;
	if (check(rule, option, sizes->min) || check(rule, option, sizes->step))
		return -1;
	return w->random ? check(rule, "ba", w->align[ddir]) : 0;
}

static int check_file(const struct rule *rule, const struct plan *plan, uint32_t file)
{
	const struct options *o = rule->planner->options;
	const struct workload *w = &plan->workload;

	for_each_ddir(d)
		if (workload_has(w, d) && check_sizes(rule, w, d))
			return -1;
	if (w->skip_bytes % (int64_t)rule->unit)
		return fail_option(o, "rw", rule->planner->err,
				   "the skip is not a multiple of %" PRIu64
				   ", which %s needs on %s",
				   rule->unit, rule->needer, rule->path);
	if (plan->clone && check(rule, "offset_increment", o->offset_increment.bytes))
		return -1;
	return check(rule, "offset", w->regions[file].start) ||
			       check(rule, "raw_split", o->engine.raw_split)
		       ? -1
		       : 0;
}

int plan_check_alignment(struct planner *planner, const struct plan *plan)
{
	const bool direct = planner->options->direct,
		   trims = workload_has(&plan->workload, DDIR_TRIM);
	struct rule rule = { .planner = planner, .needer = direct ? "direct=1" : "a discard" };

	for (uint32_t i = 0;
	     i < plan->workload.file_count && !(plan->engine->flags & ENGINE_NO_FILES); i++) {
		const struct plan_file *file = &plan->files[i];
		const bool is_device = file->target.kind == TARGET_BLOCK_DEVICE;
		struct alignment alignment;

		if ((plan->engine->flags & ENGINE_RAW) && !is_device)
			return fail_option(
				planner->options, "ioengine", planner->err,
				"%s is not a block device; for a file, use psync with direct=1",
				file->path);
		/* One file speaks for the others of its file system. */
		if (!(direct || (trims && is_device)) ||
		    (i && file->target.device == file[-1].target.device))
			continue;
		alignment = direct_io_alignment(planner->pool, file->path, &file->target);
		rule.path = file->path;
		rule.unit = alignment.offset;
		if (check_file(&rule, plan, i))
			return -1;
		rule.unit = direct ? alignment.memory : 1;
		if (check(&rule, "iomem_align", planner->options->iomem_align))
			return -1;
	}
	return 0;
}
