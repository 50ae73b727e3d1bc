/* Where in a file the next I/O goes, in which direction, and how large it is. */
#include "workload/walk.h"

static bool always_jumps(const struct workload *w)
{
	for_each_ddir(d)
		if (workload_has(w, d) && w->random_percent[d] < 100)
			return false;
	return w->random && w->run_length == 1;
}

static enum pick choose_pick(const struct workload *w)
{
	bool one_size = workload_smallest_io(w) == workload_largest_io(w);

	if (w->sequence.count)
		return PICK_LISTED;
	if (w->random && w->distributions->kind != DISTRIBUTION_UNIFORM)
		return PICK_SKEWED;
	if (!w->cover_once)
		return PICK_ANY;
	if (!one_size && always_jumps(w))
		return PICK_TILES;
	for_each_ddir(d)
		if (workload_has(w, d) && w->align[d] != workload_smallest_io(w))
			return PICK_ANY;
	return PICK_BLOCKS;
}

/* Under a stride, the largest window. */
static uint64_t largest_region(const struct workload *w)
{
	uint64_t largest = 0;

	for (uint32_t i = 0; i < w->file_count; i++)
		largest = max_u64(largest, w->regions[i].bytes);
	return w->stride.window_bytes ? min_u64(largest, w->stride.window_bytes) : largest;
}

static void init_skews(struct walker *walker, struct pool *pool)
{
	const struct workload *w = walker->workload;
	const uint64_t largest = largest_region(w);

	walker->scatters =
		distribution_is_ranked(w->distributions) ||
		(w->distributions->kind == DISTRIBUTION_NORMAL && !workload_predates(w, 2));
	for_each_ddir(d) {
		struct distribution shape = w->distributions[d];

		/* scatter() applies the centre, so the skew keeps the default one. */
		if (walker->scatters)
			shape.centre = -1;
		if (workload_has(w, d))
			skew_init(&walker->skews[d], &shape, largest / max_u64(walker->smallest, 1),
				  walker->smallest, pool);
	}
}

static void init_tilings(struct walker *walker, struct pool *pool)
{
	const struct workload *w = walker->workload;

	if (walker->keeps_mix) {
		walker->tiling = tiling_new(w, 1U << DDIR_READ, pool);
		walker->write_tiling = tiling_new(w, 1U << DDIR_WRITE, pool);
		walker->write_orders = pool_new(pool, struct order, w->file_count);
	} else {
		walker->tiling = tiling_new(w, w->ddirs, pool);
		walker->tiles_set_ddir = sizes_differ_by_ddir(w);
	}
}

void walker_init(struct walker *walker, const struct workload *w, struct pool *pool)
{
	const bool mixed = workload_is_mixed(w);
	const bool keeps_mix = sizes_differ_by_ddir(w) && !workload_predates(w, 3) &&
			       largest_region(w) >= workload_least_room(w);

	*walker = (struct walker){
		.workload = w,
		.pick = choose_pick(w),
		.smallest = workload_smallest_io(w),
		.largest_step =
			workload_largest_io(w) + (w->holes_count ? (uint64_t)w->skip_bytes : 0),
		.may_stop =
			w->skip_bytes > 0 && !w->stride.window_bytes && !workload_predates(w, 2),
		.only_ddir = mixed ? DDIR_COUNT : (unsigned)__builtin_ctz(w->ddirs),
		.keeps_mix = keeps_mix,
		.least_room = keeps_mix ? workload_least_room(w) : workload_smallest_io(w),
		.mix_rng = { derive_seed(w->seed, 2) },
	};
	walker->plain =
		(mixed ? w->random && w->align[DDIR_READ] == w->align[DDIR_WRITE]
		       : w->ddirs == 1U << walker->only_ddir || workload_trims_before_writing(w)) &&
		walker->smallest == workload_largest_io(w) &&
		(w->random ? always_jumps(w) : !w->skip_bytes) && walker->pick != PICK_SKEWED &&
		walker->pick != PICK_LISTED && !w->stride.window_bytes;
	if (walker->pick == PICK_SKEWED)
		init_skews(walker, pool);
	if (walker->pick == PICK_TILES)
		init_tilings(walker, pool);
}

