/* Finds the jobs whose repetitions differ too much for their median to be quoted. */
#include "report/runs/noise.h"

#include "report/runs/summary.h"

/* The standard deviation of the runs' IOPS, over their mean. */
#define MOST_VARIATION 0.1

static double variation_of(const struct spread *spread)
{
	double mean = 0, squares = 0;

	for (size_t i = 0; i < spread->count; i++)
		mean += spread->values[i] / (double)spread->count;
	for (size_t i = 0; i < spread->count; i++)
		squares += pow(spread->values[i] - mean, 2);
	return sqrt(squares / (double)(spread->count - 1)) / mean;
}

void find_noisy_repetitions(struct pool *pool, struct result *result)
{
	const struct summary summary = summarise(pool, runs_of(result));
	const subject_refs jobs = whole_jobs(pool, &summary);

	/* The median run has the same list. */
	vec_unshare(pool, &result->findings);
	vec_for_each(job, &jobs) {
		const struct spread iops = spread_of(pool, *job, main_metrics[METRIC_IOPS]);
		const double variation = iops.count > 1 ? variation_of(&iops) : 0;

		if (variation <= MOST_VARIATION)
			continue;
		*vec_push(pool, &result->findings) = (struct finding){
			"noisy-repetitions", (*job)->label,
			pool_printf(
				pool,
				"The %zu runs are too noisy to quote: their IOPS go from %s to %s, with a standard deviation of %.0f%% of the mean. Use a longer runtime, a ramp_time or a quieter machine, or quote the range.",
				iops.count, label_metric(METRIC_IOPS, iops.min).text,
				label_metric(METRIC_IOPS, iops.max).text, 100 * variation),
			FACTS(pool, { "runs", EVIDENCE_COUNT, .count = iops.count },
			      { "variation", EVIDENCE_RATIO, .ratio = variation },
			      { "iops_min", EVIDENCE_RATIO, .ratio = iops.min },
			      { "iops_median", EVIDENCE_RATIO, .ratio = iops.median },
			      { "iops_max", EVIDENCE_RATIO, .ratio = iops.max })
		};
	}
}
