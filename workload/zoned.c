/*
 * The source of zonemode=zbd. A synthetic source draws directions, sizes and places in a space
 * without gaps, in which each zone has its share. This one follows the write pointers, and turns
 * each draw into an operation that the zones allow, with the resets that it needs.
 */
#include "workload/zoned.h"

#include <string.h>

#include "lib/random.h"
#include "workload/source.h"

/* A draw may bring two flushes and two marks, and a write a reset and a finish. */
#define MOST_OPS_FOR_A_DRAW 8
#define NOT_ACTIVE UINT32_MAX

struct zone_state {
	uint64_t written;
	uint64_t first_write; /* the index of the first since its last reset */
	uint64_t filled_in_pass;
	uint32_t place; /* among the active */
	bool is_stale;	/* it holds what the job did not write, and starts_afresh */
	bool has_had_data;
};

struct zoned {
	struct source source;
	const struct zone_map *map;
	const uint64_t *ends; /* of the zones' shares */
	uint64_t per_share;   /* 2^64 over the first share, which stands in for a division */
	uint64_t unit;

	struct source *draws;
	struct op drawn[SOURCE_BLOCK_OPS]; /* up to OP_REFILL */
	unsigned next_drawn;
	struct op rest; /* of a draw that ran past the end of a zone */
	struct zone_state *states;
	uint32_t *active, *with_data;
	uint32_t active_count, with_data_count;
	uint32_t cursor; /* the zone of sequential writes */
	uint64_t pass, writes, written_bytes, writes_over_threshold;
};

/* Every write, or else every read, is a multiple of it. */
static uint64_t unit_of(const struct workload *w)
{
	return size_rule_unit(&w->sizes[workload_has(w, DDIR_WRITE) ? DDIR_WRITE : DDIR_READ]);
}

uint64_t zone_share(const struct workload *w, const struct zone *zone)
{
	if (zone->kind == ZONE_OFFLINE ||
	    (zone->kind == ZONE_READ_ONLY && w->ddirs != 1U << DDIR_READ))
		return 0;
	if (workload_has(w, DDIR_TRIM))
		return zone->kind == ZONE_SEQUENTIAL && zone->written ? w->zone_bytes : 0;
	return round_down(workload_has(w, DDIR_WRITE) || w->zones->reads_unwritten ? zone->capacity
										   : zone->written,
			  unit_of(w));
}

uint64_t zones_share(const struct workload *w)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < w->zones->count; i++)
		bytes += zone_share(w, &w->zones->zones[i]);
	return bytes;
}

bool zones_may_be_reused(const struct workload *w)
{
	return w->endless || w->loops > 1 || w->many_passes || w->zones->reset_period ||
	       workload_may_overlap(w);
}

static uint64_t share_start(const struct zoned *z, uint32_t zone)
{
	return zone ? z->ends[zone - 1] : 0;
}

static uint64_t share_bytes(const struct zoned *z, uint32_t zone)
{
	return z->ends[zone] - share_start(z, zone);
}

