/*
 * A study is all the runs of one command, as a list of steps. steps.c builds the list, study.c
 * plans and runs it, and a runner makes each run, on this machine or on the hosts of a cluster.
 */
#ifndef BRIO_STUDY_STUDY_H
#define BRIO_STUDY_STUDY_H

#include "cluster/hosts.h"
#include "job/parse/command.h"

/* Which sections a variant runs. A sweep that names no section sweeps them all. */
enum part_of_job {
	PART_BEFORE,
	PART_SWEPT,
	PART_AFTER
};

/* Job sections with overrides: one side of a comparison, at one point of a sweep. */
struct variant {
	const struct script *sections;
	enum part_of_job part;
	setting_list overrides; /* for the swept sections */
	const char *point;	/* "bs=4k iodepth=8"; NULL if there is no sweep */
	const char *label;	/* the side's name and the point; NULL if it is the only variant */
	size_t pass_count;	/* over all the reported steps */

	struct script script;	  /* the sections, with the overrides applied */
	struct script own_script; /* those of them that it runs */
	size_t first_section;
	struct plan_set set; /* the whole script, planned before any I/O; empty on a controller */
	size_t runs_begun;
	VEC(const struct result *) runs; /* by pass */
};

/*
 * Runs each of its variants once in each pass. The sides of a point are adjacent in the array, and
 * run one after the other, a random one first. With several passes, the points are shuffled too.
 */
struct step {
	struct variant *variants;
	size_t point_count, side_count, pass_count;
	enum plan_purpose purpose;
	const char *label; /* for the progress bar; NULL to show the variant's */
	bool is_reported;  /* if not, a result is kept only if its run ended the study */
};

struct study {
	struct pool *pool;
	const struct command *command;
	const struct runner *runner;
	struct hosts *hosts;			 /* NULL unless the runs are made on other hosts */
	uint64_t nonce;				 /* for the next plans; 0 for a fresh one */
	const struct resume_point *resume_point; /* as in struct plan_request */
	struct memory_ceiling ceiling;
	struct open_traces *open_traces;
	text_list warnings;

	VEC(struct step) steps;
	struct variant
		*variants; /* the sides of each point; then those of PART_BEFORE and PART_AFTER */
	size_t variant_count, point_count, side_count;
	size_t run_count;  /* of the reported steps */
	bool shares_files; /* they are laid out before the first point, and removed after the last
			      step */

	struct planned_run {
		struct variant *variant;
		enum plan_purpose purpose;
		struct plan_set *set;
	} next; /* what has been planned; a controller has no set */

	bool has_run, is_complete;
	const char *last_label;
	struct run_outcome last; /* the run that ended the study early, if one did */
	struct error error;	 /* a later run could not start */
};

/* Makes one run in two calls, so that all hosts have planned it before any starts. */
struct runner {
	/* *is_needed is false for a layout with nothing to write, and a part with no section. */
	int (*plan)(struct study *study, struct variant *v, enum plan_purpose purpose,
		    const struct run_request *request, bool *is_needed, struct error *err);
	/* As run_plans(), for the run that was planned last. */
	int (*run)(struct study *study, const struct run_request *request,
		   struct run_outcome *outcome, struct error *err);
};

extern const struct runner local_runner, cluster_runner;

#define for_each_variant(v, study)                                                                 \
	for (struct variant *v = (study)->variants;                                                \
	     (v) < (study)->variants + (study)->variant_count; (v)++)

static inline bool study_is_sweep(const struct study *study)
{
	return study->command->sweep.axes.count;
}

/* Builds the variants and the steps that the study's command asks for. */
int study_add_steps(struct study *study, struct error *err);
/* Once the variants are planned, checks what those steps need of them. */
int study_check_steps(struct study *study, struct error *err);

/* Applies the overrides, and picks the sections that the variant runs (sections.c). */
int variant_make_scripts(const struct study *study, struct variant *v, struct error *err);
/* Its set, with only the plans of those sections. */
struct plan_set variant_own_plans(const struct variant *v);
/* Once the variants are planned, checks that their sections can run apart. */
int study_check_sections(struct study *study, struct error *err);

/*
 * Builds the steps and plans every variant, so that a bad one stops the study before any I/O. With
 * hosts, each host does the planning.
 */
int study_plan(struct pool *pool, const struct command *command, struct hosts *hosts,
	       uint64_t nonce, const struct resume_point *resume_point, struct study *study,
	       struct error *err);
/* Plans v->own_script, or v->script or its first sections. */
int study_plan_script(const struct study *study, const struct variant *v,
		      const struct script *script, enum plan_purpose purpose, struct plan_set *set,
		      struct error *err);

/* Call it after study_plan(), whether or not that succeeded. */
void study_close(const struct study *study);

/* The bytes that the layout would write for this variant, if no other variant came before it. */
uint64_t study_fill_bytes(const struct study *study, const struct variant *v);

/* Removes the files that the runs have shared. As a fatal_handler, its context is the study. */
void study_remove_files(void *context, const struct error *cause);

/* Stops early at a failure or a signal. Fails only if nothing was measured. */
int study_run(struct study *study, const struct run_request *request, struct error *err);

/* One result for each pass that this side began. */
result_list study_passes(const struct study *study, size_t side);

/* The median run of each point, with the passes as its repetitions. */
struct result study_result(const struct study *study);

#endif
