/* Only an entry with the tree's own kind of name, in the leaf that its index gives, is brio's. */
#include "run/worker/tree/scan.h"

#include <stdio.h>

#include "run/worker/tree/calls.h"

struct listing {
	const struct tree *tree;
	struct pool *pool;
	uint64_t leaf;
	struct tree_job *job; /* whose populations a scan fills */
	bool is_shared;
	VEC(struct entry) entries; /* of the leaf, to be removed */
};

static bool parse_entry(const struct tree *tree, const char *name, bool is_folder,
			struct entry *entry)
{
	return tree_parse_name(tree, name, entry) && is_folder == (entry->kind == ENTRY_FOLDER);
}

static bool is_in_place(const struct listing *l, struct entry entry)
{
	return !l->tree->depth || tree_leaf_of(l->tree, entry.index) == l->leaf;
}

/* The leaf of an entry beyond nrfiles depends on how many jobs shared the tree when it was made. */
static void note_for_removal(void *context, const char *name, bool is_folder)
{
	struct listing *l = context;
	struct entry entry;

	if (parse_entry(l->tree, name, is_folder, &entry) &&
	    (is_in_place(l, entry) || (l->is_shared && entry.index >= l->tree->file_count)))
		*vec_push(l->pool, &l->entries) = entry;
}

static void note_entry(void *context, const char *name, bool is_folder)
{
	struct listing *l = context;
	struct population *population = &l->job->populations[is_folder];
	struct entry entry;
	uint64_t slot;

	if (!parse_entry(l->tree, name, is_folder, &entry) || !is_in_place(l, entry))
		return;
	slot = tree_slot_of(l->tree, entry.index);
	if (slot == NEVER)
		return;
	if (slot >= population->slots)
		population_resize(population, l->pool, slot + 1);
	if (population_has(population, slot) &&
	    population_is_renamed(population, slot) != (entry.kind == ENTRY_RENAMED))
		*vec_push(l->pool, &l->job->doubled) = slot;
	population_set(population, slot, true, entry.kind == ENTRY_RENAMED);
}

/* Returns 0 or an errno. A leaf that is missing gives ENOENT, and leaves "err" alone. */
static int list_leaf(const struct plan *plan, struct listing *l, const char *path,
		     struct error *err)
{
	struct error failure;

	if (!engine_target(plan->engine)
		     ->list(plan->engine_config, path, tree_name_prefix(l->tree),
			    l->job ? note_entry : note_for_removal, l, &failure))
		return 0;
	if (failure.code != ENOENT)
		*err = failure;
	return failure.code;
}

int tree_scan(struct worker *w, bool makes_leaves, struct error *err)
{
	struct population *populations = w->tree->populations;
	const struct plan *plan = w->plan;
	const struct tree *tree = plan->workload.tree;
	struct listing l = { tree, &w->pool, tree_first_leaf(tree), .job = w->tree };
	struct tree_path path = tree_path_new(tree, &w->pool);

	w->tree->doubled.count = 0;
	for (unsigned i = 0; i < POPULATIONS; i++) {
		population_resize(&populations[i], &w->pool, 0);
		population_resize(&populations[i], &w->pool, tree->share);
	}
	for (; l.leaf < tree_end_leaf(tree) && !w->arena->interrupted; l.leaf++) {
		const struct op op = tree_op(tree, FILE_LIST, (struct entry){ l.leaf, ENTRY_LEAF });
		const char *leaf = tree_path_of(tree, entry_of(&op), &path);
		int code, status = 0;

		in_flight_add_op(w->slot->in_flight, &op);
		code = list_leaf(plan, &l, leaf, err);
		if (code == ENOENT && makes_leaves)
			status = engine_target(plan->engine)
					 ->create(plan->engine_config, leaf, &(struct growth){ 0 },
						  err);
		in_flight_remove_call(w->slot->in_flight);
		if (status || (code && code != ENOENT))
			return -1;
	}
	return 0;
}

/* Returns 0 or an errno. */
static int remove_path(const struct plan *plan, unsigned file_op, const char *path)
{
	struct io_u io_u = { .op = { .kind = OP_WRITE, .file_op = file_op & 15 },
			     .call = &(struct file_call){ .path = path } };

	return (int)-engine_without_queue(plan->engine)->execute(NULL, &io_u);
}

/* A directory that holds anything of someone else's stays, and so do those above it. */
static void remove_folders(const struct plan *plan, char *leaf)
{
	for (unsigned level = 0; level < plan->workload.tree->depth; level++) {
		*strrchr(leaf, '/') = '\0';
		if (remove_path(plan, FILE_RMDIR, leaf))
			return;
	}
}

int tree_remove(const struct plan *plan, struct error *err)
{
	const struct tree *tree = plan->workload.tree;
	struct pool pool = { 0 };
	struct listing l = { tree, &pool, .leaf = tree_first_leaf(tree),
			     .is_shared = plan->tree.is_shared };
	struct tree_path path = tree_path_new(tree, &pool);
	struct error later;
	int status = 0;

	for (; l.leaf < tree_end_leaf(tree); l.leaf++) {
		char leaf[PATH_MAX];
		int code;

		snprintf(leaf, sizeof(leaf), "%s",
			 tree_path_of(tree, (struct entry){ l.leaf, ENTRY_LEAF }, &path));
		l.entries.count = 0;
		code = list_leaf(plan, &l, leaf, status ? &later : err);
		if (code && code != ENOENT)
			status = -1;
		vec_for_each(entry, &l.entries) {
			const char *name = tree_path_within(*entry, &path);

			code = remove_path(
				plan, entry->kind == ENTRY_FOLDER ? FILE_RMDIR : FILE_DELETE, name);
			if (code && code != ENOENT && code != ENOTEMPTY && !status)
				status = fail_errno(err, code, "cannot remove %s", name);
		}
		remove_folders(plan, leaf);
	}
	unlink(plan->tree.state_path);
	pool_free(&pool);
	return status;
}
