/* What the supervisor does by the clock. It goes on while a job's I/O is stalled. */
#include "lib/clock.h"
#include "run/supervisor/supervisor.h"
#include "sys/helpers.h"

/* Often enough for the disks' counters that wrap, and for the helper threads that end. */
#define KERNEL_SAMPLE_NS NS_PER_SEC

static uint64_t after(uint64_t now_ns, uint64_t period_ns)
{
	return period_ns ? now_ns + period_ns : NEVER;
}

/* The next point of a fixed grid that lies at least half a step ahead. */
static uint64_t next_on_grid(uint64_t point_ns, uint64_t step_ns, uint64_t now_ns)
{
	return point_ns +
	       round_up(max_u64(sub_saturating(now_ns + step_ns / 2, point_ns), 1), step_ns);
}

void monitor_begin(struct supervisor *s)
{
	const struct run_request *request = s->request;

	s->cpu_times_at_start = host_cpu_times();
	s->io_start_ns = s->progress.last_ns = monotonic_ns();

	s->next_status_ns = after(s->io_start_ns, request->status_interval_ns);

	if (request->progress || request->cluster_link)
		s->progress.next_ns = after(s->io_start_ns, request->progress_interval_ns);
}

static void begin_sampling(struct job *job)
{
	const struct measure_policy *measure = &job->plan->measure;
	uint64_t start_ns = job->slot->start_ns;

	job->next_bw_sample_ns = after(start_ns, measure->bw_window_ns);
	job->next_iops_sample_ns = after(start_ns, measure->iops_window_ns);
	for_each_ddir(d)
		job->bytes[d].last_ns = job->ios[d].last_ns = start_ns;
}

/* A window counts once "due_ns" has reached its end. */
static void sample(struct job *job, uint64_t now_ns, uint64_t due_ns)
{
	const struct measure_policy *measure = &job->plan->measure;
	const struct ddir_counters *counters = job->slot->counters.ddir;

	if (!job->next_bw_sample_ns)
		begin_sampling(job);
	if (due_ns >= job->next_bw_sample_ns) {
		for_each_ddir(d)
			sampler_add(&job->bytes[d], now_ns, counters[d].bytes);
		job->next_bw_sample_ns =
			next_on_grid(job->next_bw_sample_ns, measure->bw_window_ns, now_ns);
	}
	if (due_ns >= job->next_iops_sample_ns) {
		for_each_ddir(d)
			sampler_add(&job->ios[d], now_ns, counters[d].ios);
		job->next_iops_sample_ns =
			next_on_grid(job->next_iops_sample_ns, measure->iops_window_ns, now_ns);
	}
}

void monitor_job_ended(struct job *job)
{
	const struct slot *slot = job->slot;

	if (slot->state == JOB_RUNNING || !slot->end_ns)
		disk_spans_end(&slot->disk_spans);
	if (slot->start_epoch_ms && slot->end_ns)
		sample(job, slot->end_ns, slot->end_ns + NS_PER_MS);
}

uint64_t monitor_tend(struct job *job, uint64_t now_ns)
{
	struct slot *slot = job->slot;
	enum job_state state = slot->state;
	uint64_t alarm_ns = slot->alarm_ns;

	if (job->ended || (state != JOB_RAMPING && state != JOB_RUNNING))
		return NEVER;
	/* The worker's own clock may be a hair behind, so the prod is repeated. */
	if (now_ns >= alarm_ns) {
		slot->due_ns = 0;
		alarm_ns = now_ns + max_u64(NS_PER_MS, (now_ns - alarm_ns) / 4);
	}
	if (state == JOB_RAMPING)
		return alarm_ns;
	sample(job, now_ns, now_ns);
	return min_u64(alarm_ns, min_u64(job->next_bw_sample_ns, job->next_iops_sample_ns));
}

void print_status(struct supervisor *s)
{
	const struct cluster_link *cluster_link = s->request->cluster_link;
	struct pool pool = { 0 };
	struct result result;

	progress_end_line(s->request, &s->progress.line);
	collect_result(s, &pool, &result);
	if (cluster_link)
		cluster_link->take_status(cluster_link->context, &result);
	else
		report_print(s->request->out, &s->request->report, &result);
	pool_free(&pool);
}

uint64_t monitor_tick(struct supervisor *s, uint64_t now_ns)
{
	const struct run_request *request = s->request;
	uint64_t next_ns =
		min_u64(series_tick(s, now_ns), trigger_tick(&s->trigger, s->io_start_ns, now_ns));

	if (s->trigger.has_fired)
		supervisor_stop_all(s);
	next_ns = min_u64(next_ns, timeline_tick(s, now_ns));
	if (now_ns >= s->next_kernel_sample_ns) {
		disk_util_sample(s);
		helpers_sample_all();
		s->next_kernel_sample_ns = now_ns + KERNEL_SAMPLE_NS;
	}
	next_ns = min_u64(next_ns, s->next_kernel_sample_ns);
	if (now_ns >= s->progress.next_ns) {
		progress_tick(s, now_ns);
		s->progress.next_ns =
			next_on_grid(s->progress.next_ns, request->progress_interval_ns, now_ns);
	}
	if (now_ns >= s->next_status_ns) {
		print_status(s);
		s->next_status_ns =
			next_on_grid(s->next_status_ns, request->status_interval_ns, now_ns);
	}
	return min_u64(next_ns, min_u64(s->progress.next_ns, s->next_status_ns));
}
