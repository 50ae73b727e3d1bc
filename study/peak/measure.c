/* Reads rates, refusals and the evidence for a limit from results. */
#include "study/peak/measure.h"

#include "result/figures.h"

/* For a figure that was not measured, or a limit of 0. */
#define WORST_EXCESS 1e18

static const struct finding *finding_of(const struct result *result, const char *ids)
{
	vec_for_each(finding, &result->findings)
		if (text_has_word(ids, finding->id))
			return finding;
	return NULL;
}

/* A trial may have too few samples for a percentile. Its slowest I/O then stands for that. */
static double excess_of(struct pool *pool, const struct subject *subject, const struct rule *rule)
{
	const enum metric_kind kind = rule->metric.kind;
	const bool is_scheduled = subject->from_schedule &&
				  (kind == METRIC_MEAN_LATENCY || kind == METRIC_PERCENTILE);
	struct spread figure =
		spread_of(pool, is_scheduled ? subject->from_schedule : subject, rule->metric);

	if (!figure.count && kind == METRIC_PERCENTILE)
		figure = spread_of(pool, subject, (struct metric){ .kind = METRIC_MAX_LATENCY });
	if (!figure.count)
		return WORST_EXCESS;
	return fmin(WORST_EXCESS,
		    rule->fails_above ? figure.quoted / rule->limit : rule->limit / figure.quoted);
}

void peak_measure(struct pool *pool, const struct result *result, rule_list rules,
		  struct peak_trial *trial)
{
	const struct summary summary = summarise(pool, runs_of(result));
	const subject_refs jobs = whole_jobs(pool, &summary);

	vec_for_each(job, &jobs)
		trial->ios_per_sec += spread_of(pool, *job, main_metrics[METRIC_IOPS]).median;
	vec_for_each(subject, &summary.subjects)
		vec_for_each(rule, &rules)
			if (rule_covers(rule, subject->job, subject->direction))
				trial->excess = fmax(trial->excess, excess_of(pool, subject, rule));
}

static bool is_refusal(const struct job_result *job)
{
	static const int codes[] = { EPERM,  ENOSYS, EOPNOTSUPP, EINVAL,
				     ENOMEM, EAGAIN, EMFILE,	 ENFILE };

	for (unsigned d = 0; d < RESULT_DDIRS; d++)
		if (job->ddir[d].ios)
			return false;
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (job->error == codes[i])
			return true;
	return false;
}

const char *peak_refusal(const struct result *result, struct peak_point point)
{
	const struct job_result *failed = result_failure(result);
	const struct finding *not_polled = finding_of(result, "not-polled");

	if (failed)
		return is_refusal(failed) ? failed->error_text : NULL;
	return not_polled && (point.flags & PEAK_HIPRI) ? not_polled->message : NULL;
}

struct peak_evidence peak_evidence_of(const struct result *result, const struct plan *plan)
{
	const bool has_polling_thread = plan->engine_traits.kernel_submits;
	struct peak_evidence e = {
		.threads = plan->clone_count * (1 + has_polling_thread),
		.polls = has_polling_thread || plan->engine_traits.polls ||
			 (!plan->queue.blocking && !plan->queue.reap_min),
		.is_cpu_bound = finding_of(result, "cpu-bound"),
		.is_from_memory =
			(plan->engine->flags & (ENGINE_NO_DATA | ENGINE_NO_FILES)) ||
			finding_of(result,
				   "page-cache memory-backed unwritten-extents unsynced-writes"),
		.is_paced = plan->pace.has_rate || plan->pace.think_ns || plan->pace.think_cycles,
	};

	for (const struct job_result *job = result->jobs; job < result->jobs + result->job_count;
	     job++)
		e.busy_cpus += cpu_percent(job, (uint128)job->cpu.user_ns + job->cpu.system_ns) /
			       100 * job->job_count;
	for (size_t i = 0; i < result->disk_count; i++) {
		if (e.disk && result->disks[i].busy_percent <= e.disk_busy_percent)
			continue;
		e.disk = result->disks[i].name;
		e.disk_busy_percent = result->disks[i].busy_percent;
	}
	return e;
}
