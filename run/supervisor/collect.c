/* Copies the slots into a result, during the run or after it. */
#include <math.h>

#include "lib/clock.h"
#include "result/fields.h"
#include "result/merge.h"
#include "run/findings/findings.h"
#include "run/supervisor/sampling.h"
#include "run/supervisor/slowest.h"
#include "run/supervisor/steady.h"
#include "run/supervisor/supervisor.h"
#include "workload/tree.h"

/* The histogram is NULL if the job keeps none. */
static struct latency_result copy_latency(struct pool *pool, bool measured, bool show_percentiles,
					  const struct latency *sums,
					  const struct histogram *histogram)
{
	struct latency_result result = { .show_percentiles = show_percentiles };

	if (!measured || !sums->count)
		return result;
	result.sums = *sums;
	if (histogram)
		result.histogram = pool_copy(pool, histogram, sizeof(*histogram));
	return result;
}

/* A job with one priority lists it too, since it may be merged with jobs that have others. */
static void collect_priorities(struct pool *pool, const struct plan *plan,
			       const struct counters *counters, unsigned ddir,
			       struct ddir_result *result)
{
	const struct priority_rule *rule = &plan->priority.rules[ddir];
	const bool of_lat = plan->measure.lat_percentiles;
	const struct latency_result *whole = of_lat ? &result->lat : &result->clat;

	result->priorities_of_lat = of_lat;
	if (!whole->sums.count)
		return;
	if (!rule->ioprio_count)
		*vec_push(pool, &result->priorities) =
			(struct priority_result){ plan->process.ioprio, *whole };
	for (unsigned i = 0; i < rule->ioprio_count; i++)
		if (counters->by_priority[ddir][i].count)
			*vec_push(pool, &result->priorities) = (struct priority_result){
				rule->ioprios[i],
				copy_latency(pool, true, whole->show_percentiles,
					     &counters->by_priority[ddir][i],
					     &counters->priority_histograms[ddir][i]),
			};
}

static void collect_ddir(struct pool *pool, const struct job *job, const struct counters *all,
			 unsigned ddir, struct ddir_result *result)
{
	const struct measure_policy *m = &job->plan->measure;
	const struct ddir_counters *counters = &all->ddir[ddir];
	const struct ddir_histograms *histograms = &all->histograms[ddir];
	const bool one_latency = job->plan->queue.blocking;
	const struct histogram *lat = one_latency ? &histograms->clat : &histograms->lat;

	result->bytes = counters->bytes;
	result->ios = counters->ios;
	result->short_ios = counters->short_ios;
	result->failed_ios = all->failed_ios[ddir];
	result->slat = copy_latency(pool, m->slat, m->slat_percentiles, &counters->slat,
				    m->slat_percentiles ? &histograms->slat : NULL);
	result->clat = copy_latency(pool, m->clat, m->clat_percentiles, &counters->clat,
				    &histograms->clat);
	result->lat = copy_latency(pool, m->lat, m->lat_percentiles,
				   one_latency ? &counters->clat : &counters->lat,
				   m->lat_percentiles ? lat : NULL);
	result->scheduled = copy_latency(pool, true, counters->scheduled.count,
					 &counters->scheduled, &histograms->scheduled);
	if (!result->ios)
		return;
	collect_priorities(pool, job->plan, all, ddir, result);
	if (!job->samples)
		return;
	result->sampled_bytes = job->samples->bytes[ddir].rate;
	result->sampled_ios = job->samples->ios[ddir].rate;
}

/* A verify phase counts only towards the reads, and the rest only towards what the job asked for.
 */
static uint64_t ddir_runtime_ns(const struct job *job, unsigned ddir, uint64_t busy_ns)
{
	uint64_t read_back_ns = job->slot->read_back_ns;

	busy_ns = sub_saturating(busy_ns, job->slot->unmeasured_ns);
	if (ddir != DDIR_READ)
		return sub_saturating(busy_ns, read_back_ns);
	return read_back_ns && !workload_has(&job->plan->workload, DDIR_READ) ? read_back_ns
									      : busy_ns;
}

static void collect_replies(struct pool *pool, const struct counters *counters,
			    struct reply_result *result)
{
	const struct reply_counters *own = &counters->replies;

