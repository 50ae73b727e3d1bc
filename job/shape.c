/* Plans the pattern of a job's I/O: directions, block sizes, randomness and flushes. */
#include "job/planner.h"

/* bssplit and bsrange outrank bs, in whatever order they were written. */
static struct size_rule size_rule_for(const struct options *o, unsigned ddir)
{
	struct range range = o->bsrange[ddir].low ? o->bsrange[ddir]
						  : (struct range){ o->bs[ddir], o->bs[ddir] };

	if (o->bssplit[ddir].share_count)
		return o->bssplit[ddir];
	return (struct size_rule){
		.min = range.low,
		.max = round_down(range.high, range.low),
		.step = range.low,
	};
}

static unsigned ddirs_in_use(const struct options *o)
{
	const unsigned mixed = 1U << DDIR_READ | 1U << DDIR_WRITE;
	unsigned ddirs = o->rw & RW_DDIRS;

	if (ddirs == mixed && o->rwmixread % 100 == 0)
		return 1U << (o->rwmixread ? DDIR_READ : DDIR_WRITE);
	return ddirs;
}

static void plan_randomness(const struct options *o, struct workload *w)
{
	bool jumps = false;

	w->cover_once = !o->norandommap || o->random_generator == GENERATOR_LFSR;
	for_each_ddir(d) {
		w->random_percent[d] = (unsigned)o->percentage_random[d];
		w->align[d] = o->blockalign[d] ? o->blockalign[d] : w->sizes[d].min;
		if (!workload_has(w, d))
			continue;
		jumps |= w->random_percent[d] > 0;
		/* Blocks that are aligned to anything but their size cannot tile a file. */
		w->cover_once &= w->align[d] == w->sizes[d].min;
	}
	w->random = (o->rw & RW_RANDOM) && jumps;
	w->run_length = w->random ? max_u64((uint64_t)o->rw_modifier, 1) : 1;
	w->skip_bytes = o->rw & RW_RANDOM ? 0 : o->rw_modifier;
}

int plan_shape(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct setting *bs = options_setting(o, "bs");
	struct workload *w = &plan->workload;

	w->seed = derive_seed(derive_seed(planner->seed, SEED_WORKLOAD), o->random_generator);

	w->ddirs = ddirs_in_use(o);
	w->read_percent = (unsigned)o->rwmixread;
	for_each_ddir(d)
		w->sizes[d] = size_rule_for(o, d);
	/* In trimwrite each write follows a trim of the same blocks. */
	if (workload_has(w, DDIR_TRIM) && workload_has(w, DDIR_WRITE))
		w->sizes[DDIR_TRIM] = w->sizes[DDIR_WRITE];
	plan_randomness(o, w);

	w->file_order = o->file_service_type;
	w->ios_per_turn = max_u64(o->file_service_ios, 1);
	w->loops = max_u64(o->loops, 1);
	w->total_ios = o->number_ios ? mul_div(o->number_ios, w->loops, 1) : NEVER;
	w->endless = o->time_based && o->runtime_ns;
	w->repeat_each_pass = o->randrepeat && w->cover_once && !w->endless;
	if (bs && strpbrk(bs->value, "-:") && *bs->value != '(')
		planner_warn(
			planner, "bs",
			"this is one size for reads and one for writes; a range is written bsrange=");
	if (o->time_based && !o->runtime_ns)
		planner_warn(planner, "time_based", "has no effect without runtime");

	if (workload_has(w, DDIR_WRITE)) {
		w->fsync_period = o->fsync;
		w->fdatasync_period = o->fdatasync;
	}

	return 0;
}
