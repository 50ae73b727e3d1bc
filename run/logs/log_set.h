/* The logs of one job, or those of the run: what the supervisor and their writer both see. */
#ifndef BRIO_RUN_LOGS_LOG_SET_H
#define BRIO_RUN_LOGS_LOG_SET_H

#include "lib/byte_queue.h"
#include "run/arena.h"
#include "run/logs/log_row.h"

/* The limit on the rows that wait for a stalled file. */
#define MOST_PENDING_BYTES (256 * MIB)

/* In shared memory. */
struct log_set {
	const struct log_policy *policy;
	struct arena *arena;
	struct slot *slot; /* its job's; for the run's logs, the log process's */
	bool has_slat;
	uint64_t epoch_skew_ns; /* the epoch's clock less the monotonic one, which may wrap */

	_Atomic uint64_t busy_since_ns; /* in an open, a write or a close; otherwise 0 */
	_Atomic unsigned busy_file;
	_Atomic bool done;	      /* every row is written, and the files are closed */
	_Atomic bool failing, failed; /* set before and after the error */
	struct error error;

	/* The supervisor's own. */
	struct log_process *log_process;
	uint32_t index; /* among the log process's */
	bool finishing;
	struct overdue_call overdue_call;
};

/* Each records the failure and wakes the supervisor. The first error is kept. */
void log_set_fail(struct log_set *log_set, const struct error *err);
void log_set_fail_file(struct log_set *log_set, unsigned file, int code);

/* What a job's logs show for the time at which it began measuring. */
uint64_t log_set_origin_ms(const struct log_set *log_set);

/* In at most LOG_ROW_BYTES each. Returns the end. */
static inline char *log_set_encode(const struct log_set *log_set, char *to,
				   const struct log_row *rows, size_t count)
{
	return (log_set->policy->compresses ? log_rows_pack : log_rows_print)(to, rows, count);
}

#endif
