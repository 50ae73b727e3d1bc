/*
 * Each job's totals over time. The supervisor reads the counters of all running jobs on one grid,
 * whose step doubles whenever a job's record is full.
 */
#include "run/supervisor/timeline.h"

#include "lib/clock.h"
#include "run/supervisor/heat_map.h"

#define FIRST_STEP_NS (100 * NS_PER_MS)
#define MOST_MOMENTS 128
/* A window shorter than this part of a step would give a wild rate, so it joins its neighbour. */
#define SHORTEST_WINDOW 3

struct history {
	uint64_t start_ns; /* the slot's, which moves if measuring begins again */
	uint64_t step_ns;
	size_t count;
	struct timeline_point moments[MOST_MOMENTS][DDIR_COUNT];
};

static bool is_measuring(const struct job *job)
{
	return !job->ended && job->slot->state == JOB_RUNNING && !job->plan->reporting.hidden;
}

static uint64_t latency_sum_ns(const struct plan *plan, const struct ddir_counters *counters)
{
	if (plan->measure.lat && !plan->queue.blocking)
		return counters->lat.sum_ns;
	return plan->measure.lat || plan->measure.clat ? counters->clat.sum_ns : 0;
}

static void record(struct timeline_grid *grid, struct job *job)
{
	const uint64_t start_ns = job->slot->start_ns;
	/* The clock is read for each job, since the supervisor may lose the CPU between two. */
	const uint64_t time_ns = sub_saturating(monotonic_ns(), start_ns);
	struct history *history = job->history;
	uint64_t last_ns;

	if (history->start_ns != start_ns)
		history->count = 0;
	history->start_ns = start_ns;
	history->step_ns = grid->step_ns;
	last_ns = history->count ? history->moments[history->count - 1]->time_ns : 0;
	if (time_ns < last_ns + grid->step_ns / SHORTEST_WINDOW || history->count == MOST_MOMENTS)
		return;
	for_each_ddir(d) {
		const struct ddir_counters *now = &job->slot->counters.ddir[d];

		history->moments[history->count][d] =
			(struct timeline_point){ time_ns, now->ios, now->bytes,
						 latency_sum_ns(job->plan, now) };
	}
	history->count++;
}

/* The latest moment stays, so that all jobs keep the same ones. */
static void thin(struct history *history)
{
	size_t kept = 0;

	for (size_t i = (history->count + 1) % 2; i < history->count; i += 2)
		memmove(history->moments[kept++], history->moments[i], sizeof(*history->moments));
	history->count = kept;
}

static void record_all(struct timeline_grid *grid, uint64_t now_ns)
{
	bool full = false;

	for (struct job *job = grid->run->stage; job < grid->run->stage_end; job++) {
		if (!is_measuring(job))
			continue;
		if (!job->history)
			job->history = pool_new(grid->run->pool, struct history, 1);
		record(grid, job);
		heat_map_take(grid->run->pool, job, now_ns);
		full |= job->history->count == MOST_MOMENTS;
	}
	if (!full)
		return;
	grid->step_ns *= 2;
	for (struct job *job = grid->run->stage; job < grid->run->stage_end; job++)
		if (is_measuring(job) && job->history)
			thin(job->history);
}

/* The grid starts afresh after any time in which nothing was measured. */
void timeline_note_state(struct timeline_grid *grid, struct job *job)
{
	bool *is_member = &grid->is_member[job - grid->run->jobs];
	const bool was_member = *is_member;

	*is_member = is_measuring(job);
	if (was_member && !*is_member)
		grid->member_count--;
	if (!was_member && *is_member && !grid->member_count++) {
		grid->step_ns = FIRST_STEP_NS;
		grid->next_ns = job->slot->start_ns + FIRST_STEP_NS;
	}
}

uint64_t timeline_tick(struct timeline_grid *grid, uint64_t now_ns)
{
	if (!grid->member_count)
		return NEVER;
	if (now_ns >= grid->next_ns) {
		record_all(grid, now_ns);
		grid->next_ns += round_up(now_ns - grid->next_ns + 1, grid->step_ns);
	}
	return grid->next_ns;
}

static bool is_within(const struct timeline_point *point, const struct timeline_point *bound)
{
	return point->ios <= bound->ios && point->bytes <= bound->bytes &&
	       point->latency_sum_ns <= bound->latency_sum_ns;
}

timeline timeline_of(struct pool *pool, const struct job *job, const struct job_result *result,
		     unsigned ddir)
{
	const struct ddir_result *io = &result->ddir[ddir];
	const struct history *history = job->history;
	const size_t count =
		history && history->start_ns == job->slot->start_ns ? history->count : 0;
	const struct timeline_point end = {
		max_u64(result->busy_ns, 1),
		io->ios,
		io->bytes,
		(io->lat.sums.count ? io->lat : io->clat).sums.sum_ns,
	};
	timeline points = { pool_new(pool, struct timeline_point, count + 1), 0, count + 1 };

	for (size_t i = 0; i < count; i++) {
		const struct timeline_point point = history->moments[i][ddir];

		/* Counters that were read as the job began again are of the earlier attempt. */
		while (points.count && !is_within(&points.items[points.count - 1], &point))
			points.count--;
		if (point.time_ns + history->step_ns / SHORTEST_WINDOW < end.time_ns &&
		    is_within(&point, &end))
			points.items[points.count++] = point;
	}
	points.items[points.count++] = end;
	return points;
}
