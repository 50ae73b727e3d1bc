/* Chooses the next trial. Each stage has a function, which returns false once it has no more. */
#include "study/peak/search.h"

#include <math.h>
#include <stdlib.h>

#include "study/peak/duel.h"

/* What each stage may take, in units. */
#define EXPLORING_UNITS 150
#define CONFIRMING_UNITS 220
#define SIMPLIFYING_UNITS 140
#define MOST_FINALS 3
#define MOST_MEASURED (EXPLORING_UNITS + CONFIRMING_UNITS + SIMPLIFYING_UNITS + MOST_FINALS)

#define EXPLORING_TRIAL_UNITS 3
#define LONGEST_DUEL_TRIAL_UNITS 5
/* A duel's trials are as short as gives them so many I/Os. A rule on a percentile needs more. */
#define DUEL_TRIAL_IOS 2000
#define RULED_DUEL_TRIAL_IOS 10000

/* The neighbours of so many points are explored, and so many are the first challengers. */
#define LEADERS 5
/* A challenger must gain this much to become the best. */
#define CLEAR_GAIN 1.005
/* A point whose trials have fallen below this share of the best's is not worth a duel. */
#define HOPELESS_SHARE 0.75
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

static unsigned units_in(peak_trials trials, enum peak_stage stage)
{
	unsigned count = 0;

	vec_for_each(trial, &trials)
		count += trial->stage == stage ? trial->units : 0;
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

static struct peak_tally measured(const struct search *s, struct peak_point point)
{
	return peak_tally_of(s->trials, point, PEAK_EXPLORE, PEAK_SIMPLIFY);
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

static const struct peak_trial *last_trial(const struct search *s)
{
	return &s->trials.items[s->trials.count - 1];
}

static bool is_in_duel(const struct peak_trial *trial)
{
	return trial->stage == PEAK_CONFIRM || trial->stage == PEAK_SIMPLIFY;
}

/* Where the duels so far have led. Returns whether the last of them is undecided. */
static bool review(const struct search *s, struct peak_duel *duel)
{
	const struct peak_trial *last = last_trial(s);
	enum duel_outcome outcome;

	if (!is_in_duel(last)) {
		duel->best = duel->winner = rank(s, PEAK_EXPLORE, PEAK_EXPLORE, 1).items->point;
		return false;
	}
	*duel = last->duel;
	outcome = duel_judge(s->trials, last->stage == PEAK_CONFIRM ? CLEAR_GAIN : PEAK_NEAR_BEST);
	if (outcome == DUEL_WON)
		duel->winner = duel->challenger;
	if (outcome == DUEL_WON && (last->stage == PEAK_CONFIRM || last->is_refused))
		duel->best = duel->challenger;
	return outcome == DUEL_UNDECIDED;
}

/* How many duels of this stage the point has had; ~0U if one was against the present best. */
static unsigned duels_of(const struct search *s, struct peak_point point)
{
	const struct peak_point best = s->next->duel.best;
	unsigned count = 0;

	vec_for_each(trial, &s->trials) {
		const struct peak_duel *duel = &trial->duel;

		if (trial->stage != s->next->stage || trial->turn ||
		    !(peak_is_same(duel->challenger, point) || peak_is_same(duel->best, point)))
			continue;
		if (peak_is_same(duel->best, best) || peak_is_same(duel->challenger, best))
			return ~0U;
		count++;
	}
	return peak_is_same(point, best) ? ~0U : count;
}

/* Takes the point as the challenger if it has had fewer duels than any that was offered before. */
static void offer(const struct search *s, struct peak_point point, const struct peak_tally *best,
		  unsigned *fewest)
{
	struct peak_tally tally;
	unsigned duels;

	if (!*fewest || !make_possible(s, &point) || (duels = duels_of(s, point)) >= *fewest)
		return;
	tally = measured(s, point);
	if (tally.count && best->meets_rules &&
	    (tally.ios_per_sec < HOPELESS_SHARE * best->ios_per_sec ||
	     (tally.count > 1 && !tally.meets_rules)))
		return;
	*fewest = duels;
	s->next->duel.challenger = point;
}

/* The fastest point has a duel even if it breaks a rule, to show what the rules cost. */
static bool find_faster(const struct search *s, const struct ranking *known,
			const struct peak_tally *best)
{
	const struct peak_tally *fastest = known->items;
	struct peak_point point = best->point;
	unsigned fewest = ~0U;

	vec_for_each(tally, known)
		fastest = tally->ios_per_sec > fastest->ios_per_sec ? tally : fastest;
	if (!duels_of(s, fastest->point)) {
		s->next->duel.challenger = fastest->point;
		return true;
	}
	for (size_t i = 0; i < min_u64(known->count, LEADERS); i++)
		offer(s, known->items[i].point, best, &fewest);
	for (unsigned n = 0; peak_neighbour(s->space, n, &point); n++, point = best->point)
		offer(s, point, best, &fewest);
	return fewest != ~0U;
}

static bool find_simpler(const struct search *s, const struct ranking *known,
			 const struct peak_tally *best)
{
	const struct peak_point winner = s->next->duel.winner;
	struct peak_point point = winner;
	unsigned fewest = ~0U;

	if (!best->meets_rules)
		return false;
	for (unsigned n = 0; peak_simplification(s->space, n, &point); n++, point = winner)
		if (make_possible(s, &point) && peak_is_simpler(s->space, point, winner))
			offer(s, point, best, &fewest);
	vec_for_each(tally, known)
		if (peak_is_simpler(s->space, tally->point, winner))
			offer(s, tally->point, best, &fewest);
	return fewest != ~0U;
}

static unsigned duel_trial_units(const struct search *s, const struct peak_tally *best)
{
	const double ios = s->space->has_rules ? RULED_DUEL_TRIAL_IOS : DUEL_TRIAL_IOS;
	const double ios_in_unit = fmax(best->ios_per_sec * s->space->unit_seconds, 1);

	return (unsigned)fmin(ceil(ios / ios_in_unit), LONGEST_DUEL_TRIAL_UNITS);
}

static bool begin_duel(const struct search *s)
{
	const struct ranking known = rank(s, PEAK_EXPLORE, PEAK_EXPLORE, 1);
	const struct peak_tally best = measured(s, s->next->duel.best);

	s->next->units = duel_trial_units(s, &best);
	return known.count &&
	       (s->next->stage == PEAK_CONFIRM ? find_faster : find_simpler)(s, &known, &best);
}

static bool duel(const struct search *s)
{
	const struct peak_trial *last = last_trial(s);
	struct peak_trial *next = s->next;

	if (review(s, &next->duel) && last->stage == next->stage) {
		next->turn = last->turn + 1;
		next->units = last->units;
	} else if (!begin_duel(s)) {
		return false;
	}
	return choose(s, duel_turn(&next->duel, next->turn));
}

/* If no point meets the rules, the nearest gets one run, which shows by how much it misses. */
static bool finish(const struct search *s)
{
	const struct peak_trial *last = last_trial(s);
	const bool has_run = last->stage == PEAK_FINAL && !last->is_refused;
	const struct ranking settled = rank(s, PEAK_CONFIRM, PEAK_SIMPLIFY, 2);
	const struct ranking all = rank(s, PEAK_EXPLORE, PEAK_SIMPLIFY, 1);
	struct peak_duel standing;

	if (!all.count || (has_run && (last->excess <= 1 || !all.items->meets_rules)))
		return false;
	if (last->stage != PEAK_FINAL) {
		review(s, &standing);
		if (measured(s, standing.winner).meets_rules)
			return choose(s, standing.winner);
	}
	return choose(s,
		      (settled.count && settled.items->meets_rules ? settled : all).items->point);
}

static const struct {
	bool (*choose_next)(const struct search *s);
	unsigned most_units, trial_units;
} stages[] = {
	[PEAK_PROBE] = { probe, ~0U, 0 },
	[PEAK_EXPLORE] = { explore, EXPLORING_UNITS, EXPLORING_TRIAL_UNITS },
	[PEAK_CONFIRM] = { duel, CONFIRMING_UNITS, 1 },
	[PEAK_SIMPLIFY] = { duel, SIMPLIFYING_UNITS, 1 },
	[PEAK_FINAL] = { finish, MOST_FINALS *PEAK_FINAL_UNITS, PEAK_FINAL_UNITS },
};

bool peak_next(const struct peak_space *space, peak_trials trials, struct peak_trial *next)
{
	const struct search s = { space, trials, next };

	for (unsigned stage = trials.count ? trials.items[trials.count - 1].stage : PEAK_PROBE;
	     stage <= PEAK_FINAL; stage++) {
		*next = (struct peak_trial){ .stage = stage, .units = stages[stage].trial_units };
		if (units_in(trials, stage) < stages[stage].most_units &&
		    stages[stage].choose_next(&s))
			return true;
	}
	return false;
}

unsigned peak_units_left(peak_trials trials, enum peak_stage stage)
{
	unsigned left = 0;

	for (unsigned later = stage ?: PEAK_EXPLORE; later < PEAK_FINAL; later++)
		left += (unsigned)sub_saturating(stages[later].most_units, units_in(trials, later));
	return left;
}
