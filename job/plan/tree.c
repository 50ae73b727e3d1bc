/* Plans the tree of a job with file_ops. Nothing here grows with its files, unless they are real.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "job/plan/planner.h"
#include "sys/geometry.h"
#include "sys/storage.h"
#include "workload/tree.h"

static int plan_shape_of_tree(struct planner *planner, struct tree *tree)
{
	const struct options *o = planner->options;
	const bool has_width = options_setting(o, &o->dir_width);

	tree->file_count = o->nrfiles;
	tree->depth = options_setting(o, &o->dir_depth) ? (unsigned)o->dir_depth : has_width;
	tree->width = tree->depth ? o->dir_width : 1;
	tree->leaf_count = 1;
	for (unsigned level = 0; level < tree->depth; level++)
		if ((tree->leaf_count *= tree->width) > MOST_TREE_LEAVES)
			return planner_fail(planner, &o->dir_depth,
					    "with dir_width=%" PRIu64
					    ", that makes more than %u directories of files",
					    tree->width, MOST_TREE_LEAVES);
	if (o->filesize_split.share_count)
		tree->sizes = o->filesize_split;
	else if (options_setting(o, &o->filesize))
		tree->sizes = (struct size_rule){ o->filesize.low, .max = o->filesize.high };
	else
		tree->sizes.min = tree->sizes.max = o->size.bytes / o->nrfiles;
	permutation_init(&tree->size_order, tree->file_count, o->randseed);
	return 0;
}

static uint64_t hash_shape(const struct tree *tree, uint64_t seed)
{
	const uint64_t values[] = { tree->file_count, tree->depth, tree->width, tree->sizes.min,
				    tree->sizes.max };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		seed = derive_seed(seed, values[i]);
	for (unsigned i = 0; i < tree->sizes.share_count; i++)
		seed = derive_seed(derive_seed(seed, tree->sizes.shares[i].bytes),
				   (uint64_t)round(tree->sizes.shares[i].up_to * 1e9));
	return seed;
}

/* The sizes are looked up only for a rate in bytes, since that brings the inodes into the cache. */
static int plan_real_tree(struct planner *planner, const struct plan *plan, struct tree *tree)
{
	const struct options *o = planner->options;
	uint64_t *sizes;

	if (plan->clone) {
		*tree = *plan[-1].workload.tree;
		return 0;
	}
	if (plan_list_tree(planner, &tree->real_files, &tree->real_folders))
		return -1;
	if (options_setting(o, &o->nrfiles))
		tree->real_files.count = min_u64(tree->real_files.count, o->nrfiles);
	tree->file_count = tree->real_files.count;
	tree->leaf_count = tree->real_folders.count;
	if (!o->rate[DDIR_READ])
		return 0;
	tree->real_sizes = sizes = pool_new(planner->pool, uint64_t, tree->file_count);
	for (size_t i = 0; i < tree->file_count; i++) {
		struct stat status;

		sizes[i] = stat(tree->real_files.items[i], &status) ? 0 : (uint64_t)status.st_size;
	}
	return 0;
}

static unsigned rank_of_tree(const struct planner *planner)
{
	const struct options *o = planner->options;

	return options_setting(o, &o->tree_rank) ? (unsigned)o->tree_rank : planner->host->rank;
}

static int plan_share(struct planner *planner, const struct plan *plan, struct tree *tree)
{
	const struct options *o = planner->options;
	const uint64_t ranks = max_u64(planner->host->ranks, 1);
	const uint64_t sharers = o->shared_tree ? ranks * plan->clone_count : 1;

	if (o->shared_tree && rank_of_tree(planner) >= ranks)
		return planner_fail(planner, &o->tree_rank,
				    "the hosts that share the tree are numbered from 0 to %" PRIu64,
				    ranks - 1);
	if (sharers > tree->file_count)
		return planner_fail(planner, &o->shared_tree,
				    "%" PRIu64 " jobs cannot share %" PRIu64 " files (nrfiles)",
				    sharers, tree->file_count);
	tree->sharer_count = (unsigned)max_u64(sharers, 1);
	tree->sharer = o->shared_tree ? rank_of_tree(planner) * plan->clone_count + plan->clone : 0;
	tree->first = tree_first_of(tree, tree->sharer);
	tree->share = tree_first_of(tree, tree->sharer + 1) - tree->first;
	return 0;
}

