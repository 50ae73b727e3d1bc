/* Plans a replay: opens the trace, and takes the job's shape from it. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job/parse/no_effect.h"
#include "job/plan/planner.h"
#include "sys/scratch.h"

#define SPOOL_BLOCK_BYTES (64 * KIB)

/* A stream can be read only once, so it is kept in a file that has no name. */
static int spool(struct pool *pool, int from, struct trace *trace, struct error *err)
{
	const char *folder = scratch_folder();
	char *block = pool_new(pool, char, SPOOL_BLOCK_BYTES);
	ssize_t got, put;

	trace->fd = scratch_open_nameless();
	if (trace->fd < 0)
		return fail_errno(err, errno, "cannot keep the stream in %s (see TMPDIR)", folder);
	while ((got = read(from, block, SPOOL_BLOCK_BYTES)) > 0) {
		for (ssize_t done = 0; done < got; done += put) {
			put = write(trace->fd, block + done, (size_t)(got - done));
			if (put < 0)
				return fail_errno(err, errno,
						  "cannot keep the stream in %s (see TMPDIR)",
						  folder);
		}
		trace->length += (uint64_t)got;
	}
	return got ? fail_errno(err, errno, "cannot read %s", trace->path) : 0;
}

static int open_afresh(struct planner *planner, struct trace *trace)
{
	struct error *err = planner->err;
	struct stat status;
	int fd, result;

	if (!strcmp(trace->path, "-"))
		return spool(planner->pool, STDIN_FILENO, trace, err);
	if (stat(trace->path, &status))
		return fail_errno(err, errno, "cannot open %s", trace->path);
	if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
		return fail(err, EINVAL, "%s is neither a file nor a pipe", trace->path);
	fd = open(trace->path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return fail_errno(err, errno, "cannot open %s", trace->path);
	if (S_ISREG(status.st_mode)) {
		trace->fd = fd;
		trace->length = (uint64_t)status.st_size;
		return 0;
	}
	result = spool(planner->pool, fd, trace, err);
	close(fd);
	return result;
}

/* The descriptor stays open for the workers. */
static int open_trace(struct planner *planner, struct trace *trace)
{
	struct open_traces unkept = { 0 };
	struct open_traces *open =
		planner->request->open_traces ? planner->request->open_traces : &unkept;
	const struct trace *known = table_find(&open->by_path, trace->path);
	const char *recorder = note_find(&planner->recorders, trace->path);
	int status;

	if (recorder)
		return fail(planner->err, EINVAL,
			    "job %s records this trace; replay it in a later run", recorder);
	if (known) {
		trace->fd = known->fd;
		trace->length = known->length;
		return 0;
	}
	trace->fd = -1;
	status = open_afresh(planner, trace);
	if (trace->fd >= 0) {
		*vec_push(planner->pool, &open->list) = trace;
		*table_place(&open->by_path, planner->pool, trace->path) = trace;
	}
	return status;
}

/* The copies of a job take turns among its traces, and each is scanned once. */
static int find_trace(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct trace *trace;

	if (plan->clone >= o->read_iolog.count) {
		plan->workload.trace = (plan - o->read_iolog.count)->workload.trace;
		return 0;
	}
	trace = pool_new(planner->pool, struct trace, 1);
	trace->path = o->read_iolog.items[plan->clone];
	trace->edits = o->replay;
	if (open_trace(planner, trace) || trace_scan(trace, planner->pool, planner->err))
		return options_blame(o, &o->read_iolog, planner->err);
	plan->workload.trace = trace;
	return 0;
}

static void warn_of_idle_options(struct planner *planner, const struct plan *plan)
{
	const struct options *o = planner->options;

	vec_for_each(setting, &o->settings) {
		if (setting != options_named_setting(o, setting->row->name))
			continue;
		if (trace_decides(setting->row->name))
			planner_warn_about(planner, setting,
					   "has no effect, as the trace decides each I/O");
		else if (text_has_word("filename_format opendir", setting->row->name) &&
			 !o->replay.redirect)
			planner_warn_about(
				planner, setting,
				"has no effect, as the trace names the files; see replay_redirect");
	}
	if (o->read_iolog.count > plan->clone_count)
		planner_warn(
			planner, &o->read_iolog,
			"each copy of the job replays one trace, so some are left out; raise numjobs");
}

static void take_shape(struct workload *w)
{
	const struct trace *trace = w->trace;
	struct workload shape = {
		.trace = trace,
		.seed = w->seed,
		.random = true,
		.loops = w->endless ? 1 : w->loops,
		.endless = w->endless,
		.many_passes = true,
		.total_ios = NEVER,
	};

	shape.total_bytes = mul_div(trace->bytes, shape.loops, 1);
	for_each_ddir(d) {
		shape.sizes[d] = w->sizes[d];
		shape.align[d] = w->align[d];
		if (!trace->sizes[d].max)
			continue;
		shape.ddirs |= 1U << d;
		shape.sizes[d] = (struct size_rule){ trace->sizes[d].min, trace->sizes[d].max,
						     .step = trace->sizes[d].unit };
		shape.align[d] = trace->sizes[d].unit;
	}
	*w = shape;
}

static int check_combinations(struct planner *planner, const struct workload *w)
{
	const struct options *o = planner->options;
	const bool verifies = options_ask_for_verify(o);

	if (verifies && workload_has(w, DDIR_TRIM))
		return planner_fail(planner, &o->read_iolog,
				    "verify cannot follow a trace's trims; set replay_skip=trim");
	if (verifies && o->trim_percentage)
		return planner_fail(planner, &o->trim_percentage,
				    "this cannot be used with read_iolog");
	if (o->verify_state_load && !workload_has(w, DDIR_WRITE))
		return planner_fail(planner, &o->verify_state_load,
				    "this needs the trace that did the writing");
	if (planner->request->readonly && w->ddirs != 1U << DDIR_READ && !o->verify_only &&
	    !o->verify_state_load)
		return planner_fail(
			planner, &o->read_iolog,
			"this trace writes, which --readonly forbids; try replay_skip=write,trim");
	return 0;
}

int plan_trace_shape(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const uint64_t align = o->replay.align;
	struct pool *pool = planner->pool;

	if (o->write_iolog) {
		plan->recording_path = name_for_host(
			pool, planner->host,
			pool_printf(pool, "%s%s", o->write_iolog, planner->request->log_tag));
		note_add(pool, &planner->recorders, plan->recording_path, plan->name);
	}
	if (align & (align - 1))
		return planner_fail(planner, &o->replay.align, "this must be a power of two");
	if (!o->read_iolog.count)
		return 0;
	warn_of_idle_options(planner, plan);
	if (planner->request->skip_files)
		return 0;
	if (find_trace(planner, plan))
		return -1;
	take_shape(&plan->workload);
	return check_combinations(planner, &plan->workload);
}
