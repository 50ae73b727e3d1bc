/* Only an entry with the tree's own kind of name, in the leaf that its index gives, is brio's. */
#include "run/worker/tree/scan.h"

#include <stdio.h>

#include "run/worker/tree/batch.h"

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

static bool settle_stat(struct worker *w, const struct op *op, const struct error *failure)
{
	if (!failure)
		population_set(&w->tree->populations[POPULATION_FILES],
			       tree_slot_of(w->tree->tree, op->offset), true, false);
	return !failure || failure->code == ENOENT;
}

/* For a server that cannot list. Nothing could then find the files that a mix adds to nrfiles. */
static int scan_by_name(struct worker *w, struct error *err)
{
	const struct tree *tree = w->tree->tree;
	struct tree_batch batch = { w, settle_stat, 0 };

	if (file_op_is(FILE_LIST, tree->ops) ||
	    (file_op_is(FILE_CREATE, tree->ops) && tree_is_mixed(tree)))
		return fail_within(err, "list, and create in a mix, need a server that can list: ");
	for (uint64_t slot = 0; slot < tree->share && !w->arena->interrupted; slot++)
		if (tree_batch_add(&batch, FILE_STAT,
				   (struct entry){ tree_index_of(tree, slot), ENTRY_FILE }, err))
			return -1;
	return tree_batch_flush(&batch, err);
}

int tree_scan(struct worker *w, bool makes_leaves, struct error *err)
{
	struct population *populations = w->tree->populations;
	const struct plan *plan = w->plan;
	const struct tree *tree = plan->workload.tree;
	struct listing l = { tree, &w->pool, tree_first_leaf(tree), .job = w->tree };
	struct tree_path path = tree_path_new(tree, &w->pool);
	bool lists = true;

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
		lists &= code != ENOTSUP;
		if ((code == ENOENT || code == ENOTSUP) && makes_leaves)
			status = engine_target(plan->engine)
					 ->create(plan->engine_config, leaf, &(struct growth){ 0 },
						  err);
		in_flight_remove_call(w->slot->in_flight);
		if (status || (code && code != ENOENT && code != ENOTSUP))
			return -1;
	}
	return lists ? 0 : scan_by_name(w, err);
}

struct removals {
	const struct plan *plan;
	struct error *err;
	int status;
	unsigned count;
	struct removal {
		struct io_u io_u;
		struct file_call call;
		char path[PATH_MAX];
	} * waiting;
};

static void flush_removals(struct removals *r)
{
	const struct target_ops *target = engine_target(r->plan->engine);
	struct io_u *io_us[MOST_SIDE_BY_SIDE];

	for (unsigned i = 0; i < r->count; i++) {
		io_us[i] = &r->waiting[i].io_u;
		if (!target->execute_all)
			io_us[i]->result =
				engine_without_queue(r->plan->engine)->execute(NULL, io_us[i]);
	}
	if (target->execute_all)
		target->execute_all(io_us, r->count);
	for (unsigned i = 0; i < r->count && !r->status; i++) {
		const int code = (int)-io_us[i]->result;

		if (!code || code == ENOENT || code == ENOTEMPTY)
			continue;
		r->status = fail_errno(r->err, code, "cannot remove %s", r->waiting[i].path);
		error_add_cause(r->err, io_us[i]->cause);
	}
	r->count = 0;
}

/* A server that has failed once is not asked again for each file. */
static void remove_entry(struct removals *r, struct entry entry, const char *path)
{
	struct removal *removal = &r->waiting[r->count];

	if (r->status && engine_is_remote(r->plan->engine))
		return;
	snprintf(removal->path, sizeof(removal->path), "%s", path);
	removal->call = (struct file_call){ .path = removal->path };
	removal->io_u = (struct io_u){
		.op = { .kind = OP_WRITE,
			.file_op = entry.kind == ENTRY_FOLDER ? FILE_RMDIR : FILE_DELETE },
		.call = &removal->call
	};
	if (++r->count == MOST_SIDE_BY_SIDE)
		flush_removals(r);
}

/* A directory that holds anything of someone else's stays, and so do those above it. */
static void remove_folders(const struct plan *plan, char *leaf)
{
	struct io_u io_u = { .op = { .kind = OP_WRITE, .file_op = FILE_RMDIR },
			     .call = &(struct file_call){ .path = leaf } };

	for (unsigned level = 0; level < plan->workload.tree->depth; level++) {
		*strrchr(leaf, '/') = '\0';
		if (engine_without_queue(plan->engine)->execute(NULL, &io_u))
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
	struct removals r = { plan, err,
			      .waiting = pool_new(&pool, struct removal, MOST_SIDE_BY_SIDE) };
	struct error later;
	int code = 0;

	for (; l.leaf < tree_end_leaf(tree) && code != ENOTSUP &&
	       !(r.status && engine_is_remote(plan->engine));
	     l.leaf++) {
		char leaf[PATH_MAX];

		snprintf(leaf, sizeof(leaf), "%s",
			 tree_path_of(tree, (struct entry){ l.leaf, ENTRY_LEAF }, &path));
		l.entries.count = 0;
		code = list_leaf(plan, &l, leaf, r.status ? &later : err);
		if (code && code != ENOENT && code != ENOTSUP)
			r.status = -1;
		vec_for_each(entry, &l.entries)
			remove_entry(&r, *entry, tree_path_within(*entry, &path));
		if (file_op_is(FILE_RMDIR, plan->engine->file_ops)) {
			flush_removals(&r);
			remove_folders(plan, leaf);
		}
	}
	for (uint64_t slot = 0; code == ENOTSUP && slot < tree->share; slot++) {
		const struct entry entry = { tree_index_of(tree, slot), ENTRY_FILE };

		remove_entry(&r, entry, tree_path_of(tree, entry, &path));
	}
	flush_removals(&r);
	unlink(plan->tree.state_path);
	pool_free(&pool);
	return r.status;
}
