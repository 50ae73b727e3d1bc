/*
 * The result of a run: plain data with whole histograms. Reports see nothing else, so they
 * need no running job. Times that are summed over jobs have 128 bits: 64 hold only 584 years, which
 * 10,000 jobs reach in three weeks.
 */
#ifndef BRIO_RESULT_RESULT_H
#define BRIO_RESULT_RESULT_H

#include <errno.h>
#include <math.h>
#include <string.h>

#include "lib/text.h"
#include "stats/counters.h"
#include "stats/steady.h"

/* Rises when a key under "brio" changes its meaning or goes away. */
#define JSON_FORMAT_VERSION 1

#define MAX_PERCENTILES 20
#define DEFAULT_FIGURES 4

/* A result has one more direction: the sum of the others, under unified_rw_reporting. */
#define DDIR_MIXED DDIR_COUNT
#define RESULT_DDIRS (DDIR_MIXED + 1)

struct percentile {
	double percent;
	uint64_t ns;
};

struct latency_result {
	struct latency sums;
	const struct histogram *histogram; /* NULL if none was kept or nothing was measured */
	bool show_percentiles;		   /* the job asked for them, measured or not */
	/* What a saved result states in place of a histogram; ascending. */
	VEC(struct percentile) stated;
};

/* The totals so far, at one moment of a job. */
struct timeline_point {
	uint64_t time_ns; /* since its measuring began */
	uint64_t ios, bytes;
	uint128 latency_sum_ns; /* of lat or, without that, of clat; 0 if neither is measured */
};

/* In order of time, from an implied point of zeros. Empty if it was not recorded. */
typedef VEC(struct timeline_point) timeline;

struct priority_result {
	uint16_t ioprio;
	struct latency_result latency;
};

/* A rate, sampled once in each window. All zero when there is no sample. */
struct sampled_rate {
	uint64_t samples;
	double min, max, mean, stddev;
};

struct ddir_result {
	uint64_t bytes;
	uint64_t ios;
	uint64_t short_ios;
	uint64_t failed_ios; /* whose error was passed over; they are in no other figure */
	uint64_t runtime_ns; /* 0 if this direction did no I/O */
	struct latency_result slat, clat, lat;
	struct latency_result scheduled;	/* from when a rate wanted each I/O to start */
	struct sampled_rate sampled_bytes;	/* bytes a second */
	struct sampled_rate sampled_ios;	/* operations a second */
	VEC(struct priority_result) priorities; /* those that have samples */
	bool priorities_of_lat;			/* their latency is lat, and not clat */
	timeline timeline;
};

/* One kind of operation of file_ops. Its rate is over the runtime of its direction. */
struct file_op_result {
	uint64_t count, errors, bytes;
	struct latency_result lat, scheduled;
};

/* An option under its canonical name, with the value as typed ("" if it had none). */
struct option_text {
	const char *name;
	const char *value;
};

struct option_texts {
	const struct option_text *items;
	size_t count;
};

enum shown_directions {
	DIRECTIONS_APART,
	DIRECTIONS_MIXED,
	DIRECTIONS_BOTH,
};

/* How a job wants its numbers shown. */
struct report_style {
	unsigned kb_base; /* 1024 or 1000 */
	unsigned significant_figures;
	enum shown_directions directions;
	bool in_bits; /* for bandwidth */
	unsigned percentile_count;
	double percentiles[MAX_PERCENTILES]; /* ascending */
};

struct evidence {
	const char *name;
	enum {
		EVIDENCE_COUNT,
		EVIDENCE_RATIO,
		EVIDENCE_TEXT
	} kind;
	union {
		uint64_t count;
		double ratio;
		const char *text;
	};
};

/* Named values, as a VEC. */
struct facts {
	struct evidence *items;
	size_t count, room;
};

/* Of a server's answers. An operation may make several requests. */
struct reply_result {
	struct facts statuses; /* a count for each, in order; empty if there was no answer */
	uint64_t retries;
	struct latency_result first_byte; /* of those that were not retried */
};

/* Under zonemode=zbd. */
struct zone_result {
	uint64_t resets, finishes;
	struct latency_result reset, finish;
};

