/* The source that draws its operations: it joins walks and the file picker into passes. */
#include <string.h>

#include "workload/file_picker.h"
#include "workload/source.h"
#include "workload/walk.h"

#define NOT_QUEUED UINT32_MAX

/* The files that have been written since they were last flushed, in the order of those writes. */
struct sync_queue {
	uint32_t *next; /* by file: the next in the queue, or itself, or NOT_QUEUED */
	uint32_t first, last;
	uint32_t written; /* the file of the latest write */
};

struct synthetic {
	struct source source;
	struct walker walker;
	struct file_picker file_picker;
	struct walk *walks;

	uint64_t pass, loops_done;
	uint64_t ios_left, pass_left;
	uint64_t writes_to_fsync, writes_to_fdatasync;
	struct sync_queue unflushed;
	uint64_t writes_to_range_sync;
	struct region *unsynced_ranges; /* by file; NULL without sync_file_range */
	struct sync_queue unsynced;
	bool takes_stretches; /* nothing needs to see each I/O as it is made */
	bool takes_rounds;    /* the same, and the files take plain turns of one I/O */
};

static void sync_queue_init(struct sync_queue *queue, uint32_t file_count, struct pool *pool)
{
	*queue = (struct sync_queue){ pool_new(pool, uint32_t, file_count), .first = NOT_QUEUED };
	for (uint32_t i = 0; i < file_count; i++)
		queue->next[i] = NOT_QUEUED;
}

static inline void sync_queue_note(struct sync_queue *queue, uint32_t file)
{
	queue->written = file;
	if (queue->next[file] != NOT_QUEUED)
		return;
	*(queue->first == NOT_QUEUED ? &queue->first : &queue->next[queue->last]) = file;
	queue->next[file] = queue->last = file;
}

/* The active file that has waited longest, or else the one that was written last. */
static inline uint32_t sync_queue_take(struct sync_queue *queue, const struct file_picker *picker)
{
	while (queue->first != NOT_QUEUED) {
		const uint32_t file = queue->first;

		queue->first = file == queue->last ? NOT_QUEUED : queue->next[file];
		queue->next[file] = NOT_QUEUED;
		if (file < picker->next_file && !picker->retired[file])
			return file;
	}
	return queue->written;
}

/* One file that is used until the time is up has no passes: its walk just wraps. */
static bool wraps_in_place(const struct workload *w)
{
	return w->endless && w->file_count == 1 && !w->keeps_passes;
}

/* With a skewed choice of files, no file runs out: the pass has one quota for them all. */
static void grant_quotas(struct synthetic *s)
{
	const struct workload *w = s->source.workload;
	const bool pooled = w->file_order == FILES_SKEWED;

	s->pass_left = pooled ? workload_region_bytes(w) : NEVER;
	for (uint32_t i = 0; i < w->file_count; i++) {
		bool wraps = (pooled || wraps_in_place(w)) &&
			     w->regions[i].bytes >= s->walker.least_room;

		s->walks[i].quota = wraps ? NEVER : w->regions[i].bytes;
	}
}

static void begin_pass(struct synthetic *s)
{
	const struct workload *w = s->source.workload;
	uint64_t seed = derive_seed(w->seed, w->repeat_each_pass ? 0 : s->pass++);

	walker_seed(&s->walker, ~seed);
	for (uint32_t i = 0; i < w->file_count; i++)
		walk_begin(&s->walker, &s->walks[i], derive_seed(seed, i));
	grant_quotas(s);
	file_picker_begin_pass(&s->file_picker, seed);
}

static void grant_budget(struct synthetic *s)
{
	bool unlimited = s->source.warming_up || s->source.workload->endless;

	s->source.bytes_left = unlimited ? NEVER : s->source.workload->total_bytes;
	s->ios_left = unlimited ? NEVER : s->source.workload->total_ios;
}

