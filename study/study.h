/*
 * A study is all the runs of one command: each point of a sweep, on each side of a comparison,
 * once in each pass. An ordinary run is a study of one.
 */
#ifndef BRIO_STUDY_STUDY_H
#define BRIO_STUDY_STUDY_H

#include "cluster/hosts.h"
#include "job/parse/command.h"
#include "job/plan/plans.h"

/* One side at one point. */
struct variant {
	struct script script;
	const char *point;   /* "bs=4k iodepth=8"; NULL if there is no sweep */
	const char *label;   /* with its side; NULL if it is the only variant */
	struct plan_set set; /* as planned before any I/O; empty on a controller */
	size_t runs_begun;
	VEC(const struct result *) runs; /* by pass */
};

struct study {
	struct pool *pool;
	const struct command *command;
	struct hosts *hosts;			 /* NULL unless the runs are made on other hosts */
	uint64_t nonce;				 /* for the next plans; 0 for a fresh one */
	const struct resume_point *resume_point; /* as in struct plan_request */
	struct memory_ceiling ceiling;
	size_t point_count, side_count, pass_count;
	struct variant *variants; /* the sides of a point lie together */
	size_t variant_count;
	bool shares_files; /* they are filled before the first run, and removed after the last */
	struct open_traces *open_traces;
	text_list warnings;

	bool is_complete;
	const char *last_label;
	struct run_outcome last; /* it is the one that ended the study, if any did */
	struct error error;	 /* a later run could not start */
};

#define for_each_variant(v, study)                                                                 \
	for (struct variant *v = (study)->variants;                                                \
	     (v) < (study)->variants + (study)->variant_count; (v)++)

static inline bool study_is_sweep(const struct study *study)
{
	return study->command->sweep.axes.count;
}

/* Plans every variant, so that a bad one stops the study before any I/O. With hosts, that is left
 * to them. */
int study_plan(struct pool *pool, const struct command *command, struct hosts *hosts,
	       uint64_t nonce, const struct resume_point *resume_point, struct study *study,
	       struct error *err);

/* After study_plan(), whether or not that succeeded. */
void study_close(const struct study *study);

/* What filling the files of this variant would write, were it the first. */
uint64_t study_fill_bytes(const struct study *study, const struct variant *v);

/* One run on this machine, of which an agent takes the two steps apart. */
struct planned_run {
	struct variant *variant;
	enum plan_purpose purpose;
	struct plan_set *set;
	bool is_needed; /* false for a layout that has nothing to write */
};

int study_plan_run(struct study *study, struct variant *v, enum plan_purpose purpose,
		   struct planned_run *run, struct error *err);
int study_make_run(struct study *study, const struct planned_run *run,
		   const struct run_request *request, struct run_outcome *outcome,
		   struct error *err);
/* Removes the files that the runs have shared. It is also a fatal_handler, of the study. */
void study_remove_files(void *context, const struct error *cause);

/* Stops early at a failure or a signal. Fails only if nothing was measured. */
int study_run(struct study *study, const struct run_request *request, struct error *err);

/* One result for each pass that this side began. */
result_list study_passes(const struct study *study, size_t side);

/* The median run of each point, with the passes as its repetitions. */
struct result study_result(const struct study *study);

#endif
