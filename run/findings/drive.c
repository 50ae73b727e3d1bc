/* A drive's figures, and the findings of heat and media errors. */
#include "run/findings/drive.h"

#include <inttypes.h>

#define THERMAL_ID "thermal-throttling"
#define MEDIA_ID "media-errors"
/* With less, the rounding of the health log's data units is over 1% of the host's writes. */
#define LEAST_OCP_HOST_BYTES (UINT64_C(100) * DATA_UNIT_BYTES)

static const char *const counter_names[DRIVE_COUNTERS] = {
	[DRIVE_READ_BYTES] = "read_bytes",
	[DRIVE_WRITTEN_BYTES] = "written_bytes",
	[DRIVE_MEDIA_ERRORS] = "media_errors",
	[DRIVE_THROTTLE_EVENTS] = "throttle_events",
	[DRIVE_THROTTLED_SECONDS] = "throttled_seconds",
	[DRIVE_WARNING_MINUTES] = "warning_temperature_minutes",
	[DRIVE_CRITICAL_MINUTES] = "critical_temperature_minutes",
};

static void add_count(struct pool *pool, struct facts *facts, const char *name, uint64_t count)
{
	*vec_push(pool, facts) = (struct evidence){ name, EVIDENCE_COUNT, .count = count };
}

static void add_ratio(struct pool *pool, struct facts *facts, const char *name, double ratio)
{
	*vec_push(pool, facts) = (struct evidence){ name, EVIDENCE_RATIO, .ratio = ratio };
}

static void add_celsius(struct pool *pool, struct facts *facts, const char *name, unsigned kelvins)
{
	if (kelvins)
		add_ratio(pool, facts, name, (double)kelvins - 273);
}

static struct facts temperatures(struct pool *pool, const struct drive_health *start,
				 const struct drive_health *end)
{
	struct facts facts = { 0 };

	add_celsius(pool, &facts, "start", start->temperature);
	add_celsius(pool, &facts, "end", end->temperature);
	add_celsius(pool, &facts, "warning", end->warning_temperature);
	add_celsius(pool, &facts, "critical", end->critical_temperature);
	for (size_t i = 0; i < DRIVE_SENSORS; i++)
		add_celsius(pool, &facts, pool_printf(pool, "sensor_%zu", i + 1), end->sensors[i]);
	return facts;
}

static struct drive_health growth(const struct drive_health *start, const struct drive_health *end)
{
	struct drive_health grown = { 0 };

	for (size_t i = 0; i < DRIVE_COUNTERS; i++)
		grown.counters[i] = sub_saturating(end->counters[i], start->counters[i]);
	if (start->media_source == end->media_source) {
		grown.media_source = end->media_source;
		grown.media_bytes = sub_saturating(end->media_bytes, start->media_bytes);
		grown.host_bytes = sub_saturating(end->host_bytes, start->host_bytes);
		grown.ocp_throttle_events = (uint8_t)sub_saturating(end->ocp_throttle_events,
								    start->ocp_throttle_events);
	}
	return grown;
}

/* Both logs may count the same event. */
static uint64_t throttle_events(const struct drive_health *h)
{
	return max_u64(h->counters[DRIVE_THROTTLE_EVENTS], h->ocp_throttle_events);
}

static struct facts counts_of(struct pool *pool, const struct drive_health *h)
{
	struct facts facts = { 0 };

	for (size_t i = 0; i < DRIVE_COUNTERS; i++)
		add_count(pool, &facts, counter_names[i],
			  i == DRIVE_THROTTLE_EVENTS ? throttle_events(h) : h->counters[i]);
	if (h->media_source == MEDIA_UNKNOWN)
		return facts;
	add_count(pool, &facts, "media_written_bytes", h->media_bytes);
	if (h->media_bytes &&
	    h->host_bytes >= (h->media_source == MEDIA_BY_OCP ? LEAST_OCP_HOST_BYTES : 1))
		add_ratio(pool, &facts, "write_amplification",
			  (double)h->media_bytes / (double)h->host_bytes);
	return facts;
}

static void find_heat(struct finder *finder, const struct drive_result *drive,
		      const struct drive_health *grown, bool was_throttling)
{
	const uint64_t *counts = grown->counters;
	const bool throttled =
		was_throttling || throttle_events(grown) || counts[DRIVE_THROTTLED_SECONDS];
	const struct evidence *celsius = fact_named(&drive->celsius, "end");

	if (!throttled && !counts[DRIVE_WARNING_MINUTES] && !counts[DRIVE_CRITICAL_MINUTES])
		return;
	finder->id = THERMAL_ID;
	finding_add(finder,
		    "the drive of %s %s during the run, so the figures depend on its cooling. "
		    "Cool it, and run again",
		    drive->device,
		    throttled ? "slowed itself down because of heat"
			      : "was above its warning temperature, where drives slow down,");
	finding_text(finder, "device", drive->device);
	finding_count(finder, counter_names[DRIVE_THROTTLE_EVENTS], throttle_events(grown));
	for (size_t i = DRIVE_THROTTLED_SECONDS; i <= DRIVE_CRITICAL_MINUTES; i++)
		finding_count(finder, counter_names[i], counts[i]);
	if (celsius)
		finding_ratio(finder, "end_celsius", celsius->ratio);
}

static void find_media_errors(struct finder *finder, const struct drive_result *drive,
			      uint64_t errors)
{
	if (!errors)
		return;
	finder->id = MEDIA_ID;
	finding_add(finder,
		    "the drive of %s counted %" PRIu64 " new media or data integrity error%s "
		    "during the run. See nvme error-log /dev/%s",
		    drive->device, errors, errors == 1 ? "" : "s", drive->device);
	finding_text(finder, "device", drive->device);
	finding_count(finder, counter_names[DRIVE_MEDIA_ERRORS], errors);
}

void judge_drive(struct finder *finder, const struct drive_health *start,
		 const struct drive_health *end, struct drive_result *drive)
{
	const struct drive_health grown = growth(start, end);
	struct pool *pool = finder->pool;

	drive->model = pool_strdup(pool, end->model);
	drive->firmware = pool_strdup(pool, end->firmware);
	if (end->media_source != MEDIA_UNKNOWN)
		drive->media_log = end->media_source == MEDIA_BY_FDP ? "fdp" : "ocp";
	drive->celsius = temperatures(pool, start, end);
	drive->run = counts_of(pool, &grown);
	drive->lifetime = counts_of(pool, end);
	add_count(pool, &drive->lifetime, "percent_used", end->percent_used);
	add_count(pool, &drive->lifetime, "power_on_hours", end->power_on_hours);
	add_count(pool, &drive->lifetime, "critical_warning", end->critical_warning);

	finder->job = drive->job;
	find_heat(finder, drive, &grown, start->is_throttling || end->is_throttling);
	find_media_errors(finder, drive, grown.counters[DRIVE_MEDIA_ERRORS]);
}

void skip_drive(struct finder *finder, const struct drive_result *drive)
{
	const char *reason =
		pool_printf(finder->pool, "%s did not give its health log", drive->device);

	finder->job = drive->job;
	finder->id = THERMAL_ID;
	skip_check(finder, reason);
	finder->id = MEDIA_ID;
	skip_check(finder, reason);
}
