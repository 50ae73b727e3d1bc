/* Short transfers, errors, and running out of space under fill_device. */
#ifndef BRIO_RUN_WORKER_IO_ERRORS_H
#define BRIO_RUN_WORKER_IO_ERRORS_H

#include "run/worker/loop.h"

enum outcome {
	IO_COMPLETE,
	IO_RESUBMITTED,
	IO_FAILED,
};

/* For an I/O whose result is not its length: continues it, or applies the error policy. */
enum outcome io_settle(struct worker *w, struct io_u *io_u);

/* Counts an error that the job may pass over, or else ends the job with it. */
void worker_error(struct worker *w, enum error_class kind, const struct error *err);
/* Whether this error is the end that fill_device waits for. If so, the loop stops. */
bool full_ends_job(struct worker *w, int code);

/* The engine gave it up because the job was stopped. */
static inline bool io_was_cancelled(const struct worker *w, const struct io_u *io_u)
{
	return io_u->result == -ECANCELED && (w->slot->stop || *w->outer_stop);
}

#endif
