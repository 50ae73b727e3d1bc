/* The zones of a zoned namespace. */
#ifndef BRIO_ENGINES_NVME_ZONES_H
#define BRIO_ENGINES_NVME_ZONES_H

#include "engines/nvme/namespace.h"

/* As target_ops.report_zones. */
int nvme_zones_report(int fd, const struct job_namespace *ns, uint64_t start, struct zone *zones,
		      uint32_t count);

#endif
