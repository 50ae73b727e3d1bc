/*
 * A duel compares two points in pairs of short trials. A machine's speed drifts by more than the
 * differences that matter, so only trials that follow each other can be compared.
 */
#ifndef BRIO_STUDY_PEAK_DUEL_H
#define BRIO_STUDY_PEAK_DUEL_H

#include "study/peak/search.h"

enum duel_outcome {
	DUEL_UNDECIDED,
	DUEL_WON, /* by the challenger */
	DUEL_LOST,
};

/* Of the duel that the last trial belongs to. The challenger needs this share of the best's rate.
 */
enum duel_outcome duel_judge(peak_trials trials, double share);

/* Whose turn it is after so many trials. The sides take turns to go first. */
static inline struct peak_point duel_turn(const struct peak_duel *duel, size_t trials)
{
	return (trials + 1) / 2 % 2 ? duel->best : duel->challenger;
}

#endif
