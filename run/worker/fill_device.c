/* fill_device: running out of space ends the writing, and is no error. */
#include <errno.h>

#include "run/worker/worker.h"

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
		w->verifier.counters->written_bytes -= io_u->op.bytes + io_u->done_bytes;
	return true;
}

void full_read_back(struct worker *w)
{
	if (w->full && w->plan->verify.reads_back && !w->slot->failed)
		verifier_read_rest(w);
}
