/* The loop's hook for the cmdprio options: each command's priority, and latency by priority. */
#include "run/worker/priorities.h"

void priorities_init(struct worker *w)
{
	w->prioritizes = w->plan->priority.per_command;
	w->priority_rng.state = w->plan->priority.seed;
	for (unsigned i = 0; i < w->plan->queue.depth; i++)
		w->io_us.all[i].io_u.ioprio = w->plan->process.ioprio;
}

void priorities_draw(struct worker *w, struct io_u *io_u)
{
	uint64_t draw = rng_below(&w->priority_rng, 100);

	io_u->ioprio = w->plan->process.ioprio;
	if (!op_is(io_u->op.kind, OPS_READ_WRITE))
		return;
	vec_for_each(share, &w->plan->priority.rules[io_u->op.kind].shares) {
		if (share->bytes && share->bytes != io_u->op.bytes)
			continue;
		if (draw < share->percent) {
			io_u->ioprio = share->ioprio;
			return;
		}
		draw -= share->percent;
	}
}

void priorities_account(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	const struct priority_rule *rule = &w->plan->priority.rules[io_u->op.kind];
	uint64_t ns = done_ns - (w->measure.lat_percentiles ? core_of(io_u)->start_ns
							    : core_of(io_u)->issue_ns);

	for (unsigned i = 0; i < rule->ioprio_count; i++) {
		if (rule->ioprios[i] != io_u->ioprio)
			continue;
		latency_add(&w->slot->counters.by_priority[io_u->op.kind][i], ns);
		histogram_add(&w->slot->counters.priority_histograms[io_u->op.kind][i], ns);
		return;
	}
}
