/* What tells a file or disk from others, from one command to the next and across reboots. */
#ifndef BRIO_SYS_IDENTITY_H
#define BRIO_SYS_IDENTITY_H

#include "lib/pool.h"
#include "sys/target.h"

/*
 * Of a disk: its serial number if it has one, and where the target begins on it. Of a file: its
 * name, and the path and birth of its folder. A file that is made again keeps its identity.
 */
uint64_t lasting_identity(const char *path, const struct target *target);

#endif
