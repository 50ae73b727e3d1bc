/* Copies of a job that are reported as one share a list of the slowest. All copies share a map. */
#include "run/supervisor/slowest.h"

#include <stdlib.h>

#include "run/findings/findings.h"
#include "run/supervisor/heat_map.h"

static int by_latency(const void *a, const void *b)
{
	const struct slow_result *x = a, *y = b;

	return (x->latency_ns < y->latency_ns) - (x->latency_ns > y->latency_ns);
}

static void add_slowest(struct slow_collector *c, const struct job *job,
			const struct job_evidence *e)
{
	const struct slow_ops *own = &job->slot->counters.slowest;
	struct result *result = c->result;

	for (const struct slow_op *op = own->items; op < own->items + own->count; op++)
		*vec_push(c->pool, &result->slowest) = (struct slow_result){
			.job = job->plan->name,
			.op = slow_op_name(job->plan, op),
			.file = slow_op_path(c->pool, job->plan, op),
			.offset = job->plan->workload.tree ? 0 : op->offset,
			.bytes = op->bytes,
			.latency_ns = op->length_ns,
			.timestamp_ms = epoch_ms_at(e, op->start_ns),
			.time_ms = time_into_job_ns(e, op->start_ns) / NS_PER_MS,
		};
	if (!own->count)
		return;
	qsort(result->slowest.items + c->first, result->slowest.count - c->first,
	      sizeof(struct slow_result), by_latency);
	result->slowest.count = min_u64(result->slowest.count, c->first + MOST_SLOW_OPS);
}

/* The copies that waited through one stall give one mark. */
static void mark_stalls(struct slow_collector *c, const struct job_evidence *e)
{
	const pause_list stalls = stalls_of(c->pool, e);

	vec_for_each(found, &stalls) {
		const struct stall stall = {
			sub_saturating(epoch_ms_at(e, found->op.start_ns), c->map->timestamp_ms),
			found->op.length_ns / NS_PER_MS,
		};
		bool is_new = true;

		vec_for_each(known, &c->map->stalls)
			is_new &= stall.time_ms >= known->time_ms + known->duration_ms ||
				  known->time_ms >= stall.time_ms + stall.duration_ms;
		if (is_new)
			*vec_push(c->pool, &c->map->stalls) = stall;
	}
}

void collect_slow_ops(struct slow_collector *c, const struct job *job, const struct job_evidence *e)
{
	struct heat_map map;

	if (!job->plan->clone || !job->plan->group_reporting)
		c->first = c->result->slowest.count;
	if (!job->plan->clone)
		c->map = e->at_rest && heat_map_of(c->pool, job, c->monitor, &map)
				 ? memcpy(vec_push(c->pool, &c->result->heat_maps), &map,
					  sizeof(map))
				 : NULL;
	if (!e->at_rest || !e->result->busy_ns)
		return;
	add_slowest(c, job, e);
	if (c->map)
		mark_stalls(c, e);
}
