/* What qualify does to a device besides I/O: holding it, purging it, and its write cache. */
#ifndef BRIO_STUDY_QUALIFY_DRIVE_H
#define BRIO_STUDY_QUALIFY_DRIVE_H

#include "result/qualification.h"
#include "sys/nvme.h"
#include "sys/target.h"

struct test_drive {
	const char *path;
	/* For the jobs. A purge may remove or redirect a link, such as /dev/disk/by-label/data. */
	const char *real_path;
	struct target target;
	struct qualified_device facts; /* with the write cache as it is now */
	/* Why it cannot be purged in this way, or NULL if it can. */
	const char *no_format, *no_discard;
	bool is_partition, is_nvme, can_set_write_cache;
	uint32_t namespace_id;
	int fd; /* -1 unless it is held */
};

/* Changes nothing. Fails unless it is a regular file, or a block device with no zones. */
int test_drive_inspect(struct pool *pool, const char *path, struct test_drive *drive,
		       struct error *err);

/* Fails if it is mounted, or in use in another way. */
int test_drive_check_idle(struct pool *pool, const struct test_drive *drive, struct error *err);

/*
 * Checks again that it is idle and is the same, and opens it exclusively, so that nothing can mount
 * a device between two runs. The calls below need this.
 */
int test_drive_hold(struct pool *pool, struct test_drive *drive, struct error *err);
void test_drive_release(struct test_drive *drive);

int test_drive_purge(const struct test_drive *drive, enum purge_method method, struct error *err);
/* To "on" or "off", until the drive is reset. */
int test_drive_set_write_cache(const struct test_drive *drive, const char *state,
			       struct error *err);

#endif
