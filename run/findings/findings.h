/* Findings: what a reader should know before trusting a job's numbers. */
#ifndef BRIO_RUN_FINDINGS_FINDINGS_H
#define BRIO_RUN_FINDINGS_FINDINGS_H

#include "job/plan.h"
#include "run/arena.h"

/* What a rule looks at, and where it puts what it finds. */
struct finder {
	struct pool *pool;
	const struct plan *plan;
	const struct slot *slot;
	bool at_rest; /* until then, only the slot's counters and atomic fields may be read */
	const struct job_result *result; /* of this job alone */
	VEC(struct finding) findings;
	struct finding *current; /* NULL if a copy of this job has the finding already */
	skipped_check_list skipped_checks;
};

void finding_add(struct finder *finder, const char *id, const char *format, ...) PRINTF_LIKE(3, 4);

/* Evidence for the finding that was added last. */
void finding_count(struct finder *finder, const char *name, uint64_t count);
void finding_ratio(struct finder *finder, const char *name, double ratio);
void finding_text(struct finder *finder, const char *name, const char *text);

/* Records that the rule for this finding applies to the job, but lacks its evidence. */
void skip_check(struct finder *finder, const char *id, const char *reason);

static inline double ratio_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

/* "16 MiB", for messages. */
const char *size_in_words(struct pool *pool, uint64_t bytes);

/* Summarises what the job verified, and adds the findings about what it did not. */
void collect_verify(struct finder *finder, struct verify_result *result);

/* Adds the findings about what a job really measured. */
void apply_rules(struct finder *finder);
/* Those of them that are about the page cache and the file system (storage_rules.c). */
void find_storage_traps(struct finder *finder, const struct observation *observation);

/* Adds the finding that the logs held the job back (series.c). */
void find_log_backlog(struct finder *finder);

/* The rules of timing_rules.c. */
void find_suspension(struct finder *finder);
void find_missed_target(struct finder *finder);

/* How a job's direct calls reached its block devices. Only "calls" is set if that is not known. */
struct splitting {
	uint64_t calls, requests;
	uint64_t call_bytes, request_bytes; /* means */
	double requests_per_call;
};

struct splitting splitting_of(const struct slot *slot);

#endif