static void plan_order(const struct options *o, struct tree *tree, struct workload *w)
{
	const bool is_random = (o->rw & RW_RANDOM) || o->file_service_type == FILES_RANDOM;
	double total = 0, sum = 0;

	tree->ops = o->file_ops.ops;
	for_each_file_op(op)
		total += o->file_ops.weights[op];
	for_each_file_op(op) {
		sum += o->file_ops.weights[op];
		tree->up_to[op] = op >= log2_floor(tree->ops) ? 1 : sum / total;
	}
	*w->distributions = o->file_service_type == FILES_SKEWED ? o->file_distribution
								 : *o->random_distribution;
	if (tree_is_mixed(tree) || w->distributions->kind != DISTRIBUTION_UNIFORM ||
	    (is_random && o->norandommap))
		tree->order = TREE_DRAWN;
	else
		tree->order = is_random ? TREE_SHUFFLED : TREE_IN_ORDER;
	tree->pass_ops = o->number_ios ? o->number_ios : tree->share;
	w->total_ios = o->verify_only ? 0 : w->total_ios;
	w->endless &= !o->verify_only;
}

/* One schedule serves all the operations, so that a rate does not change the mix. */
static void plan_rate(const struct options *o, struct plan *plan)
{
	for_each_ddir(d) {
		plan->pace.bytes_per_sec[d] = d == DDIR_READ ? o->rate[d] : 0;
		plan->pace.ios_per_sec[d] = d == DDIR_READ ? o->rate_iops[d] : 0;
	}
	plan->workload.steered = false;
	plan->ramp_spends_budget = true;
}

static void warn_of_unused_settings(struct planner *planner, const struct plan *plan,
				    const struct tree *tree)
{
	const struct options *o = planner->options;
	const struct setting *engine = options_setting(o, &o->ioengine);
	const struct ioengine *named = engine ? ioengine_find(setting_text(engine)) : NULL;

	if (named && strcmp(named->name, plan->engine->name) != 0)
		planner_warn(
			planner, &o->ioengine,
			"has no calls for these file_ops, so plain ones are made, in a thread for each of iodepth");
	if (o->size.bytes && (options_setting(o, &o->filesize) || o->filesize_split.share_count))
		planner_warn(planner, &o->size,
			     "has no effect on file_ops when the files have sizes of their own");
	if (!o->opendir && !tree->sizes.max &&
	    (tree->ops & FILE_OPS_WITH_DATA & ~(1U << FILE_CREATE)))
		planner_warn(planner, &o->file_ops,
			     "the files are empty, so no data moves; set filesize");
}

