/* Plans what a job's writes carry. */
#include "job/planner.h"

void plan_payload(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct payload_params *payload = &plan->payload;
	bool is_fixed = o->zero_buffers || o->buffer_pattern.length;

	payload->seed = derive_seed(planner->seed, SEED_PAYLOAD);
	payload->filler = (struct filler){ is_fixed ? 100 : 0, 0, o->buffer_pattern };
	if (is_fixed) {
		if (o->scramble_buffers && options_setting(o, "scramble_buffers") &&
		    !o->buffer_pattern.length)
			payload->change = PAYLOAD_SCRAMBLED;
	} else if (o->refill_buffers) {
		payload->change = PAYLOAD_REFILLED;
	} else if (o->scramble_buffers) {
		payload->change = PAYLOAD_SCRAMBLED;
	}
}
