/*
 * Files are cut into cells that are at least as long as any operation so far, and each io_u is
 * hashed by the cell in which its latest operation starts. So three cells at most can hold an
 * overlap. Reads are hashed apart from the rest, since any number of them may be in flight on
 * one block.
 */
#include "run/worker/verify/overlaps.h"

#include <sys/queue.h>

struct entry {
	LIST_ENTRY(entry) link;
	bool is_listed;
};

LIST_HEAD(bucket, entry);

struct overlaps {
	const struct io_u_core *io_us;
	struct entry *entries; /* one for each io_u */
	struct bucket *buckets;
	unsigned count, bucket_bits, cell_bits;
	bool has_reads;
	bool has_crossed; /* some operation has ended in a later cell than it began in */
};

struct overlaps *overlaps_create(struct pool *pool, const struct io_u_core *io_us, unsigned count)
{
	struct overlaps *o = pool_new(pool, struct overlaps, 1);

	o->io_us = io_us;
	o->count = count;
	o->entries = pool_new(pool, struct entry, count);
	o->bucket_bits = log2_floor(count) + 4;
	o->buckets = pool_new(pool, struct bucket, (size_t)1 << o->bucket_bits);
	return o;
}

static struct bucket *bucket_of(const struct overlaps *o, uint32_t file, uint64_t cell,
				bool of_reads)
{
	return &o->buckets[(2 * cell + of_reads + ((uint64_t)file << 40)) * GOLDEN_STEP >>
			   (64 - o->bucket_bits)];
}

/* A short transfer moves the operation on over what is done. */
static struct op whole_op(const struct io_u_core *core)
{
	struct op op = core->io_u.op;

	op.offset -= core->done_bytes;
	op.bytes += core->done_bytes;
	return op;
}

static void enter(struct overlaps *o, struct entry *entry, const struct op *op)
{
	struct bucket *bucket =
		bucket_of(o, op->file, op->offset >> o->cell_bits, op->kind == OP_READ);

	o->has_reads |= op->kind == OP_READ;
	o->has_crossed |= (op->offset ^ (op->offset + op->bytes - 1)) >> o->cell_bits != 0;
	if (entry->is_listed)
		LIST_REMOVE(entry, link);
	LIST_INSERT_HEAD(bucket, entry, link);
	entry->is_listed = true;
}

static void fit_cells(struct overlaps *o, uint64_t bytes)
{
	if (bytes <= UINT64_C(1) << o->cell_bits)
		return;
	o->cell_bits = log2_floor(bytes - 1) + 1;
	for (unsigned i = 0; i < o->count; i++) {
		const struct op op = whole_op(&o->io_us[i]);

		if (o->io_us[i].busy)
			enter(o, &o->entries[i], &op);
	}
}

void overlaps_note(struct overlaps *o, const struct io_u *io_u, const struct op *op)
{
	fit_cells(o, op->bytes);
	enter(o, &o->entries[core_of(io_u) - o->io_us], op);
}

static bool conflicts(const struct op *a, const struct io_u_core *core)
{
	const struct op b = whole_op(core);

	return core->busy && a->file == b.file && (a->kind != OP_READ || b.kind != OP_READ) &&
	       a->offset < b.offset + b.bytes && b.offset < a->offset + a->bytes;
}

static bool meets_among(const struct overlaps *o, const struct op *op, bool reads)
{
	const struct entry *entry;

	for (uint64_t cell = sub_saturating(op->offset >> o->cell_bits, o->has_crossed);
	     cell <= (op->offset + op->bytes - 1) >> o->cell_bits; cell++)
		for (entry = LIST_FIRST(bucket_of(o, op->file, cell, reads)); entry;
		     entry = LIST_NEXT(entry, link))
			if (conflicts(op, &o->io_us[entry - o->entries]))
				return true;
	return false;
}

bool overlaps_meet(struct overlaps *o, const struct op *op)
{
	fit_cells(o, op->bytes);
	return meets_among(o, op, false) ||
	       (op->kind != OP_READ && o->has_reads && meets_among(o, op, true));
}
