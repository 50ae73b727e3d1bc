/* A disk's I/O scheduler. The disk is named by its folder in sysfs. */
#ifndef BRIO_SYS_SCHEDULER_H
#define BRIO_SYS_SCHEDULER_H

#include "lib/error.h"

/* False for a device that has no queue of its own, as most of device-mapper's. */
bool scheduler_is_changeable(const char *disk);

int scheduler_set(const char *disk, const char *name, struct error *err);

#endif
