/* Which time series a run keeps, when each is due, and what becomes of a log's failure. */
#include "run/supervisor/series.h"

#include <sys/mman.h>

#include "lib/clock.h"
#include "run/supervisor/watchdog.h"
#include "sys/line_stream.h"

struct job_series {
	struct log_set *log_set; /* NULL if the job has no logs of its own */
	struct series series[SERIES_KINDS];
};

static void (*const put_span[SERIES_KINDS])(const struct job *, struct series *,
					    const struct span *) = {
	[SERIES_AVERAGES] = series_put_averages,
	[SERIES_HISTOGRAMS] = series_put_histograms,
	[SERIES_INTERVALS] = series_put_interval,
};

/* NULL if the policy names no file. */
static struct log_set *add_log_set(struct run_series *all, const struct log_policy *policy,
				   struct slot *slot)
{
	struct log_set *log_set;
	bool has_files = false;

	for (unsigned k = 0; k < LOG_KINDS; k++)
		has_files |= policy->paths[k] != NULL;
	if (!has_files)
		return NULL;
	log_set = pool_shared(&all->run->shared, sizeof(*log_set));
	log_set->index = (uint32_t)all->log_process.log_sets.count;
	log_set->policy = policy;
	log_set->arena = all->run->arena;
	log_set->slot = slot;
	log_set->log_process = &all->log_process;
	if (policy->has_epoch)
		log_set->epoch_skew_ns = system_clock_ns(policy->epoch_clock) - monotonic_ns();
	return *vec_push(all->run->pool, &all->log_process.log_sets) = log_set;
}

static void add_job(struct run_series *all, const struct job *job)
{
	const struct plan *plan = job->plan;
	struct job_series *own = &all->jobs[plan->index];
	const uint64_t steps_ns[SERIES_KINDS] = {
		[SERIES_AVERAGES] = plan->logs.window_ns,
		[SERIES_HISTOGRAMS] = plan->logs.hist_window_ns,
		[SERIES_INTERVALS] = all->intervals.step_ns,
	};

	all->timeout_ns = max_u64(all->timeout_ns, plan->control.io_timeout_ns);
	own->log_set = add_log_set(all, &plan->logs, job->slot);
	if (own->log_set)
		own->log_set->has_slat = plan->measure.slat;
	for (unsigned k = 0; k < SERIES_KINDS; k++) {
		own->series[k].grid.step_ns = steps_ns[k];
		own->series[k].log_set = k == SERIES_INTERVALS ? all->log_set : own->log_set;
		if (steps_ns[k] && k != SERIES_AVERAGES)
			own->series[k].seen_clat =
				pool_new(all->run->pool, struct histogram, COUNTED_OPS);
	}
	own->series[SERIES_INTERVALS].sink = &all->intervals;
	if (all->intervals.step_ns)
		own->series[SERIES_INTERVALS].seen_load =
			pool_new(all->run->pool, struct load_sample, 1);
}

