/*
 * A plan is one job with every option resolved and every file sized. It does not change once it
 * is made, and it is all that a worker sees.
 */
#ifndef BRIO_JOB_PLAN_H
#define BRIO_JOB_PLAN_H

#include <unistd.h>

#include "engines/registry.h"
#include "integrity/state.h"
#include "io_u.h"
#include "job/logs.h"
#include "lib/ioprio.h"
#include "lib/table.h"
#include "lib/text.h"
#include "result/result.h"
#include "sys/cgroup.h"
#include "sys/host.h"
#include "sys/identity.h"
#include "sys/numa.h"
#include "sys/target.h"
#include "verify.h"
#include "workload/workload.h"

#define MAX_JOBS 65536
#define ERROR_CLASS_COUNT 3
#define NO_ID UINT32_MAX

enum lock_mode {
	LOCKS_NONE,
	LOCKS_EXCLUSIVE,
	LOCKS_READ_WRITE,
};

enum signature_policy {
	SIGNATURES_ASK,
	SIGNATURES_NEVER,
	SIGNATURES_ALWAYS,
};

enum error_class {
	ERRORS_READ = 1 << 0,
	ERRORS_WRITE = 1 << 1,
	ERRORS_VERIFY = 1 << 2,
};

struct target_use {
	unsigned plan;
	uint32_t file;
};

/* One job's use of one of its files. */
struct access {
	const struct plan *plan;
	uint32_t file;
};

typedef VEC(struct access) access_list;

/* Whose data a regular file holds. It is found only for files that some job changes. */
enum owner {
	OWNER_UNKNOWN,
	OWNER_BRIO,
	OWNER_BRIO_UNSEALED, /* brio's, from a run that was killed; it may have changed since */
	OWNER_OTHER,
};

/* For lockfile. */
struct planned_lock {
	uint32_t index; /* in the arena */
	uint32_t users;
};

/* One file or device, under whatever names. */
struct target_uses {
	struct target target; /* as the layouts planned so far will leave it */
	VEC(struct target_use) list;
	uint64_t lowest_start; /* of the regions that the jobs use; 0 for the first host */
	uint64_t written_end;  /* how far the jobs planned so far may write */
	struct stage_use {
		unsigned stage;		   /* the latest that uses it */
		struct planned_lock *lock; /* NULL if no job of that stage locks it */
	} latest;
	bool is_new;		    /* it did not exist before the run */
	bool is_removed_on_request; /* by a job that writes it */
	enum owner owner;
	const struct zone *zones;	 /* NULL until they are needed */
	struct examination *examination; /* the guard's; NULL until it has looked */

	/* For verify across hosts: see job/remote_jobs.h. */
	struct storage_key key;	  /* zeros until it is needed */
	access_list remote;	  /* by stage */
	bool has_unknown_writers; /* the same jobs on other hosts may write it */
};

struct plan_file {
	const char *path;
	struct target target; /* as the job will find it, before its own layout */
	struct target_uses *uses;
	bool is_new;		 /* it did not exist before the run */
	uint64_t laid_out_bytes; /* layout extends the file to this size; 0 if it never may */
	uint64_t extent_bytes;	 /* of its region: no I/O of the job goes further */
	bool needs_layout;	 /* it is shorter than that, even after earlier jobs' layouts */
	bool may_be_shared;	 /* other hosts may use it too */
	bool is_split;		 /* and their ranks give each a part to fill */
	bool is_standard;	 /* filename=-: the run's own input or, if the job writes, output */
	bool has_generated_name; /* from the job's name and the file's number */
	bool is_named_by_trace;	 /* and by no option */
	const struct planned_lock *lock; /* NULL without lockfile */
};

/* Where its layout begins, if the file is as the plans expect. */
static inline uint64_t planned_layout_start(const struct plan_file *file)
{
	return max_u64(file->target.bytes, file->is_split ? file->uses->lowest_start : 0);
}

struct file_policy {
	int open_flags;
	int advice; /* for posix_fadvise; negative for none */
	bool invalidate, invalidate_on_wrap;
	bool end_fsync, end_syncfs, fsync_on_close;
	bool unlink;
	bool trims_to_zeros;
	bool renews;	 /* the files are removed between passes */
	bool until_full; /* running out of space ends the job, and is no error */
	bool pre_read;
	bool opens_early; /* before the start, which hosts are to make together */
	enum lock_mode locks;
	unsigned write_hint; /* 0 for none */
	unsigned range_sync_flags;
};

