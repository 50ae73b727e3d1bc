/* The tables of fields. The rows of saved fields are in the order of their keys in the report. */
#include "result/fields.h"

/* clang-format off */
#define MEMBER(name) (((STRUCT *)0)->name)
#define KIND(value)                                                                                \
	_Generic(value, int: FIELD_COUNT, unsigned: FIELD_COUNT, uint16_t: FIELD_COUNT,            \
		 uint64_t: FIELD_COUNT, uint128: FIELD_COUNT, bool: FIELD_BOOL,                    \
		 double: FIELD_REAL, const char *: FIELD_TEXT, char *: FIELD_TEXT, \
		 struct facts: FIELD_FACTS, default: FIELD_OTHER)
#define FIELD(name, items, key, kind, storage, merge, fields)                                      \
	{ key, offsetof(STRUCT, name), sizeof(__typeof__(MEMBER(name))) / (items), items, kind,    \
	  storage, MERGE_##merge, fields }
#define KEYED(name, key, storage, merge) FIELD(name, 1, key, KIND(MEMBER(name)), storage, merge, NULL)
#define ROW(name, storage, merge) KEYED(name, #name, storage, merge)
#define ARRAY(name, key, storage, merge)                                                           \
	FIELD(name, ARRAY_SIZE(MEMBER(name)), key, KIND(*MEMBER(name)), storage, merge, NULL)
#define NESTED(name, fields, merge) FIELD(name, 1, #name, FIELD_STRUCT, SENT, merge, fields)
#define LIST(name, key, storage, merge, fields)                                                    \
	{ key, offsetof(STRUCT, name), sizeof(*MEMBER(name).items), 0, KIND(*MEMBER(name).items),  \
	  storage, MERGE_##merge, fields }
#define END { 0 }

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
	LIST(priorities, "priorities", SENT, PRIORITIES, priority_fields),
	ROW(priorities_of_lat, IMPORTED, NONE),
	ROW(timeline, IMPORTED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct file_op_result
const struct field file_op_fields[] = {
	ROW(count, SAVED, SUM),
	ROW(errors, SAVED, SUM),
	ROW(bytes, SAVED, SUM),
	NESTED(lat, latency_fields, LATENCY),
	NESTED(scheduled, latency_fields, LATENCY),
	END
};

#undef STRUCT
#define STRUCT struct reply_result
const struct field reply_fields[] = {
	KEYED(statuses, "status", SAVED, SUM_BY_NAME),
	ROW(retries, SAVED, SUM),
	NESTED(first_byte, latency_fields, LATENCY),
	END
};

#undef STRUCT
#define STRUCT struct zone_result
const struct field zone_fields[] = {
	ROW(resets, SAVED, SUM),
	ROW(finishes, SAVED, SUM),
	NESTED(reset, latency_fields, LATENCY),
	NESTED(finish, latency_fields, LATENCY),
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
	ROW(other_globals, SAVED_IF_SET, LAST),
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
	ROW(named_file_ops, IMPORTED, UNION),
	FIELD(file_ops, FILE_OP_COUNT, "file_ops", FIELD_STRUCT, SENT, FIELDS, file_op_fields),
	NESTED(replies, reply_fields, FIELDS),
	NESTED(zones, zone_fields, FIELDS),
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

#undef STRUCT
#define STRUCT struct bad_range
static const struct field bad_range_fields[] = {
	ROW(verdict, SAVED, NONE),
	ROW(file, SAVED, NONE),
	ROW(offset, SAVED, NONE),
	KEYED(bytes, "length", SAVED, NONE),
	ROW(blocks, SAVED, NONE),
	ROW(among_good_blocks, SAVED_IF_SET, NONE),
	ROW(message, SAVED, NONE),
	ROW(evidence, SAVED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct verify_result
static const struct field verify_fields[] = {
	ROW(job, SAVED, JOB_ON_HOST),
	ROW(method, SAVED, NONE),
	ROW(written_bytes, SAVED, NONE),
	ROW(verified_bytes, SAVED, NONE),
	ROW(unsequenced_bytes, SAVED, NONE),
	ROW(bad_blocks, SAVED, NONE),
	LIST(failures, "failures", SAVED, NONE, bad_range_fields),
	LIST(blind_spots, "cannot_see", SAVED, NONE, NULL),
	END
};

#undef STRUCT
#define STRUCT struct finding
static const struct field finding_fields[] = {
	ROW(id, SAVED, NONE),
	ROW(job, SAVED, JOB_ON_HOST),
	ROW(message, SAVED, NONE),
	ROW(evidence, SAVED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct skipped_check
static const struct field skipped_check_fields[] = {
	ROW(id, SAVED, NONE),
	ROW(job, SAVED, JOB_ON_HOST),
	ROW(reason, SAVED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct slow_result
static const struct field slow_fields[] = {
	ROW(job, SAVED, JOB),
	ROW(host, SAVED_IF_SET, HOST),
	ROW(op, SAVED, NONE),
	ROW(file, SAVED, NONE),
	ROW(offset, SAVED, NONE),
	ROW(bytes, SAVED, NONE),
	ROW(latency_ns, SAVED, NONE),
	ROW(timestamp_ms, SAVED, NONE),
	ROW(time_ms, SAVED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct load_series
#define LOAD(figure, key) [figure] = LIST(of[figure], key, SAVED_IF_SET, NONE, NULL)
const struct field load_fields[] = {
	LOAD(LOAD_DISK_BUSY, "disk_busy_percent"),
	LOAD(LOAD_DISK_OPS, "disk_ops_per_sec"),
	LOAD(LOAD_IO_PRESSURE, "io_pressure_percent"),
	LOAD(LOAD_DIRTY, "dirty_bytes"),
	LOAD(LOAD_WRITEBACK, "writeback_bytes"),
	LOAD(LOAD_THROTTLED, "cpu_throttled_percent"),
	LOAD(LOAD_STEAL, "cpu_steal_percent"),
	LOAD(LOAD_NOT_RUNNING, "not_running_percent"),
	END
};

#undef STRUCT
#define STRUCT struct stall
static const struct field stall_fields[] = {
	ROW(time_ms, SAVED, NONE),
	ROW(duration_ms, SAVED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct heat_map
static const struct field heat_map_fields[] = {
	ROW(job, SAVED, JOB),
	ROW(host, SAVED_IF_SET, HOST),
	KEYED(timestamp_ms, "start_ms", SAVED, NONE),
	LIST(end_ms, "end_ms", SAVED, NONE, NULL),
	ROW(lowest_ns, SAVED, NONE),
	ROW(rows, SAVED, NONE),
	LIST(counts, "counts", SAVED, NONE, NULL),
	FIELD(system, 1, "system", FIELD_STRUCT, SAVED, NONE, load_fields),
	LIST(stalls, "stalls", SAVED, NONE, stall_fields),
	END
};

#undef STRUCT
#define STRUCT struct drive_result
static const struct field drive_fields[] = {
	ROW(job, SAVED, JOB),
	ROW(host, SAVED_IF_SET, HOST),
	ROW(device, SAVED, NONE),
	ROW(model, SAVED, NONE),
	ROW(firmware, SAVED, NONE),
	ROW(media_log, SAVED_IF_SET, NONE),
	ROW(celsius, SAVED, NONE),
	ROW(run, SAVED, NONE),
	ROW(lifetime, SAVED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct host_result
static const struct field host_fields[] = {
	KEYED(name, "host", SAVED, LAST),
	ROW(rank, SAVED, LAST),
	ROW(release, SAVED, LAST),
	KEYED(is_lost, "lost", SAVED, MAX),
	ROW(start_lag_ns, SAVED, MAX),
	ROW(clock_error_ns, SAVED, MAX),
	ROW(global_options, IMPORTED, FIRST_SET),
	KEYED(facts, "machine", SAVED, FIRST_SET),
	END
};

#undef STRUCT
#define STRUCT struct environment
const struct field environment_fields[] = {
	ROW(host, IMPORTED, NONE),
	LIST(storage, "storage", SAVED, NONE, NULL),
	LIST(engines, "engines", SAVED, NONE, NULL),
	END
};

#undef STRUCT
#define STRUCT struct peak_trial_result
static const struct field peak_trial_fields[] = {
	ROW(stage, SAVED, NONE),
	ROW(options, SAVED, NONE),
	KEYED(ios_per_sec, "iops", SAVED, NONE),
	ROW(meets_rules, SAVED, NONE),
	END
};

#undef STRUCT
#define STRUCT struct peak_result
static const struct field peak_fields[] = {
	ROW(limit, SAVED_IF_SET, NONE),
	ROW(reason, SAVED_IF_SET, NONE),
	ROW(job_file, SAVED_IF_SET, NONE),
	LIST(skipped, "skipped", SAVED, NONE, NULL),
	LIST(trials, "trials", SAVED, NONE, peak_trial_fields),
	END
};

#undef STRUCT
#define STRUCT struct result
const struct field result_fields[] = {
	ROW(program, IMPORTED, NONE),
	ROW(epoch_ms, IMPORTED, MAX),
	ROW(elapsed_ns, IMPORTED, NONE),
	ROW(signal, IMPORTED, FIRST_SET),
	ROW(global_options, IMPORTED, NONE),
	ROW(jobs, IMPORTED, NONE),
	ROW(job_count, IMPORTED, NONE),
	ROW(groups, IMPORTED, NONE),
	ROW(group_count, IMPORTED, NONE),
	ROW(disks, IMPORTED, NONE),
	ROW(disk_count, IMPORTED, NONE),
	ROW(idleness, IMPORTED, NONE),
	LIST(verifies, "verify", SAVED_IF_SET, APPEND, verify_fields),
	LIST(findings, "findings", SAVED, APPEND, finding_fields),
	LIST(skipped_checks, "skipped_checks", SAVED_IF_SET, APPEND, skipped_check_fields),
	LIST(slowest, "slowest", SAVED, APPEND, slow_fields),
	LIST(heat_maps, "heat_maps", SAVED_IF_SET, APPEND, heat_map_fields),
	LIST(hosts, "hosts", SAVED_IF_SET, BY_INDEX, host_fields),
	LIST(drives, "drives", SAVED_IF_SET, APPEND, drive_fields),
	LIST(raw, "raw", SAVED_IF_SET, APPEND, NULL),
	LIST(warnings, "warnings", SAVED_IF_SET, NONE, NULL),
	FIELD(peak, 1, "peak", FIELD_STRUCT, SAVED_IF_SET, NONE, peak_fields),
	ROW(environment, IMPORTED, NONE),
	LIST(stage_starts_ns, "stage_starts_ns", SENT, NONE, NULL),
	ROW(all_clients, IMPORTED, NONE),
	ROW(swept, IMPORTED, NONE),
	ROW(swept_section, IMPORTED, NONE),
	ROW(repetitions, IMPORTED, NONE),
	END
};
