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
	const char *folder;  /* in sysfs */
	VEC(size_t) members; /* of a stacked device that holds a file: their places in the list */
};

typedef VEC(dev_t) device_list;

/* Returns false if it is there already. */
bool device_list_add(device_list *list, struct pool *pool, dev_t device);

#define NO_DISK SIZE_MAX

/* Each disk is in it once. */
typedef VEC(struct disk) disk_list;

/* The sysfs folder of a disk or partition, or NULL if the number is no block device's. */
const char *device_folder(struct pool *pool, dev_t device);

/* The sysfs folder of the whole disk that holds a device, or NULL if it is no block device. */
const char *disk_folder(struct pool *pool, dev_t device);

/* Adds the whole disk that holds this device, and its members. Returns its place, or NO_DISK. */
size_t disk_list_add(disk_list *list, struct pool *pool, dev_t device);

/* Leaves the counters alone and returns false if they cannot be read. */
bool disk_read_counters(const char *folder, uint64_t counters[DISK_COUNTERS]);

/*
 * The kernel's counters of milliseconds wrap at 2^32. This carries them on from another reading,
 * which must be less than 2^31 away: half a minute, with 65,536 I/Os in flight.
 */
void disk_unwrap_counters(uint64_t counters[DISK_COUNTERS], const _Atomic uint64_t *near);

#endif