struct guard_policy {
	bool allows_use, allows_modifying;
	enum signature_policy signatures;
};

struct memory_policy {
	struct memory_request buffers;
	uint64_t misalignment;
	uint64_t locked_bytes;
};

struct layout_policy {
	enum reservation fallocate;
	bool fill;   /* with data, rather than only reserving space */
	bool flush;  /* each file that was filled */
	bool only;   /* the job does nothing else */
	bool again;  /* an earlier job removes files, so look again when this one starts */
	bool by_job; /* it is all left until then */
};

struct queue_policy {
	bool blocking;	/* the engine's execute() is used, and the rest does not apply */
	bool offloaded; /* threads call execute(), behind a queue */
	unsigned depth;
	unsigned submit_batch;
	unsigned reap_min, reap_max;
	unsigned low; /* a full queue is reaped until no more than this is in flight */
};

/* A value of 0 turns its rule off. */
struct pace_policy {
	bool active; /* anything here, or a latency that is watched */

	bool has_rate, poisson;
	uint64_t bytes_per_sec[DDIR_COUNT], ios_per_sec[DDIR_COUNT];
	uint64_t seed;

	bool has_minimum;
	uint64_t least_bytes_per_sec[DDIR_COUNT], least_ios_per_sec[DDIR_COUNT];
	uint64_t cycle_ns;

	uint64_t think_ns, think_spin_ns, think_cycles;
	uint64_t think_period; /* in I/Os */
	uint64_t think_after_ns;
	bool thinks_at_issue, thinking_moves_schedule;

	uint64_t flow_weight, flow_id, flow_sleep_ns;
};

struct latency_policy {
	bool watched;
	uint64_t max_ns[DDIR_COUNT]; /* NEVER for no limit */
	uint64_t target_ns;	     /* 0 for no search */
	uint64_t window_ns, search_delay_ns;
	double percentile;
	bool keeps_running;
};

static inline bool meets_target(const struct latency_policy *policy, uint64_t misses, uint64_t ios)
{
	return (double)misses <= (double)ios * (100 - policy->percentile) / 100;
}

struct measure_policy {
	bool slat, clat, lat;
	bool slat_percentiles, clat_percentiles, lat_percentiles;
	uint64_t bw_window_ns, iops_window_ns;
	bool disks;
};

struct verify_policy {
	bool enabled;
	bool stamps;	   /* the job writes, and stamps its writes */
	bool reads_back;   /* and then checks them */
	bool replays;	   /* it checks the writes of an earlier run, and makes none */
	bool checks_reads; /* it only reads, and checks what it finds */
	bool only_checks;  /* verify_only or verify_state_load: to check is all that it is for */
	bool pretends;	   /* it does the reads, but there is nothing to check */
	bool serializes;   /* I/O that overlaps a write in flight waits; also without verify */

	bool has_format;
	struct block_format format;
	uint64_t
		grain_bytes; /* its writes, or else its reads, begin and end at multiples of this */
	enum knowledge knowledge;
	bool ignore_nonce, ignore_index;
	bool has_sources; /* it only checks, and earlier jobs of the run write its range */
	uint64_t backlog, backlog_batch; /* in writes; 0 to read back after each pass */
	unsigned trim_percent;
	uint64_t trim_backlog, trim_batch;
	bool trim_expects_zeros;
	bool fatal;
	const char *dump_folder; /* NULL for no dumps */
	unsigned threads;
	const cpu_set_t *thread_cpus;

	/* For a job that replays: what it falls back on when it has no state, or an old one. */
	struct verify_state own_state;
	const char *why_state_is_needed; /* NULL if it can do without */
	const char *why_no_state;
	bool seed_is_unknown, order_is_unknown;
	bool expects_state; /* the writer would have saved one */
	bool never_writes;  /* it only checks even when the other jobs write */
	bool never_ran;	    /* in the latest run of the jobs before it */

	struct verify_state state; /* as loaded, or as it is first saved */
	bool resumes;
	const char *state_path;
	bool saves_state;
	bool needs_state; /* a failure to save it is the job's */
};

