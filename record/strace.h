/* Runs a command under strace. */
#ifndef BRIO_RECORD_STRACE_H
#define BRIO_RECORD_STRACE_H

#include "lib/text.h"
#include "record/recording.h"

/* Fails if strace or the command is missing. */
int strace_check(struct pool *pool, const text_list *command, struct error *err);

/*
 * Records until the command and all that it started have ended, and gives its status as wait()
 * does. A signal that would end brio goes to the command; after the command's end, it ends the
 * recording and leaves the other processes running. Such signals stay blocked afterwards.
 */
int strace_run(struct pool *pool, const text_list *command, struct recording *recording,
	       int *wait_status, struct error *err);

#endif
