/* All that a rule may read about a job. It is plain data, so a test can make it up. */
#ifndef BRIO_RUN_FINDINGS_EVIDENCE_H
#define BRIO_RUN_FINDINGS_EVIDENCE_H

#include "run/observe.h"
#include "sys/geometry.h"
#include "sys/load.h"

/* How a job's direct calls reached its block devices. Only "calls" is set if that is not known. */
struct splitting {
	uint64_t calls, requests;
	uint64_t call_bytes, request_bytes; /* means */
	double requests_per_call;
};

/* A long operation, or a long time in which the job did not run, and what else was seen then. */
struct pause {
	struct slow_op op;
	struct system_load load;
	struct task_wait wait;
};

typedef VEC(struct pause) pause_list;

struct job_evidence {
	const struct plan *plan;
	const struct job_result *result; /* of this job alone */
	const struct verify_counters *verify;
	uint64_t log_wait_ns;
	bool at_rest; /* its worker has ended; until then, the fields below are zero */
	bool has_measured;
	uint64_t ios, late_ios, untimed_ios, target_misses, suspended_ns, unmeasured_ns;
	uint64_t start_epoch_ms; /* of result->start_ns */
	pause_list pauses;
	struct observation observed;
	struct splitting splitting;
	struct geometry device; /* of its first file, if calls were split; else its name is NULL */
};

struct slot;

struct job_evidence gather_evidence(struct pool *pool, const struct plan *plan,
				    const struct slot *slot, const struct job_result *result,
				    bool at_rest);
struct splitting splitting_of(const struct slot *slot);

static inline uint64_t time_into_job_ns(const struct job_evidence *e, uint64_t time_ns)
{
	return sub_saturating(time_ns, e->result->start_ns);
}

static inline uint64_t epoch_ms_at(const struct job_evidence *e, uint64_t time_ns)
{
	return e->start_epoch_ms + time_into_job_ns(e, time_ns) / NS_PER_MS;
}

/* Reports count all kinds of sync together. */
static inline const char *slow_op_name(const struct plan *plan, const struct slow_op *op)
{
	return plan->workload.tree	   ? file_op_name(op->file_op)
	       : op_is(op->kind, OPS_SYNC) ? "sync"
					   : op_name(op->kind);
}

static inline const char *slow_op_path(struct pool *pool, const struct plan *plan,
				       const struct slow_op *op)
{
	return plan_op_path(
		plan,
		&(struct op){ op->offset, .file = op->file, .entry_kind = op->entry_kind & 3 },
		pool);
}

static inline double ratio_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

#endif
