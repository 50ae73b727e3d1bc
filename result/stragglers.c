/* Finds the hosts that were far slower than the rest at one job. */
#include <stdlib.h>

#include "lib/table.h"
#include "result/hosts.h"

/* Of the hosts' median, in both operations and bytes a second. */
#define SLOW_SHARE 0.5
/* A shorter job is as fast as its host's luck with the scheduler. */
#define LEAST_RUNTIME_NS (250 * NS_PER_MS)
/* A job's stragglers beyond the slowest few are only counted. */
#define MOST_NAMED 10

struct runner {
	const char *host;
	double ios_per_sec, bytes_per_sec;
	uint64_t runtime_ns;
};

/* The hosts that ran a job of one name, in one group, in the same directions. */
struct race {
	const char *job;
	VEC(struct runner) runners;
};

typedef VEC(struct race *) race_list;

/* A host's entries lie together, as the copies of a job do. */
static void enter(struct pool *pool, struct race *race, const struct job_result *job)
{
	struct runner *runner =
		race->runners.count ? &race->runners.items[race->runners.count - 1] : NULL;

	if (!runner || runner->host != job->host)
		runner = vec_push(pool, &race->runners);
	runner->host = job->host;
	for_each_ddir(d) {
		runner->ios_per_sec += per_second(job->ddir[d].ios, job->ddir[d].runtime_ns);
		runner->bytes_per_sec += per_second(job->ddir[d].bytes, job->ddir[d].runtime_ns);
		runner->runtime_ns = max_u64(runner->runtime_ns, job->ddir[d].runtime_ns);
	}
}

static race_list list_races(struct pool *pool, const struct result *whole)
{
	struct table known = { 0 };
	race_list races = { 0 };

	for (const struct job_result *job = whole->jobs; job < whole->jobs + whole->job_count;
	     job++) {
		unsigned ddirs = 0;
		void **place;

		for_each_ddir(d)
			ddirs |= job->ddir[d].ios ? 1U << d : 0;
		if (!ddirs || job->error)
			continue;
		place = table_place(&known, pool,
				    pool_printf(pool, "%u %u %s", job->group, ddirs, job->name));
		if (!*place)
			*place = *vec_push(pool, &races) = pool_copy(
				pool, &(struct race){ .job = job->name }, sizeof(struct race));
		enter(pool, *place, job);
	}
	return races;
}

static int by_speed(const void *a, const void *b)
{
	const struct runner *x = a, *y = b;

	return (x->ios_per_sec > y->ios_per_sec) - (x->ios_per_sec < y->ios_per_sec);
}

static bool straggles(const struct runner *runner, const struct runner *usual)
{
	return runner->runtime_ns >= LEAST_RUNTIME_NS &&
	       runner->ios_per_sec < SLOW_SHARE * usual->ios_per_sec &&
	       runner->bytes_per_sec < SLOW_SHARE * usual->bytes_per_sec;
}

static struct finding finding_of(struct pool *pool, const struct race *race,
				 const struct runner *runner, const struct runner *usual)
{
	const double share = runner->ios_per_sec / usual->ios_per_sec;

	return (struct finding){
		"straggler",
		race->job,
		pool_printf(
			pool,
			"Host %s did %.0f IOPS, %.0f%% of the %.0f that were usual, and the total hides that. Unless its job asks for less, look at its link, its mount and its load.",
			runner->host, runner->ios_per_sec, 100 * share, usual->ios_per_sec),
		FACTS(pool, { "host", EVIDENCE_TEXT, .text = runner->host },
		      { "ops_per_sec", EVIDENCE_RATIO, .ratio = runner->ios_per_sec },
		      { "usual_ops_per_sec", EVIDENCE_RATIO, .ratio = usual->ios_per_sec },
		      { "share", EVIDENCE_RATIO, .ratio = share }),
	};
}

/* The usual host is the middle one, or the faster of the middle two. */
static void judge(struct pool *pool, struct race *race, finding_list *findings)
{
	const struct runner *usual = &race->runners.items[race->runners.count / 2];
	size_t found = 0;
	struct finding *last;

	qsort(race->runners.items, race->runners.count, sizeof(struct runner), by_speed);
	vec_for_each(runner, &race->runners)
		if (straggles(runner, usual) && found++ < MOST_NAMED)
			*vec_push(pool, findings) = finding_of(pool, race, runner, usual);
	if (found <= MOST_NAMED)
		return;
	last = &findings->items[findings->count - 1];
	last->message = pool_printf(pool, "%s Another %zu hosts straggled, but less.",
				    last->message, found - MOST_NAMED);
}

void find_stragglers(struct pool *pool, const struct result *whole, finding_list *findings)
{
	const race_list races = list_races(pool, whole);

	vec_for_each(race, &races)
		judge(pool, *race, findings);
}
