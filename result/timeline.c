/* Adds up timelines. The sum takes its moments from the parts, so a shared grid stays sharp. */
#include "result/timeline.h"

/* Moments closer than either of these allows count as one. */
#define LEAST_GAP_NS (25 * NS_PER_MS)
#define MOST_POINTS 160

static uint64_t moment_ns(const struct timeline_part *part, size_t index)
{
	return part->start_ns + part->points.items[index].time_ns;
}

/* The index of the first point at or after the time; the count if there is none. */
static size_t first_from(const struct timeline_part *part, uint64_t time_ns)
{
	size_t low = 0, high = part->points.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (moment_ns(part, middle) < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static uint128 between(uint128 from, uint128 to, uint64_t gone_ns, uint64_t span_ns)
{
	const uint128 rise = to - from;

	if (gone_ns >= span_ns)
		return to;
	return from + rise / span_ns * gone_ns + rise % span_ns * gone_ns / span_ns;
}

static void add_part(struct timeline_point *sum, const struct timeline_part *part)
{
	struct timeline_point from = { 0 }, to;
	uint64_t gone_ns, span_ns;
	size_t index;

	if (!part->points.count || sum->time_ns <= part->start_ns)
		return;
	index = min_u64(first_from(part, sum->time_ns), part->points.count - 1);
	to = part->points.items[index];
	if (index)
		from = part->points.items[index - 1];
	gone_ns = sum->time_ns - part->start_ns - from.time_ns;
	span_ns = to.time_ns - from.time_ns;
	sum->ios = add_saturating(sum->ios, between(from.ios, to.ios, gone_ns, span_ns));
	sum->bytes = add_saturating(sum->bytes, between(from.bytes, to.bytes, gone_ns, span_ns));
	sum->latency_sum_ns += between(from.latency_sum_ns, to.latency_sum_ns, gone_ns, span_ns);
}

/* A part's start is a moment too: without it, the wait before it would look like slow I/O. */
static uint64_t next_moment_ns(const struct timeline_part *part, uint64_t earliest_ns)
{
	size_t index = first_from(part, earliest_ns);

	if (index == part->points.count)
		return NEVER;
	return part->start_ns >= earliest_ns ? part->start_ns : moment_ns(part, index);
}

timeline timeline_sum(struct pool *pool, const struct timeline_part *parts, size_t count)
{
	uint64_t end_ns = 0, gap_ns;
	timeline sum = { 0 };

	for (size_t i = 0; i < count; i++)
		if (parts[i].points.count)
			end_ns = max_u64(end_ns, moment_ns(&parts[i], parts[i].points.count - 1));
	gap_ns = max_u64(LEAST_GAP_NS, end_ns / MOST_POINTS);
	for (uint64_t time_ns = 0; time_ns < end_ns;) {
		struct timeline_point *point = vec_push(pool, &sum);
		uint64_t next_ns = end_ns;

		for (size_t i = 0; i < count; i++)
			next_ns = min_u64(next_ns, next_moment_ns(&parts[i], time_ns + gap_ns));
		point->time_ns = time_ns = next_ns + gap_ns > end_ns ? end_ns : next_ns;
		for (size_t i = 0; i < count; i++)
			add_part(point, &parts[i]);
	}
	return sum;
}
