/* Compares the formats of two jobs, and the places where their I/Os can begin. */
#include "job/fit.h"

#include <string.h>

bool patterns_match(const struct pattern *a, const struct pattern *b)
{
	if (a->is_uniform && b->is_uniform)
		return *a->bytes == *b->bytes;
	return a->length == b->length && a->crc == b->crc && a->offset_count == b->offset_count;
}

bool formats_match(const struct block_format *a, const struct block_format *b)
{
	return a->checksum == b->checksum && a->header_offset == b->header_offset &&
	       a->content == b->content && a->filler.fixed_percent == b->filler.fixed_percent &&
	       a->filler.chunk_bytes == b->filler.chunk_bytes &&
	       patterns_match(&a->filler.pattern, &b->filler.pattern) &&
	       !memcmp(&a->repetition, &b->repetition, sizeof(a->repetition)) &&
	       patterns_match(&a->pattern, &b->pattern) &&
	       a->pattern_interval == b->pattern_interval;
}

static unsigned ddir_of(struct access access)
{
	return workload_has(&access.plan->workload, DDIR_WRITE) ? DDIR_WRITE : DDIR_READ;
}

/* A trace's offsets count from the start of the file. */
static uint64_t distance_between(struct access a, struct access b)
{
	const uint64_t one = a.plan->workload.trace ? 0 : access_range(a).start,
		       other = b.plan->workload.trace ? 0 : access_range(b).start;

	return max_u64(one, other) - min_u64(one, other);
}

uint64_t common_grain(struct access a, struct access b)
{
	return gcd(gcd(a.plan->verify.grain_bytes, b.plan->verify.grain_bytes),
		   distance_between(a, b));
}

/* Both have one size, and begin only at the same places, at least that size apart. */
static bool ios_coincide(struct access a, struct access b)
{
	const struct workload *x = &a.plan->workload, *y = &b.plan->workload;
	const uint64_t bytes = x->sizes[ddir_of(a)].max;

	if (bytes != y->sizes[ddir_of(b)].max || workload_unit(x, ddir_of(a)) != bytes ||
	    workload_unit(y, ddir_of(b)) != bytes)
		return false;
	if (common_grain(a, b) == bytes)
		return true;
	if (x->skip_bytes <= 0 || x->skip_bytes != y->skip_bytes)
		return false;
	if (x->stride.window_bytes || y->stride.window_bytes)
		return !memcmp(&x->stride, &y->stride, sizeof(x->stride)) &&
		       !distance_between(a, b);
	return distance_between(a, b) % (bytes + (uint64_t)x->skip_bytes) == 0;
}

bool reads_line_up(struct access reader, struct access writer)
{
	const uint64_t cell_bytes = writer.plan->verify.format.cell_bytes;

	return cell_bytes &&
	       (common_grain(reader, writer) % cell_bytes == 0 || ios_coincide(reader, writer));
}

bool cells_line_up(struct access a, struct access b)
{
	return a.plan->verify.format.cell_bytes == b.plan->verify.format.cell_bytes &&
	       reads_line_up(a, b);
}

/* After how many bytes a write may begin afresh and change nothing; 0 if it never may. */
static uint64_t pattern_period(const struct block_format *format)
{
	const struct pattern *pattern = &format->pattern;

	if (pattern->is_uniform)
		return 1;
	if (pattern->offset_count || format->pattern_interval % pattern->length)
		return format->pattern_interval;
	return pattern->length;
}

bool patterns_line_up(struct access a, struct access b)
{
	const uint64_t period = pattern_period(&a.plan->verify.format);

	return (period && common_grain(a, b) % period == 0) || ios_coincide(a, b);
}
