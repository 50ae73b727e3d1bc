/*
 * The job options. Each is one row of the table in options.c, from which come parsing, defaults
 * and help. A section's settings stay text until it ends, and are then read into struct options.
 */
#ifndef BRIO_OPTIONS_H
#define BRIO_OPTIONS_H

#include <sched.h>

#include "job/plan.h"
#include "workload/trace.h"

#define MAX_IODEPTH 65536
/* In one run. An option counts once for each job that has it, be it inherited or in a copy. */
#define MAX_SETTINGS (4 * 1024 * 1024)
#define MAX_FILES (16 * 1024 * 1024)

#define COMMAND_LINE "command line"
#define HIDDEN "(hidden)"

/* An option as someone wrote it. */
struct setting {
	const struct option_row *row;
	const char *value;  /* NULL if it had none */
	const char *origin; /* "db.fio:7", or COMMAND_LINE */
	bool global;
	const char *secret;	   /* the value of a secret option, whose "value" is HIDDEN */
	const char *with_keywords; /* the value before $rank and its kin are filled in, or NULL */
	unsigned file_section;	   /* which section of the job files has it, from 1; 0 for a flag */
};

typedef VEC(struct setting) setting_list;

/* A size that may be given as a percentage of another. */
struct amount {
	uint64_t bytes;
	double percent; /* 0 unless it was given as one */
	uint64_t zones; /* the same for a number of zones; the planner then sets the bytes */
};

struct range {
	uint64_t low, high;
};

struct file_op_mix {
	unsigned ops; /* a mask of enum file_op; 0 without file_ops */
	double weights[FILE_OP_COUNT];
};

struct percentile_list {
	unsigned count;
	double values[MAX_PERCENTILES];
};

/* The value of rw: a mask of directions, and these. */
enum {
	RW_DDIRS = (1 << DDIR_COUNT) - 1,
	RW_RANDOM = 1 << DDIR_COUNT,
};

enum fadvise_mode {
	FADVISE_NONE,
	FADVISE_BY_WORKLOAD,
	FADVISE_SEQUENTIAL,
	FADVISE_RANDOM,
	FADVISE_NOREUSE,
};

enum random_generator {
	GENERATOR_TAUSWORTHE,
	GENERATOR_TAUSWORTHE64,
	GENERATOR_LFSR,
};

enum dedupe_mode {
	DEDUPE_REPEAT,
	DEDUPE_WORKING_SET,
};

/* The value of verify: one of these, or an enum checksum_type. */
enum {
	VERIFY_NONE = 0,
	VERIFY_PATTERN = 256,
	VERIFY_NULL,
};

enum zone_mode {
	ZONEMODE_NONE,
	ZONEMODE_STRIDED,
	ZONEMODE_ZBD,
};

enum cpu_policy {
	CPUS_SHARED,
	CPUS_SPLIT,
};

/* Fields bear their options' names; the table gives their meaning. Times are in nanoseconds. */
struct options {
	setting_list settings; /* what these were read from, in order */

	const char *name, *description;
	text_list fail_if, limit_source, figure_name; /* cli/job_rules.c reads their settings */
	uint64_t kb_base, numjobs, loops, threads;
	bool thread, stonewall, new_group, group_reporting, exitall, exitall_on_error;
	unsigned continue_on_error;

	const char *comm, *wait_for;
	unsigned exit_what;
	errno_list ignore_error[ERROR_CLASS_COUNT];
	bool error_dump;
	const char *exec_prerun, *exec_postrun, *ioscheduler, *cgroup;
	uint64_t cgroup_weight;
	bool cgroup_nodelete;
	int64_t uid, gid;
	const cpu_set_t *numa_cpu_nodes;
	const struct numa_policy *numa_mem_policy;
	unsigned clocksource;
	uint64_t job_start_clock_id;
	uint64_t io_timeout_ns;

	uint64_t runtime_ns, ramp_time_ns, ramp_size;
	struct range startdelay_ns;
	bool time_based;

	text_list filename, directory;
	bool unique_filename;
	const char *filename_format;
	uint64_t nrfiles, openfiles;
	unsigned file_service_type;
	uint64_t file_service_ios;
	struct distribution file_distribution;
	unsigned fallocate, fadvise_hint;
	bool overwrite, create_on_open, create_only, create_fsync, allow_file_create, unlink;
	bool allow_mounted_write, allow_file_modify;
	unsigned overwrite_signature;
	bool direct, invalidate;
	unsigned sync;

	bool file_append, fill_device, unlink_each_loop, pre_read, create_serialize;
	const char *opendir;
	unsigned lockfile, write_hint, sync_file_range;
	uint64_t offset_align, sync_file_range_writes;

	struct file_op_mix file_ops;
	struct size_rule filesize_split;
	uint64_t dir_depth, dir_width, tree_rank;
	bool shared_tree;

	struct amount size, io_size, offset, offset_increment;
	struct range filesize;
	uint64_t number_ios;

	unsigned rw;
	const char *rw_name;
	int64_t rw_modifier;
	unsigned trim_with;
	uint64_t rwmixread, percentage_random[DDIR_COUNT];
	bool norandommap, randrepeat;
	uint64_t randseed;
	unsigned random_generator;
	bool sprandom;
	double spr_op;
	uint64_t spr_num_regions;
	struct distribution random_distribution[DDIR_COUNT];
	struct block_sequence random_sequence;
	unsigned rw_sequencer, zonemode;
	uint64_t zonesize, zonerange, zoneskip, zoneskip_zones;
	uint64_t zonecapacity, max_open_zones, job_max_open_zones;
	bool read_beyond_wp, ignore_zone_limits, recover_zbd_write_error;
	double zone_reset_threshold, zone_reset_frequency;
	bool bs_unaligned, bs_is_seq_rand;
	uint64_t bs[DDIR_COUNT];
	struct range bsrange[DDIR_COUNT];
	struct size_rule bssplit[DDIR_COUNT];
	bool bssplit_has_range;
	uint64_t blockalign[DDIR_COUNT];
	uint64_t fsync, fdatasync;
	bool end_fsync, end_syncfs, fsync_on_close;