/* The rings share one mapping, since each fork copies every mapping. */
static int map_rings(struct run_series *all, struct error *err)
{
	char *next;

	vec_for_each(plan, &all->run->set->plans)
		all->ring_bytes += log_ring_bytes(plan->logs.ring_entries);
	if (!all->ring_bytes)
		return 0;
	next = mmap(NULL, all->ring_bytes, PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (next == MAP_FAILED)
		return fail_errno(err, errno, "log_entries: cannot allocate that many");
	all->rings = next;
	vec_for_each(plan, &all->run->set->plans) {
		struct log_ring *ring = (struct log_ring *)next;

		if (!plan->logs.ring_entries)
			continue;
		ring->entries = (uint32_t)plan->logs.ring_entries;
		all->run->arena->slots[plan->index].logs.ring = ring;
		next += log_ring_bytes(ring->entries);
	}
	return 0;
}

int series_open(struct run_series *all, struct run_state *run, const struct run_logs *logs,
		const struct run_name *name, struct error *err)
{
	struct slot *slot = &run->arena->slots[run->job_count + LOG_PROCESS_SLOT];

	all->jobs = pool_new(run->pool, struct job_series, run->job_count);
	all->run = run;
	all->intervals =
		(struct interval_sink){ run, name, logs->interval_ns, logs->interval_stream };
	all->policy.appends = logs->appends;
	all->policy.paths[INTERVALS_FILE] = logs->intervals;
	for_each_ddir(d)
		all->policy.paths[d] = logs->bandwidth[d];
	if (logs->bandwidth[DDIR_READ])
		all->bandwidth.grid.step_ns = all->run->set->plans.items->measure.bw_window_ns;
	all->bandwidth.log_set = all->log_set = add_log_set(all, &all->policy, slot);
	for (size_t i = 0; i < all->run->job_count; i++)
		add_job(all, &all->run->jobs[i]);
	if (map_rings(all, err))
		return -1;
	if (all->log_process.log_sets.count &&
	    log_process_start(&all->log_process, run->arena, slot, err))
		return -1;
	series_reap(all);
	return 0;
}

void series_abandon_opening(struct run_series *all)
{
	struct error err;

	error_format(&err, EINTR, "the run was ended before its logs were open");
	vec_for_each(log_set, &all->log_process.log_sets)
		if ((*log_set)->busy_since_ns)
			error_format(&err, EINTR,
				     "the run was ended while it waited to open the log %s",
				     (*log_set)->policy->paths[(*log_set)->busy_file]);
	log_process_dismiss(&all->log_process, &err);
}

/* Reports the first log set that failed, since the later ones were never opened. */
int series_check_opened(const struct run_series *all, struct error *err)
{
	if (all->log_set && all->log_set->failed) {
		*err = all->log_set->error;
		return -1;
	}
	for (size_t i = 0; i < all->run->job_count; i++)
		if (all->jobs[i].log_set && all->jobs[i].log_set->failed) {
			*err = all->jobs[i].log_set->error;
			return fail_within(err, "job %s: ", all->run->jobs[i].plan->name);
		}
	return 0;
}

static void cut(const struct job *job, struct job_series *own, enum series_kind kind,
		uint64_t elapsed_ns, bool is_last)
{
	struct series *series = &own->series[kind];
	const struct span span = grid_cut(&series->grid, elapsed_ns, is_last);

	put_span[kind](job, series, &span);
	if (series->log_set)
		log_set_flush(series->log_set);
}

/* Applies io_timeout to a log set's last rows. Before those, the watchdog sees a stalled log. */
static uint64_t watch_last_rows(struct run_series *all, struct log_set *log_set,
				uint64_t timeout_ns, uint64_t now_ns)
{
	const uint64_t since_ns = log_set ? log_set->busy_since_ns : 0;
	uint64_t next_ns;
	struct error err;

	if (!log_set || !timeout_ns || log_set->done)
		return NEVER;
	if (!is_stalled(&log_set->overdue_call, since_ns, timeout_ns, now_ns, &next_ns))
		return next_ns;
	error_format(&err, ETIMEDOUT, "writing the log %s has stalled for %.1f s (io_timeout)",
		     log_set->policy->paths[log_set->busy_file],
		     (double)(now_ns - since_ns) / (double)NS_PER_SEC);
	log_set_fail(log_set, &err);
	all->run->output_stalled = true;
	return NEVER;
}

void series_job_launched(const struct run_series *all, const struct job *job)
{
	if (job->plan->logs.ring_entries)
		log_set_flush(all->jobs[job - all->run->jobs].log_set);
}

uint64_t series_tend(struct run_series *all, const struct job *job, uint64_t now_ns)
{
	struct job_series *own = &all->jobs[job - all->run->jobs];
	struct slot *slot = job->slot;
	uint64_t next_ns = NEVER, elapsed_ns;

	if (job->ended)
		return watch_last_rows(all, own->log_set, job->plan->control.io_timeout_ns, now_ns);
	if (own->log_set && own->log_set->failed)
		slot_stop(slot);
	if (slot->state != JOB_RUNNING)
		return NEVER;
	elapsed_ns = sub_saturating(now_ns, slot->start_ns);
	for (unsigned k = 0; k < SERIES_KINDS; k++) {
		const struct grid *grid = &own->series[k].grid;

		if (elapsed_ns >= grid_due_ns(grid, job->plan->runtime_ns))
			cut(job, own, k, sub_saturating(monotonic_ns(), slot->start_ns), false);
		next_ns = min_u64(next_ns, grid_due_ns(grid, job->plan->runtime_ns));
	}
	return add_saturating(slot->start_ns, next_ns);
}

static void cut_bandwidth(struct run_series *all, uint64_t now_ns, bool is_last)
{
	const struct span span = grid_cut(&all->bandwidth.grid,
					  sub_saturating(now_ns, all->run->io_start_ns), is_last);

	series_put_bandwidth(all->run, &all->bandwidth, &span);
	log_set_flush(all->log_set);
}

uint64_t series_tick(struct run_series *all, uint64_t now_ns)
{
	if (!all->log_set || !all->run->io_start_ns)
		return NEVER;
	if (all->log_set->finishing)
		return watch_last_rows(all, all->log_set, all->timeout_ns, now_ns);
	if (all->log_set->failed)
		stop_all_jobs(all->run);
	if (sub_saturating(now_ns, all->run->io_start_ns) >=
	    grid_due_ns(&all->bandwidth.grid, NEVER))
		cut_bandwidth(all, now_ns, false);
	return add_saturating(all->run->io_start_ns, grid_due_ns(&all->bandwidth.grid, NEVER));
}

int series_send_intervals(const struct run_series *all)
{
	return all->intervals.stream ? line_stream_send(all->intervals.stream) : -1;
}

void series_reap(struct run_series *all)
{
	struct log_process *log_process = &all->log_process;
	struct error err;

	task_poll(&log_process->task, true);
	if (!log_process->is_engaged || log_process->task.alive)
		return;
	err = log_process->task.slot->error;
	error_prepend(&err, "the writer of the logs: ");
	log_process_dismiss(log_process, &err);
}

void series_job_ended(struct run_series *all, const struct job *job)
{
	struct job_series *own = &all->jobs[job - all->run->jobs];
	struct slot *slot = job->slot;
	const bool measured = slot->state >= JOB_RUNNING && slot->start_epoch_ms;
	const uint64_t end_ns = slot->end_ns ? slot->end_ns : job->ended_ns;

	for (unsigned k = 0; measured && k < SERIES_KINDS; k++)
		if (own->series[k].grid.step_ns)
			cut(job, own, k, sub_saturating(end_ns, slot->start_ns), true);
	if (!own->log_set)
		return;
	log_set_finish(own->log_set);
	if (own->log_set->failed)
		slot_fail(slot, &own->log_set->error);
}

void series_finish(struct run_series *all)
{
	if (all->bandwidth.grid.step_ns && all->run->io_start_ns)
		cut_bandwidth(all, monotonic_ns(), true);
	vec_for_each(log_set, &all->log_process.log_sets)
		log_set_finish(*log_set);
}

void series_close(struct run_series *all, bool is_stuck, struct error *run_error)
{
	struct error err;

	error_format(&err, EINTR, "the run was ended before its logs were all written");
	log_process_dismiss(&all->log_process, &err);
	for (size_t i = 0; i < all->run->job_count; i++)
		if (all->jobs[i].log_set && all->jobs[i].log_set->failed)
			slot_fail(all->run->jobs[i].slot, &all->jobs[i].log_set->error);
	if (all->log_set && all->log_set->failed)
		*run_error = all->log_set->error;
	if (all->rings && !is_stuck)
		munmap(all->rings, all->ring_bytes);
}
