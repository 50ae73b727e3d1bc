/*
 * The search of brio peak: given the trials so far, it names the next one. It keeps no state and
 * runs nothing, so t/unit/peak_search.c can drive it against modelled devices.
 */
#ifndef BRIO_STUDY_PEAK_SEARCH_H
#define BRIO_STUDY_PEAK_SEARCH_H

#include "lib/pool.h"
#include "study/peak/space.h"

/* The winner is the simplest point with this share of the best point's rate. */
#define PEAK_NEAR_BEST 0.98

/* A trial's length is counted in units, of which the final run has so many. */
#define PEAK_FINAL_UNITS 50

/* In order. */
enum peak_stage {
	PEAK_PROBE,    /* only asks whether the machine takes a setting */
	PEAK_EXPLORE,  /* climbs from the best of several starts */
	PEAK_CONFIRM,  /* the other leaders, and then its neighbours, challenge the best */
	PEAK_SIMPLIFY, /* simpler points challenge it, and need only come near */
	PEAK_FINAL,    /* the run to report. If it breaks a rule, the next best gets one */
};

struct peak_duel {
	struct peak_point best, challenger;
	struct peak_point winner; /* if the search ended now */
};

struct peak_trial {
	struct peak_point point;
	enum peak_stage stage;
	unsigned move; /* from 1, which neighbour of a leader it is; otherwise 0 */
	unsigned units;
	struct peak_duel duel; /* when confirming or simplifying */
	unsigned turn;	       /* in the duel, from 0 */

	/* The caller fills in the rest. */
	bool is_refused;
	double ios_per_sec;
	double excess; /* the worst figure as a multiple of its limit: above 1 breaks a rule */
};

typedef VEC(struct peak_trial) peak_trials;

/*
 * Returns false when the search is over. The last trial is then the one to report, unless it was
 * refused or is no final one, which means that the machine runs no setting.
 */
bool peak_next(const struct peak_space *space, peak_trials trials, struct peak_trial *next);

/* At most how many units come before the first final trial. */
unsigned peak_units_left(peak_trials trials, enum peak_stage stage);

/* What the trials say of one point. */
struct peak_tally {
	struct peak_point point;
	unsigned count;	    /* of its trials in the stages that were asked for */
	double ios_per_sec; /* their mean, without any that lie far from their median */
	double spread;	    /* the fastest as a multiple of the slowest */
	double excess;	    /* the median over all stages */
	bool meets_rules;   /* in three of four trials, and in any final one */
};

struct peak_tally peak_tally_of(peak_trials trials, struct peak_point point, enum peak_stage first,
				enum peak_stage last);

#endif
