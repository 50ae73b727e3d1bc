/* Where in a file the next I/O goes, in which direction, and how large it is. */
#include "workload/walk.h"

static bool always_jumps(const struct workload *w)
{
	for_each_ddir(d)
		if (workload_has(w, d) && w->random_percent[d] < 100)
			return false;
	return w->random && w->run_length == 1;
}

static enum pick choose_pick(const struct workload *w, bool sizes_differ_by_ddir)
{
	bool one_size = workload_smallest_io(w) == workload_largest_io(w);

	if (!w->cover_once)
		return PICK_ANY;
	if (!one_size && always_jumps(w) && !(w->steered && sizes_differ_by_ddir))
		return PICK_TILES;
	for_each_ddir(d)
		if (workload_has(w, d) && w->align[d] != workload_smallest_io(w))
			return PICK_ANY;
	return PICK_BLOCKS;
}

void walker_init(struct walker *walker, const struct workload *w, struct pool *pool)
{
	bool mixed = workload_is_mixed(w);
	bool differ = mixed && !size_rules_equal(&w->sizes[DDIR_READ], &w->sizes[DDIR_WRITE]);

	*walker = (struct walker){
		.workload = w,
		.pick = choose_pick(w, differ),
		.smallest = workload_smallest_io(w),
		.only_ddir = mixed ? DDIR_COUNT : (unsigned)__builtin_ctz(w->ddirs),
	};
	walker->plain = w->ddirs == 1U << walker->only_ddir &&
			walker->smallest == workload_largest_io(w) &&
			(w->random ? always_jumps(w) : !w->skip_bytes);
	if (w->random && walker->pick == PICK_TILES) {
		walker->tiles_set_ddir = differ;
		while (!workload_has(w, walker->finest_ddir) ||
		       w->sizes[walker->finest_ddir].min != walker->smallest)
			walker->finest_ddir++;
		walker->tiling = pool_new(pool, struct tiling, 1);
		tiling_init(walker->tiling, w);
	}
}

void walker_seed(struct walker *walker, uint64_t seed)
{
	walker->offset_rng.state = derive_seed(seed, 0);
	walker->size_rng.state = derive_seed(seed, 1);
	walker->mix_rng.state = derive_seed(seed, 2);
	walker->run_left = 0;
}

/* What the whole tiles leave of the region is cut up for the direction with the finest sizes. */
static struct tile tile_at(const struct walker *walker, const struct walk *walk, uint64_t index)
{
	struct tile tile = tiling_at(walker->tiling, walk->key, min_u64(index, walk->whole_tiles));

	if (unlikely(index >= walk->whole_tiles)) {
		tile.ddir = walker->finest_ddir;
		tile.bytes = walker->workload->sizes[tile.ddir].max;
		tile.offset += (index - walk->whole_tiles) * tile.bytes;
	}
	return tile;
}

static void shuffle(const struct walker *walker, struct walk *walk, uint64_t key)
{
	uint64_t count = walk->region.bytes / walker->smallest;

	walk->key = key;
	walk->next_pick = 0;
	if (walker->tiling) {
		count = walk->whole_tiles = tiling_count(walker->tiling, key, walk->region.bytes);
		while (tile_at(walker, walk, count).offset + walker->smallest <= walk->region.bytes)
			count++;
	}
	permutation_init(&walk->order, count, key);
}

void walk_begin(struct walker *walker, struct walk *walk, uint64_t key)
{
	walk->quota = walk->region.bytes;
	for_each_ddir(d)
		walk->cursors[d] = 0;
	if (walker->workload->random)
		shuffle(walker, walk, key);
}

/* The next index of the file's random order, which starts afresh when it is used up. */
static uint64_t next_pick(const struct walker *walker, struct walk *walk, bool *wrapped)
{
	if (unlikely(walk->next_pick == walk->order.count)) {
		shuffle(walker, walk, derive_seed(walk->key, 0));
		*wrapped = true;
	}
	return permutation_at(&walk->order, walk->next_pick++);
}

static unsigned draw_ddir(struct walker *walker, unsigned vetoed_ddirs)
{
	unsigned ddir = walker->only_ddir;

	if (ddir != DDIR_COUNT)
		return ddir;
	ddir = rng_percent(&walker->mix_rng, walker->workload->read_percent) ? DDIR_READ
									     : DDIR_WRITE;
	return ddir ^ (vetoed_ddirs >> ddir & 1);
}

/* Where only the other direction's blocks are small enough, it takes over. */
static unsigned ddir_that_fits(const struct workload *w, unsigned ddir, uint64_t room)
{
	return unlikely(w->sizes[ddir].min > room) ? ddir ^ 1 : ddir;
}

