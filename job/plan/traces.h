/* The options that record and replay traces, and their part of a plan. */
#ifndef BRIO_JOB_PLAN_TRACES_H
#define BRIO_JOB_PLAN_TRACES_H

#include "lib/text.h"
#include "workload/trace.h"

struct plan;
struct plan_set;
struct planner;
struct script;

struct trace_options {
	const char *write_iolog;
	text_list read_iolog;
	struct trace_edits edits;
};

extern const struct value_type trace_actions_value;

/* Whether a trace takes the place of this option. */
bool trace_decides(const char *option);

/* Scans the job's trace, and puts what it finds in place of the planned shape (traces.c). */
int plan_trace_shape(struct planner *planner, struct plan *plan);

/* The files of a job that replays: their names, extents and layout (trace_files.c). */
int plan_trace_files(struct planner *planner, struct plan *plan);

/* Fails if a trace would overwrite something, or be overwritten (trace_files.c). */
int plans_check_traces(struct planner *planner, const struct script *script);

#endif
