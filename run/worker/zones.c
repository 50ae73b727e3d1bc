/* Takes a job's snapshot of its zones, and keeps each zone's writes in order. */
#include "run/worker/zones.h"

#include <fcntl.h>
#include <inttypes.h>

#include "job/zones.h"

struct zone_queue {
	uint64_t settled_end; /* while writes are in flight: no byte below this is among them */
	unsigned writes;
};

static int manage(const struct plan *plan, enum op_kind kind, uint32_t zone, struct error *err)
{
	const struct target_ops *target = engine_target(plan->engine);
	const struct workload *w = &plan->workload;
	struct io_u io_u = { { w->regions->start + zone * w->zone_bytes,
			       min_u64(w->zone_bytes, w->regions->bytes - zone * w->zone_bytes),
			       .kind = (uint8_t)kind },
			     .fd = plan_open(plan, plan->files->path, O_RDWR, err) };

	if (io_u.fd < 0)
		return -1;
	io_u.result = target->execute(NULL, &io_u);
	target->close(io_u.fd);
	if (io_u.result >= 0)
		return 0;
	error_format_errno(err, (int)-io_u.result, "%s: %s at offset %" PRIu64 " failed",
			   plan->files->path, op_name(kind), io_u.op.offset);
	error_add_cause(err, io_u.cause);
	return -1;
}

/* Other jobs may need the active zones that this one holds beyond its part. */
static int release_active_zones(const struct plan *plan, struct error *err)
{
	struct zone_map *map = plan->workload.zones;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < map->count; i++) {
		struct zone *zone = &map->zones[i];

		if (!zone->is_active || zone->kind != ZONE_SEQUENTIAL ||
		    (!map->starts_afresh && (!plan->zones.most_active || kept++ < map->open_limit)))
			continue;
		if (manage(plan, map->starts_afresh ? OP_RESET_ZONE : OP_FINISH_ZONE, i, err))
			return -1;
		zone->written = map->starts_afresh ? 0 : zone->capacity;
		zone->is_active = false;
	}
	return 0;
}

static int prepare_to_write(const struct plan *plan, const struct zone *all, struct error *err)
{
	struct zone_map *map = plan->workload.zones;
	uint32_t limit;

	if (plan_open_zone_limit(plan, all, &limit, err))
		return -1;
	if (map->starts_afresh && limit < map->open_limit)
		return fail(
			err, EOVERFLOW,
			"earlier jobs left zones of %s active, so this job can open %u and not %u; set job_max_open_zones=%u",
			plan->files->path, limit, map->open_limit, limit);
	if (!map->starts_afresh)
		map->open_limit = limit;
	return release_active_zones(plan, err);
}

/* The kinds stay as planned, since verify and the other jobs count on them. */
static int take_snapshot(struct plan *plan, struct pool *pool, struct error *err)
{
	struct workload *w = &plan->workload;
	const struct zone *all = plan_report_zones(plan, 0, pool, err);
	struct zone_map *map = w->zones = pool_copy(pool, w->zones, sizeof(*map));

	if (!all)
		return -1;
	map->zones = pool_copy(pool, map->zones, map->count * sizeof(*map->zones));
	for (uint32_t i = 0; i < map->count; i++) {
		map->zones[i].written = all[w->regions->start / w->zone_bytes + i].written;
		map->zones[i].is_active = all[w->regions->start / w->zone_bytes + i].is_active;
	}
	if (workload_has(w, DDIR_WRITE))
		return plan_writes(plan) ? prepare_to_write(plan, all, err) : 0;
	if (workload_has(w, DDIR_TRIM) || zones_share(w) >= workload_smallest_io(w))
		return 0;
	return fail(
		err, ENODATA,
		"no zone in its range of %s holds data; write it first, or set read_beyond_wp=1",
		plan->files->path);
}

const struct plan *zones_prepare(const struct plan *plan, struct slot *slot, struct pool *pool)
{
	struct plan *current;
	struct error err;

	if (!plan->workload.zones || plan->zones.are_emulated || plan->layout.only ||
	    slot->failed || slot->stop)
		return plan;
	current = pool_copy(pool, plan, sizeof(*plan));
	in_flight_add_call(slot->in_flight, "preparing the zones", 0);
	if (take_snapshot(current, pool, &err))
		slot_fail(slot, &err);
	in_flight_remove_call(slot->in_flight);
	return current;
}

void zones_init(struct worker *w)
{
	const struct workload *workload = &w->plan->workload;

	if (!workload->zones)
		return;
	if (!w->plan->zones.are_emulated)
		w->engine.ops &= ~OP_BIT(OP_TRIM);
	if (!w->policy.blocking && workload_has(workload, DDIR_WRITE))
		w->zone_queues = pool_new(&w->pool, struct zone_queue, workload->zones->count);
}

/* NULL for what needs no order. */
static struct zone_queue *queue_of(const struct worker *w, const struct op *op)
{
	const struct workload *workload = &w->plan->workload;
	const uint64_t zone = (op->offset - workload->regions->start) / workload->zone_bytes;

	return op_is(op->kind, OPS_READ_WRITE) &&
			       workload->zones->zones[zone].kind == ZONE_SEQUENTIAL
		       ? &w->zone_queues[zone]
		       : NULL;
}

bool zones_conflict(const struct worker *w, const struct op *op)
{
	const struct zone_queue *queue = queue_of(w, op);

	return queue && queue->writes &&
	       (op->kind == OP_WRITE ? !w->plan->zones.keeps_order
				     : op->offset + op->bytes > queue->settled_end);
}

void zones_note_issue(struct worker *w, const struct op *op)
{
	struct zone_queue *queue = op->kind == OP_WRITE ? queue_of(w, op) : NULL;

	if (queue && !queue->writes++)
		queue->settled_end = op->offset;
}

void zones_note_completion(struct worker *w, const struct op *op)
{
	struct zone_queue *queue = op->kind == OP_WRITE ? queue_of(w, op) : NULL;

	if (!queue)
		return;
	queue->writes--;
	if (op->offset == queue->settled_end)
		queue->settled_end += op->bytes;
}

int64_t zones_emulate(void *queue, struct io_u *io_u)
{
	(void)queue;
	return (int64_t)io_u->op.bytes;
}
