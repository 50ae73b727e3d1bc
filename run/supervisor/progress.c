/* Gathers what the progress line shows, and keeps the line on the screen. */
#include "run/supervisor/progress.h"

#include <ctype.h>

#include "lib/clock.h"
#include "stats/windows.h"
#include "sys/terminal.h"
#include "workload/tree.h"

/* What the job does in all: operations on a tree, and otherwise bytes. */
static uint64_t whole_amount(const struct workload *w)
{
	const struct tree *tree = w->tree;
	uint64_t pass_ops;

	if (!tree)
		return workload_total_bytes(w);
	pass_ops = tree->order == TREE_DRAWN	  ? tree->pass_ops
		   : tree->ops == 1U << FILE_LIST ? tree_end_leaf(tree) - tree_first_leaf(tree)
						  : tree->share;
	return min_u64(mul_div(pass_ops, w->loops, 1), w->total_ios);
}

uint64_t job_time_left_ns(const struct job *job, uint64_t now_ns)
{
	const struct plan *plan = job->plan;
	const struct slot *slot = job->slot;
	enum job_state state = slot->state;
	uint64_t phase_left_ns = sub_saturating(slot->alarm_ns, now_ns), moved = 0;

	if (job->ended || state > JOB_RUNNING)
		return 0;
	if (state <= JOB_RAMPING && plan->ramp_ns == NEVER)
		return NEVER;
	if (state < JOB_RAMPING)
		return add_saturating(plan->start_delay_ns + plan->ramp_ns, plan->runtime_ns);
	if (state == JOB_RAMPING)
		return add_saturating(phase_left_ns, plan->runtime_ns);
	if (plan->runtime_ns == NEVER)
		phase_left_ns = NEVER;
	for_each_ddir(d)
		moved += plan->workload.tree
				 ? slot->counters.ddir[d].ios + slot->counters.failed_ios[d]
				 : slot->counters.ddir[d].bytes;
	if (plan->workload.endless || !moved)
		return phase_left_ns;
	return min_u64(phase_left_ns, mul_div(sub_saturating(whole_amount(&plan->workload), moved),
					      sub_saturating(now_ns, slot->start_ns), moved));
}

/* The longest job of each stage, for the stages that can be foreseen. */
static uint64_t run_time_left_ns(const struct run_state *run, struct pool *pool, uint64_t now_ns)
{
	const struct job *const end = run->jobs + run->job_count;
	uint64_t *ends_ns = pool_new(pool, uint64_t, run->job_count), total_ns = 0, longest_ns = 0;

	for (const struct job *job = run->stage; job < end; job++) {
		const struct control_policy *control = &job->plan->control;
		/* Its time includes that of a job of its own stage that it still waits for. */
		const bool waits = !job->launched && control->waits &&
				   run->jobs[control->waitee].plan->stage == job->plan->stage;

		ends_ns[job - run->jobs] = add_saturating(job_time_left_ns(job, now_ns),
							  waits ? ends_ns[control->waitee] : 0);
		longest_ns = max_u64(longest_ns, ends_ns[job - run->jobs]);
		if (job + 1 < end && job[1].plan->stage == job->plan->stage)
			continue;
		if (longest_ns == NEVER && job + 1 == run->stage_end)
			return NEVER;
		total_ns = add_saturating(total_ns, longest_ns == NEVER ? 0 : longest_ns);
		longest_ns = 0;
	}
	return total_ns;
}

static char state_letter(const struct job *job)
{
	const struct workload *w = &job->plan->workload;
	enum job_state state = job->slot->state;
	int letter = workload_is_mixed(w) ? 'M' : "RWD"[log2_floor(w->ddirs)];

	if (job->ended)
		return (char)(job->task.killed_by ? 'K' : job->slot->failed ? 'X' : '_');
	if (state == JOB_RUNNING)
		return (char)(w->random ? tolower(letter) : letter);
	return (char)(state == JOB_RAMPING ? '/' : state > JOB_RUNNING ? 'f' : state ? 'I' : 'P');
}

