/*
 * Works on logarithms. Outliers are replaced by a running median, optimal partitioning proposes
 * more change points than there are, and the weakest is removed until all pass Student's t-test.
 */
#include "stats/levels.h"

#include <math.h>

#include "stats/ranks.h"

/* The widest median that keeps the shortest level. */
#define MEDIAN_WINDOW (2 * SHORTEST_LEVEL - 1)
#define OUTLIER_DEVIATIONS 3.5
/* Percentiles come from buckets, so a figure may seem to have no noise at all. */
#define LEAST_NOISE 0.005
#define WIDEST_DIFFERENCE_MEDIANS 4.5
/* The variances that a proposed change point must explain. */
#define PROPOSAL_PENALTY 7
/* Chance can make a level between two others in several lengths at each place. */
#define INNER_LEVEL_LENGTHS 10
#define DIFFERENT_LEVELS_P 0.02

struct search {
	struct pool *pool;
	size_t count;
	double *sums, *squares; /* of the values before each index */
	size_t *bounds;		/* level i is from bounds[i] up to bounds[i + 1] */
	size_t levels;
};

static double mean_of(const struct search *s, size_t first, size_t end)
{
	return (s->sums[end] - s->sums[first]) / (double)(end - first);
}

/* The sum of the squared residuals. */
static double cost_of(const struct search *s, size_t first, size_t end)
{
	return s->squares[end] - s->squares[first] -
	       (s->sums[end] - s->sums[first]) * mean_of(s, first, end);
}

/*
 * From the differences of neighbours, of which a step or an outlier moves only one or two. Their
 * median is too unsteady an estimate, and only tells which to leave out.
 */
static double rough_noise(struct pool *pool, const double *logs, size_t count)
{
	const size_t pairs = max_u64(count - 1, 1);
	double *differences = pool_new(pool, double, pairs), most, squares = 0, kept = 0;

	for (size_t i = 1; i < count; i++)
		differences[i - 1] = fabs(logs[i] - logs[i - 1]);
	most = WIDEST_DIFFERENCE_MEDIANS * median_of(differences, pairs);
	for (size_t i = 0; i < pairs; i++) {
		squares += differences[i] <= most ? differences[i] * differences[i] : 0;
		kept += differences[i] <= most;
	}
	return fmax(sqrt(squares / kept / 2), LEAST_NOISE);
}

/* Returns whether the last value is an outlier. */
static bool sum_without_outliers(struct search *s, const double *logs, double noise)
{
	const size_t window = min_u64(MEDIAN_WINDOW, s->count);
	bool is_outlier = false;

	for (size_t i = 0; i < s->count; i++) {
		const size_t first = min_u64(i - min_u64(i, window / 2), s->count - window);
		const double median = median_of(logs + first, window);
		double value;

		is_outlier = fabs(logs[i] - median) > OUTLIER_DEVIATIONS * noise;
		value = is_outlier ? median : logs[i];
		s->sums[i + 1] = s->sums[i] + value;
		s->squares[i + 1] = s->squares[i] + value * value;
	}
	return is_outlier;
}

/* The partition with the least cost, counting the penalty for each level. */
static void propose(struct search *s, double penalty)
{
	double *least = pool_new(s->pool, double, s->count + 1);
	size_t *start = pool_new(s->pool, size_t, s->count + 1);

	for (size_t end = SHORTEST_LEVEL; end <= s->count; end++) {
		least[end] = cost_of(s, 0, end);
		for (size_t first = SHORTEST_LEVEL; first + SHORTEST_LEVEL <= end; first++) {
			const double cost = least[first] + penalty + cost_of(s, first, end);

			if (cost < least[end]) {
				least[end] = cost;
				start[end] = first;
			}
		}
	}
	for (size_t end = s->count; end; end = start[end])
		s->levels++;
	for (size_t end = s->count, i = s->levels; end; end = start[end])
		s->bounds[i--] = end;
}

static double noise_of(const struct search *s)
{
	double cost = 0;

	for (size_t i = 0; i < s->levels; i++)
		cost += cost_of(s, s->bounds[i], s->bounds[i + 1]);
	return sqrt(
		fmax(cost / (double)max_u64(s->count - s->levels, 1), LEAST_NOISE * LEAST_NOISE));
}

