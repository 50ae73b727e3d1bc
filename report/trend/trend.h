/*
 * The history of each figure over many saved results, where it changed level, and the verdict on
 * its latest level. doc/ci.md.
 *
 *   history.c  keeps the figures of each result
 *   setup.c    what a job ran on and with, and what changed in that
 *   judge.c    finds the levels, and applies the rules
 *   formats.c  tables, the terminal, JSON and CSV
 */
#ifndef BRIO_REPORT_TREND_TREND_H
#define BRIO_REPORT_TREND_TREND_H

#include "lib/table.h"
#include "lib/text.h"
#include "report/runs/grid.h"
#include "stats/levels.h"

struct trend_result {
	const char *file;
	uint64_t epoch_ms;
	size_t index;	      /* in order of time, once the trend is judged */
	struct facts machine; /* the program, kernel, disks and so on */
	text_list marks;      /* what changed for any job: "kernel: 6.1 to 6.8" */
};

/* One figure in one result: the median of its runs, or their highest maximum. */
struct trend_sample {
	struct trend_result *result;
	double value;
	double from_schedule; /* the same, counted from a paced job's schedule; or 0 */
	double block_bytes;
	struct option_texts options;
	const char *mark; /* what changed since the sample before; NULL for nothing */
};

struct history {
	struct subject subject; /* without readings */
	struct metric metric;
	const char *figure; /* "read.iops" */
	VEC(struct trend_sample) samples;
	struct levels levels;
	bool has_ended; /* the latest results lack it */
	rule_list rules;
	enum gate verdict; /* the worst under its rules */
};

/* The move from the level before this one. */
struct trend_change {
	const struct history *history;
	const struct level *level;
};

/* The latest level of a history, under one rule or none. */
struct standing {
	const struct history *history;
	const struct rule *rule;
	const struct level *base; /* the best earlier level; NULL if there is none */
	const struct level
		*since; /* of a regression: the first of the levels that break the rule */
	enum gate verdict;
};

struct trend {
	struct pool *pool;
	rule_list rules; /* with none, a drop of 10% in throughput fails */
	enum gate inconclusive_is;

	VEC(struct trend_result *) results;
	VEC(struct history *) histories;
	struct table by_name;
	text_list notes; /* sentences */

	VEC(struct trend_change) changes; /* in order of time */
	VEC(struct standing) standings;
	enum gate verdict;
	const char *method, *headline;
};

/* Copies what the trend needs, so the result may be freed. A failed one only gets a note. */
void trend_add(struct trend *trend, const char *file, const struct result *result);
void trend_leave_out(struct trend *trend, const char *file, const char *reason);

/* After the last result. Fails if there is no figure, or none for some rule. */
int trend_judge(struct trend *trend, struct error *err);

struct facts machine_of(struct pool *pool, const struct result *result);
struct option_texts options_of(struct pool *pool, const struct reading *reading);
/* Fills in the marks of the samples, which are in order, and of their results. */
void mark_setup_changes(struct pool *pool, struct history *history);

static inline const struct level *latest_level(const struct history *history)
{
	return &history->levels.items[history->levels.count - 1];
}

static inline const struct trend_sample *first_sample(const struct history *history,
						      const struct level *level)
{
	return &history->samples.items[level->first];
}

/* What a verdict counts as, under --on-inconclusive. */
static inline enum gate trend_outcome(const struct trend *trend, enum gate verdict)
{
	return verdict == GATE_INCONCLUSIVE && trend->inconclusive_is ? trend->inconclusive_is
								      : verdict;
}

/* "2026-03-01 02:00", in local time. */
struct label label_minute(uint64_t epoch_ms);
/* "db read.iops is 41.2k (-21.0% against its best level) since night-30.json" */
const char *standing_words(struct pool *pool, const struct standing *standing);

/* A row for each change, each standing, and each result with marks, in order. */
struct grid grid_of_trend_changes(struct pool *pool, const struct trend *trend);
struct grid grid_of_standings(struct pool *pool, const struct trend *trend, bool with_sparklines);
struct grid grid_of_marks(struct pool *pool, const struct trend *trend);

/* The formats are a mask of enum report_format. */
void report_trend(FILE *out, unsigned formats, const struct trend *trend);

/* For people, a level beyond an absolute limit is "limit missed", and no regression. */
static inline const char *standing_verdict_name(const struct standing *standing)
{
	return standing->since && standing->rule && !standing->rule->is_relative
		       ? "limit missed"
		       : gate_name(standing->verdict);
}

/* The same for one history or, if that is NULL, for all. */
const char *trend_verdict_name(const struct trend *trend, const struct history *history);

#endif