static void init(struct source *source, struct pool *pool)
{
	struct synthetic *s = (struct synthetic *)source;
	const struct workload *w = source->workload;

	s->walks = pool_new(pool, struct walk, w->file_count);
	s->writes_to_fsync = w->fsync_period ?: NEVER;
	s->writes_to_fdatasync = w->fdatasync_period ?: NEVER;
	s->writes_to_range_sync = w->range_sync_period ?: NEVER;
	for (uint32_t i = 0; i < w->file_count; i++)
		s->walks[i].whole = &w->regions[i];
	walker_init(&s->walker, w, pool);
	file_picker_init(&s->file_picker, w, pool);
	sync_queue_init(&s->unflushed, w->file_count, pool);
	if (w->range_sync_period) {
		s->unsynced_ranges = pool_new(pool, struct region, w->file_count);
		sync_queue_init(&s->unsynced, w->file_count, pool);
	}
	s->takes_stretches = s->walker.plain || !workload_trims_before_writing(w);
	s->takes_rounds = !s->unsynced_ranges && s->walker.plain && !workload_is_mixed(w) &&
			  !workload_trims_before_writing(w) && w->file_order == FILES_ROUND_ROBIN &&
			  w->ios_per_turn == 1 && (!w->random || s->walker.pick == PICK_BLOCKS);
	grant_budget(s);
	begin_pass(s);
}

static void *copy_into(void *room, const void *items, size_t bytes, struct pool *pool)
{
	return !items ? NULL : room ? memcpy(room, items, bytes) : pool_copy(pool, items, bytes);
}

#define COPY_BY_FILE(field)                                                                        \
	(copy->field = copy_into(old.field, s->field,                                              \
				 s->source.workload->file_count * sizeof(*s->field), pool))

/* The tables of sizes and skews never change, so the two share them. */
static void copy_state(struct source *to, const struct source *from, struct pool *pool)
{
	struct synthetic *copy = (struct synthetic *)to;
	const struct synthetic *s = (const struct synthetic *)from, old = *copy;

	*copy = *s;
	COPY_BY_FILE(walks);
	COPY_BY_FILE(walker.write_orders);
	COPY_BY_FILE(file_picker.active);
	COPY_BY_FILE(file_picker.retired);
	COPY_BY_FILE(unflushed.next);
	COPY_BY_FILE(unsynced_ranges);
	COPY_BY_FILE(unsynced.next);
}

static bool file_is_finished(const struct synthetic *s)
{
	return walk_is_finished(&s->walker, &s->walks[file_picker_file(&s->file_picker)],
				s->source.vetoed_ddirs);
}

static bool budget_is_spent(const struct synthetic *s)
{
	return !s->source.bytes_left || !s->ios_left;
}

static bool pass_is_over(const struct synthetic *s)
{
	return budget_is_spent(s) || s->pass_left < s->walker.smallest ||
	       (file_is_finished(s) && s->file_picker.unfinished == 1);
}

static bool only_closes_are_left(const struct synthetic *s)
{
	for (uint32_t i = 0; i < s->source.workload->file_count; i++)
		if (!s->file_picker.retired[i] &&
		    !walk_is_finished(&s->walker, &s->walks[i], s->source.vetoed_ddirs))
			return false;
	return true;
}

static void end_warm_up(struct source *source)
{
	struct synthetic *s = (struct synthetic *)source;
	const struct workload *w = source->workload;

	if (w->endless)
		return;
	/* Verify makes the stream again from a count of I/Os, so their pass may still be open. */
	if (pass_is_over(s) || only_closes_are_left(s))
		begin_pass(s);
	for (uint32_t i = 0; i < w->file_count; i++)
		walk_rewind(&s->walker, &s->walks[i]);
	grant_budget(s);
	grant_quotas(s);
	file_picker_begin_pass(&s->file_picker, derive_seed(w->seed, s->pass++));
}

static struct op mark(enum op_kind kind, uint32_t file)
{
	return (struct op){ .kind = kind, .file = file };
}

/* The operations are on one file. */
static NOINLINE void note_unsynced(struct synthetic *s, const struct op *ops, unsigned count)
{
	uint64_t start = NEVER, end = 0;
	struct region *range;

	for (const struct op *op = ops; op < ops + count; op++) {
		if (op->kind != OP_WRITE)
			continue;
		start = min_u64(start, op->offset);
		end = max_u64(end, op->offset + op->bytes);
		s->writes_to_range_sync--;
	}
	if (!end)
		return;
	range = &s->unsynced_ranges[ops->file];
	end = max_u64(end, range->start + range->bytes);
	range->start = range->bytes ? min_u64(range->start, start) : start;
	range->bytes = end - range->start;
	sync_queue_note(&s->unsynced, ops->file);
}