static uint32_t zone_at(const struct zoned *z, uint64_t place)
{
	const uint64_t if_equal = scale_below(place, z->per_share);
	uint32_t low = 0, high = z->map->count - 1;

	if (if_equal <= high && place < z->ends[if_equal] &&
	    place >= share_start(z, (uint32_t)if_equal))
		return (uint32_t)if_equal;
	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;

		if (z->ends[middle] > place)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static uint64_t zone_start(const struct zoned *z, uint32_t zone)
{
	return z->source.workload->regions->start + zone * z->source.workload->zone_bytes;
}

static bool is_sequential(const struct zoned *z, uint32_t zone)
{
	return z->map->zones[zone].kind == ZONE_SEQUENTIAL;
}

static uint64_t room_in(const struct zoned *z, uint32_t zone)
{
	return z->map->zones[zone].capacity - z->states[zone].written;
}

static bool is_full(const struct zoned *z, uint32_t zone)
{
	return room_in(z, zone) < z->unit;
}

static void activate(struct zoned *z, uint32_t zone)
{
	if (z->states[zone].place == NOT_ACTIVE)
		z->active[z->states[zone].place = z->active_count++] = zone;
}

static void deactivate(struct zoned *z, uint32_t zone)
{
	const uint32_t place = z->states[zone].place;

	if (place == NOT_ACTIVE)
		return;
	z->active[place] = z->active[--z->active_count];
	z->states[z->active[place]].place = place;
	z->states[zone].place = NOT_ACTIVE;
}

static void note_data(struct zoned *z, uint32_t zone)
{
	if (!z->states[zone].has_had_data)
		z->with_data[z->with_data_count++] = zone;
	z->states[zone].has_had_data = true;
}

static void take_snapshot(struct zoned *z, uint32_t index)
{
	const struct zone *zone = &z->map->zones[index];
	const bool counts = is_sequential(z, index) && !z->map->starts_afresh;

	z->states[index] =
		(struct zone_state){ counts ? zone->written : 0, .place = NOT_ACTIVE,
				     .is_stale = is_sequential(z, index) && z->map->starts_afresh &&
						 zone->written };
	if (!share_bytes(z, index))
		return;
	z->written_bytes += z->states[index].written;
	if (counts && zone->is_active)
		activate(z, index);
	if (z->states[index].written || !is_sequential(z, index))
		note_data(z, index);
}

static void init(struct source *source, struct pool *pool)
{
	struct zoned *z = (struct zoned *)source;
	const struct workload *w = source->workload;
	const uint32_t count = w->zones->count;
	struct workload *drawn = pool_copy(pool, w, sizeof(*w));
	uint64_t *ends = pool_new(pool, uint64_t, count);

	z->map = w->zones;
	z->ends = ends;
	z->unit = unit_of(w);
	z->pass = 1;
	z->drawn->kind = OP_REFILL;
	z->states = pool_new(pool, struct zone_state, count);
	z->active = pool_new(pool, uint32_t, count);
	z->with_data = pool_new(pool, uint32_t, count);
	for (uint32_t i = 0; i < count; i++) {
		ends[i] = share_start(z, i) + zone_share(w, &z->map->zones[i]);
		take_snapshot(z, i);
	}
	z->per_share = UINT64_MAX / max_u64(ends[0], 2) + 1;
	z->cursor = zone_at(z, 0);
	drawn->zones = NULL;
	drawn->regions =
		pool_copy(pool, &(struct region){ 0, ends[count - 1] }, sizeof(struct region));
	if (ends[count - 1] >= workload_smallest_io(w))
		z->draws = source_create(drawn, source->warming_up, pool);
	source->ended = !z->draws;
}

static void *copy_into(void *room, const void *items, size_t bytes, struct pool *pool)
{
	return room ? memcpy(room, items, bytes) : pool_copy(pool, items, bytes);
}

static void copy_state(struct source *to, const struct source *from, struct pool *pool)
{
	struct zoned *copy = (struct zoned *)to;
	const struct zoned *z = (const struct zoned *)from, old = *copy;
	const size_t count = z->map->count;

	*copy = *z;
	copy->states = copy_into(old.states, z->states, count * sizeof(*z->states), pool);
	copy->active = copy_into(old.active, z->active, count * sizeof(*z->active), pool);
	copy->with_data =
		copy_into(old.with_data, z->with_data, count * sizeof(*z->with_data), pool);
	if (!z->draws)
		return;
	copy->draws = old.draws ?: pool_array(pool, 1, z->draws->type->state_bytes);
	z->draws->type->copy(copy->draws, z->draws, pool);
}

static void end_warm_up(struct source *source)
{
	struct zoned *z = (struct zoned *)source;

	if (z->draws)
		source_end_warm_up(z->draws);
	/* The draws begin a pass. Verify may not have seen the mark that ended the last one. */
	z->pass += !source->workload->endless;
}

/* A pass that covers the space once fills each zone once. */
static uint32_t next_to_fill(struct zoned *z, uint32_t drawn)
{
	uint32_t zone = drawn;

	while (z->source.workload->cover_once &&
	       (!share_bytes(z, zone) || !is_sequential(z, zone) ||
		z->states[zone].filled_in_pass == z->pass)) {
		zone = zone + 1 == z->map->count ? 0 : zone + 1;
		z->pass += zone == drawn;
	}
	return zone;
}

/* At the limit, the open zones take turns, so that a queue can have a write in each. */
static uint32_t zone_to_write(struct zoned *z, uint32_t drawn)
{
	const uint32_t limit = z->map->open_limit;
	const bool is_random = z->source.workload->random;

	if (!limit || z->active_count < limit ||
	    (!is_random &&
	     (!is_sequential(z, z->cursor) || z->states[z->cursor].place != NOT_ACTIVE)))
		return is_random ? next_to_fill(z, drawn) : z->cursor;
	return z->active[is_random ? z->writes % limit : 0];
}

static bool is_due_for_reset(struct zoned *z, uint32_t zone)
{
	const struct zone_map *map = z->map;
	const bool is_over =
		map->reset_period &&
		(double)z->written_bytes > map->reset_threshold * (double)z->ends[map->count - 1];
	const bool is_turn = is_over && ++z->writes_over_threshold % map->reset_period == 0;

	return z->states[zone].is_stale || is_full(z, zone) || (is_turn && z->states[zone].written);
}

static struct op op_on_zone(const struct zoned *z, enum op_kind kind, uint32_t zone)
{
	const struct workload *w = z->source.workload;

	return (struct op){ zone_start(z, zone),
			    min_u64(w->zone_bytes, w->regions->bytes - zone * w->zone_bytes),
			    .kind = (uint8_t)kind };
}

static void use_up(struct zoned *z, uint64_t bytes)
{
	z->rest.offset += bytes;
	z->rest.bytes -= bytes;
}

/* A remainder that is too small to write would keep the zone active. */
static struct op *close_full_zone(struct zoned *z, uint32_t zone, struct op *out)
{
	struct zone_state *state = &z->states[zone];

	state->filled_in_pass = z->pass;
	deactivate(z, zone);
	if (zone == z->cursor)
		z->cursor = zone_at(z, z->ends[zone] % z->ends[z->map->count - 1]);
	if (!is_sequential(z, zone))
		state->written = 0;
	else if (state->written < z->map->zones[zone].capacity)
		*out++ = op_on_zone(z, OP_FINISH_ZONE, zone);
	return out;
}

static NOINLINE struct op *append_anywhere(struct zoned *z, uint32_t zone, struct op *out)
{
	struct zone_state *state = &z->states[zone];
	const bool resets = is_sequential(z, zone) && is_due_for_reset(z, zone);

	if (resets) {
		*out++ = op_on_zone(z, OP_RESET_ZONE, zone);
		z->written_bytes -= state->written;
		state->written = 0;
		state->first_write = z->writes;
		state->is_stale = false;
	}
	*out = (struct op){ zone_start(z, zone) + state->written,
			    min_u64(z->rest.bytes, round_down(room_in(z, zone), z->unit)),
			    .kind = OP_WRITE, .follows_trim = resets };
	use_up(z, out->bytes);
	state->written += out->bytes;
	if (is_sequential(z, zone)) {
		z->written_bytes += out->bytes;
		activate(z, zone);
		note_data(z, zone);
	}
	return is_full(z, zone) ? close_full_zone(z, zone, out + 1) : out + 1;
}

/* Most writes neither begin nor fill their zone. */
static ALWAYS_INLINE struct op *append(struct zoned *z, uint32_t zone, struct op *out)
{
	struct zone_state *state = &z->states[zone];
	const uint64_t bytes = z->rest.bytes, written = state->written;

	if (unlikely(!written || state->place == NOT_ACTIVE || z->map->reset_period ||
		     bytes + z->unit > room_in(z, zone)))
		return append_anywhere(z, zone, out);
	state->written += bytes;
	z->written_bytes += bytes;
	z->rest.bytes = 0;
	*out = (struct op){ zone_start(z, zone) + written, bytes, .kind = OP_WRITE };
	return out + 1;
}

/* As much of the draw as lies in this zone's share. */
static struct op *add_in_place(struct zoned *z, uint32_t zone, struct op *out)
{
	*out = (struct op){ zone_start(z, zone) + z->rest.offset - share_start(z, zone),
			    min_u64(z->rest.bytes, z->ends[zone] - z->rest.offset),
			    .kind = z->rest.kind };
	use_up(z, out->bytes);
	return out + 1;
}

static uint64_t readable_bytes(const struct zoned *z, uint32_t zone)
{
	return is_sequential(z, zone) && !z->map->reads_unwritten ? z->states[zone].written
								  : z->map->zones[zone].capacity;
}

/* In a mix, a read that finds no data at its place takes some from elsewhere, if there is any. */
static bool place_read(struct zoned *z, uint32_t zone, struct op *out)
{
	const uint64_t bytes = z->rest.bytes, hash = mix64(z->source.ios_made);
	uint64_t offset = z->rest.offset - share_start(z, zone);

	if (offset + bytes > readable_bytes(z, zone)) {
		if (!z->with_data_count)
			return false;
		zone = z->with_data[scale_below(hash, z->with_data_count)];
		if (readable_bytes(z, zone) < bytes)
			return false;
		offset = scale_below(mix64(hash), readable_bytes(z, zone) / bytes) * bytes;
	}
	*out = (struct op){ zone_start(z, zone) + offset, bytes, .kind = OP_READ };
	z->rest.bytes = 0;
	return true;
}

static struct op *add_io(struct zoned *z, struct op *out)
{
	const struct workload *w = z->source.workload;
	uint32_t zone;

	z->source.ios_made++;
	/* A sequential write goes to the cursor, wherever it was drawn. */
	if (!w->random && z->rest.kind == OP_WRITE) {
		zone = z->cursor;
	} else {
		if (unlikely(z->rest.offset >= z->ends[z->map->count - 1]))
			z->rest.offset %= z->ends[z->map->count - 1];
		zone = zone_at(z, z->rest.offset);
		if (!workload_has(w, DDIR_WRITE))
			return add_in_place(z, zone, out);
	}
	if (z->rest.kind == OP_READ) {
		if (place_read(z, zone, out))
			return out + 1;
		z->rest = (struct op){ round_down(z->rest.offset, z->unit),
				       w->sizes[DDIR_WRITE].min, .kind = OP_WRITE };
	}
	out = w->random && !is_sequential(z, zone) ? add_in_place(z, zone, out)
						   : append(z, zone_to_write(z, zone), out);
	z->writes++;
	return out;
}

/* A warm-up may end after any I/O and changes the draws, so until then none is made ahead. */
static const struct op *next_draw(struct zoned *z, unsigned max_ios)
{
	while (z->drawn[z->next_drawn].kind == OP_REFILL) {
		z->draws->vetoed_ddirs = z->source.vetoed_ddirs;
		source_fill(z->draws, z->drawn, z->source.warming_up ? 1 : max_ios);
		z->next_drawn = 0;
	}
	return &z->drawn[z->next_drawn++];
}

/* Passes on the marks before the next I/O. There is none if the pass has ended. */
static struct op *draw(struct zoned *z, struct op *out, unsigned max_ios)
{
	for (;;) {
		const struct op *op = next_draw(z, max_ios);

		if (likely(op_is(op->kind, OPS_DATA))) {
			z->rest = *op;
			return out;
		}
		*out++ = *op;
		z->pass += op->kind == OP_END_PASS || op->kind == OP_WRAP;
		if (op->kind == OP_END_PASS) {
			z->source.ended = z->draws->ended;
			z->source.bytes_left = z->draws->bytes_left;
			return out;
		}
	}
}

static void fill(struct source *source, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios)
{
	struct zoned *z = (struct zoned *)source;
	struct op *out = ops;

	if (source->ended) {
		*out++ = (struct op){ .kind = OP_END_JOB };
		max_ios = 0;
	}
	for (; max_ios && out + MOST_OPS_FOR_A_DRAW < ops + SOURCE_BLOCK_OPS; max_ios--) {
		if (!z->rest.bytes)
			out = draw(z, out, max_ios);
		if (!z->rest.bytes)
			break;
		out = add_io(z, out);
	}
	*out = (struct op){ .kind = OP_REFILL };
}

static bool holds_write(const struct source *source, uint64_t offset, uint64_t index)
{
	const struct workload *w = source->workload;

	return index >= ((const struct zoned *)source)
				->states[(offset - w->regions->start) / w->zone_bytes]
				.first_write;
}

const struct source_type zoned_source = { sizeof(struct zoned), init, copy_state,
					  end_warm_up,		fill, holds_write };
