/* The names, places and sizes of a tree's entries. Saved trees depend on every one of them. */
#include "workload/tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char kind_letters[] = {
	[ENTRY_FILE] = 'f', [ENTRY_RENAMED] = 'r', [ENTRY_FOLDER] = 'm', '\0'
};

uint64_t tree_slot_of(const struct tree *tree, uint64_t index)
{
	const uint64_t extra = index - tree->file_count;

	if (index < tree->file_count)
		return index - tree->first < tree->share ? index - tree->first : NEVER;
	return extra % tree->sharer_count == tree->sharer ? tree->share + extra / tree->sharer_count
							  : NEVER;
}

/* An extra entry lies beside one of its sharer's own files. */
uint64_t tree_leaf_of(const struct tree *tree, uint64_t index)
{
	if (unlikely(index >= tree->file_count)) {
		const unsigned sharer = (unsigned)((index - tree->file_count) % tree->sharer_count);
		const uint64_t first = tree_first_of(tree, sharer);

		index = first + scale_below(mix64(index), tree_first_of(tree, sharer + 1) - first);
	}
	return index * tree->leaf_count / tree->file_count;
}

uint64_t tree_first_leaf(const struct tree *tree)
{
	return tree->first * tree->leaf_count / tree->file_count;
}

uint64_t tree_end_leaf(const struct tree *tree)
{
	return round_up((tree->first + tree->share) * tree->leaf_count, tree->file_count) /
	       tree->file_count;
}

/* A file's place in a shuffled order gives its size, so the shares and the range come out even. */
uint64_t tree_drawn_bytes(const struct tree *tree, uint64_t index)
{
	const struct size_rule *sizes = &tree->sizes;
	const struct size_share *share = sizes->shares;
	uint64_t place;

	if (tree->real_sizes)
		return tree->real_sizes[index];
	place = 2 * permutation_at(&tree->size_order, index % tree->file_count) + 1;
	if (!sizes->share_count)
		return sizes->min +
		       mul_div(sizes->max - sizes->min + 1, place, 2 * tree->file_count);
	while (share + 1 < sizes->shares + sizes->share_count &&
	       (double)place > 2 * share->up_to * (double)tree->file_count)
		share++;
	return share->bytes;
}

uint64_t tree_share_bytes(const struct tree *tree)
{
	const struct size_rule *sizes = &tree->sizes;
	double mean = sizes->share_count ? 0 : ((double)sizes->min + (double)sizes->max) / 2;

	for (unsigned i = 0; i < sizes->share_count; i++)
		mean += (double)sizes->shares[i].bytes *
			(sizes->shares[i].up_to - (i ? sizes->shares[i - 1].up_to : 0));
	return (uint64_t)fmin(round(mean * (double)tree->share), 0x1p63);
}

struct tree_path tree_path_new(const struct tree *tree, struct pool *pool)
{
	char *text = pool_new(pool, char, tree->prefix_bytes + LONGEST_TREE_PATH);

	return (struct tree_path){ memcpy(text, tree->prefix, tree->prefix_bytes), NEVER,
				   .name_at = tree->prefix_bytes };
}

/* Returns the end, where it has put a NUL. */
static char *put_name(char *at, char letter, uint32_t number)
{
	char *end = at + 2;

	for (uint64_t limit = 10; number >= limit; limit *= 10)
		end++;
	*at = letter;
	*end = '\0';
	for (char *digit = end - 1; digit > at; number /= 10)
		*digit-- = (char)('0' + number % 10);
	return end;
}

static void enter_leaf(const struct tree *tree, uint64_t leaf, struct tree_path *path)
{
	char *at = path->text + tree->prefix_bytes;

	for (uint64_t level = 0, below = tree->leaf_count; level < tree->depth; level++) {
		below /= tree->width;
		at = put_name(at, 'd', (uint32_t)(leaf / below % tree->width));
		*at++ = '/';
	}
	path->leaf = leaf;
	path->name_at = (size_t)(at - path->text);
}

static void put_entry(const struct tree *tree, struct entry entry, struct tree_path *path)
{
	const uint64_t last = entry.index - entry.index % 10 + 9;
	char *end = put_name(path->text + path->name_at, kind_letters[entry.kind],
			     (uint32_t)entry.index);

	path->run_first = entry;
	path->last_digit = end - 1;
	path->first_digit = end[-1];
	if (tree->order == TREE_IN_ORDER && last < tree->file_count &&
	    (!tree->depth || tree_leaf_of(tree, last) == path->leaf))
		path->run_length = last + 1 - entry.index;
}

const char *tree_path_anew(const struct tree *tree, struct entry entry, struct tree_path *path)
{
	const bool is_leaf = entry.kind == ENTRY_LEAF;

	path->run_length = 0;
	if (tree_is_real(tree))
		return (is_leaf ? tree->real_folders : tree->real_files).items[entry.index];
	if (tree->depth) {
		const uint64_t leaf = is_leaf ? entry.index : tree_leaf_of(tree, entry.index);

		if (leaf != path->leaf)
			enter_leaf(tree, leaf, path);
	} else if (is_leaf) {
		return tree->folder;
	}
	if (is_leaf)
		path->text[path->name_at] = '\0';
	else
		put_entry(tree, entry, path);
	return path->text;
}

const char *tree_path_within(struct entry entry, struct tree_path *path)
{
	put_name(path->text + path->name_at, kind_letters[entry.kind], (uint32_t)entry.index);
	return path->text;
}

const char *tree_path_text(const struct tree *tree, struct entry entry, struct pool *pool)
{
	struct tree_path path = tree_path_new(tree, pool);

	return tree_path_of(tree, entry, &path);
}

bool tree_parse_name(const struct tree *tree, const char *name, struct entry *entry)
{
	const char *mark = tree_name_prefix(tree), *letter;
	const size_t mark_bytes = strlen(mark);
	char *end;

	if (strncmp(name, mark, mark_bytes) != 0)
		return false;
	name += mark_bytes;
	letter = *name ? strchr(kind_letters, *name++) : NULL;
	if (!letter || *name < '0' || *name > '9' || (*name == '0' && name[1]))
		return false;
	*entry = (struct entry){ strtoull(name, &end, 10),
				 (enum entry_kind)(letter - kind_letters) };
	return !*end && entry->index <= UINT32_MAX;
}