static void gather_rates(struct progress_state *last, const struct run_state *run, uint64_t now_ns,
			 struct progress *progress)
{
	for_each_ddir(d) {
		uint64_t bytes = 0, ios = 0;

		for (const struct job *job = run->jobs; job < run->stage_end; job++) {
			enum job_state state = job->slot->state;

			if (state < JOB_RUNNING)
				continue;
			bytes += job->slot->counters.ddir[d].bytes;
			ios += job->slot->counters.ddir[d].ios;
			progress->active[d] |=
				state == JOB_RUNNING && workload_has(&job->plan->workload, d);
		}
		progress->bytes_per_sec[d] =
			per_second(bytes - last->bytes[d], now_ns - last->last_ns);
		progress->ios_per_sec[d] = per_second(ios - last->ios[d], now_ns - last->last_ns);
		last->bytes[d] = bytes;
		last->ios[d] = ios;
	}
	last->last_ns = now_ns;
}

static void gather_jobs(struct progress_state *last, const struct run_state *run, uint64_t now_ns,
			struct progress *progress)
{
	if (progress->jobs.count && !last->jobs)
		last->jobs = pool_new(run->pool, struct job_seen, run->job_count);
	for (size_t i = 0; i < run->job_count; i++) {
		const struct job *job = &run->jobs[i];

		if (progress->jobs.count) {
			progress->jobs.items[i].state = progress->states[i];
			job_take_progress(run->pool, job, &last->jobs[i], now_ns - last->last_ns,
					  &progress->clat, &progress->jobs.items[i]);
		} else if (job->slot->state >= JOB_RUNNING) {
			job_add_latencies(job, &progress->clat);
		}
	}
	histogram_take(&last->clat, &progress->clat, &progress->clat);
}

static uint64_t files_being_laid_out(const struct run_state *run)
{
	uint64_t count = 0;

	for (const struct job *job = run->jobs; job < run->jobs + run->job_count; job++)
		if (!job->ended && job->slot->state < JOB_READY)
			count += job->slot->laid_out_entries;
	return count;
}

static void sample(struct progress_state *state, const struct run_state *run,
		   const struct run_request *request, uint64_t now_ns, bool is_last)
{
	struct pool pool = { 0 };
	char *states = pool_new(&pool, char, run->job_count + 1);
	struct progress progress = {
		.states = states,
		.style = run->jobs->plan->style,
		.spent_ns = run->io_start_ns ? now_ns - run->io_start_ns : 0,
		.left_ns = run_time_left_ns(run, &pool, now_ns),
		.laid_out_files = files_being_laid_out(run),
		.is_last = is_last,
	};

	for (size_t i = 0; i < run->job_count; i++) {
		states[i] = state_letter(&run->jobs[i]);
		progress.running_jobs += run->jobs[i].task.alive;
		progress.open_files += run->jobs[i].task.alive ? run->jobs[i].slot->open_files : 0;
	}
	if (request->samples_each_job) {
		progress.jobs.items = pool_new(&pool, struct job_progress, run->job_count);
		progress.jobs.count = run->job_count;
	}
	gather_jobs(state, run, now_ns, &progress);
	gather_rates(state, run, now_ns, &progress);
	progress_show(request, &state->line, &progress);
	pool_free(&pool);
}

void progress_tick(struct progress_state *state, const struct run_state *run,
		   const struct run_request *request, uint64_t now_ns)
{
	/* Before the first I/O, only the layout of a tree has anything to show. */
	if (run->io_start_ns || files_being_laid_out(run))
		sample(state, run, request, now_ns, false);
}

void progress_finish(struct progress_state *state, const struct run_state *run,
		     const struct run_request *request)
{
	if (request->samples_each_job)
		sample(state, run, request, monotonic_ns(), true);
	progress_end_line(request, &state->line);
}

void progress_show(const struct run_request *request, struct progress_line *line,
		   const struct progress *progress)
{
	char text[512];

	if (request->watcher)
		request->watcher->show(request->watcher->context, &request->name, progress);
	if (request->show_progress && (request->progress || request->cluster_link))
		request->show_progress(request->progress_context, progress);
	if (request->show_progress || !request->progress || progress->is_last)
		return;
	report_progress(text, sizeof(text), terminal_size(fileno(request->progress)).ws_col,
			progress);
	fprintf(request->progress, "%-*s\r", line->width, text);
	line->width = (int)strlen(text);
	if (request->progress_newline_ns &&
	    progress->spent_ns >= line->last_newline_ns + request->progress_newline_ns) {
		progress_end_line(request, line);
		line->last_newline_ns += request->progress_newline_ns;
	}
	fflush(request->progress);
}

void progress_end_line(const struct run_request *request, struct progress_line *line)
{
	if (request->watcher)
		request->watcher->erase(request->watcher->context);
	if (line->width)
		fputc('\n', request->progress);
	line->width = 0;
}
