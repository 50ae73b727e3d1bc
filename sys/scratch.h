/* Removes temporary files, however the process ends. */
#ifndef BRIO_SYS_SCRATCH_H
#define BRIO_SYS_SCRATCH_H

#include "lib/error.h"
#include "lib/text.h"

/* Starts a process that removes them once the caller and its jobs have ended, even by SIGKILL. */
int scratch_remove_at_exit(const text_list *paths, struct error *err);

/* Removes them now. The list may be NULL. */
void scratch_remove(const text_list *paths);

#endif