void walker_seed(struct walker *walker, uint64_t seed)
{
	walker->offset_rng.state = derive_seed(seed, 0);
	walker->size_rng.state = derive_seed(seed, 1);
	if (!walker->keeps_mix || walker->workload->repeat_each_pass)
		walker->mix_rng.state = derive_seed(seed, 2);
	walker->run_left = 0;
}

static struct order *write_order_of(const struct walker *walker, const struct walk *walk)
{
	return &walker->write_orders[walk->whole - walker->workload->regions];
}

/* What the whole tiles leave of the region is cut up for the direction with the finest sizes. */
static struct tile tile_at(const struct workload *w, const struct tiling *tiling,
			   const struct order *order, uint64_t index)
{
	struct tile tile = tiling_at(tiling, order->key, min_u64(index, order->whole_tiles));

	if (unlikely(index >= order->whole_tiles)) {
		tile.ddir = tiling->finest_ddir;
		tile.bytes = w->sizes[tile.ddir].max;
		tile.offset += (index - order->whole_tiles) * tile.bytes;
	}
	return tile;
}

static void shuffle(const struct walker *walker, const struct tiling *tiling, struct order *order,
		    uint64_t region_bytes, uint64_t key)
{
	const struct workload *w = walker->workload;
	uint64_t count = region_bytes / walker->smallest;

	order->key = key;
	order->next_pick = 0;
	if (tiling) {
		const uint64_t smallest = w->sizes[tiling->finest_ddir].min;

		count = order->whole_tiles = tiling_count(tiling, key, region_bytes);
		while (tile_at(w, tiling, order, count).offset + smallest <= region_bytes)
			count++;
	}
	permutation_init(&order->permutation, count, key);
}

/*
 * Spreads the likely blocks evenly, and alike in each pass: a draw N places from the peak goes N
 * steps from the likeliest block. A step is the golden ratio's share of the region.
 */
static void scatter(const struct walker *walker, struct walk *walk)
{
	const struct workload *w = walker->workload;
	const uint64_t places = max_u64(walk->order.permutation.count, 1),
		       file = (uint64_t)(walk->whole - w->regions);
	const double centre = w->distributions->centre;
	const bool ranked = distribution_is_ranked(w->distributions);
	const uint64_t peak = ranked ? 0 : places / 2;
	const uint64_t likeliest = centre >= 0 ? (uint64_t)(centre * (double)(places - 1))
				   : ranked    ? scale_below(derive_seed(w->seed, file), places)
					       : peak;

	walk->scatter_step = scale_below(GOLDEN_STEP, places);
	while (gcd(walk->scatter_step, places) != 1)
		walk->scatter_step++;
	walk->scatter_start =
		(uint64_t)(((uint128)(places - peak) * walk->scatter_step + likeliest) % places);
}

static void open_window(const struct walker *walker, struct walk *walk, uint64_t start,
			uint64_t key)
{
	const struct stride *stride = &walker->workload->stride;

	walk->region.start = start;
	walk->region.bytes = min_u64(walk->whole->start + walk->whole->bytes - start,
				     stride->window_bytes ? stride->window_bytes : NEVER);
	walk->window_left = stride->window_bytes ? stride->moved_bytes : NEVER;
	walk->last_offset = 0;
	for_each_ddir(d)
		walk->cursors[d] = 0;
	if (walker->workload->random)
		shuffle(walker, walker->tiling, &walk->order, walk->region.bytes, key);
	if (walker->write_tiling)
		shuffle(walker, walker->write_tiling, write_order_of(walker, walk),
			walk->region.bytes, derive_seed(key, 2));
	if (walker->scatters)
		scatter(walker, walk);
}

void walk_begin(struct walker *walker, struct walk *walk, uint64_t key)
{
	open_window(walker, walk, walk->whole->start, key);
}

void walk_rewind(const struct walker *walker, struct walk *walk)
{
	for_each_ddir(d)
		if (walker->may_stop && walk->cursors[d])
			walk->cursors[d] = walk->region.bytes;
}

/* Returns whether it has gone back to the start. */
static NOINLINE bool move_window(const struct walker *walker, struct walk *walk)
{
	uint64_t start = walk->region.start + walker->workload->stride.step_bytes;
	bool wraps = start + walker->least_room > walk->whole->start + walk->whole->bytes;

	open_window(walker, walk, wraps ? walk->whole->start : start,
		    derive_seed(walk->order.key, 1));
	return wraps;
}

