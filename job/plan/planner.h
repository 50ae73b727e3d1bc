/* What the parts of the planner share. Private to job/plan/. */
#ifndef BRIO_JOB_PLAN_PLANNER_H
#define BRIO_JOB_PLAN_PLANNER_H

#include "job/check/outputs.h"
#include "job/plan/plans.h"
#include "job/probe.h"

/* Each use of a job's seed gets a stream of its own. */
enum seed_use {
	SEED_WORKLOAD,
	SEED_PAYLOAD,
	SEED_FILE_SIZES,
	SEED_START_DELAY,
	SEED_PRIORITIES,
	SEED_PACE,
};

struct planner {
	struct pool *pool;
	const struct plan_request *request;
	const struct host_identity *host;
	struct plan_set *set;
	struct table job_names;
	struct table warned;
	struct notes recorders; /* by path, the name of the first job that records there */
	uint64_t setting_count;
	bool removes_files; /* some job so far does */
	bool has_writer;
	unsigned first_writing_stage;

	/* The job in hand. */
	const struct section *section;
	const struct options *options;
	bool unlinks, overwrites; /* as the options and the request together say */
	uint64_t seed;
	struct error *err;
};

/* Adds a warning about a setting, or about the one behind a field of the options, with its place.
 */
void planner_warn_about(struct planner *planner, const struct setting *setting, const char *text);
#define planner_warn(planner, field, text)                                                         \
	planner_warn_about(planner, options_setting((planner)->options, field), text)
/* Refuses the setting behind a field of the options. */
#define planner_fail(planner, field, ...)                                                          \
	fail_option((planner)->options, field, (planner)->err, __VA_ARGS__)

/* Control (control.c): what all copies share, and then what follows from a copy's files. */
int plan_control(struct planner *planner, struct plan *model);
int plan_placement(struct planner *planner, struct plan *plan);

/* Checks and adjusts the options of a job with ENGINE_PASSTHROUGH (passthrough.c). */
int plan_passthrough(struct planner *planner, struct options *o);

/* The pattern of the job's I/O, without its files and budget (shape.c). */
int plan_shape(struct planner *planner, struct plan *plan);

/* After the shape, and after the regions (sprandom.c). */
int plan_sprandom_shape(struct planner *planner, struct plan *plan);
int plan_sprandom_budget(struct planner *planner, struct plan *plan);

/* The files' names (filenames.c). */
int plan_filenames(struct planner *planner, struct plan *plan);
int plan_check_directories(struct planner *planner);

/* The regular files and the folders below opendir, in order of name. */
int plan_list_tree(struct planner *planner, text_list *files, text_list *folders);

/* In place of files, regions and verify, for a job with file_ops (tree.c). */
int plan_tree(struct planner *planner, struct plan *plan);

/* Their regions and layout, and the budget (regions.c). */
int plan_regions(struct planner *planner, struct plan *plan);
/* NULL if files may be made and extended. */
const char *forbidder_of_layout(const struct planner *planner);

/* What happens to the files while the job runs (file_use.c). It needs the rest of the plan. */
int plan_file_use(struct planner *planner, struct plan *plan);
/* For a file whose region is given: finds its target, and lays it out up to "end" unless 0. */
int plan_given_file(struct planner *planner, struct plan *plan, uint32_t index, uint64_t end);

/* Zones (zones.c): before the regions, which may count in them; after; and once all are planned. */
int plan_zone_size(struct planner *planner, struct plan *plan);
int plan_zones(struct planner *planner, struct plan *plan);
int plans_share_zones(struct pool *pool, struct plan_set *set, struct error *err);

int plan_check_distribution(struct planner *planner, const struct plan *plan);
int plan_check_alignment(struct planner *planner, const struct plan *plan);
void plan_option_findings(struct planner *planner, struct plan *plan);

/* When its I/Os start, its ramp, and the limits that end it (pace.c). */
int plan_pace(struct planner *planner, struct plan *plan);

/* Scans the job's trace, and puts what it finds in place of the planned shape (traces.c). */
int plan_trace_shape(struct planner *planner, struct plan *plan);

/* The files of a job that replays: their names, extents and layout (trace_files.c). */
int plan_trace_files(struct planner *planner, struct plan *plan);

/* Fails if a trace would overwrite something, or be overwritten (trace_files.c). */
int plans_check_traces(struct planner *planner, const struct script *script);

/* Comes after the plan's measure policy, whose sampling windows it sets. */
int plan_logs(struct planner *planner, struct plan *plan);
/* Sets the job's own priority too. */
int plan_priorities(struct planner *planner, struct plan *plan);
int plan_reporting(struct planner *planner, struct plan *plan);

/* What its writes carry (payload.c). */
int plan_payload(struct planner *planner, struct plan *plan);
void plans_share_working_sets(struct plan_set *set);

/* Verify (verify.c): its mode once the shape is planned, and the rest after the payload. */
int plan_verify_mode(struct planner *planner, struct plan *plan);
int plan_verify(struct planner *planner, struct plan *plan);
#endif
