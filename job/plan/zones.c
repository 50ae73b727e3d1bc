/* Plans zonemode=zbd, and keeps other jobs from writing to zones that would refuse them. */
#include "job/zones.h"

#include <inttypes.h>
#include <math.h>

#include "job/io_extent.h"
#include "job/plan/planner.h"
#include "job/writers.h"

#define MOST_ZONES (1U << 24)

static bool changes_zones(const struct plan *plan)
{
	return plan->workload.ddirs != 1U << DDIR_READ;
}

static int find_zone_size(struct planner *planner, const struct plan *plan, uint64_t *bytes)
{
	const struct options *o = planner->options;
	struct target target = { 0 };

	if (plan->workload.file_count != 1)
		return planner_fail(planner, &o->zonemode,
				    "this takes one device or file; give each a job of its own");
	if (!(plan->engine->flags & ENGINE_NO_FILES) &&
	    plan_probe(plan, plan->files->path, &target, planner->err))
		return -1;
	*bytes = target.zoning.bytes ?: o->zonesize;
	if (o->zonesize && o->zonesize != *bytes)
		return planner_fail(planner, &o->zonesize,
				    "the zones of %s have %" PRIu64 " bytes; leave zonesize out",
				    plan->files->path, *bytes);
	if (*bytes < SECTOR_BYTES)
		return planner_fail(
			planner, &o->zonemode,
			"%s is not zoned; to emulate zones on it, give a zonesize of 512 or more",
			plan->files->path);
	return 0;
}

static void count_in_bytes(struct amount *amount, uint64_t zone_bytes)
{
	if (amount->zones)
		amount->bytes = min_u64(mul_div(amount->zones, zone_bytes, 1), MAX_FILE_BYTES);
}

int plan_zone_size(struct planner *planner, struct plan *plan)
{
	struct options *o;
	uint64_t bytes = 0;

	if (planner->options->zonemode != ZONEMODE_ZBD)
		return 0;
	if (find_zone_size(planner, plan, &bytes))
		return -1;
	plan->workload.zone_bytes = bytes;
	planner->options = o = pool_copy(planner->pool, planner->options, sizeof(*o));
	count_in_bytes(&o->size, bytes);
	count_in_bytes(&o->io_size, bytes);
	count_in_bytes(&o->offset, bytes);
	count_in_bytes(&o->offset_increment, bytes);
	if (o->zoneskip_zones)
		o->zoneskip = min_u64(mul_div(o->zoneskip_zones, bytes, 1), MAX_FILE_BYTES);
	return 0;
}

static const struct zone *zones_of(struct planner *planner, const struct plan *plan, uint32_t file)
{
	struct target_uses *uses = plan->files[file].uses;

	if (!uses->zones)
		uses->zones = plan_report_zones(plan, file, planner->pool, planner->err);
	return uses->zones;
}

static int check_plain_writer(struct planner *planner, const struct plan *plan, uint32_t index)
{
	const struct plan_file *file = &plan->files[index];
	const struct zoning *zoning = &file->target.zoning;
	const struct zone *zones;
	struct io_extent extent;

	if (!zoning->bytes || zoning->takes_any_write || !plan_writes_file(plan, index))
		return 0;
	zones = zones_of(planner, plan, index);
	extent = plan_io_extent(plan, index);
	for (uint64_t at = round_down(extent.start, zoning->bytes);
	     zones && at < min_u64(extent.end, file->target.bytes); at += zoning->bytes)
		if (zones[at / zoning->bytes].kind != ZONE_CONVENTIONAL)
			return fail(
				planner->err, EINVAL,
				"%s is zoned, and takes writes only at its write pointers; set zonemode=zbd and direct=1",
				file->path);
	return zones ? 0 : -1;
}

