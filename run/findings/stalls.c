/* Picks the stalls from a job's pauses, and says what the system was doing in the longest. */
#include <stdlib.h>

#include "result/fields.h"
#include "run/findings/findings.h"

/* Times the usual latency. */
#define LEAST_EXCESS 20
/* With fewer, no latency is the usual one. */
#define LEAST_OPS 3
/* Of the time. Less than this is not worth a reader's attention. */
#define NOTABLE_PERCENT 5
#define MOST_OTHERS_NAMED 3

/* The median or, without a histogram, the mean of all but the slowest. */
static uint64_t usual_of(const struct latency_result *latency)
{
	const struct latency *sums = &latency->sums;

	if (latency->histogram)
		return latency_percentile_ns(sums, latency->histogram, 50);
	return sums->count > 1 ? sub_saturating(sums->sum_ns, sums->max_ns) / (sums->count - 1) : 0;
}

/* For operations of this kind or, for a pause in none, of the commonest direction. */
static uint64_t usual_ns(const struct job_result *job, const struct slow_op *op)
{
	const unsigned kind = op->kind;
	const struct ddir_result *io = job->ddir;

	if (kind != NOT_RUNNING && job->named_file_ops)
		return job->file_ops[op->file_op].count < LEAST_OPS
			       ? NEVER
			       : usual_of(&job->file_ops[op->file_op].lat);
	if (kind != NOT_RUNNING && op_is(kind, OPS_SYNC))
		return job->sync_ios < LEAST_OPS ? NEVER : usual_of(&job->sync);
	for_each_ddir(d)
		if (kind == d || (kind == NOT_RUNNING && job->ddir[d].ios > io->ios))
			io = &job->ddir[d];
	if (io->ios < LEAST_OPS)
		return NEVER;
	return io->clat.sums.count ? usual_of(&io->clat) + usual_of(&io->slat) : usual_of(&io->lat);
}

static int by_length(const void *a, const void *b)
{
	const struct pause *x = a, *y = b;

	return (x->op.length_ns < y->op.length_ns) - (x->op.length_ns > y->op.length_ns);
}

pause_list stalls_of(struct pool *pool, const struct job_evidence *e)
{
	pause_list pauses = e->pauses, stalls = { 0 };

	vec_unshare(pool, &pauses);
	if (pauses.count)
		qsort(pauses.items, pauses.count, sizeof(*pauses.items), by_length);
	vec_for_each(pause, &pauses) {
		bool is_new = pause->op.length_ns / LEAST_EXCESS >= usual_ns(e->result, &pause->op);

		vec_for_each(stall, &stalls)
			is_new &= !slow_ops_overlap(&stall->op, &pause->op);
		if (is_new)
			*vec_push(pool, &stalls) = *pause;
	}
	return stalls;
}

static const char *disk_words(struct pool *pool, const double *load)
{
	if (load[LOAD_DISK_BUSY] < NOTABLE_PERCENT)
		return pool_printf(pool, "the disk was idle (%.0f%% busy)", load[LOAD_DISK_BUSY]);
	return pool_printf(pool, "the disk was %.0f%% busy and completed %.0f requests a second",
			   load[LOAD_DISK_BUSY], load[LOAD_DISK_OPS]);
}

