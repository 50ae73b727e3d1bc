/* What tells a file or disk from others, from one command to the next and across reboots and hosts.
 */
#ifndef BRIO_SYS_IDENTITY_H
#define BRIO_SYS_IDENTITY_H

#include "sys/storage.h"

/*
 * Of a disk: its serial number if it has one, and where the target begins on it. Of a file: its
 * name, and the path and birth of its folder. A file that is made again keeps its identity.
 */
uint64_t lasting_identity(const char *path, const struct target *target);

/* For the hosts of one run: whether a path of one is the same storage as a path of another. */
struct storage_key {
	/* If this is equal, it is: by the kernel's boot id and its numbers, a disk's world-wide
	 * name, or a server's export. Never 0. */
	uint64_t certain;
	/* If this is equal it may be, unless both are local: by the path, or a disk's serial
	 * number. */
	uint64_t possible;
	bool is_local; /* other hosts reach it only if this one exports it */
};

struct storage_key storage_key_of(const mount_list *mounts, const char *path,
				  const struct target *target);

#endif
