/* Lays a distribution out as weighted spans, and builds their alias table. */
#include "workload/skew.h"

#include <math.h>

/* A span of ranks is at most this share of its first rank wide, so the density in it is flat. */
#define RANKS_PER_STEP 64
#define NORMAL_SPANS 1024
#define NORMAL_REACH 6 /* in deviations, on each side */

struct builder {
	struct pool *pool;
	VEC(struct span) spans;
	VEC(double) weights;
	uint64_t places;
};

static void add_span(struct builder *b, uint64_t first, uint64_t end, double weight)
{
	first = min_u64(first, b->places - 1);
	end = min_u64(max_u64(end, first + 1), b->places);
	*vec_push(b->pool, &b->spans) =
		(struct span){ first, end - first, UINT32_MAX, (uint32_t)b->weights.count };
	*vec_push(b->pool, &b->weights) = weight;
}

static void add_ranks(struct builder *b, const struct distribution *d)
{
	/* Under pareto:H, the likeliest share H of the places draws the share 1 - H. */
	const double power =
		d->kind == DISTRIBUTION_PARETO ? log(1 - d->parameter) / log(d->parameter) : 0;
	const double places = (double)b->places;

	for (uint64_t first = 0, end; first < b->places; first = end) {
		end = min_u64(first + max_u64(first / RANKS_PER_STEP, 1), b->places);
		if (d->kind == DISTRIBUTION_ZIPF)
			add_span(b, first, end,
				 (double)(end - first) *
					 pow((double)(first + end + 1) / 2, -d->parameter));
		else
			add_span(b, first, end,
				 pow((double)end / places, power) -
					 pow((double)first / places, power));
	}
}

/* What falls outside the places is left out, not folded back. */
static void add_normal(struct builder *b, const struct distribution *d)
{
	const double places = (double)b->places, mean = (d->centre < 0 ? 0.5 : d->centre) * places;
	const double deviation = places * (d->parameter > 0 ? d->parameter / 100 : 1.0 / 12);
	const uint64_t low = (uint64_t)fmin(fmax(mean - NORMAL_REACH * deviation, 0), places - 1);
	const uint64_t high = (uint64_t)fmin(mean + NORMAL_REACH * deviation + 1, places);
	const uint64_t width = (high - low) / NORMAL_SPANS + 1;

	for (uint64_t first = low; first < high; first += width) {
		uint64_t end = min_u64(first + width, high);

		add_span(b, first, end,
			 erf(((double)end - mean) / deviation / M_SQRT2) -
				 erf(((double)first - mean) / deviation / M_SQRT2));
	}
}

static void add_ranges(struct builder *b, const struct distribution *d, uint64_t place_bytes)
{
	const double scale =
		d->kind == DISTRIBUTION_ZONED ? (double)b->places / 100 : 1 / (double)place_bytes;
	double reached = 0;

	for (const struct range_share *range = d->ranges; range < d->ranges + d->range_count;
	     range++) {
		uint64_t first = (uint64_t)round(reached * scale);

		reached += range->extent;
		add_span(b, first, (uint64_t)round(reached * scale), range->percent);
	}
}

/* Each span that is lighter than the mean is topped up from one that is heavier. */
static void link_aliases(struct builder *b)
{
	const size_t count = b->spans.count;
	double *weights = b->weights.items, total = 0;
	size_t *light = pool_new(b->pool, size_t, count), *heavy = pool_new(b->pool, size_t, count);
	size_t lights = 0, heavies = 0;

	for (size_t i = 0; i < count; i++)
		total += weights[i];
	for (size_t i = 0; i < count; i++) {
		weights[i] *= (double)count / total;
		*(weights[i] < 1 ? &light[lights++] : &heavy[heavies++]) = i;
	}
	while (lights && heavies) {
		size_t taker = light[--lights], giver = heavy[heavies - 1];

		b->spans.items[taker].keep = (uint32_t)(fmax(weights[taker], 0) * 0x1p32);
		b->spans.items[taker].alias = (uint32_t)giver;
		weights[giver] -= 1 - weights[taker];
		if (weights[giver] < 1)
			light[lights++] = heavy[--heavies];
	}
}

void skew_init(struct skew *skew, const struct distribution *d, uint64_t places,
	       uint64_t place_bytes, struct pool *pool)
{
	struct builder b = { .pool = pool, .places = places };

	if (d->kind == DISTRIBUTION_NORMAL)
		add_normal(&b, d);
	else if (distribution_is_ranked(d))
		add_ranks(&b, d);
	else if (d->range_count)
		add_ranges(&b, d, place_bytes);
	else
		add_span(&b, 0, places, 1);
	link_aliases(&b);
	*skew = (struct skew){ b.spans.items, b.spans.count, places };
}
