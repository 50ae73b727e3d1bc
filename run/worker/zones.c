/* Takes a job's snapshot of its zones, and keeps each zone's writes in order. */
#include "run/worker/zones.h"

#include <fcntl.h>
#include <inttypes.h>

#include "job/zones.h"

struct zone_queue {
	uint64_t settled_end; /* while writes are in flight: no byte below this is among them */
	uint64_t end;	      /* of its capacity; 0 unless it is sequential */
	unsigned writes;
	bool is_active;
};

struct zone_queues {
	struct zone_queue *of;
	uint64_t start, zone_bytes;
	unsigned zone_bits; /* 0 if the size is no power of two, as only an emulated one can be */
	uint32_t active_count; /* a zone is active until the write that fills it has completed */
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

static void set_active(struct zone_queues *queues, struct zone_queue *queue, bool is_active)
{
	queues->active_count = queues->active_count - queue->is_active + is_active;
	queue->is_active = is_active;
}

void zones_init(struct worker *w)
{
	const struct workload *workload = &w->plan->workload;
	struct zone_queues *queues;

	if (!workload->zones)
		return;
	if (!w->plan->zones.are_emulated)
		w->engine.ops &= ~OP_BIT(OP_TRIM);
	if (w->policy.blocking || !workload_has(workload, DDIR_WRITE))
		return;
	queues = w->zone_queues = pool_new(&w->pool, struct zone_queues, 1);
	queues->of = pool_new(&w->pool, struct zone_queue, workload->zones->count);
	queues->start = workload->regions->start;
	queues->zone_bytes = workload->zone_bytes;
	if (__builtin_popcountll(workload->zone_bytes) == 1)
		queues->zone_bits = log2_floor(workload->zone_bytes);
	for (uint32_t i = 0; i < workload->zones->count; i++) {
		const struct zone *zone = &workload->zones->zones[i];

		if (zone->kind != ZONE_SEQUENTIAL)
			continue;
		queues->of[i].end = queues->start + i * queues->zone_bytes + zone->capacity;
		set_active(queues, &queues->of[i], zone->is_active);
	}
}

static uint32_t zone_of(const struct workload *workload, const struct op *op)
{
	return (uint32_t)((op->offset - workload->regions->start) / workload->zone_bytes);
}

/* NULL for what needs no order. */
static ALWAYS_INLINE struct zone_queue *queue_of(const struct worker *w, const struct op *op)
{
	const struct zone_queues *queues = w->zone_queues;
	const uint64_t place = op->offset - queues->start;
	struct zone_queue *queue;

	if (!op_is(op->kind, OPS_READ_WRITE | OPS_ZONE))
		return NULL;
	queue = &queues->of[likely(queues->zone_bits) ? place >> queues->zone_bits
						      : place / queues->zone_bytes];
	return queue->end ? queue : NULL;
}

bool zones_conflict(const struct worker *w, const struct op *op)
{
	const struct zone_queue *queue = queue_of(w, op);
	const uint32_t limit = w->plan->workload.zones->open_limit;

	if (!queue || !(w->in_flight + w->batched))
		return false;
	if (op->kind != OP_WRITE)
		return queue->writes && op->offset + op->bytes > queue->settled_end;
	if (!queue->is_active && limit && w->zone_queues->active_count >= limit)
		return true;
	return queue->writes && !w->plan->zones.keeps_order;
}

void zones_note_issue(struct worker *w, const struct op *op)
{
	struct zone_queue *queue = op->kind == OP_WRITE ? queue_of(w, op) : NULL;

	if (!queue)
		return;
	set_active(w->zone_queues, queue, true);
	if (!queue->writes++)
		queue->settled_end = op->offset;
}

void zones_note_completion(struct worker *w, const struct op *op)
{
	struct zone_queue *queue = op->kind == OP_READ ? NULL : queue_of(w, op);

	if (!queue)
		return;
	if (op->offset + op->bytes >= queue->end)
		set_active(w->zone_queues, queue, false);
	if (op->kind != OP_WRITE)
		return;
	queue->writes--;
	if (op->offset == queue->settled_end)
		queue->settled_end += op->bytes;
}

/* An emulated zone is taken to hold nothing of the failed write. */
static int find_write_pointer(const struct plan *plan, const struct io_u *failed, uint64_t *offset,
			      struct error *err)
{
	const uint64_t start = round_down(failed->op.offset, plan->workload.zone_bytes);
	struct zone zone;
	int code;

	*offset = failed->op.offset;
	if (plan->zones.are_emulated)
		return 0;
	code = engine_target(plan->engine)->report_zones(failed->fd, start, &zone, 1);
	if (code)
		return fail_errno(err, code, "cannot list the zones of %s", plan->files->path);
	*offset = start + zone.written;
	return 0;
}

int zones_recover(const struct plan *plan, const struct io_u *failed, struct error *err)
{
	const uint32_t zone = zone_of(&plan->workload, &failed->op);
	const uint64_t end = failed->op.offset + failed->op.bytes;
	struct io_u rest = *failed;

	if (plan->workload.zones->zones[zone].kind != ZONE_SEQUENTIAL)
		return 0;
	if (find_write_pointer(plan, failed, &rest.op.offset, err))
		return -1;
	if (rest.op.offset >= end)
		return 0;
	if (!plan->zones.recovers)
		return plan->zones.are_emulated ? 0 : manage(plan, OP_FINISH_ZONE, zone, err);
	if (rest.op.offset >= failed->op.offset) {
		rest.op.bytes = end - rest.op.offset;
		rest.buf = (char *)rest.buf + (rest.op.offset - failed->op.offset);
		if (engine_target(plan->engine)->execute(NULL, &rest) == (int64_t)rest.op.bytes)
			return 0;
	}
	return fail(
		err, EIO,
		"%s: recover_zbd_write_error could not move the write pointer from offset %" PRIu64
		" to %" PRIu64,
		plan->files->path, rest.op.offset, end);
}

int64_t zones_emulate(void *queue, struct io_u *io_u)
{
	(void)queue;
	return (int64_t)io_u->op.bytes;
}
