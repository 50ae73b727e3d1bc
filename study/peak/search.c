/* Chooses the next trial. Each stage has a function, which returns false once it has no more. */
#include "study/peak/search.h"

#include <stdlib.h>

#define MOST_EXPLORING 50
#define MOST_CONFIRMING 18
#define MOST_SIMPLIFYING 28
#define MOST_FINALS 3
#define MOST_MEASURED (MOST_EXPLORING + MOST_CONFIRMING + MOST_SIMPLIFYING + MOST_FINALS)

/* The neighbours of so many points are explored, and so many are confirmed. */
#define LEADERS 5
/* A point that has this many trials since exploring is settled, and may win. */
#define SETTLING_TRIALS 3
/* The best and the winner get so many before anything simpler is tried. */
#define WINNING_TRIALS 5
/* Two rates of one point that differ by more than this are not both typical. */
#define WIDE_SPREAD 1.12

struct search {
	const struct peak_space *space;
	peak_trials trials;
	struct peak_trial *next;
};

struct ranking {
	struct peak_tally items[MOST_MEASURED];
	size_t count;
};

static bool is_measured(const struct peak_trial *trial)
{
	return trial->stage != PEAK_PROBE && !trial->is_refused;
}

static unsigned count_in(peak_trials trials, enum peak_stage stage)
{
	unsigned count = 0;

	vec_for_each(trial, &trials)
		count += trial->stage == stage;
	return count;
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *values, unsigned count)
{
	qsort(values, count, sizeof(*values), ascending);
	return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

/* It is steadier than a median, and still passes over a trial that was disturbed, or lucky. */
static double central_mean(double *rates, unsigned count)
{
	const double middle = median(rates, count);
	unsigned near = 0;
	double sum = 0;

	for (unsigned i = 0; i < count; i++) {
		if (rates[i] > middle * WIDE_SPREAD || rates[i] < middle / WIDE_SPREAD)
			continue;
		sum += rates[i];
		near++;
	}
	return near ? sum / near : middle;
}

struct peak_tally peak_tally_of(peak_trials trials, struct peak_point point, enum peak_stage first,
				enum peak_stage last)
{
	double rates[MOST_MEASURED], excesses[MOST_MEASURED];
	struct peak_tally tally = { .point = point };
	unsigned all = 0, misses = 0;
	bool missed_final = false;

	vec_for_each(trial, &trials) {
		if (!is_measured(trial) || !peak_is_same(trial->point, point))
			continue;
		excesses[all++] = trial->excess;
		misses += trial->excess > 1;
		missed_final |= trial->excess > 1 && trial->stage == PEAK_FINAL;
		if (trial->stage >= first && trial->stage <= last)
			rates[tally.count++] = trial->ios_per_sec;
	}
	tally.ios_per_sec = central_mean(rates, tally.count);
	tally.spread = tally.count ? rates[tally.count - 1] / rates[0] : 1;
	tally.excess = median(excesses, all);
	tally.meets_rules = misses <= all / 4 && !missed_final;
	return tally;
}

static struct peak_tally explored(const struct search *s, struct peak_point point)
{
	return peak_tally_of(s->trials, point, PEAK_EXPLORE, PEAK_EXPLORE);
}

static struct peak_tally confirmed(const struct search *s, struct peak_point point)
{
	return peak_tally_of(s->trials, point, PEAK_CONFIRM, PEAK_SIMPLIFY);
}

/* A machine that refuses a point will refuse one that asks for more. */
static bool is_refused(const struct search *s, struct peak_point point)
{
	vec_for_each(trial, &s->trials)
		if (trial->is_refused && trial->point.engine == point.engine &&
		    trial->point.depth <= point.depth && trial->point.jobs <= point.jobs &&
		    !(trial->point.flags & PEAK_ENGINE_FLAGS & ~point.flags))
			return true;
	return false;
}

/* Clamps the point, and takes away the flags that the machine refuses. False if that is too little.
 */
static bool make_possible(const struct search *s, struct peak_point *point)
{
	*point = peak_clamp(s->space, *point);
	for (unsigned flag = 1; flag & PEAK_ENGINE_FLAGS; flag <<= 1) {
		struct peak_point alone = *point;

		alone.flags &= flag;
		if (is_refused(s, alone))
			point->flags &= ~flag;
	}
	/* The limit on locked memory shows only at some depth. */
	if (is_refused(s, *point))
		point->flags &= ~(unsigned)PEAK_FIXEDBUFS;
	return !is_refused(s, *point);
}

/* Those that meet the rules by their rates, and then the others by how near they come. */
static int by_merit(const void *first, const void *second)
{
	const struct peak_tally *a = first, *b = second;

	if (a->meets_rules != b->meets_rules)
		return a->meets_rules ? -1 : 1;
	return a->meets_rules ? ascending(&b->ios_per_sec, &a->ios_per_sec)
			      : ascending(&a->excess, &b->excess);
}

/* The points that have at least so many trials in these stages, the best first. */
static struct ranking rank(const struct search *s, enum peak_stage first, enum peak_stage last,
			   unsigned least_trials)
{
	struct ranking ranking = { .count = 0 };

	vec_for_each(trial, &s->trials) {
		bool is_new = is_measured(trial) && !is_refused(s, trial->point);

		vec_for_each(known, &ranking)
			is_new &= !peak_is_same(known->point, trial->point);
		if (!is_new)
			continue;
		ranking.items[ranking.count] = peak_tally_of(s->trials, trial->point, first, last);
		ranking.count += ranking.items[ranking.count].count >= least_trials;
	}
	qsort(ranking.items, ranking.count, sizeof(*ranking.items), by_merit);
	return ranking;
}

static bool choose(const struct search *s, struct peak_point point)
{
	s->next->point = point;
	return true;
}

static bool probe(const struct search *s)
{
	struct peak_point point;

	for (unsigned n = 0; peak_probe(s->space, n, &point); n++) {
		bool is_known;

		point = peak_clamp(s->space, point);
		is_known = is_refused(s, point);
		vec_for_each(trial, &s->trials)
			is_known |= peak_is_same(trial->point, point);
		if (!is_known)
			return choose(s, point);
	}
	return false;
}

/*
 * The move that led to this point comes first, and then the one that was made least often. So every
 * move gets its turn, even where noise keeps changing the leader.
 */
static bool try_neighbour(const struct search *s, struct peak_point from)
{
	unsigned least_uses = ~0U;
	struct peak_point point = from;

	for (unsigned n = 0; peak_neighbour(s->space, n, &point); n++, point = from) {
		bool led_here = false;
		unsigned uses = 1;

		if (!make_possible(s, &point) || explored(s, point).count)
			continue;
		vec_for_each(trial, &s->trials) {
			uses += trial->move == n + 1;
			led_here |= trial->move == n + 1 && peak_is_same(trial->point, from);
		}
		uses = led_here ? 0 : uses;
		if (uses < least_uses) {
			least_uses = uses;
			s->next->move = n + 1;
			choose(s, point);
		}
	}
	return s->next->move;
}

static bool explore(const struct search *s)
{
	const struct ranking ranking = rank(s, PEAK_EXPLORE, PEAK_EXPLORE, 1);
	struct peak_point point;

	for (unsigned n = 0; peak_start(s->space, n, &point); n++)
		if (make_possible(s, &point) && !explored(s, point).count)
			return choose(s, point);
	/* Tight limits may refuse every start. A probe that ran is then where to begin. */
	vec_for_each(trial, &s->trials)
		if (!ranking.count && !is_refused(s, trial->point))
			return choose(s, trial->point);
	/* One lucky trial does not make a leader. If a second disagrees, a third decides. */
	if (ranking.count && ranking.items->count <= 1U + (ranking.items->spread > WIDE_SPREAD))
		return choose(s, ranking.items->point);
	for (size_t i = 0; i < min_u64(ranking.count, LEADERS); i++)
		if (try_neighbour(s, ranking.items[i].point))
			return true;
	return false;
}

/* The fastest point takes part even if it breaks a rule, to show what the rules cost. */
static bool confirm(const struct search *s)
{
	const struct ranking ranking = rank(s, PEAK_EXPLORE, PEAK_EXPLORE, 1);
	const struct peak_tally *fastest = ranking.items;
	unsigned fewest = SETTLING_TRIALS;

	vec_for_each(tally, &ranking)
		fastest = tally->ios_per_sec > fastest->ios_per_sec ? tally : fastest;
	vec_for_each(tally, &ranking) {
		const unsigned count = confirmed(s, tally->point).count;

		if (count < fewest && (tally < ranking.items + LEADERS || tally == fastest)) {
			fewest = count;
			choose(s, tally->point);
		}
	}
	return fewest < SETTLING_TRIALS;
}

/* The ranking is not empty. */
static struct peak_point simplest_near_best(const struct search *s, const struct ranking *ranking)
{
	struct peak_point simplest = ranking->items->point;

	vec_for_each(tally, ranking)
		if (tally->meets_rules &&
		    tally->ios_per_sec >= PEAK_NEAR_BEST * ranking->items->ios_per_sec &&
		    peak_is_simpler(s->space, tally->point, simplest))
			simplest = tally->point;
	return simplest;
}

/* Whether it is unsettled, and has not fallen short by more than noise would explain. */
static bool may_be_near(const struct search *s, struct peak_point point, double best_per_sec)
{
	const struct peak_tally all = peak_tally_of(s->trials, point, PEAK_EXPLORE, PEAK_SIMPLIFY);

	return confirmed(s, point).count < SETTLING_TRIALS && all.meets_rules &&
	       (!all.count || all.ios_per_sec >= (all.count == 1 ? 0.93 : 0.96) * best_per_sec);
}

static bool simplify(const struct search *s)
{
	const struct ranking settled = rank(s, PEAK_CONFIRM, PEAK_SIMPLIFY, SETTLING_TRIALS);
	const struct ranking known = rank(s, PEAK_EXPLORE, PEAK_EXPLORE, 1);
	const struct peak_tally *best = settled.items;
	struct peak_point winner, point;
	bool has_candidate = false;

	if (!settled.count || !best->meets_rules)
		return false;
	point = winner = simplest_near_best(s, &settled);
	if (best->count < WINNING_TRIALS)
		return choose(s, best->point);
	if (confirmed(s, winner).count < WINNING_TRIALS)
		return choose(s, winner);
	for (unsigned n = 0; !has_candidate && peak_simplification(s->space, n, &point);
	     n++, point = winner)
		if (make_possible(s, &point) && peak_is_simpler(s->space, point, winner) &&
		    may_be_near(s, point, best->ios_per_sec))
			has_candidate = choose(s, point);
	vec_for_each(tally, &known)
		if (peak_is_simpler(s->space, tally->point,
				    has_candidate ? s->next->point : winner) &&
		    may_be_near(s, tally->point, best->ios_per_sec))
			has_candidate = choose(s, tally->point);
	/* A machine's speed drifts, so the best is measured between its rivals. */
	if (has_candidate && count_in(s->trials, PEAK_SIMPLIFY) % 5 == 4)
		choose(s, best->point);
	return has_candidate;
}

/* If no point meets the rules, the nearest gets one run, which shows by how much it misses. */
static bool finish(const struct search *s)
{
	const struct peak_trial *last = &s->trials.items[s->trials.count - 1];
	const bool has_run = last->stage == PEAK_FINAL && !last->is_refused;
	const struct ranking settled = rank(s, PEAK_CONFIRM, PEAK_SIMPLIFY, SETTLING_TRIALS);
	const struct ranking all = rank(s, PEAK_EXPLORE, PEAK_SIMPLIFY, 1);

	if (!all.count || (has_run && (last->excess <= 1 || !all.items->meets_rules)))
		return false;
	return choose(s, settled.count && settled.items->meets_rules
				 ? simplest_near_best(s, &settled)
				 : all.items->point);
}

static const struct {
	bool (*choose_next)(const struct search *s);
	unsigned most_trials;
} stages[] = {
	[PEAK_PROBE] = { probe, ~0U },
	[PEAK_EXPLORE] = { explore, MOST_EXPLORING },
	[PEAK_CONFIRM] = { confirm, MOST_CONFIRMING },
	[PEAK_SIMPLIFY] = { simplify, MOST_SIMPLIFYING },
	[PEAK_FINAL] = { finish, MOST_FINALS },
};

bool peak_next(const struct peak_space *space, peak_trials trials, struct peak_trial *next)
{
	const struct search s = { space, trials, next };

	for (unsigned stage = trials.count ? trials.items[trials.count - 1].stage : PEAK_PROBE;
	     stage <= PEAK_FINAL; stage++) {
		*next = (struct peak_trial){ .stage = stage };
		if (count_in(trials, stage) < stages[stage].most_trials &&
		    stages[stage].choose_next(&s))
			return true;
	}
	return false;
}

unsigned peak_trials_left(peak_trials trials, enum peak_stage stage)
{
	unsigned left = 0;

	for (unsigned later = stage ?: PEAK_EXPLORE; later < PEAK_FINAL; later++)
		left += stages[later].most_trials - count_in(trials, later);
	return left;
}
