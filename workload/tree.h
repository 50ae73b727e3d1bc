/*
 * A tree of files, in which an entry's name, place and size follow from its index. Nothing is kept
 * for each file, so a tree of any size is planned at once. doc/trees.md shows the names.
 */
#ifndef BRIO_WORKLOAD_TREE_H
#define BRIO_WORKLOAD_TREE_H

#include <string.h>

#include "ioengine.h"
#include "lib/permutation.h"
#include "lib/text.h"
#include "workload/workload.h"

#define MOST_TREE_FILES (1U << 31)
#define MOST_TREE_LEAVES (1U << 24)
#define MOST_TREE_DEPTH 24
/* What a path adds to the tree's directory, at most. */
#define LONGEST_TREE_PATH (32 + 12 * MOST_TREE_DEPTH + 16)

enum entry_kind {
	ENTRY_FILE,
	ENTRY_RENAMED, /* the same file, under its other name */
	ENTRY_FOLDER,  /* of mkdir and rmdir; they lie among the files, with indexes of their own */
	ENTRY_LEAF,    /* a directory that holds those */
};

struct entry {
	uint64_t index;
	enum entry_kind kind;
};

enum tree_order {
	TREE_IN_ORDER,
	TREE_SHUFFLED, /* each entry once in a pass */
	TREE_DRAWN,    /* by the workload's distribution */
};

struct tree {
	const char *folder;
	const char *prefix; /* of every path: the folder, and the tree's id */
	size_t prefix_bytes;
	uint64_t id; /* a hash of all that decides names and sizes, and of whose tree it is */
	uint64_t file_count, leaf_count, width;
	unsigned depth;
	struct size_rule sizes;
	struct permutation size_order;

	/* Under opendir, these stand for all of the above but the counts. The sizes may be NULL. */
	text_list real_files, real_folders;
	const uint64_t *real_sizes;

	/* The job has "share" files from "first" on. Other copies and hosts have the rest. */
	unsigned sharer, sharer_count;
	uint64_t first, share;

	unsigned ops;		     /* a mask of enum file_op */
	double up_to[FILE_OP_COUNT]; /* the weights, summed and scaled to 1 */
	enum tree_order order;
	bool marks_passes; /* even if the tree is not used up */
	uint64_t pass_ops; /* of a mix, or of draws */
};

static inline bool tree_is_real(const struct tree *tree)
{
	return tree->real_files.count;
}

static inline bool tree_is_mixed(const struct tree *tree)
{
	return tree->ops & (tree->ops - 1);
}

static inline uint64_t tree_first_of(const struct tree *tree, unsigned sharer)
{
	return tree->file_count * sharer / tree->sharer_count;
}

/*
 * A job numbers its entries by slot. The slots past its share are for what a mix creates beyond
 * nrfiles; their indexes follow the tree's own, and the sharers take them in turn.
 */
static inline uint64_t tree_index_of(const struct tree *tree, uint64_t slot)
{
	return likely(slot < tree->share)
		       ? tree->first + slot
		       : tree->file_count + (slot - tree->share) * tree->sharer_count +
				 tree->sharer;
}

/* NEVER for another sharer's. */
uint64_t tree_slot_of(const struct tree *tree, uint64_t index);

uint64_t tree_leaf_of(const struct tree *tree, uint64_t index);
/* Those that hold the job's share. Two sharers may have one in common. */
uint64_t tree_first_leaf(const struct tree *tree);
uint64_t tree_end_leaf(const struct tree *tree);

uint64_t tree_drawn_bytes(const struct tree *tree, uint64_t index);

/* As the file is created, and as each overwrite or append is long. 0 if it is not known. */
static inline uint64_t tree_file_bytes(const struct tree *tree, uint64_t index)
{
	return tree->sizes.min == tree->sizes.max && !tree->real_sizes
		       ? tree->sizes.min
		       : tree_drawn_bytes(tree, index);
}

/* What the job's share is expected to hold. */
uint64_t tree_share_bytes(const struct tree *tree);

/* It remembers its last entry, so that a neighbour's path costs only the last digits. */
struct tree_path {
	char *text;
	uint64_t leaf;
	size_t name_at;
	/* The paths of this many entries, from the first on, differ only in their last digit. */
	uint64_t run_length;
	struct entry run_first;
	char *last_digit, first_digit;
};

struct tree_path tree_path_new(const struct tree *tree, struct pool *pool);
const char *tree_path_anew(const struct tree *tree, struct entry entry, struct tree_path *path);

/* Valid until the next call with this path. */
static inline const char *tree_path_of(const struct tree *tree, struct entry entry,
				       struct tree_path *path)
{
	const uint64_t place = entry.index - path->run_first.index;

	if (place >= path->run_length || entry.kind != path->run_first.kind)
		return tree_path_anew(tree, entry, path);
	*path->last_digit = (char)(path->first_digit + (char)place);
	return path->text;
}

/* The path that the entry would have in the leaf whose path was the last to be asked for. */
const char *tree_path_within(struct entry entry, struct tree_path *path);
/* As tree_path_of(), in memory of its own, for messages. */
const char *tree_path_text(const struct tree *tree, struct entry entry, struct pool *pool);
/* What the name of each entry of a leaf begins with. */
static inline const char *tree_name_prefix(const struct tree *tree)
{
	return tree->depth ? "" : strrchr(tree->prefix, '/') + 1;
}

/* Returns false unless this is how the tree would name an entry in a leaf. */
bool tree_parse_name(const struct tree *tree, const char *name, struct entry *entry);

/* An operation on a tree has its entry's index as its offset. */
static ALWAYS_INLINE struct op tree_op(const struct tree *tree, unsigned file_op,
				       struct entry entry)
{
	return (struct op){ entry.index,
			    file_op_is(file_op, FILE_OPS_WITH_DATA)
				    ? tree_file_bytes(tree, entry.index)
				    : 0,
			    .kind = (uint8_t)file_op_ddir(file_op), .file_op = file_op & 15,
			    .entry_kind = entry.kind & 3 };
}

static inline struct entry entry_of(const struct op *op)
{
	return (struct entry){ op->offset, op->entry_kind };
}

#endif
