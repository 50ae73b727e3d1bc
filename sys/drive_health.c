/* Reads and decodes an NVMe drive's health log, its FDP statistics and OCP's extended log. */
#include "sys/drive_health.h"

#include <string.h>
#include <unistd.h>

#define ADMIN_GET_LOG_PAGE 0x02
/* Reading a log must not clear an event that the system's own monitor has yet to see. */
#define RETAIN_ASYNC_EVENT (1U << 15)

enum log_page {
	LOG_HEALTH = 0x02,
	LOG_FDP_STATISTICS = 0x22,
	LOG_OCP_HEALTH = 0xc0,
};

/* The offsets of fields in each page. */
enum {
	CONTROLLER_MODEL = 24,
	CONTROLLER_FIRMWARE = 64,
	CONTROLLER_VERSION = 80,
	CONTROLLER_ATTRIBUTES = 96,
	CONTROLLER_ADMIN_COMMANDS = 256,
	CONTROLLER_WARNING_TEMPERATURE = 266,
	CONTROLLER_CRITICAL_TEMPERATURE = 268,

	NAMESPACE_ENDURANCE_GROUP = 102,

	HEALTH_CRITICAL_WARNING = 0,
	HEALTH_TEMPERATURE = 1,
	HEALTH_PERCENT_USED = 5,
	HEALTH_UNITS_READ = 32,
	HEALTH_UNITS_WRITTEN = 48,
	HEALTH_POWER_ON_HOURS = 128,
	HEALTH_MEDIA_ERRORS = 160,
	HEALTH_WARNING_MINUTES = 192,
	HEALTH_CRITICAL_MINUTES = 196,
	HEALTH_SENSORS = 200,
	HEALTH_THROTTLE_EVENTS = 216, /* light and then heavy throttling, in 4 bytes each */
	HEALTH_THROTTLED_SECONDS = 224,

	FDP_HOST_BYTES = 0,
	FDP_MEDIA_BYTES = 16,

	OCP_MEDIA_BYTES = 0,
	OCP_THROTTLE_EVENTS = 96,
	OCP_THROTTLE_STATUS = 97,
	OCP_GUID = 496,
};

#define ATTRIBUTE_FDP (1U << 19)
#define COMMAND_NAMESPACE_MANAGEMENT (1U << 3)
#define VERSION_1_3 0x10300

static bool get_log(int fd, const struct drive_logs *logs, enum log_page page, uint32_t group,
		    void *data, uint32_t bytes)
{
	const bool retains = nvme_field(logs->controller, CONTROLLER_VERSION, 4) >= VERSION_1_3;
	struct nvme_passthru_cmd command = {
		.opcode = ADMIN_GET_LOG_PAGE,
		.nsid = NVME_ALL_NAMESPACES,
		.addr = (uintptr_t)data,
		.data_len = bytes,
		.cdw10 = page | (retains ? RETAIN_ASYNC_EVENT : 0) | (bytes / 4 - 1) << 16,
		.cdw11 = group << 16,
	};

	return !nvme_admin(fd, &command);
}

/*
 * A drive may add each refused command to its error log, so it is asked only for what it is likely
 * to have. OCP's is a log of data-centre drives, which unlike consumer ones manage namespaces.
 */
static void read_optional_logs(struct nvme_namespace ns, struct drive_logs *logs)
{
	uint8_t identity[NVME_IDENTIFY_BYTES] = { 0 };

	logs->has_ocp = (nvme_field(logs->controller, CONTROLLER_ADMIN_COMMANDS, 2) &
			 COMMAND_NAMESPACE_MANAGEMENT) &&
			get_log(ns.fd, logs, LOG_OCP_HEALTH, 0, logs->ocp, sizeof(logs->ocp));
	logs->has_fdp =
		(nvme_field(logs->controller, CONTROLLER_ATTRIBUTES, 4) & ATTRIBUTE_FDP) &&
		!nvme_identify(ns.fd, NVME_IDENTIFY_NAMESPACE, NVME_SET_NVM, ns.id, identity) &&
		get_log(ns.fd, logs, LOG_FDP_STATISTICS,
			(uint32_t)nvme_field(identity, NAMESPACE_ENDURANCE_GROUP, 2), logs->fdp,
			sizeof(logs->fdp));
}