/* The next index of the order, which starts afresh when it is used up. */
static ALWAYS_INLINE uint64_t next_pick(const struct walker *walker, const struct tiling *tiling,
					struct order *order, uint64_t region_bytes, bool *wrapped)
{
	if (unlikely(order->next_pick == order->permutation.count)) {
		shuffle(walker, tiling, order, region_bytes, derive_seed(order->key, 0));
		*wrapped = true;
	}
	return permutation_at(&order->permutation, order->next_pick++);
}

static ALWAYS_INLINE struct tile next_tile(const struct walker *walker, struct walk *walk,
					   unsigned ddir, bool *wrapped)
{
	const bool is_apart = walker->write_tiling && ddir == DDIR_WRITE;
	const struct tiling *tiling = is_apart ? walker->write_tiling : walker->tiling;
	struct order *order = is_apart ? write_order_of(walker, walk) : &walk->order;

	return tile_at(walker->workload, tiling, order,
		       next_pick(walker, tiling, order, walk->region.bytes, wrapped));
}

static ALWAYS_INLINE unsigned draw_ddir(const struct walker *walker, struct rng *rng,
					unsigned vetoed_ddirs)
{
	unsigned ddir = walker->only_ddir;

	if (ddir != DDIR_COUNT)
		return ddir;
	ddir = rng_percent(rng, walker->workload->read_percent) ? DDIR_READ : DDIR_WRITE;
	return ddir ^ (vetoed_ddirs >> ddir & 1);
}

/* Where only the other direction's blocks are small enough, it takes over. */
static unsigned ddir_that_fits(const struct workload *w, unsigned ddir, uint64_t room)
{
	return unlikely(w->sizes[ddir].min > room) ? ddir ^ 1 : ddir;
}

bool walk_fits_next(const struct walker *walker, const struct walk *walk, unsigned vetoed_ddirs)
{
	struct rng rng = walker->mix_rng;

	return walk->quota >= walker->workload->sizes[draw_ddir(walker, &rng, vetoed_ddirs)].min;
}

static ALWAYS_INLINE bool should_jump(struct walker *walker, unsigned ddir)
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

/* A place is a block of the smallest size. */
static ALWAYS_INLINE uint64_t offset_of_place(const struct walker *walker, const struct walk *walk,
					      unsigned ddir, uint64_t place)
{
	const struct workload *w = walker->workload;
	const uint64_t offset =
		min_u64(place * walker->smallest, walk->region.bytes - w->sizes[ddir].min);

	return likely(w->align[ddir] == walker->smallest && w->sizes[ddir].min == walker->smallest)
		       ? offset
		       : round_down(offset, w->align[ddir]);
}

/* Block numbers past the end of the region go round to its start. */
static NOINLINE uint64_t listed_offset(const struct walker *walker, struct walk *walk,
				       unsigned ddir)
{
	const struct block_sequence *sequence = &walker->workload->sequence;
	const uint64_t turn = walk->order.next_pick++, entry = turn % sequence->count;
	const uint64_t place = sequence->blocks[entry] + (sequence->advances ? turn - entry : 0);

	return offset_of_place(walker, walk, ddir, place % walk->order.permutation.count);
}

/* A file smaller than the largest gets the same shape, shrunk. */
static ALWAYS_INLINE uint64_t skewed_offset(struct walker *walker, const struct walk *walk,
					    unsigned ddir)
{
	const struct skew *skew = &walker->skews[ddir];
	const uint64_t places = walk->order.permutation.count;
	uint64_t place = skew_draw(skew, &walker->offset_rng);

	if (unlikely(places != skew->places))
		place = mul_div(place, places, skew->places);
	if (walker->scatters)
		place = likely(places <= UINT32_MAX)
				? (place * walk->scatter_step + walk->scatter_start) % places
				: (uint64_t)(((uint128)place * walk->scatter_step +
					      walk->scatter_start) %
					     places);
	return offset_of_place(walker, walk, ddir, place);
}