/* One job or, under group_reporting, several merged; the name and style are then the first's. */
struct job_result {
	const char *name;
	const char *host;	 /* NULL in a local run */
	const char *description; /* NULL if none */
	struct option_texts options;
	/* Global options of the result for which it inherited another text, or none (the number 0).
	 */
	struct facts other_globals;
	struct report_style style;
	unsigned group; /* an index into result.groups */
	unsigned job_count;
	unsigned named_file_ops; /* a mask of enum file_op; 0 without file_ops */
	unsigned iodepth;	 /* or the depth that latency_target found */
	struct latency_goal {
		uint64_t target_ns, window_ns;
		double missed_percent; /* 100 less latency_percentile */
	} goal;
	int pid;
	bool moves_no_data; /* its bytes, or some of them, are only a block size for each call */

	int error;		/* the first errno, or 0 */
	const char *error_text; /* NULL if error is 0 */
	bool counts_errors;	/* continue_on_error is set, so the next two are reported */
	uint64_t total_errors;
	int first_error;

	uint64_t start_epoch_ms;   /* when measuring began; 0 if it never did */
	uint64_t start_ns, end_ns; /* its measuring, on the monotonic clock; not saved */
	uint64_t eta_sec;	   /* the time left, in a report made during the run */
	uint128 busy_ns;	   /* measured time, summed over the jobs: the base of CPU shares */
	struct cpu_usage cpu;

	const struct steady_result *steady; /* NULL if it has no such goal */

	struct ddir_result ddir[RESULT_DDIRS];
	uint64_t sync_ios;
	struct latency_result sync;
	struct reply_result replies;
	struct zone_result zones;

	uint64_t depths[DEPTH_BANDS]; /* operations, by the depth when each was issued */
	uint64_t submits[BATCH_BANDS];
	uint64_t completes[BATCH_BANDS];

	struct file_op_result file_ops[FILE_OP_COUNT];
};

/* One direction of a reporting group. The extremes are over its entries of result.jobs. */
struct group_ddir {
	uint64_t bytes;
	uint64_t runtime_ns; /* how long any of the jobs ran; 0 if none did I/O */
	uint64_t min_runtime_ns, max_runtime_ns;
	double min_bytes_per_sec, max_bytes_per_sec;
};

struct group_result {
	struct report_style style;
	struct group_ddir ddir[RESULT_DDIRS];
};

/* What the kernel counted on a disk while jobs measured. Arrays: DDIR_READ and DDIR_WRITE. */
struct disk_result {
	const char *name;
	const char *host; /* NULL in a local run */
	uint64_t ios[2], merges[2], sectors[2], ticks_ms[2];
	uint64_t in_queue_ms;
	double busy_percent;
	/* Of a stacked device (md, dm): its members' mean counts, and the load of the busiest. */
	struct disk_result *members;
};

#define FACTS(pool, ...)                                                                           \
	facts_copy(pool, (struct evidence[]){ __VA_ARGS__ },                                       \
		   ARRAY_SIZE(((struct evidence[]){ __VA_ARGS__ })))

static inline struct facts facts_copy(struct pool *pool, const struct evidence *items, size_t count)
{
	return (struct facts){ pool_copy(pool, items, count * sizeof(*items)), count, count };
}

/* NULL if there is none of this name. */
static inline const struct evidence *fact_named(const struct facts *facts, const char *name)
{
	vec_for_each(fact, facts)
		if (!strcmp(fact->name, name))
			return fact;
	return NULL;
}

/* NULL if there is none of this name, or it is a number. */
static inline const char *fact_text(const struct facts *facts, const char *name)
{
	const struct evidence *fact = fact_named(facts, name);

	return fact && fact->kind == EVIDENCE_TEXT ? fact->text : NULL;
}

typedef VEC(struct facts) facts_list;

/* What an NVMe drive said of itself around one run. */
struct drive_result {
	const char *job, *host; /* the first job that used it */
	const char *device, *model, *firmware;
	const char *media_log; /* that gave the writes to the media: "fdp", "ocp" or NULL */
	struct facts celsius;
	struct facts run, lifetime; /* how far its counters grew, and where they ended */
};

/* One bad block, or a range of them with one verdict. The message is about the first. */
struct bad_range {
	const char *verdict, *file;
	uint64_t offset, bytes, blocks;
	bool among_good_blocks;
	const char *message;
	struct facts evidence;
};