bool drive_logs_read(dev_t device, struct drive_logs *logs)
{
	struct nvme_namespace ns;
	bool has_health;

	if (nvme_open_disk(device, &ns))
		return false;
	has_health = !nvme_identify(ns.fd, NVME_IDENTIFY_CONTROLLER, NVME_SET_NVM, 0,
				    logs->controller) &&
		     get_log(ns.fd, logs, LOG_HEALTH, 0, logs->health, sizeof(logs->health));
	if (has_health)
		read_optional_logs(ns, logs);
	close(ns.fd);
	return has_health;
}

/* The field is ASCII, and padded with spaces. */
static void copy_text(char *text, size_t size, const uint8_t *field)
{
	size_t length = strnlen((const char *)field, size - 1);

	while (length && field[length - 1] == ' ')
		length--;
	for (size_t i = 0; i < length; i++)
		text[i] = (char)(field[i] >= ' ' && field[i] <= '~' ? field[i] : '?');
}

/* It has 128 bits. */
static uint64_t counter(const uint8_t *page, size_t offset, uint64_t unit)
{
	return nvme_field(page, offset + 8, 8) ? UINT64_MAX
					       : mul_div(nvme_field(page, offset, 8), unit, 1);
}

static uint64_t sum_of_levels(const uint8_t *page, size_t offset)
{
	return nvme_field(page, offset, 4) + nvme_field(page, offset + 4, 4);
}

/* Other vendors' logs have the same number, so only the GUID tells that this one is OCP's. */
static bool has_ocp_log(const struct drive_logs *logs)
{
	return logs->has_ocp && nvme_field(logs->ocp, OCP_GUID + 8, 8) == 0xafd514c97c6f4f9c &&
	       nvme_field(logs->ocp, OCP_GUID, 8) == 0xa4f2bfea2810afc5;
}

struct drive_health drive_health_of(const struct drive_logs *logs)
{
	const uint8_t *id = logs->controller, *log = logs->health;
	struct drive_health h = {
		.temperature = (unsigned)nvme_field(log, HEALTH_TEMPERATURE, 2),
		.warning_temperature = (unsigned)nvme_field(id, CONTROLLER_WARNING_TEMPERATURE, 2),
		.critical_temperature = (unsigned)nvme_field(id, CONTROLLER_CRITICAL_TEMPERATURE, 2),
		.critical_warning = log[HEALTH_CRITICAL_WARNING],
		.percent_used = log[HEALTH_PERCENT_USED],
		.power_on_hours = counter(log, HEALTH_POWER_ON_HOURS, 1),
		.counters = {
			[DRIVE_READ_BYTES] = counter(log, HEALTH_UNITS_READ, DATA_UNIT_BYTES),
			[DRIVE_WRITTEN_BYTES] = counter(log, HEALTH_UNITS_WRITTEN, DATA_UNIT_BYTES),
			[DRIVE_MEDIA_ERRORS] = counter(log, HEALTH_MEDIA_ERRORS, 1),
			[DRIVE_THROTTLE_EVENTS] = sum_of_levels(log, HEALTH_THROTTLE_EVENTS),
			[DRIVE_THROTTLED_SECONDS] = sum_of_levels(log, HEALTH_THROTTLED_SECONDS),
			[DRIVE_WARNING_MINUTES] = nvme_field(log, HEALTH_WARNING_MINUTES, 4),
			[DRIVE_CRITICAL_MINUTES] = nvme_field(log, HEALTH_CRITICAL_MINUTES, 4),
		},
	};

	copy_text(h.model, sizeof(h.model), id + CONTROLLER_MODEL);
	copy_text(h.firmware, sizeof(h.firmware), id + CONTROLLER_FIRMWARE);
	for (size_t i = 0; i < DRIVE_SENSORS; i++)
		h.sensors[i] = (unsigned)nvme_field(log, HEALTH_SENSORS + 2 * i, 2);
	if (has_ocp_log(logs)) {
		h.is_throttling = logs->ocp[OCP_THROTTLE_STATUS];
		h.ocp_throttle_events = logs->ocp[OCP_THROTTLE_EVENTS];
		h.media_source = MEDIA_BY_OCP;
		h.media_bytes = counter(logs->ocp, OCP_MEDIA_BYTES, 1);
		h.host_bytes = h.counters[DRIVE_WRITTEN_BYTES];
	}
	if (logs->has_fdp) {
		h.media_source = MEDIA_BY_FDP;
		h.media_bytes = counter(logs->fdp, FDP_MEDIA_BYTES, 1);
		h.host_bytes = counter(logs->fdp, FDP_HOST_BYTES, 1);
	}
	return h;
}