static ALWAYS_INLINE uint64_t next_offset(struct walker *walker, struct walk *walk, unsigned ddir,
					  bool jumps, bool *wrapped)
{
	const struct workload *w = walker->workload;

	if (jumps) {
		if (walker->pick == PICK_BLOCKS)
			return next_pick(walker, NULL, &walk->order, walk->region.bytes, wrapped) *
			       walker->smallest;
		if (walker->pick == PICK_SKEWED)
			return skewed_offset(walker, walk, ddir);
		if (unlikely(walker->pick == PICK_LISTED))
			return listed_offset(walker, walk, ddir);
		return rng_below(&walker->offset_rng, aligned_places(w, walk, ddir)) *
		       w->align[ddir];
	}
	if (unlikely(w->runs_in_place) &&
	    walk->last_offset + w->sizes[ddir].min <= walk->region.bytes)
		return walk->last_offset;
	if (likely(walk->cursors[ddir] + w->sizes[ddir].min <= walk->region.bytes))
		return walk->cursors[ddir];
	*wrapped = !w->random;
	return 0;
}

/*
 * As in fio, a walk with holes wraps only if a hole starts inside the region and reaches its end,
 * and with an offset only if the hole reaches that much further. Otherwise the walk stops where
 * the next block does not fit. One whose quota is unbounded always wraps.
 */
static bool stops_at(const struct walker *walker, const struct walk *walk, unsigned ddir,
		     uint64_t end, uint64_t next)
{
	const struct region *region = &walk->region;

	return next + walker->workload->sizes[ddir].min > region->bytes && walker->may_stop &&
	       walk->quota <= region->bytes &&
	       (end == region->bytes || next < region->start + region->bytes);
}

/* A walk that steps backwards past the start goes on from the end. */
static ALWAYS_INLINE void skip_hole(const struct walker *walker, struct walk *walk, unsigned ddir)
{
	const struct workload *w = walker->workload;
	const uint64_t end = walk->cursors[ddir];
	const int64_t next = (int64_t)end + w->skip_bytes;

	walk->cursors[ddir] =
		next >= 0 ? (uint64_t)next
			  : sub_saturating(walk->region.bytes, (uint64_t)-w->skip_bytes);
	if (w->holes_count)
		walk->quota = sub_saturating(walk->quota, (uint64_t)w->skip_bytes);
	if (unlikely(stops_at(walker, walk, ddir, end, walk->cursors[ddir])))
		walk->quota = 0;
}

static ALWAYS_INLINE bool step(struct walker *restrict walker, struct walk *restrict walk,
			       unsigned vetoed_ddirs, bool skips, struct op *restrict op)
{
	const struct workload *w = walker->workload;
	unsigned ddir = draw_ddir(walker, &walker->mix_rng, vetoed_ddirs);
	uint64_t offset, bytes, room;
	bool wrapped = unlikely(walk->window_left < walker->smallest) && move_window(walker, walk),
	     jumps;

	ddir = ddir_that_fits(w, ddir, min_u64(walk->quota, walk->region.bytes));
	if (walker->tiling) {
		const struct tile tile = next_tile(walker, walk, ddir, &wrapped);

		offset = tile.offset;
		bytes = tile.bytes;
		room = min_u64(walk->quota, walk->region.bytes - offset);
		if (unlikely(walker->tiles_set_ddir))
			ddir = ddir_that_fits(w, tile.ddir, room);
	} else {
		jumps = should_jump(walker, ddir);
		offset = next_offset(walker, walk, ddir, jumps, &wrapped);
		bytes = size_draw(unlikely(w->sizes_by_jump) ? &w->jump_sizes[jumps]
							     : &w->sizes[ddir],
				  &walker->size_rng);
		room = min_u64(walk->quota, walk->region.bytes - offset);
	}
	if (unlikely(bytes > room))
		bytes = min_u64(round_down(room, w->sizes[ddir].step), w->sizes[ddir].max);

	walk->quota -= bytes;
	walk->window_left = sub_saturating(walk->window_left, bytes);
	walk->last_offset = offset;
	walk->cursors[ddir] = offset + bytes;
	if (unlikely(skips))
		skip_hole(walker, walk, ddir);
	op->offset = walk->region.start + offset;
	op->bytes = bytes;
	op->kind = (uint8_t)ddir;
	return wrapped;
}

bool walk_next(struct walker *walker, struct walk *walk, unsigned vetoed_ddirs, struct op *op)
{
	return step(walker, walk, vetoed_ddirs, walker->workload->skip_bytes, op);
}

static ALWAYS_INLINE struct stretch steps(struct walker *restrict walker,
					  struct walk *restrict walk, uint32_t file,
					  struct op *restrict ops, unsigned count, bool skips)
{
	struct stretch made = { 0 };

