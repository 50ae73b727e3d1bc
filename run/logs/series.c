/* Which time series a run keeps, when each is due, and what becomes of a writer's failure. */
#include "run/logs/series.h"

#include <sys/mman.h>

#include "lib/clock.h"
#include "run/findings.h"

#define INTERVAL_NS NS_PER_SEC
/* Once the run has given up on its jobs, the writers get this much longer. */
#define LAST_CHANCE_NS NS_PER_SEC

static void (*const put_span[SERIES_KINDS])(const struct job *, struct series *,
					    const struct span *) = {
	[SERIES_AVERAGES] = series_put_averages,
	[SERIES_HISTOGRAMS] = series_put_histograms,
	[SERIES_INTERVALS] = series_put_interval,
};

/* The jobs' writers, and then the run's. Any may be NULL. */
static struct log_writer *writer_at(const struct supervisor *s, size_t i)
{
	return i < s->job_count ? s->series->jobs[i].writer : s->series->writer;
}

static int open_writer(struct supervisor *s, const struct plan *plan, struct log_writer **writer,
		       struct error *err)
{
	const struct log_policy *policy = plan ? &plan->logs : &s->series->policy;
	bool is_needed = false;

	for (unsigned k = 0; k < LOG_KINDS; k++)
		is_needed |= policy->paths[k] != NULL;
	if (!is_needed)
		return 0;
	*writer = pool_new(s->pool, struct log_writer, 1);
	(*writer)->policy = policy;
	(*writer)->plan = plan;
	(*writer)->slot = plan ? &s->arena->slots[plan->index] : NULL;
	(*writer)->wake_fd = s->arena->wake_fd;
	return log_writer_open(*writer, err);
}

static int open_job(struct supervisor *s, const struct plan *plan, struct error *err)
{
	struct job_series *own = &s->series->jobs[plan->index];
	const uint64_t steps_ns[SERIES_KINDS] = {
		[SERIES_AVERAGES] = plan->logs.window_ns,
		[SERIES_HISTOGRAMS] = plan->logs.hist_window_ns,
		[SERIES_INTERVALS] = s->request->logs.intervals ? INTERVAL_NS : 0,
	};

	if (open_writer(s, plan, &own->writer, err))
		return fail_within(err, "job %s: ", plan->name);
	for (unsigned k = 0; k < SERIES_KINDS; k++) {
		own->series[k].grid.step_ns = steps_ns[k];
		own->series[k].writer = k == SERIES_INTERVALS ? s->series->writer : own->writer;
		if (steps_ns[k] && k != SERIES_AVERAGES)
			own->series[k].seen_clat = pool_new(s->pool, struct histogram, DDIR_COUNT);
	}
	return 0;
}

/* One mapping for all: each fork copies every mapping, so one for each job would cost their square.
 */