/* sync_file_range covers what was written in one file since the last call on it. */
static NOINLINE struct op next_range_sync(struct synthetic *s)
{
	const uint32_t file = sync_queue_take(&s->unsynced, &s->file_picker);
	const struct region range = s->unsynced_ranges[file];

	s->unsynced_ranges[file] = (struct region){ 0 };
	s->writes_to_range_sync = s->source.workload->range_sync_period;
	return (struct op){ range.start, range.bytes, file, .kind = OP_SYNC_RANGE };
}

/*
 * A flush that is due goes out before the next I/O, so none follows the job's last write. An fsync
 * also serves an fdatasync that is due with it.
 */
static struct op *add_flushes(struct synthetic *s, struct op *out)
{
	if (!s->writes_to_fsync) {
		s->writes_to_fsync = s->source.workload->fsync_period;
		if (!s->writes_to_fdatasync)
			s->writes_to_fdatasync = s->source.workload->fdatasync_period;
		*out++ = mark(OP_FSYNC, sync_queue_take(&s->unflushed, &s->file_picker));
	} else if (!s->writes_to_fdatasync) {
		s->writes_to_fdatasync = s->source.workload->fdatasync_period;
		*out++ = mark(OP_FDATASYNC, sync_queue_take(&s->unflushed, &s->file_picker));
	}
	if (unlikely(!s->writes_to_range_sync))
		*out++ = next_range_sync(s);
	return out;
}

static struct op *end_pass(struct synthetic *s, struct op *out)
{
	const struct workload *w = s->source.workload;

	if (!w->endless && !s->source.warming_up)
		s->source.ended = budget_is_spent(s) ||
				  (w->many_passes ? s->source.bytes_left < workload_largest_io(w)
						  : ++s->loops_done == w->loops);
	if (!s->source.ended) {
		out = add_flushes(s, out);
		begin_pass(s);
	}
	*out = mark(OP_END_PASS, 0);
	return out + 1;
}

static ALWAYS_INLINE void spend(struct synthetic *s, uint32_t file, struct stretch made)
{
	s->source.bytes_left = sub_saturating(s->source.bytes_left, made.bytes);
	s->pass_left = sub_saturating(s->pass_left, made.bytes);
	s->ios_left -= made.ios;
	s->source.ios_made += made.ios;
	s->file_picker.turn_left -= made.ios;
	if (!made.writes)
		return;
	sync_queue_note(&s->unflushed, file);
	s->writes_to_fsync -= made.writes;
	s->writes_to_fdatasync -= made.writes;
}

/* Returns where the operation now is. */
static struct op *mark_wrap_before(struct op *op)
{
	op[1] = *op;
	*op = mark(OP_WRAP, op->file);
	return op + 1;
}

/* Puts a trim of the same range before each write. */
static void add_trims(struct op *ops, unsigned writes)
{
	for (size_t i = writes; i--;) {
		const struct op write = ops[i];

		ops[2 * i] = ops[2 * i + 1] = write;
		ops[2 * i].kind = OP_TRIM;
		ops[2 * i + 1].follows_trim = true;
	}
}

/* How many I/Os the budgets allow before a flush or the end of the pass. */
static uint64_t ios_allowed(const struct synthetic *s, uint64_t quota)
{
	const uint64_t writes = min_u64(min_u64(s->writes_to_fsync, s->writes_to_fdatasync),
					s->writes_to_range_sync);

	return min_u64(min_u64(s->ios_left, writes),
		       min_u64(quota, min_u64(s->source.bytes_left, s->pass_left)) /
			       s->walker.largest_step);
}

