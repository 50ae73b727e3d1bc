/* Changes a disk's I/O scheduler. Its file lists the choices, with the current one in brackets. */
#include "sys/scheduler.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/clock.h"
#include "sys/sysfs.h"

#define SCHEDULER_FILE "queue/scheduler"
#define PATIENCE_NS (5 * NS_PER_SEC)

bool scheduler_is_changeable(const char *disk)
{
	char choices[256];

	return sysfs_line(disk, SCHEDULER_FILE, choices, sizeof(choices)) && strchr(choices, '[');
}

static int try_to_set(const char *disk, const char *name, struct error *err)
{
	const char *device = strrchr(disk, '/') + 1, *current;
	const size_t length = strlen(name);
	char choices[256] = "";
	int code;

	sysfs_line(disk, SCHEDULER_FILE, choices, sizeof(choices));
	current = strchr(choices, '[');
	if (current && !strncmp(current + 1, name, length) && current[length + 1] == ']')
		return 0;
	/* One that is not listed may be a module, which the kernel then loads. */
	code = sysfs_write(disk, SCHEDULER_FILE, name);
	if (code == EINVAL)
		return fail(err, code, "%s has no such scheduler, only: %s", device,
			    text_trim(choices));
	return code ? fail_errno(err, code, "cannot change the scheduler of %s", device) : 0;
}

/* The kernel turns a change away while another is under way, as when several jobs ask. */
int scheduler_set(const char *disk, const char *name, struct error *err)
{
	const uint64_t deadline_ns = monotonic_ns() + PATIENCE_NS;

	while (try_to_set(disk, name, err)) {
		if (err->code != EBUSY || monotonic_ns() >= deadline_ns)
			return -1;
		usleep(10000);
	}
	return 0;
}