static int check_sizes(struct planner *planner, const struct plan *plan, uint64_t capacity)
{
	const struct options *o = planner->options;
	const struct workload *w = &plan->workload;

	if (workload_has(w, DDIR_TRIM) &&
	    (w->sizes[DDIR_TRIM].min != w->zone_bytes || w->sizes[DDIR_TRIM].max != w->zone_bytes ||
	     w->align[DDIR_TRIM] != w->zone_bytes))
		return planner_fail(planner, &o->rw, "a trim resets a whole zone; set bs=%" PRIu64,
				    w->zone_bytes);
	if (!workload_has(w, DDIR_TRIM) && workload_largest_io(w) > capacity)
		return planner_fail(planner, &o->zonemode,
				    "a block must fit in a zone, which holds %" PRIu64
				    " bytes; lower bs",
				    capacity);
	if (o->zoneskip % w->zone_bytes)
		return planner_fail(planner, &o->zoneskip,
				    "this must be a multiple of the zone size, %" PRIu64,
				    w->zone_bytes);
	return 0;
}

/* The region shrinks to whole zones. A device's last zone may be smaller than the others. */
static int fit_region(struct planner *planner, const struct plan *plan, struct region *region)
{
	const struct options *o = planner->options;
	const struct target *target = &plan->files->target;
	const uint64_t zone = plan->workload.zone_bytes, start = round_up(region->start, zone),
		       wanted_end = region->start + region->bytes;
	const uint64_t end = target->zoning.bytes && wanted_end == target->bytes
				     ? wanted_end
				     : round_down(wanted_end, zone);

	if (end <= start)
		return planner_fail(
			planner, &o->zonemode,
			"the job's range holds no whole zone of %" PRIu64
			" bytes; give size in zones, as in size=4z, and io_size to move less",
			zone);
	if ((end - start) / zone > MOST_ZONES)
		return planner_fail(planner, &o->zonemode, "a job may have at most %u zones",
				    MOST_ZONES);
	if (start != region->start && o->offset.bytes % zone)
		planner_warn(planner, &o->offset, "is rounded up to the start of a zone");
	if (end != wanted_end && o->size.bytes % zone)
		planner_warn(planner, &o->size, "is rounded down to whole zones");
	*region = (struct region){ start, end - start };
	return 0;
}

/* No write pointer is stored, so a job that writes finds the zones empty, and any other full. */
static struct zone emulated_zone(const struct options *o, const struct workload *w)
{
	const uint64_t capacity = o->zonecapacity ?: w->zone_bytes;

	return (struct zone){ capacity, workload_has(w, DDIR_WRITE) ? 0 : capacity, ZONE_SEQUENTIAL,
			      false };
}

/* A job that gives up zones to others still moves the bytes of its whole range. */
static void keep_budget(struct workload *w)
{
	if (workload_has(w, DDIR_WRITE))
		w->many_passes = true;
}

/* Copies that write one range each take a run of its zones. */
static int take_slice(struct planner *planner, struct plan *plan, struct region *region,
		      struct zone_map *map)
{
	const struct options *o = planner->options;
	struct workload *w = &plan->workload;
	const uint32_t first = (uint32_t)((uint64_t)map->count * plan->clone / plan->clone_count),
		       end = (uint32_t)((uint64_t)map->count * (plan->clone + 1) /
					plan->clone_count);

	if (plan->clone_count == 1 || !changes_zones(plan) || !o->filename.count ||
	    o->offset_increment.bytes || o->offset_increment.percent > 0)
		return 0;
	if (map->count < plan->clone_count)
		return planner_fail(planner, &o->numjobs,
				    "each copy needs a zone of its own, and the job has %u",
				    map->count);
	*region = (struct region){ region->start + first * w->zone_bytes,
				   min_u64(end * w->zone_bytes, region->bytes) -
					   first * w->zone_bytes };
	map->zones += first;
	map->count = end - first;
	keep_budget(w);
	return 0;
}