/* Only what was seen. An unknown figure is NAN, which fails every comparison. */
static const char *system_words(struct pool *pool, const struct pause *stall)
{
	const double *load = stall->load.of;
	text_list seen = { 0 };

	if (load[LOAD_NOT_RUNNING] >= NOTABLE_PERCENT)
		*vec_push(pool, &seen) =
			pool_printf(pool, "brio itself was not running for %.0f%% of the time",
				    load[LOAD_NOT_RUNNING]);
	if (load[LOAD_THROTTLED] >= NOTABLE_PERCENT)
		*vec_push(pool, &seen) = pool_printf(
			pool, "its cgroup's CPU time was throttled for %.0f%% of the time",
			load[LOAD_THROTTLED]);
	if (*stall->wait.limit)
		*vec_push(pool, &seen) = pool_printf(
			pool, "the job's cgroup had a throttling limit (%s)", stall->wait.limit);
	if (load[LOAD_STEAL] >= NOTABLE_PERCENT)
		*vec_push(pool, &seen) =
			pool_printf(pool, "CPU steal was %.0f%%", load[LOAD_STEAL]);
	if (load[LOAD_DISK_BUSY] >= 0)
		*vec_push(pool, &seen) = (char *)disk_words(pool, load);
	if (load[LOAD_IO_PRESSURE] >= 0)
		*vec_push(pool, &seen) =
			pool_printf(pool, "I/O pressure was %.0f%%", load[LOAD_IO_PRESSURE]);
	if (load[LOAD_DIRTY] >= 0 && load[LOAD_WRITEBACK] >= 0)
		*vec_push(pool, &seen) = pool_printf(
			pool, "the machine had %s of dirty pages and %s under writeback",
			size_in_words(pool, (uint64_t)load[LOAD_DIRTY]),
			size_in_words(pool, (uint64_t)load[LOAD_WRITEBACK]));
	if (*stall->wait.function)
		*vec_push(pool, &seen) = pool_printf(pool, "the job slept in the kernel's %s()",
						     stall->wait.function);
	return seen.count
		       ? pool_printf(pool, " During the stall, %s.", text_join(pool, &seen, "; "))
		       : "";
}

static double seconds_in(const struct job_evidence *e, const struct pause *stall)
{
	return (double)time_into_job_ns(e, stall->op.start_ns) / NS_PER_SEC;
}

static const char *others_words(struct pool *pool, const struct job_evidence *e, pause_list stalls)
{
	text_list others = { 0 };

	for (size_t i = 1; i < stalls.count && i <= MOST_OTHERS_NAMED; i++)
		*vec_push(pool, &others) = pool_printf(
			pool, "for %s at %.2f s", time_in_words(pool, stalls.items[i].op.length_ns),
			seconds_in(e, &stalls.items[i]));
	if (!others.count)
		return "";
	return pool_printf(pool, " It also stalled %s%s.", text_join(pool, &others, ", "),
			   stalls.count - 1 > others.count
				   ? pool_printf(pool, ", and at least %zu more",
						 stalls.count - 1 - others.count)
				   : "");
}

void find_stall(struct finder *f, const struct job_evidence *e)
{
	const pause_list stalls = stalls_of(f->pool, e);
	const struct pause *stall = stalls.items;
	const char *op, *file;
	uint64_t usual;
	struct facts load;

	if (!stalls.count)
		return;
	op = stall->op.kind == NOT_RUNNING ? NULL : slow_op_name(e->plan, &stall->op);
	file = op && e->plan->workload.tree ? slow_op_path(f->pool, e->plan, &stall->op) : NULL;
	usual = usual_ns(e->result, &stall->op);
	finding_add(f, "This job stalled for %s, starting %.2f s into its run%s.%s%s",
		    time_in_words(f->pool, stall->op.length_ns), seconds_in(e, stall),
		    op ? pool_printf(f->pool, ": one %s%s%s took that long, and the usual takes %s",
				     op, file ? " of " : "", file ? file : "",
				     time_in_words(f->pool, usual))
		       : "",
		    system_words(f->pool, stall), others_words(f->pool, e, stalls));
	finding_count(f, "time_ms", time_into_job_ns(e, stall->op.start_ns) / NS_PER_MS);
	finding_count(f, "timestamp_ms", epoch_ms_at(e, stall->op.start_ns));
	finding_count(f, "duration_ns", stall->op.length_ns);
	finding_count(f, "usual_ns", usual);
	finding_count(f, "stalls", stalls.count);
	if (op)
		finding_text(f, "op", op);
	if (file)
		finding_text(f, "file", file);
	load = load_facts(f->pool, &stall->load);
	vec_for_each(fact, &load)
		finding_evidence(f, *fact);
	if (*stall->wait.limit)
		finding_text(f, "cgroup_throttle", stall->wait.limit);
	if (*stall->wait.function)
		finding_text(f, "kernel_function", stall->wait.function);
}
