/* The signals that end a run or ask for a report, taken through a descriptor. */
#ifndef BRIO_SYS_SIGNALS_H
#define BRIO_SYS_SIGNALS_H

#include <signal.h>

#include "lib/error.h"

/* After a signal, how long I/O that is in flight gets to finish. */
#define GRACE_NS (5 * NS_PER_SEC)
/* timeout(1) signals its child and then its whole group: that is one request, not two. */
#define SAME_SIGNAL_NS (100 * NS_PER_MS)

/* Returns the descriptor, or -1. The signals stay blocked, so that none cuts the report short. */
int signals_open(struct error *err);

/* 0 if none is waiting. */
int signals_next(int fd);

/* Whether a signal that ends a run has come, and has not been taken. */
bool signals_end_is_pending(void);

/* When a call of this first saw the process's latest SIGCONT, or 0. It needs signals_open(). */
uint64_t signals_last_continued_ns(void);

#endif
