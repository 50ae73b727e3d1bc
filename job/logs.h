/* The logs that a job keeps: its options, and what the plan makes of them. */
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

struct log_options {
	const char *write_bw_log, *write_iops_log, *write_lat_log, *write_hist_log;
	bool per_job_logs;
	uint64_t bwavgtime, iopsavgtime;
	uint64_t entries, avg_msec, hist_msec, hist_coarseness;
	unsigned window_value;
	bool offset, prio, issue_time;
	const cpu_set_t *compression_cpus;
	bool store_compressed;
	bool alternate_epoch;
	int64_t alternate_epoch_clock_id;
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
	const char *bandwidth[DDIR_COUNT];
};

struct command;
struct error;
struct plan;
struct plan_set;
struct planner;

/* Comes after the plan's measure policy, whose sampling windows it sets. */
int plan_logs(struct planner *planner, struct plan *plan);

struct run_logs run_logs_of(const struct command *command);

/* Fails if a log could not be created, or would destroy something. Changes no file. */
int logs_check_paths(const struct plan_set *set, const struct command *command, struct error *err);

#endif