/* Two-sided, by Wallace's approximation of Student's t. */
static double p_value(double difference, size_t one, size_t other, double noise, size_t degrees)
{
	const double t = difference / noise / sqrt(1 / (double)one + 1 / (double)other);
	const double n = (double)degrees;

	return erfc((8 * n + 1) / (8 * n + 3) * sqrt(n * log1p(t * t / n) / 2));
}

/* Moves a change point to the best place between its neighbours. */
static void place(struct search *s, size_t i)
{
	const size_t first = s->bounds[i - 1], end = s->bounds[i + 1];
	double least = INFINITY;

	for (size_t at = first + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= end; at++) {
		const double cost = cost_of(s, first, at) + cost_of(s, at, end);

		if (cost < least) {
			least = cost;
			s->bounds[i] = at;
		}
	}
}

/* The mean of a change point's places, weighted by likelihood, misses by less than the best one. */
static void centre(struct search *s, size_t i, double noise)
{
	const size_t first = s->bounds[i - 1], end = s->bounds[i + 1];
	double least, weights = 0, sum = 0;

	place(s, i);
	least = cost_of(s, first, s->bounds[i]) + cost_of(s, s->bounds[i], end);
	for (size_t at = first + SHORTEST_LEVEL; at + SHORTEST_LEVEL <= end; at++) {
		const double cost = cost_of(s, first, at) + cost_of(s, at, end);
		const double weight = exp((least - cost) / (2 * noise * noise));

		weights += weight;
		sum += weight * (double)at;
	}
	s->bounds[i] = (size_t)lround(sum / weights);
}

/* Returns false if every change point is both large and significant. */
static bool remove_weakest(struct search *s, double least_step, double most_p)
{
	const double noise = noise_of(s);
	double weakest_p = -1;
	size_t weakest = 0;

	most_p /= s->levels > 2 ? INNER_LEVEL_LENGTHS : 1;
	for (size_t i = 1; i < s->levels; i++) {
		const size_t first = s->bounds[i - 1], at = s->bounds[i], end = s->bounds[i + 1];
		const double step = mean_of(s, at, end) - mean_of(s, first, at);
		const double p = p_value(step, at - first, end - at, noise, s->count - s->levels);

		if ((p > most_p || fabs(step) < least_step) && p > weakest_p) {
			weakest_p = p;
			weakest = i;
		}
	}
	if (!weakest)
		return false;
	for (size_t i = weakest; i < s->levels; i++)
		s->bounds[i] = s->bounds[i + 1];
	s->levels--;
	if (weakest > 1)
		place(s, weakest - 1);
	if (weakest < s->levels)
		place(s, weakest);
	return true;
}

struct levels find_levels(struct pool *pool, const double *values, size_t count,
			  double least_factor, double false_alarm_rate)
{
	struct pool scratch = { 0 };
	struct search s = {
		.pool = &scratch,
		.count = count,
		.sums = pool_new(&scratch, double, count + 1),
		.squares = pool_new(&scratch, double, count + 1),
		.bounds = pool_new(&scratch, size_t, count + 1),
	};
	/* Bonferroni's correction, for the places where a change could be. */
	const size_t places = count + 1 - min_u64(count, FEWEST_FOR_A_CHANGE);
	double *logs = pool_new(&scratch, double, count), noise;
	struct levels levels = { 0 };

	for (size_t i = 0; i < count; i++)
		logs[i] = log(values[i] / values[0]);
	noise = rough_noise(&scratch, logs, count);
	levels.ends_in_outlier = sum_without_outliers(&s, logs, noise);
	propose(&s, PROPOSAL_PENALTY * noise * noise);
	while (remove_weakest(&s, log(least_factor), false_alarm_rate / (double)places))
		;
	levels.noise = noise_of(&s);
	for (size_t i = 1; i < s.levels; i++)
		centre(&s, i, levels.noise);
	levels.items = pool_new(pool, struct level, s.levels);
	for (; levels.count < s.levels; levels.count++) {
		const size_t first = s.bounds[levels.count], end = s.bounds[levels.count + 1];

		levels.items[levels.count] =
			(struct level){ first, end - first,
					values[0] * exp(mean_of(&s, first, end)) };
	}
	pool_free(&scratch);
	return levels;
}

bool levels_differ(const struct levels *levels, const struct level *a, const struct level *b)
{
	const struct level *last = &levels->items[levels->count - 1];

	return p_value(log(a->value / b->value), a->count, b->count, levels->noise,
		       last->first + last->count - levels->count) < DIFFERENT_LEVELS_P;
}