static int map_rings(struct supervisor *s, struct error *err)
{
	struct run_series *all = s->series;
	char *next;

	vec_for_each(plan, &s->set->plans)
		all->ring_bytes += log_ring_bytes(plan->logs.ring_entries);
	if (!all->ring_bytes)
		return 0;
	next = mmap(NULL, all->ring_bytes, PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (next == MAP_FAILED)
		return fail_errno(err, errno, "log_entries: cannot allocate that many");
	all->rings = next;
	vec_for_each(plan, &s->set->plans) {
		struct log_ring *ring = (struct log_ring *)next;

		if (!plan->logs.ring_entries)
			continue;
		ring->entries = (uint32_t)plan->logs.ring_entries;
		s->arena->slots[plan->index].logs.ring = ring;
		next += log_ring_bytes(ring->entries);
	}
	return 0;
}

static void unmap_rings(const struct run_series *all)
{
	if (all->rings)
		munmap(all->rings, all->ring_bytes);
}

int series_open(struct supervisor *s, struct error *err)
{
	const struct run_logs *logs = &s->request->logs;
	struct run_series *all = pool_array(
		s->pool, 1, sizeof(struct run_series) + s->job_count * sizeof(struct job_series));
	int status;

	s->series = all;
	all->policy.paths[INTERVALS_FILE] = logs->intervals;
	for_each_ddir(d)
		all->policy.paths[d] = logs->bandwidth[d];
	if (logs->bandwidth[DDIR_READ])
		all->bandwidth.step_ns = s->set->plans.items->measure.bw_window_ns;
	status = map_rings(s, err) ? -1 : open_writer(s, NULL, &all->writer, err);
	for (size_t i = 0; i < s->job_count && !status; i++)
		status = open_job(s, &s->set->plans.items[i], err);
	for (size_t i = 0; status && i <= s->job_count; i++)
		if (writer_at(s, i))
			log_writer_finish(writer_at(s, i));
	if (status)
		unmap_rings(all);
	return status;
}

static void cut(const struct job *job, struct job_series *own, enum series_kind kind,
		uint64_t elapsed_ns, bool is_last)
{
	struct series *series = &own->series[kind];
	const struct span span = grid_cut(&series->grid, elapsed_ns, is_last);

	log_writer_start(series->writer);
	put_span[kind](job, series, &span);
	log_writer_flush(series->writer);
}

static uint64_t tick_job(const struct job *job, struct job_series *own, uint64_t now_ns)
{
	struct slot *slot = job->slot;
	uint64_t next_ns = NEVER, elapsed_ns;

	if (job->ended)
		return NEVER;
	if (own->writer) {
		log_writer_start(own->writer);
		if (own->writer->failed)
			slot_stop(slot);
	}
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

static void cut_bandwidth(struct supervisor *s, uint64_t now_ns, bool is_last)
{
	const struct span span =
		grid_cut(&s->series->bandwidth, sub_saturating(now_ns, s->io_start_ns), is_last);

	log_writer_start(s->series->writer);
	series_put_bandwidth(s, &span);
	log_writer_flush(s->series->writer);
}

uint64_t series_tick(struct supervisor *s, uint64_t now_ns)
{
	struct run_series *all = s->series;
	uint64_t next_ns = NEVER;

	for (struct job *job = s->stage; job < s->stage_end; job++)
		next_ns = min_u64(next_ns, tick_job(job, &all->jobs[job - s->jobs], now_ns));
	if (!all->writer || all->writer->finishing || !s->io_start_ns)
		return next_ns;
	if (all->writer->failed)
		supervisor_stop_all(s);
	if (sub_saturating(now_ns, s->io_start_ns) >= grid_due_ns(&all->bandwidth, NEVER))
		cut_bandwidth(s, now_ns, false);
	return min_u64(next_ns,
		       add_saturating(s->io_start_ns, grid_due_ns(&all->bandwidth, NEVER)));
}

void series_job_ended(struct supervisor *s, const struct job *job)
{
	struct job_series *own = &s->series->jobs[job - s->jobs];
	struct slot *slot = job->slot;
	const bool measured = slot->state >= JOB_RUNNING && slot->start_epoch_ms;
	const uint64_t end_ns = slot->end_ns ? slot->end_ns : job->ended_ns;

	for (unsigned k = 0; measured && k < SERIES_KINDS; k++)
		if (own->series[k].grid.step_ns)
			cut(job, own, k, sub_saturating(end_ns, slot->start_ns), true);
	if (!own->writer)
		return;
	if (measured)
		log_writer_start(own->writer);
	log_writer_finish(own->writer);
	if (own->writer->failed)
		slot_fail(slot, &own->writer->error);
}

bool series_finish(struct supervisor *s)
{
	struct run_series *all = s->series;
	bool done = true;

	if (all->bandwidth.step_ns && s->io_start_ns && !all->writer->finishing)
		cut_bandwidth(s, monotonic_ns(), true);
	for (size_t i = 0; i <= s->job_count; i++) {
		struct log_writer *writer = writer_at(s, i);

		if (writer && !writer->finishing)
			log_writer_finish(writer);
		done &= !writer || writer->done;
	}
	return done;
}

void series_close(struct supervisor *s, struct run_outcome *outcome)
{
	const uint64_t deadline_ns = monotonic_ns() + LAST_CHANCE_NS;

	for (size_t i = 0; i <= s->job_count; i++) {
		struct log_writer *writer = writer_at(s, i);

		if (!writer)
			continue;
		outcome->stuck |= !log_writer_close(writer, deadline_ns);
		if (writer->failed && writer->slot)
			slot_fail(writer->slot, &writer->error);
		else if (writer->failed)
			outcome->error = writer->error;
	}
	if (!outcome->stuck)
		unmap_rings(s->series);
}

void find_log_backlog(struct finder *finder)
{
	const uint64_t waited_ns = finder->slot->logs.waited_ns;
	const double share = (double)waited_ns / (double)max_u64(finder->result->busy_ns, 1);

	if (share <= 0.01)
		return;
	finding_add(
		finder, "log-backlog",
		"The job spent %.0f%% of its time waiting for its logs to be written, which lowers its rate. Use log_avg_msec, a larger log_entries, or a faster disk for the logs.",
		100 * share);
	finding_count(finder, "waited_ns", waited_ns);
	finding_ratio(finder, "waited_share", share);
}
