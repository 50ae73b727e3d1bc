/* What one worker counts. It is the only writer; the supervisor copies. */
#ifndef BRIO_STATS_COUNTERS_H
#define BRIO_STATS_COUNTERS_H

#include <string.h>

#include "lib/file_ops.h"
#include "stats/latency.h"
#include "stats/slow_ops.h"

/* In one direction of one job. */
#define MAX_PRIORITIES 16

/* Queue depths of 1, 2-3, 4-7, 8-15, 16-31, 32-63, and 64 or more. */
#define DEPTH_BANDS 7
/* Calls that moved 0, 1-4, 5-8, 9-16, 17-32, 33-64, and more than 64 operations. */
#define BATCH_BANDS 7

struct cpu_usage {
	uint128 user_ns, system_ns;
	uint64_t context_switches;
	uint64_t major_faults, minor_faults;
};

#define LATE_NS (10 * NS_PER_MS)

struct ddir_counters {
	uint64_t ios, bytes;
	uint64_t slow_ns; /* a longer I/O may be a new maximum, one of the slowest, or a pause */
	struct latency clat, lat, slat, scheduled;
	uint64_t late_ios; /* started more than LATE_NS after their schedule */
	uint64_t short_ios;
};

struct ddir_histograms {
	struct histogram clat, lat, slat, scheduled;
};

/* Syncs that always take long must not crowd out the pauses of I/Os. */
enum {
	PAUSES_IN_IO,
	PAUSES_IN_SYNC,
	PAUSE_LISTS
};

/* Of one kind of operation under file_ops. Each is counted in its direction too. */
struct file_op_counters {
	uint64_t count, errors, bytes;
	struct latency lat, scheduled;
};

/* Any status that finds no room is counted under the last. */
#define MOST_STATUSES 32

/* Of a server's answers, in the order in which each status first came. */
struct reply_counters {
	struct status_count {
		uint64_t status, count;
	} statuses[MOST_STATUSES];
	uint64_t retries;
	struct latency first_byte; /* of those that were not retried */
};

struct counters {
	struct ddir_counters ddir[DDIR_COUNT];
	uint64_t depths[DEPTH_BANDS];
	uint64_t submits[BATCH_BANDS], completes[BATCH_BANDS];
	uint64_t calls; /* only where the engine cuts an I/O into several */
	uint64_t sync_ios, slow_sync_ns;
	struct latency sync;
	uint64_t failed_ios[DDIR_COUNT];
	struct cpu_usage cpu;
	uint64_t target_misses; /* I/Os that took longer than latency_target */
	uint64_t suspended_ns;	/* by Ctrl-Z or SIGSTOP; an estimate */
	uint64_t untimed_ios;	/* in flight during a suspension */
	struct slow_ops slowest, pauses[PAUSE_LISTS];
	struct file_op_counters file_ops[FILE_OP_COUNT];
	struct reply_counters replies;
	struct zone_op_counters {
		uint64_t count;
		struct latency lat;
	} zone_ops[2]; /* resets, and finishes */
	/* Of reads and writes under the cmdprio options, in step with the plan's priorities. */
	struct latency by_priority[2][MAX_PRIORITIES];

	/* Pages of these are touched only by the jobs that use them. */
	struct ddir_histograms histograms[DDIR_COUNT];
	struct histogram sync_histogram, first_byte_histogram, zone_op_histograms[2];
	union { /* no job has both */
		struct histogram priority_histograms[2][MAX_PRIORITIES];
		struct {
			struct histogram file_op_histograms[FILE_OP_COUNT];
			struct histogram scheduled_file_op_histograms[FILE_OP_COUNT];
		};
	};
};

static inline void replies_add(struct counters *counters, unsigned status, uint64_t first_byte_ns,
			       bool is_retried)
{
	struct status_count *row = counters->replies.statuses;

	while (row->count && row->status != status &&
	       row < &counters->replies.statuses[MOST_STATUSES - 1])
		row++;
	row->status = status;
	row->count++;
	counters->replies.retries += is_retried;
	if (is_retried)
		return;
	latency_add(&counters->replies.first_byte, first_byte_ns);
	histogram_add(&counters->first_byte_histogram, first_byte_ns);
}

/* Empties the histograms of the priorities that were used. */
static inline void forget_priorities(struct counters *counters)
{
	for (unsigned d = DDIR_READ; d <= DDIR_WRITE; d++)
		for (unsigned i = 0; i < MAX_PRIORITIES; i++)
			if (counters->by_priority[d][i].count)
				memset(&counters->priority_histograms[d][i], 0,
				       sizeof(struct histogram));
}

static ALWAYS_INLINE unsigned depth_band(unsigned depth)
{
	return (unsigned)min_u64(log2_floor(depth), DEPTH_BANDS - 1);
}

static ALWAYS_INLINE unsigned batch_band(unsigned count)
{
	if (likely(count - 1 < 4))
		return 1;
	return count ? (unsigned)min_u64(log2_floor(count - 1), BATCH_BANDS - 1) : 0;
}

#endif
