/* Plans the pattern of a job's I/O: directions, block sizes, randomness and flushes. */
#include <inttypes.h>

#include "job/plan/planner.h"
#include "workload/sizes.h"

/* bssplit and bsrange outrank bs, in whatever order they were written. */
static struct size_rule size_rule_for(const struct options *o, unsigned ddir)
{
	struct range range = o->bsrange[ddir].low ? o->bsrange[ddir]
						  : (struct range){ o->bs[ddir], o->bs[ddir] };

	if (o->bssplit[ddir].share_count)
		return o->bssplit[ddir];
	return (struct size_rule){
		.min = range.low,
		.max = o->bs_unaligned ? range.high : round_down(range.high, range.low),
		.step = o->bs_unaligned && range.high > range.low ? 1 : range.low,
	};
}

static void plan_randomness(const struct options *o, struct workload *w)
{
	bool jumps = false;

	w->cover_once = (!o->norandommap || o->random_generator == GENERATOR_LFSR) &&
			o->random_distribution->kind == DISTRIBUTION_UNIFORM;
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
	w->runs_in_place = o->rw_sequencer && w->run_length > 1;
	if (w->random)
		memcpy(w->distributions, o->random_distribution, sizeof(w->distributions));
	if (w->distributions->kind == DISTRIBUTION_SEQUENCE)
		w->sequence = o->random_sequence;
}

/* The sizes for reads then serve the I/Os that follow on, and those for writes the random ones. */
static void assign_sizes_by_jump(const struct options *o, struct workload *w)
{
	const struct size_rule following = w->sizes[DDIR_READ], jumping = w->sizes[DDIR_WRITE];
	bool follows = !(o->rw & RW_RANDOM) || o->rw_modifier > 1, jumps = false;
	struct size_rule all;

	for_each_ddir(d) {
		follows |= workload_has(w, d) && o->percentage_random[d] < 100;
		jumps |= workload_has(w, d) && o->percentage_random[d] && (o->rw & RW_RANDOM);
	}
	all = jumps ? jumping : following;
	w->sizes_by_jump = follows && jumps;
	if (w->sizes_by_jump) {
		w->jump_sizes[false] = following;
		w->jump_sizes[true] = jumping;
		all = (struct size_rule){
			min_u64(following.min, jumping.min), max_u64(following.max, jumping.max),
			.step = gcd(size_rule_unit(&following), size_rule_unit(&jumping))
		};
	}
	for_each_ddir(d)
		w->sizes[d] = all;
}

static int plan_stride(struct planner *planner, struct workload *w)
{
	const struct options *o = planner->options;
	const uint64_t window = o->zonerange ? o->zonerange : o->zonesize;

	if (o->zonemode == ZONEMODE_ZBD)
		return 0;
	if (!options_are_strided(o)) {
		if (window || o->zoneskip)
			planner_warn(planner,
				     o->zonesize    ? &o->zonesize
				     : o->zonerange ? &o->zonerange
						    : &o->zoneskip,
				     "has no effect without zonemode=strided");
		return 0;
	}
	if (!window)
		return planner_fail(planner, &o->zonemode, "this needs zonesize or zonerange");
	w->stride =
		(struct stride){ window, o->zonesize ? o->zonesize : window, window + o->zoneskip };
	return 0;
}

int plan_shape(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct setting *bs = options_setting(o, &o->bs);
	struct workload *w = &plan->workload;

	w->seed = derive_seed(derive_seed(planner->seed, SEED_WORKLOAD), o->random_generator);

	w->ddirs = o->rw & RW_DDIRS;
	if (w->ddirs == (1U << DDIR_READ | 1U << DDIR_WRITE) && o->rwmixread % 100 == 0)
		w->ddirs = 1U << (o->rwmixread ? DDIR_READ : DDIR_WRITE);
	w->read_percent = (unsigned)o->rwmixread;
	for_each_ddir(d)
		w->sizes[d] = size_rule_for(o, d);
	if (o->bs_is_seq_rand)
		assign_sizes_by_jump(o, w);
	/* In trimwrite each write follows a trim of the same blocks. */
	if (workload_has(w, DDIR_TRIM) && workload_has(w, DDIR_WRITE))
		w->sizes[DDIR_TRIM] = w->sizes[DDIR_WRITE];
	plan_randomness(o, w);

	w->file_order = o->file_service_type;
	w->file_distribution =
		w->file_order == FILES_SKEWED ? o->file_distribution : (struct distribution){ 0 };
	w->ios_per_turn = max_u64(o->file_service_ios, 1);
	w->loops = max_u64(o->loops, 1);
	w->total_ios = o->number_ios ? mul_div(o->number_ios, w->loops, 1) : NEVER;
	w->endless = o->time_based && o->runtime_ns;
	/* One pass may hold too few large I/Os to keep the mix if it were repeated. */
	w->repeat_each_pass =
		o->randrepeat && w->cover_once && !w->endless && !sizes_differ_by_ddir(w);
	if (bs && strpbrk(bs->value, "-:") && *bs->value != '(')
		planner_warn(
			planner, &o->bs,
			"this is one size for reads and one for writes; a range is written bsrange=");
	if (o->bssplit_has_range)
		planner_warn(planner, &o->bssplit,
			     "only the lower end of a range is used, as in fio");
	if (o->random_sequence.advances && o->random_distribution->kind != DISTRIBUTION_SEQUENCE)
		planner_warn(planner, &o->random_sequence.advances,
			     "has no effect without random_distribution=sequence");
	if (o->time_based && !o->runtime_ns)
		planner_warn(planner, &o->time_based, "has no effect without runtime");

	if (workload_has(w, DDIR_WRITE)) {
		w->fsync_period = o->fsync;
		w->fdatasync_period = o->fdatasync;
	}

	return plan_stride(planner, w);
}

int plan_check_distribution(struct planner *planner, const struct plan *plan)
{
	const struct workload *w = &plan->workload;
	uint64_t largest = 0;

	for (uint32_t i = 0; i < w->file_count; i++)
		largest = max_u64(largest, w->regions[i].bytes);
	for (unsigned i = 0; i < w->sequence.count; i++)
		if (w->sequence.blocks[i] >= largest / workload_smallest_io(w))
			return planner_fail(planner, &planner->options->random_distribution,
					    "there is no block %" PRIu64 ": the job has %" PRIu64
					    " blocks, numbered from 0",
					    w->sequence.blocks[i],
					    largest / workload_smallest_io(w));
	for_each_ddir(d) {
		const struct distribution *zoned = &w->distributions[d];
		double bytes = 0;

		for (unsigned i = 0;
		     zoned->kind == DISTRIBUTION_ZONED_ABSOLUTE && i < zoned->range_count; i++)
			bytes += zoned->ranges[i].extent;
		if (workload_has(w, d) && bytes > (double)largest)
			return planner_fail(planner, &planner->options->random_distribution,
					    "the zones take %.0f bytes, and the job has %.0f",
					    bytes, (double)largest);
	}
	return 0;
}
