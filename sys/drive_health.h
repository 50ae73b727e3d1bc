/* What an NVMe drive says of itself, in Identify and its log pages. */
#ifndef BRIO_SYS_DRIVE_HEALTH_H
#define BRIO_SYS_DRIVE_HEALTH_H

#include "sys/nvme.h"

#define DRIVE_SENSORS 8
/* The health log counts data in these. */
#define DATA_UNIT_BYTES 512000

struct drive_logs {
	uint8_t controller[NVME_IDENTIFY_BYTES];
	uint8_t health[512], ocp[512], fdp[64];
	bool has_ocp, has_fdp;
};

/* Each counts over the drive's life. */
enum drive_counter {
	DRIVE_READ_BYTES,
	DRIVE_WRITTEN_BYTES,
	DRIVE_MEDIA_ERRORS,
	DRIVE_THROTTLE_EVENTS,
	DRIVE_THROTTLED_SECONDS,
	DRIVE_WARNING_MINUTES,
	DRIVE_CRITICAL_MINUTES,
	DRIVE_COUNTERS
};

struct drive_health {
	char model[41], firmware[9];
	/* In kelvins; 0 where the drive gives none. */
	unsigned temperature, warning_temperature, critical_temperature, sensors[DRIVE_SENSORS];
	unsigned critical_warning, percent_used;
	uint64_t power_on_hours;
	uint64_t counters[DRIVE_COUNTERS];
	bool is_throttling;
	uint8_t ocp_throttle_events; /* it stops at 255 */

	/* The two sides of write amplification. */
	enum {
		MEDIA_UNKNOWN,
		MEDIA_BY_FDP,
		MEDIA_BY_OCP
	} media_source;
	uint64_t media_bytes, host_bytes;
};

/* Of the drive that holds a block device. It waits for the drive. False without the health log. */
bool drive_logs_read(dev_t device, struct drive_logs *logs);

struct drive_health drive_health_of(const struct drive_logs *logs);

#endif
