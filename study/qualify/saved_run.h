/* The file in which a qualification is kept after each round. It is a JSON report. */
#ifndef BRIO_STUDY_QUALIFY_SAVED_RUN_H
#define BRIO_STUDY_QUALIFY_SAVED_RUN_H

#include "result/qualification.h"

const char *saved_run_path(struct pool *pool, const char *folder, const char *device_path);

/* Replaces the file whole, so that a crash leaves this round or the last. */
int saved_run_write(const char *path, const struct qualification *q, struct error *err);

/* Replaces *q with the saved run. Fails if that is of another device, or has other settings. */
int saved_run_resume(struct pool *pool, const char *path, struct qualification *q,
		     struct error *err);

/* Fails if a new run would replace anything but a finished run, or one that has nothing to lose. */
int saved_run_check_replaceable(struct pool *pool, const char *path, struct error *err);

#endif