/* For each job that has verify, whether or not it is reported as part of a group. */
struct verify_result {
	const char *job;
	const char *method;
	uint64_t written_bytes, verified_bytes;
	uint64_t unsequenced_bytes; /* verified, but with no way to tell that they are the latest */
	uint64_t bad_blocks;
	VEC(struct bad_range) failures;
	VEC(const char *) blind_spots; /* faults that this job cannot see, and why */
};

/* One of a job's slowest operations. Its times are those of its start. */
struct slow_result {
	const char *job, *host;
	const char *op, *file;
	uint64_t offset, bytes, latency_ns;
	uint64_t timestamp_ms;
	uint64_t time_ms; /* since the job began to measure */
};

/* What the machine did in some span of time. load_fields has their names and units. */
enum load_figure {
	LOAD_DISK_BUSY,
	LOAD_DISK_OPS,
	LOAD_IO_PRESSURE,
	LOAD_DIRTY,
	LOAD_WRITEBACK,
	LOAD_THROTTLED,
	LOAD_STEAL,
	LOAD_NOT_RUNNING,
	LOAD_FIGURES
};

struct system_load {
	double of[LOAD_FIGURES]; /* NAN where the kernel does not show it */
};

typedef VEC(uint64_t) count_list;

struct stall {
	uint64_t time_ms, duration_ms;
};

/* The operations of a section's copies, syncs included, counted by time and by latency. */
struct heat_map {
	const char *job, *host;
	uint64_t timestamp_ms; /* of its start, from which its other times count */
	count_list end_ms;     /* of each column */
	uint64_t lowest_ns;    /* where the first row begins; each later row begins at twice that */
	unsigned rows;
	count_list counts; /* column after column. A saved map may lack some, or have more */
	struct load_series {
		count_list
			of[LOAD_FIGURES]; /* by column; empty where the kernel does not show it */
	} system;
	VEC(struct stall) stalls;
};

#define FINDING_IDS                                                                                \
	"page-cache memory-backed unwritten-extents read-before-write depth-not-reached "          \
	"unsynced-writes cpu-bound schedule-missed request-split option-overridden decimal-unit "  \
	"overwrote-signature unverified-writes unverifiable-blocks state-not-saved log-backlog "   \
	"suspended latency-target-missed straggler not-polled skipped-tails "                      \
	"stall rate-dropped steady-state-missed noisy-repetitions metadata-cache throttled "       \
	"thermal-throttling media-errors"

struct finding {
	const char *id, *job, *message;
	struct facts evidence;
};

typedef VEC(struct finding) finding_list;

/* The rule for a finding that applies to a job, but lacked its evidence. */
struct skipped_check {
	const char *id, *job, *reason;
};

typedef VEC(struct skipped_check) skipped_check_list;

struct environment {
	struct facts host;
	facts_list storage; /* for each file system or device */
	facts_list engines; /* for each section */
};

enum idle_mode {
	IDLE_OFF,
	IDLE_CALIBRATE,
	IDLE_SYSTEM,
	IDLE_PER_CPU,
};

struct cpu_idleness {
	unsigned number;
	double percent;
};

struct idleness_result {
	enum idle_mode mode;
	double system_percent;
	VEC(struct cpu_idleness) cpus;
	double unit_mean_us, unit_stddev_us;
};

struct peak_trial_result {
	const char *stage;
	const char *options; /* "ioengine=libaio iodepth=8" */
	double ios_per_sec;
	bool meets_rules;
};

/* The search of brio peak. All zero for any other command. */
struct peak_result {
	const char *limit, *reason;
	const char *job_file;		      /* NULL if no setting met the rules */
	text_list skipped;		      /* settings that the machine refused, and why */
	VEC(struct peak_trial_result) trials; /* the last is the run that is reported */
};

#define ALL_CLIENTS "All clients"

/* One of several hosts. */
struct host_result {
	const char *name;
	unsigned rank;
	const char *release; /* of its brio */
	bool is_lost;
	uint64_t start_lag_ns;	 /* behind the first host to start, at most over the stages */
	uint64_t clock_error_ns; /* how far off its times may be */
	struct option_texts global_options;
	struct facts facts;
};