	for (; made.ios < count && !made.wraps && (!skips || walk->quota); made.ios++, ops++) {
		*ops = (struct op){ .file = file };
		made.wraps = step(walker, walk, 0, skips, ops);
		made.bytes += ops->bytes;
		made.writes += ops->kind == OP_WRITE;
	}
	return made;
}

/* Compiled twice, so that a walk with no holes pays nothing for them. */
struct stretch walk_stretch(struct walker *restrict walker, struct walk *restrict walk,
			    uint32_t file, struct op *restrict ops, unsigned count)
{
	return walker->workload->skip_bytes ? steps(walker, walk, file, ops, count, true)
					    : steps(walker, walk, file, ops, count, false);
}

/* Gives each operation of a mix its direction. Returns how many are writes. */
static unsigned draw_ddirs(struct walker *walker, struct op *ops, unsigned count)
{
	/* What rng_percent() decides, without its product. A mix has some of each direction. */
	const uint64_t last_read =
		(uint64_t)((((uint128)walker->workload->read_percent << 64) - 1) / 100);
	struct rng rng = walker->mix_rng;
	unsigned writes = 0;

#pragma GCC unroll 4
	for (unsigned i = 0; i < count; i++) {
		const bool is_write = rng_next(&rng) > last_read;

		ops[i].kind = is_write ? OP_WRITE : OP_READ;
		writes += is_write;
	}
	walker->mix_rng = rng;
	return writes;
}

struct stretch walk_plain_stretch(struct walker *walker, struct walk *walk, uint32_t file,
				  struct op *ops, unsigned count)
{
	const struct workload *w = walker->workload;
	const bool mixed = walker->only_ddir == DDIR_COUNT;
	const unsigned ddir = mixed ? DDIR_READ : walker->only_ddir;
	const uint64_t bytes = walker->smallest, start = walk->region.start;
	struct op op = { .bytes = bytes, .file = file, .kind = (uint8_t)ddir };

	if (!w->random) {
		uint64_t cursor = walk->cursors[ddir];

		count = (unsigned)min_u64(count, (walk->region.bytes - cursor) / bytes);
		for (unsigned i = 0; i < count; i++, cursor += bytes) {
			op.offset = start + cursor;
			ops[i] = op;
		}
		walk->cursors[ddir] = cursor;
	} else if (walker->pick == PICK_BLOCKS) {
		uint64_t blocks[PERMUTATION_BATCH];

		count = (unsigned)min_u64(min_u64(count, ARRAY_SIZE(blocks)),
					  walk->order.permutation.count - walk->order.next_pick);
		permutation_batch(&walk->order.permutation, walk->order.next_pick, count, blocks);
#pragma GCC unroll 4
		for (unsigned i = 0; i < count; i++) {
			op.offset = start + blocks[i] * bytes;
			ops[i] = op;
		}
		walk->order.next_pick += count;
	} else {
		const uint64_t places = aligned_places(w, walk, ddir), align = w->align[ddir];

		for (unsigned i = 0; i < count; i++) {
			op.offset = start + rng_below(&walker->offset_rng, places) * align;
			ops[i] = op;
		}
	}
	walk->quota -= count * bytes;
	return (struct stretch){ count,
				 mixed		      ? draw_ddirs(walker, ops, count)
				 : ddir == DDIR_WRITE ? count
						      : 0,
				 count * bytes, false };
}

unsigned walk_plain_round(struct walker *walker, struct walk *restrict walks,
			  const uint32_t *restrict files, unsigned count, struct op *restrict ops)
{
	const unsigned ddir = walker->only_ddir;
	const uint64_t bytes = walker->smallest;
	const bool random = walker->workload->random;
	unsigned made = 0;

	for (; made < count; made++) {
		struct walk *walk = &walks[files[made]];
		uint64_t offset;

		if (walk->quota < 2 * bytes)
			break;
		if (random) {
			if (walk->order.next_pick == walk->order.permutation.count)
				break;
			offset = permutation_at(&walk->order.permutation, walk->order.next_pick++) *
				 bytes;
		} else {
			offset = walk->cursors[ddir];
			if (offset + bytes > walk->region.bytes)
				break;
			walk->cursors[ddir] += bytes;
		}
		walk->quota -= bytes;
		ops[made] = (struct op){ walk->region.start + offset, bytes, files[made],
					 .kind = (uint8_t)ddir };
	}
	return made;
}
