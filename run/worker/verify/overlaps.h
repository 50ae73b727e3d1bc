/*
 * Tells whether an operation overlaps one in flight. At any depth, it looks at about as many of
 * them as the largest operation is longer than the smallest.
 */
#ifndef BRIO_RUN_WORKER_VERIFY_OVERLAPS_H
#define BRIO_RUN_WORKER_VERIFY_OVERLAPS_H

#include "io_u.h"

struct overlaps;

struct overlaps *overlaps_create(struct pool *pool, const struct io_u_core *io_us, unsigned count);

/* This io_u, which is not busy, is about to carry the operation. Its end needs no call. */
void overlaps_note(struct overlaps *overlaps, const struct io_u *io_u, const struct op *op);

/* Whether a busy io_u shares a byte with the operation, and one of the two is no read. */
bool overlaps_meet(struct overlaps *overlaps, const struct op *op);

#endif