/* As many I/Os as can be made before anything else needs attention; perhaps none. */
static struct op *add_stretch(struct synthetic *s, struct op *out, unsigned max_ios, unsigned room)
{
	const bool trims = workload_trims_before_writing(s->source.workload);
	const uint32_t file = file_picker_file(&s->file_picker);
	struct walk *walk = &s->walks[file];
	const uint64_t count =
		min_u64(min_u64(max_ios, room >> trims),
			min_u64(s->file_picker.turn_left, ios_allowed(s, walk->quota)));
	struct stretch made;

	if (count < 2)
		return out;
	made = (s->walker.plain ? walk_plain_stretch : walk_stretch)(&s->walker, walk, file, out,
								     (unsigned)count);
	spend(s, file, made);
	if (unlikely(s->unsynced_ranges))
		note_unsynced(s, out, made.ios);
	if (trims)
		add_trims(out, made.ios);
	out += made.ios << trims;
	return made.wraps ? mark_wrap_before(out - 1) + 1 : out;
}

/* The same over files that take turns, from the one whose turn it is to the end of the round. */
static struct op *add_round(struct synthetic *s, struct op *out, unsigned most)
{
	struct file_picker *picker = &s->file_picker;
	const uint32_t *files = &picker->active[picker->turn];
	unsigned count = (unsigned)min_u64(min_u64(most, file_picker_round_left(picker)),
					   ios_allowed(s, NEVER));
	unsigned writes;

	if (count < 2 || !(count = walk_plain_round(&s->walker, s->walks, files, count, out)))
		return out;
	writes = s->walker.only_ddir == DDIR_WRITE ? count : 0;
	for (unsigned i = 0; i < writes; i++)
		sync_queue_note(&s->unflushed, files[i]);
	file_picker_skip_turns(picker, count - 1);
	spend(s, files[count - 1],
	      (struct stretch){ count, writes, count * s->walker.smallest, false });
	return out + count;
}

static struct op *add_io(struct synthetic *s, struct op *out)
{
	uint32_t file = file_picker_file(&s->file_picker);

	*out = (struct op){ .file = file };
	if (unlikely(walk_next(&s->walker, &s->walks[file], s->source.vetoed_ddirs, out)))
		out = mark_wrap_before(out);
	if (unlikely(workload_trims_before_writing(s->source.workload))) {
		out[1] = *out;
		out++->kind = OP_TRIM;
		out->follows_trim = true;
	}
	spend(s, file, (struct stretch){ 1, out->kind == OP_WRITE, out->bytes, false });
	if (unlikely(s->unsynced_ranges))
		note_unsynced(s, out, 1);
	return out + 1;
}

static void fill(struct source *source, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios)
{
	struct synthetic *s = (struct synthetic *)source;
	const struct op *const full = ops + SOURCE_BLOCK_IOS;
	struct op *out = ops;

	if (s->source.ended)
		*out++ = mark(OP_END_JOB, 0);
	while (max_ios && out < full && !s->source.ended) {
		const uint64_t ios_before = s->source.ios_made;

		if (unlikely(pass_is_over(s))) {
			out = end_pass(s, out);
			break;
		}
		out = add_flushes(s, out);
		if (unlikely(file_is_finished(s))) {
			*out++ = mark(OP_CLOSE, file_picker_file(&s->file_picker));
			file_picker_retire(&s->file_picker);
			continue;
		}
		if (!s->file_picker.turn_left) {
			file_picker_next_turn(&s->file_picker);
			/* A file may be too small for even one block. */
			if (unlikely(file_is_finished(s)))
				continue;
		}
		if (s->takes_stretches && s->file_picker.turn_left > 1 && out < full &&
		    !s->source.vetoed_ddirs)
			out = add_stretch(s, out, max_ios, (unsigned)(full - out));
		else if (s->takes_rounds && out < full)
			out = add_round(s, out, (unsigned)min_u64(max_ios, (uint64_t)(full - out)));
		if (s->source.ios_made == ios_before)
			out = add_io(s, out);
		max_ios -= (unsigned)(s->source.ios_made - ios_before);
	}
	*out = mark(OP_REFILL, 0);
}

const struct source_type synthetic_source = { sizeof(struct synthetic), init, copy_state,
					      end_warm_up, .fill = fill };
