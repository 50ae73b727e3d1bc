/* The kernel's I/O counters for the disks under a run's files. */
#ifndef BRIO_SYS_DISKS_H
#define BRIO_SYS_DISKS_H

#include <sys/types.h>

#include "lib/pool.h"

/* The columns of a disk's stat file, in order. */
enum disk_counter {
	DISK_READS,
	DISK_READ_MERGES,
	DISK_READ_SECTORS,
	DISK_READ_MS,
	DISK_WRITES,
	DISK_WRITE_MERGES,
	DISK_WRITE_SECTORS,
	DISK_WRITE_MS,
	DISK_IN_FLIGHT,
	DISK_BUSY_MS,
	DISK_QUEUE_MS,
	DISK_COUNTERS
};

struct disk {
	const char *name;
	const char *folder;    /* in sysfs */
	unsigned member_count; /* this many disks that lie under it come next in the list */
	bool is_member;
	uint64_t at_start[DISK_COUNTERS];
};

typedef VEC(dev_t) device_list;

/* Returns false if it is there already. */
bool device_list_add(device_list *list, struct pool *pool, dev_t device);

struct disk_list {
	VEC(struct disk) disks;
	device_list devices; /* those already looked up */
};

/* The sysfs folder of a disk or partition, or NULL if the number is no block device's. */
const char *device_folder(struct pool *pool, dev_t device);

/* The sysfs folder of the whole disk that holds a device, or NULL if it is no block device. */
const char *disk_folder(struct pool *pool, dev_t device);

/* Adds the whole disk that holds this device, once. */
void disk_list_add(struct disk_list *list, struct pool *pool, dev_t device);

/* Leaves the counters alone and returns false if they cannot be read. */
bool disk_read_counters(const char *folder, uint64_t counters[DISK_COUNTERS]);

#endif
