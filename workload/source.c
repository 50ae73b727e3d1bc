/* Joins walks and the file picker into passes, within the job's budgets. */
#include "workload/source.h"

#include <string.h>

#include "workload/replay.h"

static uint64_t period_or_never(uint64_t period)
{
	return period ? period : NEVER;
}

/* One file that is used until the time is up has no passes: its walk just wraps. */
static bool wraps_in_place(const struct workload *w)
{
	return w->endless && w->file_count == 1 && !w->keeps_passes;
}

/* Under a skew the likely files wrap in place, and the pass has a quota of its own. */
static void grant_quotas(struct source *s)
{
	const struct workload *w = s->workload;
	const bool pooled = w->file_order == FILES_SKEWED;

	s->pass_left = pooled ? workload_region_bytes(w) : NEVER;
	for (uint32_t i = 0; i < w->file_count; i++) {
		bool wraps =
			(pooled || wraps_in_place(w)) && w->regions[i].bytes >= s->walker.smallest;

		s->walks[i].quota = wraps ? NEVER : w->regions[i].bytes;
	}
}

static void begin_pass(struct source *s)
{
	const struct workload *w = s->workload;
	uint64_t seed = derive_seed(w->seed, w->repeat_each_pass ? 0 : s->pass++);

	walker_seed(&s->walker, ~seed);
	for (uint32_t i = 0; i < w->file_count; i++)
		walk_begin(&s->walker, &s->walks[i], derive_seed(seed, i));
	grant_quotas(s);
	file_picker_begin_pass(&s->file_picker, seed);
}

static void grant_budget(struct source *s)
{
	bool unlimited = s->warming_up || s->workload->endless;

	s->bytes_left = unlimited ? NEVER : s->workload->total_bytes;
	s->ios_left = unlimited ? NEVER : s->workload->total_ios;
}

void source_init(struct source *s, const struct workload *w, bool warming_up, struct pool *pool)
{
	*s = (struct source){
		.workload = w,
		.walks = pool_new(pool, struct walk, w->file_count),
		.writes_to_fsync = period_or_never(w->fsync_period),
		.writes_to_fdatasync = period_or_never(w->fdatasync_period),
		.warming_up = warming_up,
	};
	if (w->trace) {
		replay_init(s, pool);
		return;
	}
	for (uint32_t i = 0; i < w->file_count; i++)
		s->walks[i].whole = &w->regions[i];
	walker_init(&s->walker, w, pool);
	file_picker_init(&s->file_picker, w, pool);
	sync_queue_init(&s->unflushed, w->file_count, pool);
	range_sync_init(&s->range_sync, w, pool);
	s->takes_stretches =
		!w->steered && !s->range_sync.written && !workload_trims_before_writing(w);
	grant_budget(s);
	begin_pass(s);
}

static void *copy_into(void *room, const void *items, size_t bytes, struct pool *pool)
{
	return !items ? NULL : room ? memcpy(room, items, bytes) : pool_copy(pool, items, bytes);
}

#define COPY_BY_FILE(field)                                                                        \
	(copy->field = copy_into(old.field, s->field, s->workload->file_count * sizeof(*s->field), \
				 pool))

/* The tables of sizes and skews never change, so the two share them. */
void source_copy(struct source *copy, const struct source *s, struct pool *pool)
{
	const struct source old = *copy;

	*copy = *s;
	COPY_BY_FILE(walks);
	COPY_BY_FILE(file_picker.active);
	COPY_BY_FILE(file_picker.retired);
	COPY_BY_FILE(unflushed.behind);
	COPY_BY_FILE(range_sync.written);
	COPY_BY_FILE(range_sync.line.behind);
	if (!s->replay)
		return;
	copy->replay = old.replay ? old.replay : pool_new(pool, struct replay, 1);
	replay_copy(copy->replay, s->replay, pool);
}

static bool file_is_finished(const struct source *s)
{
	return s->walks[file_picker_file(&s->file_picker)].quota < s->walker.smallest;
}

static bool budget_is_spent(const struct source *s)
{
	return !s->bytes_left || !s->ios_left;
}

static bool pass_is_over(const struct source *s)
{
	return budget_is_spent(s) || s->pass_left < s->walker.smallest ||
	       (file_is_finished(s) && s->file_picker.unfinished == 1);
}

