/* A namespace's character device as a target, through blocking commands. */
#ifndef BRIO_ENGINES_NVME_TARGET_H
#define BRIO_ENGINES_NVME_TARGET_H

#include "engines/nvme/namespace.h"

/* Its handles are file descriptors. */
extern const struct target_ops nvme_target;

/* Opens the path only for as long as that takes. */
int nvme_target_identify(struct job_namespace *ns, const struct nvme_config *config,
			 const char *path, struct pool *pool, struct error *err);

#endif
