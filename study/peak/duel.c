/* Ends a duel as soon as the difference stands out from the noise. */
#include "study/peak/duel.h"

#include <math.h>

#define LEAST_PAIRS_TO_LOSE 2
#define LEAST_PAIRS_TO_WIN 3
#define MOST_PAIRS 10
/* In standard errors. A challenger that is not clearly ahead soon loses, since others are waiting.
 */
#define WINNING_MARGIN 0.7
/* To take a slower point for its simplicity would cost the user more than to keep an option. */
#define SIMPLIFYING_MARGIN 1.6
#define LOSING_MARGIN 0.3
/* Of the logarithm of a ratio of rates. One disturbed trial counts for no more. */
#define LARGEST_DIFFERENCE 0.3

static double difference(const struct peak_trial *a, const struct peak_trial *b)
{
	const double ratio = fmax(a->ios_per_sec, 1e-9) / fmax(b->ios_per_sec, 1e-9);

	return fmax(-LARGEST_DIFFERENCE, fmin(log(ratio), LARGEST_DIFFERENCE));
}

/* The deviation of a pair's difference, from the times when one point ran twice in a row. */
static double pair_noise(peak_trials trials)
{
	double squares = 0;
	unsigned count = 0;

	for (size_t i = 1; i < trials.count; i++) {
		const struct peak_trial *trial = &trials.items[i];

		if (trial->turn && trial->turn % 2 == 0 && !trial->is_refused) {
			squares += pow(difference(trial, trial - 1), 2);
			count++;
		}
	}
	return count ? sqrt(squares / count) : 0;
}

static enum duel_outcome judge_rates(peak_trials trials, unsigned pairs, double share)
{
	const struct peak_trial *first = &trials.items[trials.count - 2 * (size_t)pairs];
	const double error = pair_noise(trials) / sqrt(pairs);
	const double margin = (share < 1 ? SIMPLIFYING_MARGIN : WINNING_MARGIN) * error;
	double sum = 0, luckiest = -INFINITY;

	for (size_t i = 0; i < pairs; i++) {
		const double gain =
			difference(&first[2 * i + i % 2], &first[2 * i + 1 - i % 2]) - log(share);

		sum += gain;
		luckiest = fmax(luckiest, gain);
	}
	if (pairs >= LEAST_PAIRS_TO_WIN && (sum - luckiest) / (pairs - 1) >= margin)
		return DUEL_WON;
	if (pairs == MOST_PAIRS)
		return sum / pairs >= margin ? DUEL_WON : DUEL_LOST;
	return sum / pairs < -LOSING_MARGIN * error ? DUEL_LOST : DUEL_UNDECIDED;
}

enum duel_outcome duel_judge(peak_trials trials, double share)
{
	const struct peak_trial *last = &trials.items[trials.count - 1];
	const unsigned pairs = (last->turn + 1) / 2;
	struct peak_tally best, challenger;

	if (last->is_refused)
		return peak_is_same(last->point, last->duel.best) ? DUEL_WON : DUEL_LOST;
	if (last->turn % 2 == 0 || pairs < LEAST_PAIRS_TO_LOSE)
		return DUEL_UNDECIDED;
	best = peak_tally_of(trials, last->duel.best, PEAK_EXPLORE, PEAK_SIMPLIFY);
	challenger = peak_tally_of(trials, last->duel.challenger, PEAK_EXPLORE, PEAK_SIMPLIFY);
	if (challenger.meets_rules && (best.meets_rules || last->stage == PEAK_SIMPLIFY))
		return judge_rates(trials, pairs, share);
	return challenger.meets_rules || (!best.meets_rules && challenger.excess < best.excess)
		       ? DUEL_WON
		       : DUEL_LOST;
}
