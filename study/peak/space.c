/* Lists the points of a search: where it starts, and what lies next to a point. */
#include "study/peak/space.h"

/* A blocking engine needs a job for each I/O in flight, however few the CPUs are. */
#define LEAST_JOB_LIMIT 64

enum engine_change {
	SAME_ENGINE,
	OTHER_QUEUE,
	BLOCKING,
};

/* A step is half a doubling: 4, 6, 8, 12, 16. */
struct move {
	int depth, batch, jobs;
	unsigned toggled, cleared;
	enum engine_change engine;
};

#define TO_ONE (-40)

static const struct move neighbours[] = {
	{ .depth = 2, .batch = 2 },
	{ .depth = -2, .batch = -2 },
	{ .jobs = 2 },
	{ .jobs = -2 },
	{ .batch = TO_ONE },
	{ .batch = 2 },
	{ .batch = -2 },
	{ .toggled = PEAK_WAITS_FOR_BATCH },
	{ .toggled = PEAK_HIPRI },
	{ .toggled = PEAK_SQTHREAD_POLL },
	{ .engine = OTHER_QUEUE },
	{ .depth = 2, .batch = 2, .jobs = -2 },
	{ .depth = -2, .batch = -2, .jobs = 2 },
	{ .toggled = PEAK_REGISTRATION },
	{ .depth = 4, .batch = 2 },
	{ .depth = 2 },
	{ .depth = 1 },
	{ .depth = -1 },
	{ .jobs = 1 },
	{ .jobs = -1 },
	{ .engine = BLOCKING },
	{ .engine = OTHER_QUEUE, .depth = 2, .batch = 2 },
};

static const struct move simplifications[] = {
	{ .batch = TO_ONE, .jobs = TO_ONE, .cleared = ~0U },
	{ .batch = TO_ONE, .cleared = ~0U },
	{ .cleared = PEAK_POLLING },
	{ .depth = 2, .jobs = -2 },
	{ .cleared = PEAK_REGISTRATION },
	{ .batch = TO_ONE },
	{ .depth = -4, .batch = -4 },
	{ .jobs = -2 },
	{ .depth = -2, .batch = -2 },
	{ .cleared = PEAK_REGISTERFILES },
	{ .cleared = PEAK_FIXEDBUFS },
	{ .cleared = PEAK_HIPRI },
	{ .cleared = PEAK_SQTHREAD_POLL },
};

static unsigned within(unsigned value, uint64_t most)
{
	return (unsigned)max_u64(1, min_u64(value, most));
}

struct peak_point peak_clamp(const struct peak_space *space, struct peak_point p)
{
	const struct peak_engine *engine = &space->engines[p.engine];
	const uint64_t most_jobs = min_u64(max_u64(LEAST_JOB_LIMIT, 2 * (uint64_t)space->cpus),
					   space->most_in_flight / (space->fixed_depth ?: 1));

	p.jobs = space->fixed_jobs ?: within(p.jobs, most_jobs);
	p.depth = engine->has_queue ? within(p.depth, PEAK_MOST_DEPTH) : 1;
	while (p.depth > 1 && peak_in_flight(p) > space->most_in_flight)
		p.depth /= 2;
	p.depth = space->fixed_depth ?: p.depth;
	p.batch = engine->has_queue && !space->has_fixed_batch ? within(p.batch, p.depth) : 1;
	p.flags &= engine->flags | (p.batch > 1 ? PEAK_WAITS_FOR_BATCH : 0);
	return p;
}

/* Each doubling of the jobs counts as an option, and batches take two. */
static unsigned option_count(const struct peak_space *space, struct peak_point p)
{
	unsigned count = space->engines[p.engine].has_queue + (p.depth > 1) + 2 * (p.batch > 1) +
			 (unsigned)__builtin_popcount(p.flags & PEAK_ENGINE_FLAGS);

	for (unsigned jobs = 1; jobs < p.jobs; jobs *= 2)
		count++;
	return count;
}

bool peak_is_simpler(const struct peak_space *space, struct peak_point a, struct peak_point b)
{
	if (option_count(space, a) != option_count(space, b))
		return option_count(space, a) < option_count(space, b);
	return peak_in_flight(a) < peak_in_flight(b);
}

