/* Adds a completed operation to the job's counters. What is rare is in account.c. */
#ifndef BRIO_RUN_WORKER_ACCOUNT_H
#define BRIO_RUN_WORKER_ACCOUNT_H

#include "run/worker/loop.h"
#include "run/worker/tree/calls.h"

void account_slow_io(struct worker *w, const struct io_u *io_u, uint64_t done_ns);
void account_flush(struct worker *w, const struct io_u *io_u, uint64_t done_ns, bool timed);
void account_zone_op(struct worker *w, const struct io_u *io_u, uint64_t done_ns, bool timed);

/* From start to done. A blocking I/O has one latency, which is kept as clat and reported as lat. */
static ALWAYS_INLINE struct latency *total_latency(struct ddir_counters *counters,
						   const unsigned features)
{
	return features & QUEUED ? &counters->lat : &counters->clat;
}

/* The maximum of the total latency is up to date already. */
static ALWAYS_INLINE void account_times(struct worker *w, struct ddir_counters *counters,
					const struct io_u *io_u, uint64_t done_ns,
					const unsigned features)
{
	struct ddir_histograms *histograms = &w->slot->counters.histograms[io_u->op.kind];
	const uint64_t total_ns = done_ns - core_of(io_u)->start_ns,
		       clat_ns = done_ns - core_of(io_u)->issue_ns;

	latency_add_within_max(total_latency(counters, features), total_ns);
	if (features & QUEUED) {
		latency_add(&counters->clat, clat_ns);
		latency_add(&counters->slat, total_ns - clat_ns);
	}
	histogram_add(&histograms->clat, features & QUEUED ? clat_ns : total_ns);
	if (features & TREE)
		tree_account_time(w, io_u, total_ns);
	if (features & HOOKS)
		for_each_hook(hook, w->hooks.timed)
			(*hook)(w, io_u, done_ns);
}

static ALWAYS_INLINE void account(struct worker *w, const struct io_u *io_u, uint64_t done_ns,
				  const unsigned features)
{
	struct ddir_counters *counters = &w->slot->counters.ddir[io_u->op.kind];

	/* Without this, gcc computes the address again after each branch. */
	if ((features & QUEUED) && (features & TIMED))
		__asm__("" : "+r"(counters));
	counters->ios++;
	counters->bytes += io_u->op.bytes;
	if (!(features & TIMED))
		return;
	if (unlikely(done_ns - core_of(io_u)->start_ns > counters->slow_ns))
		account_slow_io(w, io_u, done_ns);
	else
		account_times(w, counters, io_u, done_ns, features);
}

#endif
