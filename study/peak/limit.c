/* Weighs the final run's use of the CPUs and the disk, and the trials around the winner. */
#include "study/peak/limit.h"

#include "report/runs/summary.h"

#define BUSY_SHARE 0.9
/* A disk that is idle for much of the time has more to give. A busy one may have, too. */
#define LEAST_DISK_BUSY_PERCENT 80
/* Less may be noise. */
#define CLEARLY_FASTER 1.05
#define FASTER_IN_ONE_TRIAL 1.15

static const char *iops_words(struct pool *pool, double ios_per_sec)
{
	return pool_printf(pool, "%s IOPS", label_metric(METRIC_IOPS, ios_per_sec).text);
}

/* Only confirmed trials count, since the fastest of many single ones was lucky. */
static double most_against_rules(peak_trials trials)
{
	double most = 0;

	vec_for_each(trial, &trials) {
		const struct peak_tally tally =
			peak_tally_of(trials, trial->point, PEAK_CONFIRM, PEAK_SIMPLIFY);

		if (!tally.meets_rules && tally.count > 1)
			most = fmax(most, tally.ios_per_sec);
	}
	return most;
}

/* The fastest point with at least twice as many I/Os in flight. Its count is 0 if there is none. */
static struct peak_tally fastest_deeper(peak_trials trials, struct peak_point winner)
{
	struct peak_tally fastest = { 0 };

	vec_for_each(trial, &trials) {
		const struct peak_tally tally =
			peak_tally_of(trials, trial->point, PEAK_EXPLORE, PEAK_SIMPLIFY);

		if (peak_in_flight(tally.point) >= 2 * peak_in_flight(winner) &&
		    tally.ios_per_sec > fastest.ios_per_sec)
			fastest = tally;
	}
	return fastest;
}

static const char *load_words(struct pool *pool, const struct peak_space *space,
			      const struct peak_evidence *e)
{
	return pool_printf(pool, "The run used %.2f of %u CPU%s%s%s.", e->busy_cpus, space->cpus,
			   space->cpus == 1 ? "" : "s",
			   e->polls ? ", polling included"
			   : e->is_cpu_bound
				   ? ", its jobs were nearly always on one or waiting for one"
				   : "",
			   e->disk ? pool_printf(pool, ", and %s was busy for %.0f%% of the time",
						 e->disk, e->disk_busy_percent)
				   : "");
}

/* Busy jobs are no limit while more of them could run on other CPUs, and gained nothing there. */
static bool is_out_of_cpu(const struct peak_space *space, const struct peak_evidence *e)
{
	const bool are_busy = e->is_cpu_bound ||
			      e->busy_cpus >= BUSY_SHARE * (double)min_u64(e->threads, space->cpus);

	return are_busy &&
	       (e->threads >= space->cpus || e->is_from_memory || (space->fixed_jobs && !e->polls));
}

struct peak_limit peak_find_limit(struct pool *pool, const struct peak_space *space,
				  peak_trials trials, const struct peak_evidence *e)
{
	const struct peak_trial *final = &trials.items[trials.count - 1];
	const struct peak_tally winner =
		peak_tally_of(trials, final->point, PEAK_EXPLORE, PEAK_SIMPLIFY);
	const struct peak_tally deeper = fastest_deeper(trials, final->point);
	const double unruled = most_against_rules(trials);
	const char *load = load_words(pool, space, e), *doubt;

	if (final->excess > 1)
		return (struct peak_limit){
			"rules",
			"No setting was found that meets the rules. The run that is reported came nearest."
		};
	if (unruled > CLEARLY_FASTER * fmax(winner.ios_per_sec, final->ios_per_sec))
		return (struct peak_limit){
			"rules",
			pool_printf(
				pool,
				"The rules set the limit: a setting that breaks them gave %s. %s",
				iops_words(pool, unruled), load)
		};
	if (!e->is_paced && is_out_of_cpu(space, e))
		return (struct peak_limit){ "cpu",
					    pool_printf(pool, "The CPU set the limit. %s", load) };
	doubt = e->is_paced	    ? "the job's options pace it"
		: e->is_from_memory ? "much of the I/O did not reach a device"
		: !deeper.count	    ? "no trial had twice as many I/Os in flight"
		: deeper.ios_per_sec > FASTER_IN_ONE_TRIAL * winner.ios_per_sec
			? "a trial with more I/Os in flight was faster"
		: e->disk && e->disk_busy_percent < LEAST_DISK_BUSY_PERCENT
			? "the disk was often idle"
			: NULL;
	if (doubt)
		return (struct peak_limit){
			"neither",
			pool_printf(
				pool,
				"Neither the device nor the CPU is shown to set the limit: %s. %s",
				doubt, load)
		};
	return (struct peak_limit){
		"device",
		pool_printf(
			pool,
			"The device set the limit: trials gave %s with %u I/O%s in flight, and %s with %u. %s",
			iops_words(pool, winner.ios_per_sec), peak_in_flight(winner.point),
			peak_in_flight(winner.point) == 1 ? "" : "s",
			iops_words(pool, deeper.ios_per_sec), peak_in_flight(deeper.point), load)
	};
}
