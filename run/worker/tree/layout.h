/* What a job does to its tree outside its measured operations. A failure fails the job. */
#ifndef BRIO_RUN_WORKER_TREE_LAYOUT_H
#define BRIO_RUN_WORKER_TREE_LAYOUT_H

#include "run/worker/loop.h"

/* Makes what the operations need, and removes what they are to make. Returns whether it did. */
bool tree_lay_out(struct worker *w);
/* Flushes if the job asks for that and, unless the job is over, lays out the next pass. */
void tree_end_pass(struct worker *w);
/* Flushes the tree's file system. */
void tree_sync(struct worker *w);
/* Drops the clean pages of a file. */
void tree_evict(struct worker *w, uint64_t slot);

#endif