/* For a job with file_ops, whose verify_policy has only "fatal". */
struct tree_policy {
	struct file_access access;
	uint64_t shape; /* a hash that all the trees of one section have in common */
	bool is_shared, is_in_memory, is_of_other_host, drops_cache;
	const char *forbidder; /* of layout, such as "--readonly"; or NULL */

	bool verifies, checks_all, only_checks;
	const char *state_path;
	bool saves_state, loads_state;
	/* For a job that finds no state: */
	bool is_made_by_others; /* so if there is no file, they are lost */
	bool expects_all;	/* no earlier job of the run may have left some out */
};

typedef VEC(const struct plan *) plan_list;

/* For zonemode=zbd. A limit of 0 is none. */
struct zone_policy {
	bool are_emulated;
	bool keeps_order; /* a zone may have several writes in flight */
	bool recovers;	  /* recover_zbd_write_error */
	uint32_t most_open, most_active, job_most_open;
	plan_list writers; /* of the target while this job writes it */
	unsigned place;	   /* its own among them */
};

struct process_policy {
	bool thread;
	const cpu_set_t *cpus; /* NULL for any */
	int nice;
	uint16_t ioprio; /* 0 to leave it alone */
};

/* With no class, a priority is best effort. */
static inline uint16_t ioprio_of(uint64_t class, uint64_t level, uint64_t hint)
{
	return ioprio_make(class ? class : PRIORITY_BEST_EFFORT, level, hint);
}

/* This percentage of the I/Os of one size has this priority. */
struct priority_share {
	uint64_t bytes; /* 0 for every size */
	unsigned percent;
	uint16_t ioprio; /* in an option, 0 leaves it to cmdprio_class, cmdprio and cmdprio_hint */
};

typedef VEC(struct priority_share) priority_shares;

/* For one direction. With no shares, it is empty, and every I/O has the job's priority. */
struct priority_rule {
	priority_shares shares;
	uint16_t ioprios[MAX_PRIORITIES]; /* each once, and the job's own first */
	unsigned ioprio_count;
};

struct priority_policy {
	bool per_command; /* some rule has shares */
	struct priority_rule rules[DDIR_COUNT];
	uint64_t seed;
};

struct reporting_policy {
	bool hidden;		   /* its figures are left out of the report */
	struct steady_goal steady; /* all zero if it has none */
};

/* Each includes the one before. */
enum exit_scope {
	EXIT_NONE,
	EXIT_GROUP,
	EXIT_STAGE,
	EXIT_ALL,
};

typedef VEC(int) errno_list;

struct job_command {
	const char *text; /* NULL for none */
	const char *output_path;
};

struct control_policy {
	bool waits;
	unsigned waitee; /* the index of the first copy of the job that it waits for */
	/* Its copies share a turn. The turns after it, up to the last, are of the jobs that wait
	 * for it. */
	unsigned turn, last_turn;
	bool exitall; /* some job of its group has it */
	bool exitall_on_error;
	enum exit_scope exit_what;
	/* By the bit's number in enum error_class. An empty list stands for EIO and EILSEQ. */
	errno_list passed_errors[ERROR_CLASS_COUNT];
	bool dumps_errors;
	uint64_t io_timeout_ns; /* 0 for none */
	struct job_command prerun, postrun;

	const char *comm; /* NULL to leave it alone */
	const char *scheduler;
	text_list scheduled_disks; /* their folders in sysfs */
	struct cgroup cgroup;	   /* its folder is NULL for none */
	unsigned cgroup_weight;	   /* 0 to leave it alone */
	bool keeps_cgroup;
	uint32_t uid, gid; /* NO_ID to leave it alone */
	const struct numa_policy *memory;

	bool system_clock; /* never the CPU's counter */
	clockid_t start_clock;
};

/* A job of another host. Its plan has only what job/outline.h says. */
struct remote_job {
	unsigned rank;
	uint16_t number;		 /* its index on that host */
	struct verify_state final_state; /* zeros until its stage has ended */
};