struct result {
	const char *program; /* that wrote a saved result, such as "fio-3.41"; NULL for this one */
	uint64_t epoch_ms;   /* when this result was taken */
	uint64_t elapsed_ns; /* since the run began */
	int signal;	     /* the signal that ended the run early, or 0 */
	struct option_texts global_options;
	struct job_result *jobs;
	size_t job_count;
	struct group_result *groups;
	size_t group_count;
	struct disk_result *disks;
	size_t disk_count;
	const struct idleness_result *idleness; /* NULL without --idle-prof */
	VEC(struct verify_result) verifies;
	finding_list findings;
	VEC(struct slow_result) slowest;
	VEC(struct heat_map) heat_maps;
	VEC(struct drive_result) drives;
	skipped_check_list skipped_checks;
	text_list warnings;		       /* about options */
	const struct environment *environment; /* NULL in a report made during the run */
	facts_list raw;			       /* for each job on the raw engine */
	struct peak_result peak;

	/* When each stage's first job began, on the monotonic clock; 0 if none did. Not saved. */
	count_list stage_starts_ns;
	/* Empty in a local run. */
	VEC(struct host_result) hosts;
	const struct job_result *all_clients; /* every job of every host, merged; NULL in a sweep */

	/* The options that a sweep varied. Each job has its values among its own options. */
	VEC(const char *) swept;
	const char *swept_section; /* NULL for all; jobs of another name ran once, unchanged */
	/* Under --repeat, every pass whole. The jobs above are then those of the median runs. */
	VEC(struct result) repetitions;
};

typedef VEC(struct result) result_list;

/* NULL if it is not among them. */
static inline const char *option_text_of(const struct option_texts *options, const char *name)
{
	for (size_t i = 0; i < options->count; i++)
		if (!strcmp(options->items[i].name, name))
			return options->items[i].value;
	return NULL;
}

/* Whether the job is outside the section that a sweep was limited to. */
static inline bool runs_once(const struct result *result, const struct job_result *job)
{
	return result->swept_section && strcmp(job->name, result->swept_section) != 0;
}

static inline double file_ops_per_sec(const struct job_result *job, unsigned op)
{
	return per_second(job->file_ops[op].count, job->ddir[file_op_ddir(op)].runtime_ns);
}

/* The first job that has an error, or NULL. */
static inline const struct job_result *result_failure(const struct result *result)
{
	for (size_t i = 0; i < result->job_count; i++)
		if (result->jobs[i].error)
			return &result->jobs[i];
	return NULL;
}

/* The most that a host started after the first, and the most that a host's times may be off. */
static inline struct host_result worst_of_hosts(const struct result *result)
{
	struct host_result worst = { 0 };

	vec_for_each(host, &result->hosts) {
		worst.start_lag_ns = max_u64(worst.start_lag_ns, host->start_lag_ns);
		worst.clock_error_ns = max_u64(worst.clock_error_ns, host->clock_error_ns);
	}
	return worst;
}

/* The entry of a host that sent no result. It has no options, and so no style of its own. */
static inline bool is_stand_in(const struct job_result *job)
{
	return job->error == EHOSTDOWN && !job->options.count && !job->busy_ns;
}

/* The jobs and then, if there is one, their sum over the hosts. */
static inline size_t entry_count(const struct result *result)
{
	return result->job_count + (result->all_clients != NULL);
}

static inline const struct job_result *entry_at(const struct result *result, size_t index)
{
	return index < result->job_count ? &result->jobs[index] : result->all_clients;
}

/* The result itself, unless it has repetitions. */
static inline result_list runs_of(const struct result *result)
{
	if (result->repetitions.count)
		return (result_list){ result->repetitions.items, result->repetitions.count, 0 };
	return (result_list){ (struct result *)result, 1, 0 };
}

/* Counts one entry in its group's total and extremes. The joint runtime is left alone. */
static inline void add_to_group(struct group_ddir *group, const struct ddir_result *ddir)
{
	double rate = per_second(ddir->bytes, ddir->runtime_ns);
	bool first = !group->max_runtime_ns;

	if (!ddir->runtime_ns)
		return;
	group->bytes = add_saturating(group->bytes, ddir->bytes);
	group->min_runtime_ns = min_u64(first ? NEVER : group->min_runtime_ns, ddir->runtime_ns);
	group->max_runtime_ns = max_u64(group->max_runtime_ns, ddir->runtime_ns);
	group->min_bytes_per_sec = first ? rate : fmin(group->min_bytes_per_sec, rate);
	group->max_bytes_per_sec = fmax(group->max_bytes_per_sec, rate);
}

#endif
