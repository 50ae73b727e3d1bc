/* Finds the hosts that were far slower than the rest at one job. */
#include <stdlib.h>

#include "lib/table.h"
#include "result/hosts.h"

/* Of the hosts' median, in both operations and bytes a second. */
#define SLOW_SHARE 0.5
/* The speed of a shorter job depends mostly on when it was scheduled. */
#define LEAST_RUNTIME_NS (250 * NS_PER_MS)
/* A job's stragglers beyond the slowest few are only counted. */
#define MOST_NAMED 10

struct host_rate {
	const char *host;
	double ios_per_sec, bytes_per_sec;
	uint64_t runtime_ns;
};

/* The hosts that ran a job of one name, in one group, in the same directions. */
struct peers {
	const char *job;
	VEC(struct host_rate) rates;
};

typedef VEC(struct peers *) peers_list;

/* A host's entries lie together, as the copies of a job do. */
static void add_entry(struct pool *pool, struct peers *peers, const struct job_result *job)
{
	struct host_rate *rate =
		peers->rates.count ? &peers->rates.items[peers->rates.count - 1] : NULL;

	if (!rate || rate->host != job->host)
		rate = vec_push(pool, &peers->rates);
	rate->host = job->host;
	for_each_ddir(d) {
		rate->ios_per_sec += per_second(job->ddir[d].ios, job->ddir[d].runtime_ns);
		rate->bytes_per_sec += per_second(job->ddir[d].bytes, job->ddir[d].runtime_ns);
		rate->runtime_ns = max_u64(rate->runtime_ns, job->ddir[d].runtime_ns);
	}
}

static peers_list list_peers(struct pool *pool, const struct result *whole)
{
	struct table known = { 0 };
	peers_list lists = { 0 };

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
			*place = *vec_push(pool, &lists) = pool_copy(
				pool, &(struct peers){ .job = job->name }, sizeof(struct peers));
		add_entry(pool, *place, job);
	}
	return lists;
}

static int by_speed(const void *a, const void *b)
{
	const struct host_rate *x = a, *y = b;

	return (x->ios_per_sec > y->ios_per_sec) - (x->ios_per_sec < y->ios_per_sec);
}

static bool straggles(const struct host_rate *rate, const struct host_rate *usual)
{
	return rate->runtime_ns >= LEAST_RUNTIME_NS &&
	       rate->ios_per_sec < SLOW_SHARE * usual->ios_per_sec &&
	       rate->bytes_per_sec < SLOW_SHARE * usual->bytes_per_sec;
}

static struct finding finding_of(struct pool *pool, const struct peers *peers,
				 const struct host_rate *rate, const struct host_rate *usual)
{
	const double share = rate->ios_per_sec / usual->ios_per_sec;

	return (struct finding){
		"straggler",
		peers->job,
		pool_printf(
			pool,
			"Host %s did %.0f IOPS, %.0f%% of the %.0f that were usual, and the total hides that. Unless its job asks for less, look at its link, its mount and its load.",
			rate->host, rate->ios_per_sec, 100 * share, usual->ios_per_sec),
		FACTS(pool, { "host", EVIDENCE_TEXT, .text = rate->host },
		      { "ops_per_sec", EVIDENCE_RATIO, .ratio = rate->ios_per_sec },
		      { "usual_ops_per_sec", EVIDENCE_RATIO, .ratio = usual->ios_per_sec },
		      { "share", EVIDENCE_RATIO, .ratio = share }),
	};
}

/* The usual host is the middle one, or the faster of the middle two. */
static void judge(struct pool *pool, struct peers *peers, finding_list *findings)
{
	const struct host_rate *usual = &peers->rates.items[peers->rates.count / 2];
	size_t found = 0;
	struct finding *last;

	qsort(peers->rates.items, peers->rates.count, sizeof(struct host_rate), by_speed);
	vec_for_each(rate, &peers->rates)
		if (straggles(rate, usual) && found++ < MOST_NAMED)
			*vec_push(pool, findings) = finding_of(pool, peers, rate, usual);
	if (found <= MOST_NAMED)
		return;
	last = &findings->items[findings->count - 1];
	last->message = pool_printf(pool, "%s Another %zu hosts straggled, but less.",
				    last->message, found - MOST_NAMED);
}

void find_stragglers(struct pool *pool, const struct result *whole, finding_list *findings)
{
	const peers_list lists = list_peers(pool, whole);

	vec_for_each(peers, &lists)
		judge(pool, *peers, findings);
}