static bool should_jump(struct walker *walker, unsigned ddir)
{
	const struct workload *w = walker->workload;

	if (!w->random)
		return false;
	if (walker->run_left) {
		walker->run_left--;
		return false;
	}
	walker->run_left = w->run_length - 1;
	return w->random_percent[ddir] == 100 ||
	       rng_percent(&walker->mix_rng, w->random_percent[ddir]);
}

static uint64_t aligned_places(const struct workload *w, const struct walk *walk, unsigned ddir)
{
	return (walk->region.bytes - w->sizes[ddir].min) / w->align[ddir] + 1;
}

static uint64_t next_offset(struct walker *walker, struct walk *walk, unsigned ddir, bool *wrapped)
{
	const struct workload *w = walker->workload;

	if (should_jump(walker, ddir)) {
		if (walker->pick == PICK_BLOCKS)
			return next_pick(walker, walk, wrapped) * walker->smallest;
		return rng_below(&walker->offset_rng, aligned_places(w, walk, ddir)) *
		       w->align[ddir];
	}
	if (likely(walk->cursors[ddir] + w->sizes[ddir].min <= walk->region.bytes))
		return walk->cursors[ddir];
	*wrapped = !w->random;
	return 0;
}

/* A walk that steps backwards past the start goes on from the end. */
static uint64_t cursor_after(const struct workload *w, const struct walk *walk, uint64_t end)
{
	int64_t next = (int64_t)end + w->skip_bytes;

	return next >= 0 ? (uint64_t)next
			 : sub_saturating(walk->region.bytes, (uint64_t)-w->skip_bytes);
}

bool walk_next(struct walker *walker, struct walk *walk, unsigned vetoed_ddirs, struct op *op)
{
	const struct workload *w = walker->workload;
	unsigned ddir = draw_ddir(walker, vetoed_ddirs);
	uint64_t offset, bytes, room;
	bool wrapped = false;

	if (walker->tiling) {
		uint64_t index = next_pick(walker, walk, &wrapped);
		struct tile tile = tile_at(walker, walk, index);

		offset = tile.offset;
		bytes = tile.bytes;
		room = min_u64(walk->quota, walk->region.bytes - offset);
		ddir = ddir_that_fits(w, walker->tiles_set_ddir ? tile.ddir : ddir, room);
	} else {
		ddir = ddir_that_fits(w, ddir, min_u64(walk->quota, walk->region.bytes));
		offset = next_offset(walker, walk, ddir, &wrapped);
		bytes = size_draw(&w->sizes[ddir], &walker->size_rng);
		room = min_u64(walk->quota, walk->region.bytes - offset);
	}
	if (unlikely(bytes > room))
		bytes = min_u64(round_down(room, w->sizes[ddir].step), w->sizes[ddir].max);

	walk->quota =
		sub_saturating(walk->quota, bytes + (w->holes_count ? (uint64_t)w->skip_bytes : 0));
	walk->cursors[ddir] = cursor_after(w, walk, offset + bytes);
	op->offset = walk->region.start + offset;
	op->bytes = bytes;
	op->kind = (uint8_t)ddir;
	return wrapped;
}

unsigned walk_plain_run(struct walker *walker, struct walk *walk, uint32_t file, struct op *ops,
			unsigned count)
{
	const struct workload *w = walker->workload;
	const unsigned ddir = walker->only_ddir;
	const uint64_t bytes = walker->smallest, start = walk->region.start;
	struct op op = { .bytes = bytes, .file = file, .kind = (uint8_t)ddir };

	count = (unsigned)min_u64(count, walk->quota / bytes);
	if (!w->random) {
		uint64_t cursor = walk->cursors[ddir];

		count = (unsigned)min_u64(count, (walk->region.bytes - cursor) / bytes);
		for (unsigned i = 0; i < count; i++, cursor += bytes) {
			op.offset = start + cursor;
			ops[i] = op;
		}
		walk->cursors[ddir] = cursor;
	} else if (walker->pick == PICK_BLOCKS) {
		const struct permutation order = walk->order;
		const uint64_t first = walk->next_pick;

		count = (unsigned)min_u64(count, order.count - first);
		for (unsigned i = 0; i < count; i++) {
			op.offset = start + permutation_at(&order, first + i) * bytes;
			ops[i] = op;
		}
		walk->next_pick += count;
	} else {
		const uint64_t places = aligned_places(w, walk, ddir), align = w->align[ddir];

		for (unsigned i = 0; i < count; i++) {
			op.offset = start + rng_below(&walker->offset_rng, places) * align;
			ops[i] = op;
		}
	}
	walk->quota -= count * bytes;
	return count;
}