	for (size_t i = 0; i < MOST_STATUSES && own->statuses[i].count; i++)
		facts_add_count(pool, &result->statuses,
				pool_printf(pool, "%u", (unsigned)own->statuses[i].status),
				own->statuses[i].count);
	if (!result->statuses.count)
		return;
	result->retries = own->retries;
	result->first_byte =
		copy_latency(pool, true, true, &own->first_byte, &counters->first_byte_histogram);
}

static struct zone_result zones_of(struct pool *pool, const struct counters *counters)
{
	const struct zone_op_counters *ops = counters->zone_ops;

	return (struct zone_result){
		ops[0].count, ops[1].count,
		copy_latency(pool, true, true, &ops[0].lat, &counters->zone_op_histograms[0]),
		copy_latency(pool, true, true, &ops[1].lat, &counters->zone_op_histograms[1])
	};
}

static void collect_counters(struct pool *pool, const struct job *job,
			     const struct counters *counters, struct job_result *result)
{
	const struct measure_policy *m = &job->plan->measure;
	uint64_t ops = counters->sync_ios;

	for_each_ddir(d) {
		collect_ddir(pool, job, counters, d, &result->ddir[d]);
		if (!result->ddir[d].ios)
			continue;
		result->ddir[d].runtime_ns = max_u64(ddir_runtime_ns(job, d, result->busy_ns), 1);
		result->ddir[d].timeline = timeline_of(pool, job, result, d);
		ops += result->ddir[d].ios;
	}
	for_each_file_op(op) {
		const struct file_op_counters *own = &counters->file_ops[op];

		if (file_op_is(op, result->named_file_ops))
			result->file_ops[op] = (struct file_op_result){
				own->count, own->errors, own->bytes,
				copy_latency(pool, true, true, &own->lat,
					     &counters->file_op_histograms[op]),
				copy_latency(pool, true, own->scheduled.count, &own->scheduled,
					     &counters->scheduled_file_op_histograms[op])
			};
	}
	collect_replies(pool, counters, &result->replies);
	result->zones = zones_of(pool, counters);
	result->cpu = counters->cpu;
	result->sync_ios = counters->sync_ios;
	result->sync = copy_latency(pool, true, m->clat_percentiles || m->lat_percentiles,
				    &counters->sync, &counters->sync_histogram);
	memcpy(result->depths, counters->depths, sizeof(result->depths));
	memcpy(result->submits, counters->submits, sizeof(result->submits));
	memcpy(result->completes, counters->completes, sizeof(result->completes));
	/* A blocking engine's calls are all alike, so its loop does not count them. */
	if (job->plan->queue.blocking)
		result->depths[depth_band(1)] = result->submits[batch_band(1)] =
			result->completes[batch_band(1)] = ops;
}

/* Its worker will write no more. */
static bool is_at_rest(const struct job *job)
{
	return job->ended || job->slot->state == JOB_DONE;
}

/* A result merges all [global] sections, but a job inherits only those above it in its file. */
static struct facts other_globals(struct pool *pool, const struct plan *plan,
				  const struct option_texts *merged)
{
	struct facts others = { 0 };

	for (size_t i = 0; i < merged->count; i++) {
		const char *name = merged->items[i].name,
			   *value = option_text_of(&plan->inherited_texts, name);

		if (option_text_of(&plan->option_texts, name))
			continue;
		if (!value)
			*vec_push(pool, &others) =
				(struct evidence){ name, EVIDENCE_COUNT, .count = 0 };
		else if (strcmp(value, merged->items[i].value) != 0)
			*vec_push(pool, &others) =
				(struct evidence){ name, EVIDENCE_TEXT, .text = value };
	}
	return others;
}

static void collect_job(struct pool *pool, const struct job *job, uint64_t now_ns,
			struct member *member)
{
	static struct counters nothing;
	const struct plan *plan = job->plan;
	const struct slot *slot = job->slot;
	const bool measured =
		slot->state >= JOB_RUNNING && slot->start_epoch_ms && !plan->reporting.hidden;
	const bool is_settled = is_at_rest(job) || slot->failed;
	const int error = is_settled ? slot->error.code : slot->first_error;
	uint64_t left_ns = job_time_left_ns(job, now_ns);
	struct job_result *result = &member->result;