bool peak_probe(const struct peak_space *space, unsigned n, struct peak_point *point)
{
	static const unsigned flags[] = { 0, PEAK_REGISTERFILES, PEAK_FIXEDBUFS, PEAK_HIPRI,
					  PEAK_SQTHREAD_POLL };

	*point =
		(struct peak_point){ n / ARRAY_SIZE(flags), 1, 1, 1, flags[n % ARRAY_SIZE(flags)] };
	return point->engine < space->engine_count;
}

bool peak_start(const struct peak_space *space, unsigned n, struct peak_point *point)
{
	const unsigned cpus = space->cpus, last = space->engine_count - 1;
	const struct peak_point starts[] = {
		{ last, 64, 16, cpus, PEAK_REGISTRATION },
		{ 0, 1, 1, cpus, 0 },
		{ last / 2, 64, 16, cpus, PEAK_REGISTRATION },
		{ last, 256, 64, cpus, PEAK_REGISTRATION | PEAK_WAITS_FOR_BATCH },
		{ last, 128, 32, 1, PEAK_REGISTRATION },
		{ last, 32, 32, cpus, PEAK_REGISTRATION },
		{ last, 64, 16, cpus, PEAK_REGISTRATION | PEAK_HIPRI },
		{ last, 128, 32, cpus / 2, PEAK_REGISTRATION | PEAK_SQTHREAD_POLL },
		{ last / 2, 128, 32, 1, PEAK_REGISTRATION },
		{ 0, 1, 1, 8 * cpus, 0 },
		{ last, 64, 1, 1, PEAK_REGISTRATION },
		{ last, 32, 1, 1, 0 },
		/* Only a rule is likely to favour the rest. */
		{ 0, 1, 1, 1, 0 },
		{ last, 4, 1, 1, PEAK_REGISTRATION },
		{ last, 4, 2, cpus, PEAK_REGISTRATION },
		{ last, 16, 4, 1, PEAK_REGISTRATION },
	};

	if (n >= ARRAY_SIZE(starts) - (space->has_rules ? 0 : 4))
		return false;
	*point = starts[n];
	return true;
}

static unsigned stepped(unsigned value, int steps)
{
	const bool is_power = !(value & (value - 1));

	if (steps == 1)
		return (unsigned)max_u64(value + 1, is_power ? value * 3 / 2 : value * 4 / 3);
	if (steps == -1)
		return is_power ? value * 3 / 4 : value * 2 / 3;
	return steps < 0 ? value >> -steps / 2 : value << steps / 2;
}

/* It starts from the end of the list, where the engines with most to offer are. */
static struct peak_point on_engine(const struct peak_space *space, struct peak_point p,
				   bool has_queue)
{
	for (unsigned engine = space->engine_count; engine--;) {
		if (engine == p.engine || space->engines[engine].has_queue != has_queue)
			continue;
		p.engine = engine;
		p.jobs = has_queue ? p.jobs : peak_in_flight(p);
		p.flags |= PEAK_REGISTRATION;
		/* The I/Os in flight stay, and move from jobs into queues. */
		for (; has_queue && p.jobs > space->cpus; p.jobs /= 2)
			p.depth *= 2;
		break;
	}
	return p;
}

static struct peak_point moved(const struct peak_space *space, struct peak_point p,
			       const struct move *move)
{
	if (move->engine)
		p = on_engine(space, p, move->engine == OTHER_QUEUE);
	/* Without a rule, nothing is lost by a depth that is a little too high. */
	if (space->has_rules || move->depth % 2 == 0)
		p.depth = stepped(p.depth, move->depth);
	p.batch = stepped(p.batch, move->batch);
	p.jobs = stepped(p.jobs, move->jobs);
	p.flags &= ~move->cleared;
	p.flags = p.flags & move->toggled ? p.flags & ~move->toggled : p.flags | move->toggled;
	return p;
}

bool peak_neighbour(const struct peak_space *space, unsigned n, struct peak_point *point)
{
	if (n >= ARRAY_SIZE(neighbours))
		return false;
	*point = moved(space, *point, &neighbours[n]);
	return true;
}

bool peak_simplification(const struct peak_space *space, unsigned n, struct peak_point *point)
{
	if (n >= ARRAY_SIZE(simplifications))
		return false;
	*point = moved(space, *point, &simplifications[n]);
	return true;
}
