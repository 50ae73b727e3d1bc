/* Plans what a job's writes carry. */
#include "job/plan/planner.h"

int plan_payload(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct payload_params *payload = &plan->payload;
	uint64_t blocks =
		workload_region_bytes(&plan->workload) / plan->workload.sizes[DDIR_WRITE].min;
	bool compresses = options_setting(o, &o->buffer_compress_percentage);
	bool is_fixed = (o->zero_buffers || o->buffer_pattern.length) && !compresses;
	bool asks_to_scramble = o->scramble_buffers && options_setting(o, &o->scramble_buffers);

	if (o->dedupe_global && o->dedupe_mode != DEDUPE_WORKING_SET)
		return planner_fail(planner, &o->dedupe_global,
				    "this needs dedupe_mode=working_set");
	payload->seed = derive_seed(planner->seed, SEED_PAYLOAD);
	payload->filler = (struct filler){
		.fixed_percent = is_fixed ? 100 : (unsigned)o->buffer_compress_percentage,
		.chunk_bytes = o->buffer_compress_chunk,
		.pattern = o->buffer_pattern,
	};
	payload->dedupe = (struct dedupe){ (unsigned)o->dedupe_percentage, .seed = payload->seed,
					   .sharer_count = 1,
					   .shared = o->dedupe_global && o->dedupe_percentage };
	if (o->dedupe_mode == DEDUPE_WORKING_SET)
		payload->dedupe.working_set =
			max_u64(mul_div(blocks, o->dedupe_working_set_percentage, 100), 1);
	if (payload->filler.fixed_percent == 100)
		payload->change = asks_to_scramble && !o->buffer_pattern.length ? PAYLOAD_SCRAMBLED
										: PAYLOAD_UNCHANGED;
	else if (o->refill_buffers || compresses || o->dedupe_percentage)
		payload->change = PAYLOAD_REFILLED;
	else
		payload->change = o->scramble_buffers ? PAYLOAD_SCRAMBLED : PAYLOAD_UNCHANGED;
	return 0;
}

void plans_share_working_sets(struct plan_set *set)
{
	unsigned count = 0;
	uint64_t seed = 0;

	vec_for_each(plan, &set->plans) {
		if (!plan->payload.dedupe.shared)
			continue;
		seed = count ? seed : plan->payload.dedupe.seed;
		plan->payload.dedupe.seed = seed;
		plan->payload.dedupe.sharer = count++;
	}
	vec_for_each(plan, &set->plans)
		if (plan->payload.dedupe.shared)
			plan->payload.dedupe.sharer_count = count;
}