/* Fills in the plan's one file, which stands for the directory. */
static int plan_folder(struct planner *planner, struct plan *plan, struct tree *tree)
{
	const struct options *o = planner->options;
	struct plan_file *file = plan->files = pool_new(planner->pool, struct plan_file, 1);
	const size_t turn = o->shared_tree ? 0 : plan->clone;
	const bool is_real = plan->engine->flags & ENGINE_WHOLE_FILES;
	const char *scratch = planner->request->scratch_prefix;
	struct target folder = { 0 };
	int fd;

	file->path = tree->folder = o->opendir ? o->opendir
				    : o->directory.count
					    ? o->directory.items[turn % o->directory.count]
					    : ".";
	file->uses = pool_new(planner->pool, struct target_uses, 1);
	plan->tree.shape = hash_shape(tree, o->randseed);
	tree->id = derive_seed(plan->tree.shape,
			       o->shared_tree
				       ? NEVER - 1
				       : (uint64_t)rank_of_tree(planner) * MAX_JOBS + plan->clone);
	tree->prefix = pool_printf(planner->pool, "%s%s%sbrio-%010" PRIx64 "-", tree->folder,
				   tree->folder[strlen(tree->folder) - 1] == '/' ? "" : "/",
				   scratch ? scratch : "", tree->id >> 24);
	tree->prefix_bytes = strlen(tree->prefix);
	if (tree->prefix_bytes + LONGEST_TREE_PATH > PATH_MAX)
		return planner_fail(planner, &o->directory,
				    "this leaves no room for the tree's own paths");
	if (is_real && (plan_probe(plan, tree->folder, &folder, planner->err) ||
			plan_probe(plan, tree->prefix, &file->target, planner->err)))
		return -1;
	if (is_real && is_among_devices(tree->prefix, &file->target))
		return fail(planner->err, ENODEV, "%s: no file is made or used under /dev",
			    tree->folder);
	fd = file->target.is_local ? open(tree->folder, O_PATH | O_CLOEXEC) : -1;
	if (fd >= 0) {
		plan->tree.is_in_memory =
			backing_of(fd, tree->folder, &file->target).kind == BACKING_MEMORY;
		close(fd);
	}
	file->target.kind = TARGET_DIRECTORY;
	file->target.identity = folder.identity;
	plan->tree.state_path = pool_printf(
		planner->pool, "%s/tree-%016" PRIx64 "-verify.state", planner->request->aux_path,
		derive_seed(derive_seed(tree->id, lasting_identity(tree->prefix, &file->target)),
			    (uint64_t)tree->sharer_count << 32 | tree->sharer));
	return 0;
}

static int plan_access(struct planner *planner, struct plan *plan, const struct tree *tree)
{
	const struct options *o = planner->options;
	struct file_access *access = &plan->tree.access;
	struct target probe = plan->files->target;

	probe.kind = TARGET_MISSING;
	*access = (struct file_access){
		.piece_bytes = plan->workload.sizes->max,
		.alignment = o->direct ? direct_io_alignment(planner->pool, &probe).offset : 1,
		.open_flags = (o->direct ? O_DIRECT : 0) | (int)o->sync,
		.flushes = o->fsync_on_close,
	};
	access->alignment = o->direct ? (uint32_t)max_u64(access->alignment, SECTOR_BYTES) : 1;
	if (access->piece_bytes % access->alignment && (tree->ops & FILE_OPS_WITH_DATA))
		return planner_fail(planner, &o->bs,
				    "direct=1 needs a multiple of %" PRIu32 " in %s",
				    access->alignment, tree->folder);
	if (plan->tree.verifies && access->piece_bytes % SECTOR_BYTES &&
	    file_op_is(FILE_READ, tree->ops))
		return planner_fail(planner, &o->bs,
				    "verify needs reads of whole sectors of %u bytes",
				    (unsigned)SECTOR_BYTES);
	plan->file = (struct file_policy){
		.open_flags = access->open_flags,
		.advice = -1,
		.end_syncfs = plan_writes(plan) && (o->end_fsync || o->end_syncfs) &&
			      (plan->engine->flags & ENGINE_WHOLE_FILES),
		.fsync_on_close = o->fsync_on_close,
		.unlink = planner->unlinks && (plan->engine->flags & ENGINE_WHOLE_FILES),
	};
	plan->tree.drops_cache = o->invalidate && !o->direct && !plan->tree.is_in_memory &&
				 engine_target(plan->engine)->drop_cache;
	plan->tree.is_of_other_host = rank_of_tree(planner) != planner->host->rank;
	plan->tree.forbidder = forbidder_of_layout(planner);
	return 0;
}

static bool changes_entries(const struct plan *plan, const struct plan *other)
{
	const bool is_watched = plan->tree.verifies || other->tree.verifies;

	return plan->workload.tree->ops &
	       (is_watched ? ~(unsigned)FILE_OPS_READING : FILE_OPS_ON_NAMES);
}

