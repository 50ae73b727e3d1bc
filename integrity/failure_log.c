/* Keeps any number of verify failures in fixed space, as ranges. */
#include "integrity/failure_log.h"

static uint64_t end_of(const struct verify_failure *range)
{
	return range->offset + range->bytes;
}

/* NEVER for two that must not be joined. */
static uint64_t gap_between(const struct verify_failure *a, const struct verify_failure *b)
{
	if (a == b || a->verdict != b->verdict || a->file != b->file ||
	    a->entry_kind != b->entry_kind)
		return NEVER;
	return max_u64(sub_saturating(a->offset, end_of(b)), sub_saturating(b->offset, end_of(a)));
}

static struct verify_failure *nearest(struct failure_log *log, const struct verify_failure *to)
{
	struct verify_failure *best = NULL;

	for (struct verify_failure *range = log->ranges; range < log->ranges + log->count; range++)
		if (gap_between(range, to) < (best ? gap_between(best, to) : NEVER))
			best = range;
	return best;
}

static void absorb(struct verify_failure *range, const struct verify_failure *other)
{
	uint64_t end = max_u64(end_of(range), end_of(other));
	uint64_t blocks = range->blocks + other->blocks;
	bool sparse = range->sparse || other->sparse || gap_between(range, other);

	if (other->offset < range->offset)
		*range = *other;
	range->bytes = end - range->offset;
	range->blocks = blocks;
	range->sparse = sparse;
}

/* Joins the two ranges that lie closest, if any two can be joined. */
static void make_room(struct failure_log *log)
{
	struct verify_failure *keeper = NULL, *joiner = NULL;

	for (struct verify_failure *range = log->ranges; range < log->ranges + log->count;
	     range++) {
		struct verify_failure *other = nearest(log, range);

		if (other && (!keeper || gap_between(range, other) < gap_between(keeper, joiner))) {
			keeper = range;
			joiner = other;
		}
	}
	if (!keeper)
		return;
	absorb(keeper, joiner);
	*joiner = log->ranges[--log->count];
}

bool failure_log_add(struct failure_log *log, const struct verify_failure *failure)
{
	struct verify_failure *range = nearest(log, failure), *neighbour;
	bool full = log->count == MOST_FAILURE_RANGES;

	if (range && !range->sparse && range->offset <= failure->offset &&
	    end_of(failure) <= end_of(range))
		return false;
	log->blocks[failure->verdict]++;
	if (!range || (gap_between(range, failure) && !full)) {
		if (full)
			make_room(log);
		if (log->count < MOST_FAILURE_RANGES)
			log->ranges[log->count++] = *failure;
		return true;
	}
	absorb(range, failure);
	neighbour = nearest(log, range);
	if (neighbour && !gap_between(range, neighbour)) {
		absorb(range, neighbour);
		*neighbour = log->ranges[--log->count];
	}
	return true;
}
