/* Zoned block devices, through the kernel's ioctls. */
#ifndef BRIO_SYS_ZONES_H
#define BRIO_SYS_ZONES_H

#include <sys/types.h>

#include "lib/zones.h"

struct zoning zoning_of(dev_t device);

/* These return 0 or an errno. */
int zones_report(int fd, uint64_t start, struct zone *zones, uint32_t count);
int zone_reset(int fd, uint64_t start, uint64_t bytes);
int zone_finish(int fd, uint64_t start, uint64_t bytes);

#endif