	member->group_reporting = plan->group_reporting;
	/* A failure is never hidden: such a job is listed with its error, and no figures. */
	member->hidden = plan->reporting.hidden && !error;
	*result = (struct job_result){
		.name = plan->name,
		.description = plan->description,
		.options = plan->option_texts,
		.style = plan->style,
		.group = plan->group,
		.job_count = 1,
		.iodepth = slot->latency_depth ? slot->latency_depth : plan->iodepth,
		.goal = { plan->latency.target_ns, plan->latency.window_ns,
			  100 - plan->latency.percentile },
		.pid = slot->pid,
		.moves_no_data = plan_moves_no_data(plan),
		.named_file_ops = plan->workload.tree ? plan->workload.tree->ops : 0,
		.error = error,
		.counts_errors = plan->tolerated_errors,
		.total_errors = slot->total_errors,
		.first_error = slot->first_error,
		.start_epoch_ms = slot->job_start_ms,
		.eta_sec = left_ns == NEVER ? 0 : left_ns / NS_PER_SEC,
		.steady = steady_result_of(job),
	};
	if (measured) {
		result->start_ns = slot->start_ns;
		result->end_ns = slot->end_ns ? slot->end_ns : job->ended ? job->ended_ns : now_ns;
		result->end_ns = max_u64(result->end_ns, result->start_ns);
		result->busy_ns = result->end_ns - result->start_ns;
	}
	if (error)
		result->error_text =
			pool_strndup(pool, is_settled ? slot->error.text : strerror(error),
				     sizeof(slot->error.text));
	collect_counters(pool, job, measured ? &slot->counters : &nothing, result);
}

static void collect_stage_starts(const struct supervisor *s, struct pool *pool,
				 struct result *result)
{
	uint64_t *starts_ns = pool_new(pool, uint64_t, s->run.set->stage_count);

	for (const struct job *job = s->run.jobs; job < s->run.jobs + s->run.job_count; job++) {
		const uint64_t began_ns =
			sub_saturating(job->slot->began_ns, job->plan->start_delay_ns);
		uint64_t *start_ns = &starts_ns[job->plan->stage];

		if (began_ns && (!*start_ns || began_ns < *start_ns))
			*start_ns = began_ns;
	}
	result->stage_starts_ns.items = starts_ns;
	result->stage_starts_ns.count = s->run.set->stage_count;
}

void collect_result(const struct supervisor *s, const struct job *jobs, size_t count,
		    struct pool *pool, struct result *result)
{
	struct member *members = pool_new(pool, struct member, count);
	struct finder finder = { .pool = pool };
	struct slow_collector slow = { pool, s->run.monitor, .result = result };
	uint64_t now_ns = monotonic_ns();

	*result = (struct result){
		.epoch_ms = system_clock_ns(CLOCK_REALTIME) / NS_PER_MS,
		.elapsed_ns = now_ns - s->start_ns,
		.signal = s->signal,
		.global_options = s->run.set->global_options,
		.idleness = idleness_read(pool, s->idle_profiler),
		.warnings = s->run.set->warnings,
	};
	collect_disks(&s->disks, pool, result);
	for (size_t i = 0; i < count; i++) {
		struct job_evidence evidence;

		collect_job(pool, &jobs[i], now_ns, &members[i]);
		members[i].result.other_globals =
			other_globals(pool, jobs[i].plan, &result->global_options);
		evidence = gather_evidence(pool, jobs[i].plan, jobs[i].slot, &members[i].result,
					   is_at_rest(&jobs[i]));
		if (evidence.at_rest && members[i].result.busy_ns)
			evidence.pauses = monitor_pauses(s->run.monitor, &jobs[i], pool);
		apply_rules(&finder, &evidence);
		collect_slow_ops(&slow, &jobs[i], &evidence);
		if (plan_verifies(jobs[i].plan))
			collect_verify(pool, &evidence, vec_push(pool, &result->verifies));
	}
	result->findings = finder.findings;
	result->skipped_checks = finder.skipped_checks;
	collect_stage_starts(s, pool, result);
	merge_members(pool, members, count, result);
}
