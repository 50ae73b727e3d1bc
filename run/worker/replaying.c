/* Keeps a replay to its trace's times. An I/O that starts late does not move the ones after it. */
#include "run/worker/worker.h"

void replay_wait(struct worker *w, const struct op *op)
{
	uint64_t until_ns;

	if (!op->offset) {
		w->replay_start_ns = clock_now(&w->clock);
		return;
	}
	until_ns = add_saturating(w->replay_start_ns, op->offset);
	/* The loop ends a ramp between two blocks of operations, which a wait could put off. */
	if (w->ramping && !w->plan->workload.endless && until_ns > w->alarm_ns) {
		pace_pause_until(w, w->alarm_ns);
		if (!w->stopping)
			worker_end_ramp(w);
	}
	if (until_ns > w->now_ns)
		pace_pause_until(w, until_ns);
}

void replay_finish(struct worker *w)
{
	const struct source *sources[] = { w->source, w->verifier.read_back.last.stream.source };

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (sources[i] && sources[i]->error && !w->slot->failed)
			worker_fail(w, sources[i]->error);
}
