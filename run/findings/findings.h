/* Findings: what a reader should know before trusting a job's numbers. */
#ifndef BRIO_RUN_FINDINGS_FINDINGS_H
#define BRIO_RUN_FINDINGS_FINDINGS_H

#include "run/findings/evidence.h"

/* Collects the findings of a run's jobs. */
struct finder {
	struct pool *pool;
	finding_list findings;
	skipped_check_list skipped_checks;
	const char *id, *job; /* of the rule that is being applied */
	bool is_clone;
	struct finding *current; /* NULL if a copy of this job has the finding already */
};

struct finding_rule {
	const char *id;
	enum {
		ALWAYS,	    /* also in a report during the run */
		ENDED,	    /* the job is at rest, and is not hidden from the report */
		OBSERVED,   /* ENDED, and its observation is complete */
		MOVED_DATA, /* OBSERVED, and its engine moves data */
		IN_BLOCKS,  /* MOVED_DATA, and not as whole files */
		AT_WORK,    /* MOVED_DATA, or OBSERVED with any file_ops */
		VERIFIED,   /* a job with verify has finished measuring, and is at rest */
	} condition;
	void (*find)(struct finder *finder, const struct job_evidence *e);
};

/* Each is at the end of the file that has its rules, and ends with an empty row. */
extern const struct finding_rule storage_rules[], workload_rules[], timing_rules[], verify_rules[];

/* Two of the timing rules, in stalls.c and rate_drop.c. */
void find_stall(struct finder *finder, const struct job_evidence *e);
void find_rate_drop(struct finder *finder, const struct job_evidence *e);
/* The pauses that stand far outside the job's usual latency, the longest first. */
pause_list stalls_of(struct pool *pool, const struct job_evidence *e);

/* Adds the findings of the job's plan, and then those of the rules. */
void apply_rules(struct finder *finder, const struct job_evidence *e);
/* Summarises what the job verified, and what its check could not have seen. */
void collect_verify(struct pool *pool, const struct job_evidence *e, struct verify_result *result);

void finding_add(struct finder *finder, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each attaches a figure to the finding that was added last. */
void finding_evidence(struct finder *finder, struct evidence evidence);
void finding_count(struct finder *finder, const char *name, uint64_t count);
void finding_ratio(struct finder *finder, const char *name, double ratio);
void finding_text(struct finder *finder, const char *name, const char *text);

/* Records that the rule applies to the job, but lacks its evidence. */
void skip_check(struct finder *finder, const char *reason);

/* "16 MiB" and "1.5 s", for messages. */
const char *size_in_words(struct pool *pool, uint64_t bytes);
const char *time_in_words(struct pool *pool, uint64_t ns);

#endif
