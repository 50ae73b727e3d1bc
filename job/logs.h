/* The logs that a job keeps: their kinds, and its policy. */
#ifndef BRIO_JOB_LOGS_H
#define BRIO_JOB_LOGS_H

#include <sched.h>
#include <time.h>

#include "lib/base.h"

#define MAX_LOG_WINDOW_MS UINT32_MAX
#define MAX_LOG_ENTRIES (64 * MIB)

enum log_kind {
	LOG_BW,
	LOG_IOPS,
	LOG_SLAT,
	LOG_CLAT,
	LOG_LAT,
	LOG_HIST, /* the kinds before it share one form of row */
	LOG_KINDS
};

enum window_value {
	WINDOW_AVERAGE,
	WINDOW_MAXIMUM,
	WINDOW_BOTH,
};

/* The columns that a row has beyond the usual five. The values are those of fio's .fz files. */
#define COLUMN_ISSUE_TIME (1U << 28)
#define COLUMN_MAXIMUM (1U << 29)
#define COLUMN_FULL_PRIORITY (1U << 30)
#define COLUMN_OFFSET (1U << 31)

/* Zeroed, it keeps no log. */
struct log_policy {
	const char *paths[LOG_KINDS]; /* NULL for a log that is not kept */
	bool appends, compresses;
	uint32_t columns;
	uint64_t ring_entries; /* a power of two if each I/O is logged, and otherwise 0 */
	uint64_t window_ns;    /* 0 unless windows are logged */
	enum window_value window_value;
	bool tracks_maxima;
	uint64_t hist_window_ns; /* 0 unless histograms are logged */
	unsigned hist_coarseness;
	bool has_epoch;
	clockid_t epoch_clock;
	const cpu_set_t *writer_cpus; /* NULL for any */
};

/* The logs of the whole run. NULL for one that is not kept. */
struct run_logs {
	const char *intervals;
	struct line_stream *interval_stream; /* in place of that file */
	uint64_t interval_ns;		     /* 0 for no lines */
	bool appends;			     /* an earlier run of the command began them */
	const char *bandwidth[DDIR_COUNT];
};

#endif
