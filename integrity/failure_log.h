/* Keeps any number of verify failures in fixed space, as ranges. */
#ifndef BRIO_INTEGRITY_FAILURE_LOG_H
#define BRIO_INTEGRITY_FAILURE_LOG_H

#include "lib/verdict.h"

/* Returns false if the block is known to be bad already. */
bool failure_log_add(struct failure_log *log, const struct verify_failure *failure);

#endif