static int plan_limits(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct zoning *device = &plan->files->target.zoning;
	const uint32_t most_open = o->ignore_zone_limits ? 0 : device->most_open;

	plan->zones = (struct zone_policy){
		.are_emulated = !device->bytes,
		.keeps_order = (plan->engine->flags & ENGINE_KEEPS_ORDER) &&
			       (!device->bytes || device->keeps_order) &&
			       !o->recover_zbd_write_error,
		.recovers = o->recover_zbd_write_error,
		.most_open = (uint32_t)o->max_open_zones ?: most_open,
		.most_active = o->ignore_zone_limits ? 0 : device->most_active,
		.job_most_open = (uint32_t)o->job_max_open_zones,
	};
	if (most_open && o->max_open_zones > most_open)
		return planner_fail(planner, &o->max_open_zones,
				    "%s allows %u; ignore_zone_limits=1 overrides this",
				    plan->files->path, most_open);
	if (plan->zones.recovers && !(plan->tolerated_errors & ERRORS_WRITE))
		return planner_fail(planner, &o->recover_zbd_write_error,
				    "this needs continue_on_error=write");
	if (device->bytes && plan_writes(plan) && (plan->engine->flags & ENGINE_MAPS))
		return planner_fail(
			planner, &o->ioengine,
			"the page cache would reorder the writes to %s; use another engine",
			plan->files->path);
	if (device->bytes && plan_writes(plan) && !o->direct)
		return planner_fail(planner, &o->zonemode,
				    "the page cache would reorder the writes to %s; set direct=1",
				    plan->files->path);
	return 0;
}

static int plan_zoned_job(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct workload *w = &plan->workload;
	const bool is_zoned = plan->files->target.zoning.bytes;
	const struct zone *all = is_zoned ? zones_of(planner, plan, 0) : NULL;
	const uint64_t stride = w->random ? 1 : 1 + o->zoneskip / w->zone_bytes;
	struct region *region = pool_copy(planner->pool, w->regions, sizeof(*region));
	struct zone_map *map = pool_new(planner->pool, struct zone_map, 1);
	uint64_t capacity = 0;

	if (!is_zoned && o->zonecapacity > w->zone_bytes)
		return planner_fail(planner, &o->zonecapacity, "this is more than zonesize");
	if (is_zoned && o->zonecapacity)
		planner_warn(planner, &o->zonecapacity,
			     "has no effect, since the device gives the capacities");
	if ((is_zoned && !all) || fit_region(planner, plan, region) || plan_limits(planner, plan))
		return -1;
	*map = (struct zone_map){
		.count = (uint32_t)(round_up(region->bytes, w->zone_bytes) / w->zone_bytes),
		.reads_unwritten = o->read_beyond_wp,
		.starts_afresh = plan->verify.enabled && workload_has(w, DDIR_WRITE),
		.reset_threshold = o->zone_reset_threshold,
		.reset_period = o->zone_reset_frequency > 0
					? (uint64_t)fmin(round(1 / o->zone_reset_frequency), 0x1p62)
					: 0,
	};
	map->zones = pool_new(planner->pool, struct zone, map->count);
	for (uint32_t i = 0; i < map->count; i++) {
		map->zones[i] = all ? all[region->start / w->zone_bytes + i] : emulated_zone(o, w);
		map->zones[i].kind = i % stride ? ZONE_OFFLINE : map->zones[i].kind;
		capacity = max_u64(capacity, map->zones[i].capacity);
	}
	w->regions = region;
	w->zones = map;
	if (check_sizes(planner, plan, capacity))
		return -1;
	if (workload_has(w, DDIR_WRITE) && !w->many_passes)
		w->total_bytes = mul_div(zones_share(w), w->loops, 1);
	return take_slice(planner, plan, region, map);
}

int plan_zones(struct planner *planner, struct plan *plan)
{
	if (plan->workload.zone_bytes)
		return plan_zoned_job(planner, plan);
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		if (check_plain_writer(planner, plan, i))
			return -1;
	return 0;
}

static bool covers(const struct plan *plan, uint64_t offset)
{
	return offset - plan->workload.regions->start < plan->workload.regions->bytes;
}

