/* fill_device: running out of space ends the writing, and is no error. */
#include <errno.h>

#include "run/worker.h"

bool full_ends_job(struct worker *w, int code)
{
	if (!w->plan->file.until_full || (code != ENOSPC && code != EDQUOT))
		return false;
	/* Closing a file may meet it again, and reading back must then go on. */
	if (!w->full) {
		w->full = w->stopping = true;
		w->slot->due_ns = 0;
	}
	return true;
}

bool full_ends_io(struct worker *w, const struct io_u *io_u)
{
	if (io_u->op.kind == OP_READ || !full_ends_job(w, (int)-io_u->result))
		return false;
	if (w->verifies && io_u->op.kind == OP_WRITE)
		w->slot->verify.written_bytes -= io_u->op.bytes + io_u->done_bytes;
	return true;
}

/* The stop may have cut off a block of reads that the trail had already given. */
static void rewind_trail(struct worker *w)
{
	struct verifier *v = &w->verifier;

	if (v->trail.writes == v->checks_issued)
		return;
	v->trail.writes = 0;
	source_init(&v->trail.source, &w->plan->workload, w->plan->ramp_ns, &w->pool);
	while (v->trail.writes < v->checks_issued)
		trail_fill(w, &v->trail, v->checks_issued - v->trail.writes);
}

void full_read_back(struct worker *w)
{
	if (!w->full || !w->plan->verify.reads_back || w->slot->failed)
		return;
	rewind_trail(w);
	w->verifier.writes_made = w->verifier.writes_issued;
	verifier_end_pass(w);
	w->source.ended = true;
	w->stopping = w->renewal_due = false;
	loop_run(w);
}
