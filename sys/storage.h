/* What lies behind a path: its mount, its block device, and what kind of storage that is. */
#ifndef BRIO_SYS_STORAGE_H
#define BRIO_SYS_STORAGE_H

#include "sys/target.h"

struct mount {
	unsigned long id;
	dev_t device;
	const char *point, *type, *source, *options;
};

typedef VEC(struct mount) mount_list;

/* Touches no mount, so it neither waits on one nor keeps one busy. Empty if /proc does not say. */
mount_list mounts_read(struct pool *pool);

/* Each is NULL or 0 where there is none, or it cannot be seen from this mount namespace. */
struct storage {
	const struct mount *mount;
	const struct mount *upper; /* of an overlay: the file system that takes its writes */
	dev_t device;		   /* of several under one btrfs, that which it was mounted by */
};

/* The file need not exist. It asks nothing of an NFS or FUSE server, so one cannot stall it. */
struct storage storage_of(const mount_list *mounts, const char *path, const struct target *target);

enum backing_kind {
	BACKING_NONE, /* a pipe or a character device */
	BACKING_DISK,
	BACKING_MEMORY,
	BACKING_UNKNOWN, /* NFS, FUSE and others, whose I/O the kernel's counters miss */
};

struct backing {
	enum backing_kind kind;
	char name[32];	    /* such as "tmpfs" or "nfs4"; for a disk, "btrfs" or empty */
	bool ignores_syncs; /* an overlay that is mounted with "volatile" */
};

/* "fd" is the file, and may be opened with O_PATH. */
struct backing backing_of(int fd, const char *path, const struct target *target);

#endif
