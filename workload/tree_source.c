/*
 * The source of file_ops. It changes the populations as it makes each operation, so it never gives
 * one an entry that an earlier one has removed.
 */
#include "workload/tree_source.h"

#include "workload/skew.h"

#define MOST_REDRAWS 64

struct tree_walk {
	struct source source;
	const struct tree *tree;
	struct population *populations;
	struct pool *pool;
	struct rng rng;
	struct skew skew;
	struct permutation order; /* of this pass or, for ranks that are drawn, of the job */
	uint64_t passes, position, length; /* the length is 0 before a pass has begun */
	uint64_t first_leaf, ios_before_pass, ios_before_layout;
	bool is_used_up; /* the next pass needs a new layout */
};

static bool is_skewed(const struct tree_walk *t)
{
	return t->source.workload->distributions->kind != DISTRIBUTION_UNIFORM;
}

static void init(struct source *s, struct pool *pool)
{
	struct tree_walk *t = (struct tree_walk *)s;
	const struct tree *tree = t->tree = s->workload->tree;

	t->pool = pool;
	t->rng.state = s->workload->seed;
	t->first_leaf = tree_first_leaf(tree);
	permutation_init(&t->order, tree->share, rng_next(&t->rng));
	if (is_skewed(t))
		skew_init(&t->skew, s->workload->distributions, tree->share, 1, pool);
}

void tree_source_attach(struct source *source, struct population populations[POPULATIONS])
{
	((struct tree_walk *)source)->populations = populations;
}

static struct population *population_for(const struct tree_walk *t, unsigned op)
{
	return &t->populations[file_op_is(op, FILE_OPS_ON_FOLDERS)];
}

static void begin_pass(struct tree_walk *t)
{
	const struct tree *tree = t->tree;
	const unsigned op = log2_floor(tree->ops);

	t->position = 0;
	t->ios_before_pass = t->source.ios_made;
	t->is_used_up = !tree_is_mixed(tree) && file_op_is(op, FILE_OPS_MAKING | FILE_OPS_REMOVING);
	t->length = tree->order == TREE_DRAWN ? tree->pass_ops
		    : op == FILE_LIST	      ? tree_end_leaf(tree) - t->first_leaf
					      : population_for(t, op)->slots;
	if (tree->order == TREE_SHUFFLED)
		permutation_init(&t->order, t->length, rng_next(&t->rng));
}

static struct op op_on_leaf(const struct tree_walk *t, uint64_t leaf)
{
	return tree_op(t->tree, FILE_LIST, (struct entry){ leaf, ENTRY_LEAF });
}

static ALWAYS_INLINE struct op op_on_slot(struct tree_walk *t, unsigned op, uint64_t slot)
{
	struct population *population = population_for(t, op);
	const uint64_t index = tree_index_of(t->tree, slot);
	const bool is_renamed = population_is_renamed(population, slot);
	const unsigned kind = file_op_is(op, FILE_OPS_ON_FOLDERS) ? ENTRY_FOLDER : is_renamed;

	if (file_op_is(op, FILE_OPS_ON_NAMES))
		population_set(population, slot, !file_op_is(op, FILE_OPS_REMOVING),
			       op == FILE_RENAME && !is_renamed);
	return tree_op(t->tree, op, (struct entry){ index, kind });
}

/* The job's one operation, on the next entries that can take it. Returns how many it made. */
static ALWAYS_INLINE uint64_t take_in_turn(struct tree_walk *t, struct op *restrict out,
					   uint64_t most, const unsigned op)
{
	uint64_t count = 0;

	while (count < most && t->position < t->length) {
		const uint64_t place = t->tree->order == TREE_SHUFFLED
					       ? permutation_at(&t->order, t->position++)
					       : t->position++;

		if (op == FILE_LIST)
			out[count++] = op_on_leaf(t, t->first_leaf + place);
		else if (population_has(population_for(t, op), place) !=
			 file_op_is(op, FILE_OPS_MAKING))
			out[count++] = op_on_slot(t, op, place);
	}
	return count;
}