/* The writers whose ranges hold a zone take such zones in turn. */
static int yield_shared_zones(struct plan *plan, struct error *err)
{
	struct workload *w = &plan->workload;
	struct pool scratch = { 0 };
	plan_list rivals = { 0 };
	int status = 0;

	vec_for_each(other, &plan->zones.writers)
		if (covers(*other, w->regions->start) ||
		    covers(plan, (*other)->workload.regions->start))
			*vec_push(&scratch, &rivals) = *other;
	if (rivals.count > 1 && plan->verify.enabled)
		status = fail(
			err, EINVAL,
			"job %s writes some of its zones at the same time; verify needs zones of its own, so set offset and size",
			rivals.items[*rivals.items == plan]->name);
	for (uint32_t i = 0; !status && rivals.count > 1 && i < w->zones->count; i++) {
		const uint64_t start = w->regions->start + i * w->zone_bytes;
		uint64_t before = 0, count = 1;

		vec_for_each(other, &rivals) {
			before += *other < plan && covers(*other, start);
			count += *other != plan && covers(*other, start);
		}
		if (start / w->zone_bytes % count != before)
			w->zones->zones[i].kind = ZONE_OFFLINE;
		keep_budget(w);
	}
	pool_free(&scratch);
	return status;
}

static void list_writers(struct pool *pool, const struct plan_set *set, struct plan *plan)
{
	vec_for_each(use, &plan->files->uses->list) {
		const struct plan *other = &set->plans.items[use->plan];

		if (!other->workload.zones || !changes_zones(other) || plan_precedes(plan, other) ||
		    plan_precedes(other, plan))
			continue;
		plan->zones.place += other < plan;
		*vec_push(pool, &plan->zones.writers) = other;
	}
}

/* The block layer keeps write pointers of its own, and does not see what passthrough does. */
static int check_one_path(const struct plan_set *set, const struct plan *plan, struct error *err)
{
	if (plan->zones.are_emulated || !plan_writes(plan) ||
	    !(plan->engine->flags & ENGINE_PASSTHROUGH))
		return 0;
	vec_for_each(use, &plan->files->uses->list) {
		const struct plan *other = &set->plans.items[use->plan];

		if (plan_writes(other) && !(other->engine->flags & ENGINE_PASSTHROUGH))
			return fail(
				err, EINVAL,
				"job %s changes the zones of %s through the block layer, which does not see passthrough; use one of the two for both jobs",
				other->name, plan->files->path);
	}
	return 0;
}

/* Verify makes a job's writes again, so its limit is settled now, and saved with its state. */
static int settle_limit(struct plan *plan, struct error *err)
{
	struct verify_policy *v = &plan->verify;
	struct workload *w = &plan->workload;
	const bool has_state = v->knowledge == KNOWN_STATE;

	if (!zones_share(w))
		return fail(err, EINVAL, "its range of %s holds no zone that it could write",
			    plan->files->path);
	if (has_state)
		w->zones->open_limit = (uint32_t)v->state.open_zones;
	else if (plan_open_zone_limit(plan, plan->files->uses->zones, &w->zones->open_limit, err))
		return -1;
	v->state.open_zones = v->own_state.open_zones = w->zones->open_limit;
	if (v->replays && w->random && plan->zones.most_active)
		v->why_state_is_needed =
			"only the writer's state says how many zones it could open, so give the state";
	return 0;
}

int plans_share_zones(struct pool *pool, struct plan_set *set, struct error *err)
{
	bool has_turns = false;

	vec_for_each(plan, &set->plans) {
		if (!plan->workload.zones || !changes_zones(plan))
			continue;
		if (!has_turns)
			plans_number_turns(pool, set);
		has_turns = true;
		list_writers(pool, set, plan);
		if (check_one_path(set, plan, err) || yield_shared_zones(plan, err))
			return fail_within(err, "job %s: ", plan->name);
	}
	vec_for_each(plan, &set->plans)
		if (plan->workload.zones && workload_has(&plan->workload, DDIR_WRITE) &&
		    settle_limit(plan, err))
			return fail_within(err, "job %s: ", plan->name);
	return 0;
}
