/* The tables of fields. The rows of saved fields are in the order of their keys in the report. */
#include "result/fields.h"

/* clang-format off */
#define MEMBER(name) (((STRUCT *)0)->name)
#define KIND(value)                                                                                \
	_Generic(value, int: FIELD_COUNT, unsigned: FIELD_COUNT, uint16_t: FIELD_COUNT,            \
		 uint64_t: FIELD_COUNT, uint128: FIELD_COUNT, bool: FIELD_BOOL,                    \
		 double: FIELD_REAL, const char *: FIELD_TEXT, default: FIELD_OTHER)
#define FIELD(name, items, key, kind, storage, merge, fields)                                      \
	{ key, offsetof(STRUCT, name), sizeof(__typeof__(MEMBER(name))) / (items), items, kind,    \
	  storage, MERGE_##merge, fields }
#define KEYED(name, key, storage, merge) FIELD(name, 1, key, KIND(MEMBER(name)), storage, merge, NULL)
#define ROW(name, storage, merge) KEYED(name, #name, storage, merge)
#define ARRAY(name, key, storage, merge)                                                           \
	FIELD(name, ARRAY_SIZE(MEMBER(name)), key, KIND(*MEMBER(name)), storage, merge, NULL)
#define NESTED(name, fields, merge) FIELD(name, 1, #name, FIELD_STRUCT, SENT, merge, fields)
#define END { .item_bytes = sizeof(STRUCT) }

#define STRUCT struct latency_result
const struct field latency_fields[] = {
	ROW(sums.count, IMPORTED, NONE), /* latency_merge() merges the sums */
	ROW(sums.max_ns, IMPORTED, NONE),
	ROW(sums.inverted_min_ns, IMPORTED, NONE),
	ROW(sums.sum_high, IMPORTED, NONE),
	KEYED(sums.sum_ns, "sum_ns", SENT, NONE),
	KEYED(sums.sum_squares, "sum_squares", SENT, NONE),
	ROW(histogram, IMPORTED, NONE),
	ROW(show_percentiles, SENT, MAX),
	ROW(stated, IMPORTED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct sampled_rate
static const struct field rate_fields[] = {
	ROW(samples, IMPORTED, SUM),
	ROW(min, SENT, WEIGHTED_SUM),
	ROW(max, SENT, WEIGHTED_SUM),
	ROW(mean, SENT, WEIGHTED_SUM),
	ROW(stddev, SENT, WEIGHTED_DEVIATION),
	END
};

#undef STRUCT
#define STRUCT struct priority_result
static const struct field priority_fields[] = {
	ROW(ioprio, IMPORTED, LAST),
	NESTED(latency, latency_fields, LATENCY),
	END
};

#undef STRUCT
#define STRUCT struct ddir_result
const struct field direction_fields[] = {
	ROW(bytes, IMPORTED, SUM),
	ROW(ios, SENT, SUM),
	ROW(short_ios, IMPORTED, SUM),
	ROW(failed_ios, SENT, SUM),
	ROW(runtime_ns, IMPORTED, NONE),
	NESTED(slat, latency_fields, LATENCY),
	NESTED(clat, latency_fields, LATENCY),
	NESTED(lat, latency_fields, LATENCY),
	NESTED(scheduled, latency_fields, LATENCY),
	NESTED(sampled_bytes, rate_fields, FIELDS),
	NESTED(sampled_ios, rate_fields, FIELDS),
	FIELD(priorities, 1, "priorities", FIELD_LIST, SENT, PRIORITIES, priority_fields),
	ROW(priorities_of_lat, IMPORTED, NONE),
	ROW(timeline, IMPORTED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct report_style
const struct field style_fields[] = {
	ROW(kb_base, SENT, NONE),
	KEYED(significant_figures, "figures", SENT, NONE),
	ROW(directions, SENT, NONE),
	ROW(in_bits, SENT, NONE),
	ROW(percentile_count, IMPORTED, NONE),
	ARRAY(percentiles, "percentiles", SENT, NONE),
	END
};

#undef STRUCT
#define STRUCT struct job_result
const struct field job_fields[] = {
	ROW(name, IMPORTED, FIRST),
	ROW(host, IMPORTED, FIRST),
	ROW(description, IMPORTED, FIRST),
	ROW(options, IMPORTED, LAST), /* as in fio */
	NESTED(style, style_fields, FIRST),
	ROW(group, IMPORTED, FIRST),
	ROW(job_count, IMPORTED, SUM),
	ROW(iodepth, IMPORTED, FIRST),
	ROW(goal.target_ns, IMPORTED, FIRST),
	KEYED(goal.window_ns, "window_ns", SENT, FIRST),
	KEYED(goal.missed_percent, "missed_percent", SENT, FIRST),
	ROW(pid, SENT, FIRST),
	ROW(moves_no_data, IMPORTED, MAX),
	ROW(error, IMPORTED, FIRST_SET),
	ROW(error_text, IMPORTED, FIRST_SET),
	ROW(counts_errors, IMPORTED, MAX),
	ROW(total_errors, SENT, SUM),
	ROW(first_error, SENT, FIRST_SET),
	ROW(start_epoch_ms, IMPORTED, FIRST),
	ROW(start_ns, SENT, NONE),
	ROW(end_ns, SENT, MAX),
	ROW(eta_sec, SENT, MAX),
	ROW(busy_ns, SAVED, SUM),
	KEYED(cpu.user_ns, "user_ns", SAVED, SUM),
	KEYED(cpu.system_ns, "kernel_ns", SAVED, SUM),
	ROW(cpu.context_switches, IMPORTED, SUM),
	ROW(cpu.major_faults, IMPORTED, SUM),
	ROW(cpu.minor_faults, IMPORTED, SUM),
	ROW(steady, IMPORTED, FIRST),
	FIELD(ddir, RESULT_DDIRS, "directions", FIELD_STRUCT, SENT, DIRECTION, direction_fields),
	ROW(sync_ios, IMPORTED, SUM),
	NESTED(sync, latency_fields, LATENCY),
	ARRAY(depths, "queued", SAVED, SUM),
	ARRAY(submits, "submitted", SAVED, SUM),
	ARRAY(completes, "reaped", SAVED, SUM),
	END
};

#undef STRUCT
#define STRUCT struct disk_result
#define DISK_FIGURES(prefix, write_merges)                                                         \
	KEYED(ios[DDIR_READ], prefix "read_ios", SAVED, SUM),                                      \
	KEYED(ios[DDIR_WRITE], prefix "write_ios", SAVED, SUM),                                    \
	KEYED(sectors[DDIR_READ], prefix "read_sectors", SAVED, SUM),                              \
	KEYED(sectors[DDIR_WRITE], prefix "write_sectors", SAVED, SUM),                            \
	KEYED(merges[DDIR_READ], prefix "read_merges", SAVED, SUM),                                \
	KEYED(merges[DDIR_WRITE], write_merges, SAVED, SUM),                                       \
	KEYED(ticks_ms[DDIR_READ], prefix "read_ticks", SAVED, SUM),                               \
	KEYED(ticks_ms[DDIR_WRITE], prefix "write_ticks", SAVED, SUM),                             \
	KEYED(in_queue_ms, prefix "in_queue", SAVED, SUM),                                         \
	KEYED(busy_percent, prefix "util", SAVED, WEIGHTED_SUM)
const struct field disk_fields[] = {
	ROW(name, SAVED, LAST),
	ROW(host, IMPORTED, LAST),
	DISK_FIGURES("", "write_merges"),
	ROW(members, IMPORTED, NONE),
	END
};
const struct field disk_member_fields[] = { DISK_FIGURES("aggr_", "aggr_write_merge"), END };