void source_end_warm_up(struct source *s)
{
	const struct workload *w = s->workload;

	s->warming_up = false;
	if (w->endless || w->trace)
		return;
	/* A replay knows only how many I/Os came before, not whether their pass had been ended. */
	if (pass_is_over(s))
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

/*
 * A flush that is due goes out before the next I/O, so none follows the job's last write. An fsync
 * also serves an fdatasync that is due with it.
 */
static struct op *add_flushes(struct source *s, struct op *out)
{
	if (!s->writes_to_fsync) {
		s->writes_to_fsync = s->workload->fsync_period;
		if (!s->writes_to_fdatasync)
			s->writes_to_fdatasync = s->workload->fdatasync_period;
		*out++ = mark(OP_FSYNC, sync_queue_take(&s->unflushed, &s->file_picker));
	} else if (!s->writes_to_fdatasync) {
		s->writes_to_fdatasync = s->workload->fdatasync_period;
		*out++ = mark(OP_FDATASYNC, sync_queue_take(&s->unflushed, &s->file_picker));
	}
	if (unlikely(!s->range_sync.writes_left))
		*out++ = range_sync_next(&s->range_sync, &s->file_picker);
	return out;
}

static struct op *end_pass(struct source *s, struct op *out)
{
	const struct workload *w = s->workload;

	if (!w->endless && !s->warming_up)
		s->ended = budget_is_spent(s) ||
			   (w->many_passes ? s->bytes_left < workload_largest_io(w)
					   : ++s->loops_done == w->loops);
	if (!s->ended) {
		out = add_flushes(s, out);
		begin_pass(s);
	}
	*out = mark(OP_END_PASS, 0);
	return out + 1;
}

static struct op *end_file(struct source *s, struct op *out)
{
	*out = mark(OP_CLOSE, file_picker_file(&s->file_picker));
	file_picker_retire(&s->file_picker);
	return out + 1;
}

static ALWAYS_INLINE void spend(struct source *s, uint32_t file, struct stretch made)
{
	s->bytes_left = sub_saturating(s->bytes_left, made.bytes);
	s->pass_left = sub_saturating(s->pass_left, made.bytes);
	s->ios_left -= made.ios;
	s->ios_made += made.ios;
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

/* As many I/Os as can be made before anything else needs attention; perhaps none. */
static struct op *add_stretch(struct source *s, struct op *out, unsigned room)
{
	const uint32_t file = file_picker_file(&s->file_picker);
	struct walk *walk = &s->walks[file];
	uint64_t count = min_u64(min_u64(room, s->ios_left), s->file_picker.turn_left);
	struct stretch made;

	count = min_u64(count, min_u64(s->writes_to_fsync, s->writes_to_fdatasync));
	count = min_u64(count, min_u64(walk->quota, min_u64(s->bytes_left, s->pass_left)) /
				       s->walker.largest_step);
	if (count < 2)
		return out;
	made = (s->walker.plain ? walk_plain_stretch : walk_stretch)(&s->walker, walk, file, out,
								     (unsigned)count);
	spend(s, file, made);
	out += made.ios;
	return made.wraps ? mark_wrap_before(out - 1) + 1 : out;
}

static struct op *add_io(struct source *s, struct op *out)
{
	uint32_t file = file_picker_file(&s->file_picker);

	*out = (struct op){ .file = file };
	if (unlikely(walk_next(&s->walker, &s->walks[file], s->vetoed_ddirs, out)))
		out = mark_wrap_before(out);
	if (unlikely(workload_trims_before_writing(s->workload))) {
		out[1] = *out;
		out++->kind = OP_TRIM;
		out->follows_trim = true;
	}
	spend(s, file, (struct stretch){ 1, out->kind == OP_WRITE, out->bytes, false });
	if (unlikely(s->range_sync.written) && out->kind == OP_WRITE)
		range_sync_note(&s->range_sync, out);
	return out + 1;
}

void source_fill(struct source *s, struct op ops[SOURCE_BLOCK_OPS], unsigned max_ios)
{
	const struct op *const full = ops + SOURCE_BLOCK_IOS;
	struct op *out = ops;

	if (s->replay) {
		replay_fill(s, ops, max_ios);
		return;
	}
	if (s->ended)
		*out++ = mark(OP_END_JOB, 0);
	while (max_ios && out < full && !s->ended) {
		const uint64_t ios_before = s->ios_made;

		if (unlikely(pass_is_over(s))) {
			out = end_pass(s, out);
			break;
		}
		out = add_flushes(s, out);
		if (unlikely(file_is_finished(s))) {
			out = end_file(s, out);
			continue;
		}
		if (!s->file_picker.turn_left) {
			file_picker_next_turn(&s->file_picker);
			/* A file may be too small for even one block. */
			if (unlikely(file_is_finished(s)))
				continue;
		}
		if (s->takes_stretches && s->file_picker.turn_left > 1 && out < full)
			out = add_stretch(s, out,
					  (unsigned)min_u64(max_ios, (uint64_t)(full - out)));
		if (s->ios_made == ios_before)
			out = add_io(s, out);
		max_ios -= (unsigned)(s->ios_made - ios_before);
	}
	*out = mark(OP_REFILL, 0);
}