static bool waits_for(const struct plan_set *set, const struct plan *plan, const struct plan *other)
{
	while (plan != other && plan->control.waits)
		plan = &set->plans.items[plan->control.waitee];
	return plan == other;
}

/* The first copies of two sections stand for all. Each host plans the same jobs. */
static int relate_to_earlier_jobs(struct planner *planner, struct plan *plan)
{
	struct tree_policy *policy = &plan->tree;

	for (const struct plan *other = planner->set->plans.items; other < plan;
	     other += other->clone_count) {
		if (!other->workload.tree || tree_is_real(other->workload.tree) ||
		    other->tree.shape != policy->shape ||
		    other->files->target.identity != plan->files->target.identity ||
		    other->tree.is_shared != policy->is_shared)
			continue;
		if (other->stage < plan->stage || waits_for(planner->set, plan, other)) {
			policy->is_made_by_others =
				!other->file.unlink || other->stage == plan->stage;
			policy->expects_all =
				file_op_is(FILE_CREATE, other->workload.tree->ops) &&
						!tree_is_mixed(other->workload.tree)
					? other->runtime_ns == NEVER &&
						  other->workload.total_ios == NEVER
					: policy->expects_all &&
						  !file_op_is(FILE_DELETE,
							      other->workload.tree->ops);
		} else if (changes_entries(plan, other) || changes_entries(other, plan) ||
			   ((policy->verifies || other->tree.verifies) &&
			    !policy->is_made_by_others)) {
			return fail(
				planner->err, EINVAL,
				"it would use the tree of job %s at the same time, and %s; add stonewall, put the operations in one mix, or give it another directory or randseed",
				other->name,
				policy->verifies || other->tree.verifies
					? "verify must know all that happens to a tree"
					: "one would take the other's files away");
		}
	}
	return 0;
}

int plan_tree(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct tree *tree = pool_new(planner->pool, struct tree, 1);
	struct workload *w = &plan->workload;
	struct tree_policy *policy = &plan->tree;

	*policy = (struct tree_policy){
		.is_shared = o->shared_tree,
		.verifies = o->verify != VERIFY_NONE,
		.checks_all = o->do_verify || o->verify_only,
		.only_checks = o->verify_only,
		.saves_state = o->verify_state_save,
		.loads_state = o->verify_state_load || !options_setting(o, &o->verify_state_load),
		.expects_all = true,
	};
	if (planner->request->resumes)
		return planner_fail(planner, &o->file_ops, "--resume does not apply to this");
	plan->verify.fatal = o->verify_fatal;
	plan->layout.again = false;
	if ((!plan->clone && plan_check_directories(planner)) ||
	    (o->opendir ? plan_real_tree(planner, plan, tree)
			: plan_shape_of_tree(planner, tree)) ||
	    plan_share(planner, plan, tree) || plan_folder(planner, plan, tree))
		return -1;
	plan_order(o, tree, w);
	plan_rate(o, plan);
	warn_of_unused_settings(planner, plan, tree);
	w->tree = tree;
	w->file_count = w->open_limit = 1;
	w->regions = pool_copy(planner->pool, &(struct region){ 0, tree_share_bytes(tree) },
			       sizeof(struct region));
	w->total_bytes = NEVER;
	if (plan_access(planner, plan, tree))
		return -1;
	tree->marks_passes =
		policy->drops_cache && tree->ops == 1U << FILE_READ && tree->order != TREE_DRAWN;
	if (plan->clone) {
		policy->is_made_by_others = plan[-1].tree.is_made_by_others;
		policy->expects_all = plan[-1].tree.expects_all;
	} else if (!o->opendir && relate_to_earlier_jobs(planner, plan)) {
		return fail_within(planner->err, "job %s: ", plan->name);
	}
	policy->is_made_by_others |= policy->is_of_other_host;
	return 0;
}