static unsigned draw_op(struct tree_walk *t)
{
	const double draw = rng_unit(&t->rng);
	unsigned op = 0;

	while (draw > t->tree->up_to[op])
		op++;
	return op;
}

/* The likeliest files lie all over the tree, and not in its first directory. */
static uint64_t draw_slot(struct tree_walk *t, const struct population *population)
{
	uint64_t drawn;

	if (!is_skewed(t))
		return rng_below(&t->rng, population->slots);
	drawn = skew_draw(&t->skew, &t->rng);
	return distribution_is_ranked(t->source.workload->distributions)
		       ? permutation_at(&t->order, drawn)
		       : drawn;
}

/* Taking the next entry at once would favour those that follow a gap. */
static uint64_t existing_slot(struct tree_walk *t, const struct population *population,
			      uint64_t slot)
{
	for (unsigned i = 0; i < MOST_REDRAWS && !population_has(population, slot); i++)
		slot = draw_slot(t, population);
	return population_find(population, slot, true);
}

/* A mix that has no entry left makes one if it can, and one that has no room left grows the tree.
 */
static bool take_drawn(struct tree_walk *t, struct op *out)
{
	const struct tree *tree = t->tree;
	unsigned op = draw_op(t);
	struct population *population = population_for(t, op);
	uint64_t slot;

	if (t->position++ >= t->length)
		return false;
	slot = draw_slot(t, population);
	if (op == FILE_LIST) {
		*out = op_on_leaf(t, tree_leaf_of(tree, tree_index_of(tree, slot)));
		return true;
	}
	if (!population->count)
		op = file_op_is(op, FILE_OPS_ON_FOLDERS) ? FILE_MKDIR : FILE_CREATE;
	if (file_op_is(op, FILE_OPS_MAKING) && population->count == population->slots &&
	    tree_is_mixed(tree) && tree_index_of(tree, population->slots) <= UINT32_MAX) {
		slot = population->slots;
		population_resize(population, t->pool, slot + 1);
	}
	if (!file_op_is(op, tree->ops) ||
	    (file_op_is(op, FILE_OPS_MAKING) && population->count == population->slots)) {
		t->is_used_up = true;
		return false;
	}
	*out = op_on_slot(t, op,
			  file_op_is(op, FILE_OPS_MAKING) ? population_find(population, slot, false)
							  : existing_slot(t, population, slot));
	return true;
}

/* A stat is so short that the general form would show in its rate. */
static uint64_t take(struct tree_walk *t, struct op *out, uint64_t most)
{
	const unsigned op = log2_floor(t->tree->ops);

	if (t->tree->order == TREE_DRAWN)
		return most && take_drawn(t, out);
	return op == FILE_STAT ? take_in_turn(t, out, most, FILE_STAT)
			       : take_in_turn(t, out, most, op);
}

static void fill(struct source *s, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios)
{
	struct tree_walk *t = (struct tree_walk *)s;
	const struct workload *w = s->workload;
	const uint64_t budget = w->endless ? NEVER : w->total_ios;
	struct op *out = ops;

	while (out < ops + max_ios && !s->ended) {
		uint64_t taken;

		if (!t->length)
			begin_pass(t);
		taken = take(t, out,
			     min_u64((uint64_t)(ops + max_ios - out),
				     sub_saturating(budget, s->ios_made)));
		s->ios_made += taken;
		out += taken;
		if (taken)
			continue;
		t->length = 0;
		/* A pass that found the tree used up is made again after a layout. */
		s->ended = s->ios_made >= budget ||
			   (s->ios_made == t->ios_before_pass
				    ? !t->is_used_up || s->ios_made == t->ios_before_layout
				    : !w->endless && ++t->passes == w->loops);
		if (s->ended || t->is_used_up || t->tree->marks_passes) {
			t->ios_before_layout = s->ios_made;
			*out++ = (struct op){ .kind = OP_END_PASS };
			break;
		}
	}
	if (s->ended)
		*out++ = (struct op){ .kind = OP_END_JOB };
	*out = (struct op){ .kind = OP_REFILL };
}

const struct source_type tree_source = { sizeof(struct tree_walk), init, .fill = fill };