	bool zero_buffers, refill_buffers, scramble_buffers;
	struct pattern buffer_pattern;
	uint64_t buffer_compress_percentage, buffer_compress_chunk;
	uint64_t dedupe_percentage, dedupe_working_set_percentage;
	unsigned dedupe_mode;
	bool dedupe_global;
	unsigned mem;
	const char *mem_path;
	uint64_t iomem_align, hugepage_size, lockmem;

	unsigned verify;
	bool do_verify, verify_only, verify_fatal, verify_dump, serialize_overlap;
	bool verify_state_save, verify_state_load, verify_header_seed, verify_write_sequence;
	bool verify_this_run;
	unsigned verify_policy; /* 1 if completed writes count, flushed or not */
	uint64_t verify_interval, verify_offset, verify_pattern_interval;
	struct pattern verify_pattern;
	uint64_t verify_backlog, verify_backlog_batch, verify_async;
	const cpu_set_t *verify_async_cpus;
	uint64_t trim_percentage, trim_backlog, trim_backlog_batch;
	bool trim_verify_zero;

	const struct ioengine *ioengine;
	void *engine_config;
	struct engine_traits engine_traits; /* set by options_resolve() */
	bool atomic;
	uint64_t iodepth, iodepth_low, iodepth_batch;
	uint64_t iodepth_batch_complete_min, iodepth_batch_complete_max;

	uint64_t rate[DDIR_COUNT], rate_iops[DDIR_COUNT];
	uint64_t rate_min[DDIR_COUNT], rate_iops_min[DDIR_COUNT], rate_cycle;
	uint64_t thinktime_ns, thinktime_blocks, thinktime_spin_ns, thinktime_iotime_ns,
		thinkcycles;
	unsigned rate_process, thinktime_blocks_type, io_submit_mode;
	bool rate_ignore_thinktime, latency_run;
	uint64_t flow, flow_id, flow_sleep_ns;
	uint64_t max_latency_ns[DDIR_COUNT], latency_target_ns, latency_window_ns;
	double latency_percentile;

	const cpu_set_t *cpus_allowed;
	unsigned cpus_allowed_policy;
	uint64_t prio, prioclass, priohint;
	int64_t nice;
	uint64_t cmdprio_percentage[DDIR_COUNT];
	uint64_t cmdprio_class[DDIR_COUNT], cmdprio[DDIR_COUNT], cmdprio_hint[DDIR_COUNT];
	priority_shares cmdprio_bssplit[DDIR_COUNT];

	bool disable_lat, disable_clat, disable_slat;
	bool clat_percentiles, lat_percentiles, slat_percentiles;
	struct percentile_list percentile_list;
	uint64_t significant_figures;
	bool disk_util;
	bool stats;
	unsigned unified_rw_reporting, unit_base;
	struct steady_goal steady;

	const char *write_bw_log, *write_iops_log, *write_lat_log, *write_hist_log;
	bool per_job_logs;
	uint64_t bwavgtime, iopsavgtime;
	uint64_t log_entries, log_avg_msec, log_hist_msec, log_hist_coarseness;
	unsigned log_window_value;
	bool log_offset, log_prio, log_issue_time;
	const cpu_set_t *log_compression_cpus;
	bool log_store_compressed;
	bool log_alternate_epoch;
	int64_t log_alternate_epoch_clock_id;

	const char *write_iolog;
	text_list read_iolog;
	struct trace_edits replay;

	VEC(const void *) dropped; /* the fields that the engine has no use for, and warns of */
	uint64_t unused;	   /* takes the values of options that have no effect */
};

/* One value on its way into struct options. */
struct assignment {
	const struct option_row *row;
	const char *text;
	void *field;
	struct options *options;
	struct pool *pool;
	struct expansion *expansion; /* only for flags and patterns */
	struct error *err;
};

enum value_need {
	VALUE_REQUIRED,
	VALUE_BOOLEAN,	/* a bare name means 1; "--name 0" is understood */
	VALUE_OPTIONAL, /* a bare name means the empty text */
};

struct value_type {
	const char *description;
	int (*read)(const struct assignment *assignment);
	enum value_need need;
	bool keeps_quotes;
};

struct option_row {
	const char *name, *alias;
	const struct value_type *type;
	size_t field; /* its offset in struct options; beyond that for an engine's option */
	const char *help;
	const char *fallback; /* the default, as text */
	const char *variable; /* of the environment, which comes before that */
	int64_t min;
	uint64_t max;		      /* 0 for no limit */
	uint64_t unit_ns;	      /* of a bare number */
	const struct choice *choices; /* ends with a NULL word */
	const char *engines;	      /* the only engines that take it */
	unsigned engine_flag;	      /* or 0; those are the engines that have it */
	bool ours;		/* fio 3.41 lacks it, so it gives way in an ambiguous prefix */
	bool default_suits_all; /* so other engines than its own accept that */
	const char *needless;	/* accepted with no effect, and why */
	const char *refusal;	/* refused unless it is given its default, and why */
};

extern const struct option_row general_rows[];
extern const size_t general_row_count;

/* Those, and the rows of every engine (job/parse/engine_rows.c). */
extern struct option_row *option_rows;
extern size_t option_row_count;

#endif