struct plan {
	struct remote_job *remote; /* NULL for a job of this host */
	const char *name, *description;
	const char *rw_name;
	struct option_texts option_texts, inherited_texts; /* its own options, and its globals */
	const struct section *section; /* that it was made from, for --dry-run */
	finding_list findings;	       /* those that are known before the run */
	struct report_style style;
	unsigned index;		      /* among all the jobs of the run */
	const struct plan *all_plans; /* which that indexes */
	unsigned job_count;
	bool is_finished; /* in the run that --resume continues */
	unsigned clone;	  /* among the copies that numjobs made */
	unsigned clone_count;
	unsigned stage; /* jobs of a stage start together, after those of the one before */
	unsigned group;
	bool group_reporting;
	unsigned iodepth; /* as asked for, which a blocking engine does not reach */

	struct plan_file *files; /* in step with workload.regions */
	struct workload workload;
	const char *recording_path; /* of write_iolog, or NULL */
	struct payload_params payload;
	const struct ioengine *engine;
	const void *engine_config;
	struct engine_traits engine_traits;

	struct file_policy file;
	struct layout_policy layout;
	struct queue_policy queue;
	struct pace_policy pace;
	struct latency_policy latency;
	struct measure_policy measure;
	struct log_policy logs;
	struct process_policy process;
	struct priority_policy priority;
	struct reporting_policy reporting;
	struct verify_policy verify;
	struct tree_policy tree;
	struct zone_policy zones;
	struct guard_policy guard;
	struct memory_policy memory;

	uint64_t start_delay_ns;
	uint64_t ramp_ns;	   /* NEVER if ramp_bytes ends the ramp */
	uint64_t ramp_bytes;	   /* 0 unless it does */
	unsigned ramp_leader;	   /* the first of the jobs whose bytes count together */
	bool ramp_spends_budget;   /* its work is not to be repeated, so the job may end in its ramp
				    */
	uint64_t runtime_ns;	   /* NEVER for no limit */
	unsigned tolerated_errors; /* a mask of enum error_class */
	struct control_policy control;
};

static inline bool plan_writes(const struct plan *plan)
{
	return plan->workload.ddirs != 1U << DDIR_READ && !plan->verify.replays;
}

/* What its blocks call the job. Each host counts from 0. */
static inline uint16_t plan_number(const struct plan *plan)
{
	return plan->remote ? plan->remote->number : (uint16_t)plan->index;
}

static inline bool layout_extends(const struct plan_file *file)
{
	return file->laid_out_bytes > file->target.bytes;
}

static inline bool plan_removes_files(const struct plan *plan)
{
	return plan->file.unlink || plan->file.renews;
}

/* What an operation is called, and the path of its file or of its entry in a tree. */
const char *plan_op_name(const struct plan *plan, const struct op *op);
const char *plan_op_path(const struct plan *plan, const struct op *op, struct pool *pool);

bool plan_moves_no_data(const struct plan *plan);

static inline bool plan_verifies(const struct plan *plan)
{
	return plan->verify.enabled || plan->tree.verifies;
}

bool plan_writes_file(const struct plan *plan, uint32_t file);
/* Whether the job writes, lays out or removes this file. */
bool plan_changes(const struct plan *plan, uint32_t file);

static inline int plan_standard_fd(const struct plan *plan)
{
	return plan_writes(plan) ? STDOUT_FILENO : STDIN_FILENO;
}

/* For --resume: the latest run that a state tells of, and the last of its stages that saved one. */
struct resume_point {
	uint64_t nonce; /* 0 if there is no state */
	unsigned stage;
};

struct plan_set {
	VEC(struct plan) plans;
	VEC(struct plan) remote_plans;	  /* their indexes follow on */
	bool needs_remote_jobs;		  /* it may not run before plans_relate_hosts() */
	struct resume_point resume_point; /* by this host's states */
	unsigned stage_count, group_count;
	uint32_t lock_count;
	uint64_t nonce;
	struct option_texts global_options;
	text_list warnings;
	text_list questions;  /* that the guard has for a person */
	struct usage *usage;  /* of the machine's storage */
	struct table targets; /* a struct target_uses for each path, and for each identity */
	/* A job's name by identity: for standard streams, patterns and files that give only a size;
	 * for traces. */
	struct table other_files, traces;
};

/* The bytes that a job's layout adds, and in how many files. */
uint64_t plan_layout_bytes(const struct plan *plan, size_t *files);

void plans_number_turns(struct pool *scratch, struct plan_set *set);
/* Directly or not. The turns must have been numbered. */
bool plan_waits_for(const struct plan *plan, const struct plan *other);

#endif
