/* What the source of file_ops needs beyond its workload. */
#ifndef BRIO_WORKLOAD_TREE_SOURCE_H
#define BRIO_WORKLOAD_TREE_SOURCE_H

#include "workload/population.h"
#include "workload/source.h"
#include "workload/tree.h"

/*
 * Before the first operation. At an OP_END_PASS that does not end the job, the source has used the
 * populations up, and the caller lays them out again.
 */
void tree_source_attach(struct source *source, struct population populations[POPULATIONS]);

#endif
