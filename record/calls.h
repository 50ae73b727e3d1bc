/* What each system call does to a process's descriptors and files, and the I/O that it makes. */
#ifndef BRIO_RECORD_CALLS_H
#define BRIO_RECORD_CALLS_H

#include "record/descriptors.h"
#include "record/strace_line.h"

/* Those that call_apply() knows, in the form of strace's -e trace=. */
const char *calls_traced(struct pool *pool);

/* For a call that has begun, and whose end comes on a later line. Returns whether it writes. */
bool call_begin(struct descriptors **table, const struct call *call);

/* For a call that has returned. "has_begun" says that call_begin() saw it. */
void call_apply(struct descriptors **table, const struct call *call, bool has_begun);

#endif
