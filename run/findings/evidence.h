/* All that a rule may read about a job. It is plain data, so a test can make it up. */
#ifndef BRIO_RUN_FINDINGS_EVIDENCE_H
#define BRIO_RUN_FINDINGS_EVIDENCE_H

#include "run/observe.h"
#include "sys/geometry.h"

/* How a job's direct calls reached its block devices. Only "calls" is set if that is not known. */
struct splitting {
	uint64_t calls, requests;
	uint64_t call_bytes, request_bytes; /* means */
	double requests_per_call;
};

struct job_evidence {
	const struct plan *plan;
	const struct job_result *result; /* of this job alone */
	const struct verify_counters *verify;
	uint64_t log_wait_ns;
	bool at_rest; /* its worker has ended; until then, the fields below are zero */
	bool has_measured;
	uint64_t ios, late_ios, untimed_ios, target_misses, suspended_ns;
	struct observation observed;
	struct splitting splitting;
	struct geometry device; /* of its first file, if calls were split; else its name is NULL */
};

struct slot;

struct job_evidence gather_evidence(struct pool *pool, const struct plan *plan,
				    const struct slot *slot, const struct job_result *result,
				    bool at_rest);
struct splitting splitting_of(const struct slot *slot);

static inline double ratio_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

#endif
