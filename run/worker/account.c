/* Accounts for slow I/Os, flushes and zone operations. */
#include "run/worker/account.h"

#include "run/worker/suspension.h"

/* Returns the latency up to which the next such operation is of no interest. */
static uint64_t note_slow_op(struct counters *counters, const struct io_u *io_u, uint64_t ns,
			     struct latency *latency, unsigned pause_list)
{
	const struct slow_op op = { core_of(io_u)->start_ns, ns,
				    io_u->op.offset,	     io_u->op.bytes,
				    io_u->op.file,	     io_u->op.kind,
				    io_u->op.file_op,	     io_u->op.entry_kind };

	latency->max_ns = max_u64(latency->max_ns, ns);
	slow_ops_add(&counters->slowest, &op);
	if (ns >= LEAST_PAUSE_NS)
		slow_ops_add_pause(&counters->pauses[pause_list], &op);
	return min_u64(min_u64(latency->max_ns, slow_ops_floor_ns(&counters->slowest)),
		       LEAST_PAUSE_NS - 1);
}

/* One comparison leads here for a maximum, the slowest, a pause and a suspension alike. */
void account_slow_io(struct worker *w, const struct io_u *io_u, uint64_t done_ns)
{
	struct ddir_counters *counters = &w->slot->counters.ddir[io_u->op.kind];

	if (suspension_excludes(w, core_of(io_u)->start_ns, done_ns))
		return;
	counters->slow_ns =
		note_slow_op(&w->slot->counters, io_u, done_ns - core_of(io_u)->start_ns,
			     total_latency(counters, w->features), PAUSES_IN_IO);
	account_times(w, counters, io_u, done_ns, w->features | HOOKS);
}

/* Some file systems flush inside the submit call, so a flush is timed from its start. */
void account_flush(struct worker *w, const struct io_u *io_u, uint64_t done_ns, bool timed)
{
	struct counters *counters = &w->slot->counters;
	const uint64_t ns = done_ns - core_of(io_u)->start_ns;

	counters->sync_ios++;
	if (!timed)
		return;
	if (unlikely(ns > counters->slow_sync_ns)) {
		if (suspension_excludes(w, core_of(io_u)->start_ns, done_ns))
			return;
		counters->slow_sync_ns =
			note_slow_op(counters, io_u, ns, &counters->sync, PAUSES_IN_SYNC);
	}
	latency_add_within_max(&counters->sync, ns);
	histogram_add(&counters->sync_histogram, ns);
}

void account_zone_op(struct worker *w, const struct io_u *io_u, uint64_t done_ns, bool timed)
{
	const unsigned index = io_u->op.kind == OP_FINISH_ZONE;
	struct zone_op_counters *counters = &w->slot->counters.zone_ops[index];
	const uint64_t ns = done_ns - core_of(io_u)->start_ns;

	counters->count++;
	if (!timed || suspension_excludes(w, core_of(io_u)->start_ns, done_ns))
		return;
	note_slow_op(&w->slot->counters, io_u, ns, &counters->lat, PAUSES_IN_SYNC);
	latency_add_within_max(&counters->lat, ns);
	histogram_add(&w->slot->counters.zone_op_histograms[index], ns);
}
