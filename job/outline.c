/* Outlines, states and ranges as text. One list of fields serves both to write and to read each. */
#include "job/outline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "job/fit.h"
#include "workload/trace.h"
#include "workload/zoned.h"

/* Rises whenever a list of fields below changes. */
#define OUTLINE_VERSION 3

struct coder {
	struct pool *pool;
	const char *in; /* NULL to write */
	size_t most_items;
	VEC(char) out;
	uint64_t checksum;
	bool failed;
	const struct plan_set *own;
};

/* Writes the number, or returns the one that is read in its place. */
static uint64_t code_number(struct coder *c, uint64_t number)
{
	char digits[20], *end;

	if (c->in) {
		number = c->failed ? 0 : strtoull(c->in, &end, 16);
		c->failed = c->failed || end == c->in;
		c->in = c->failed ? c->in : end;
	} else {
		sprintf(digits, "%" PRIx64 " ", number);
		for (const char *digit = digits; *digit; digit++)
			*vec_push(c->pool, &c->out) = *digit;
	}
	c->checksum = derive_seed(c->checksum, number);
	return number;
}

#define CODE(c, field) ((field) = (__typeof__(field))code_number(c, (uint64_t)(field)))

static void code_double(struct coder *c, double *value)
{
	uint64_t bits;

	memcpy(&bits, value, sizeof(bits));
	CODE(c, bits);
	memcpy(value, &bits, sizeof(bits));
}

/* Both ends must arrive at the same number. */
static void code_check(struct coder *c, uint64_t number)
{
	if (code_number(c, number) != number)
		c->failed = true;
}

static size_t code_count(struct coder *c, size_t count)
{
	CODE(c, count);
	c->failed |= c->in && count > c->most_items;
	return c->failed ? 0 : count;
}

/* Gives items whose fields can be coded: empty ones, or a copy. */
static void *items_to_code(struct coder *c, const void *items, size_t count, size_t size)
{
	return !count  ? NULL
	       : c->in ? pool_array(c->pool, count, size)
		       : pool_copy(c->pool, items, count * size);
}

#define CODE_ARRAY(c, items, count)                                                                \
	((count) = (__typeof__(count))code_count(c, count),                                        \
	 (void *)((items) = items_to_code(c, items, count, sizeof(*(items)))))

static struct coder coder_new(struct pool *pool, const char *in)
{
	struct coder c = { pool, in, .most_items = in ? strlen(in) / 2 : 0 };

	code_check(&c, OUTLINE_VERSION);
	code_check(&c, WORKLOAD_GENERATOR);
	return c;
}

static const char *finish_writing(struct coder *c)
{
	code_check(c, c->checksum);
	c->out.items[c->out.count - 1] = '\0';
	return c->out.items;
}

static int finish_reading(struct coder *c, struct error *err)
{
	code_check(c, c->checksum);
	if (!c->failed)
		return 0;
	return fail(err, EPROTO,
		    "the outline of a job cannot be read; install the same brio on all hosts");
}

static void code_sizes(struct coder *c, struct size_rule *rule)
{
	struct size_share *shares = CODE_ARRAY(c, rule->shares, rule->share_count);

	for (unsigned i = 0; i < rule->share_count; i++) {
		CODE(c, shares[i].bytes);
		code_double(c, &shares[i].up_to);
	}
	CODE(c, rule->min);
	CODE(c, rule->max);
	CODE(c, rule->step);
}

static void code_distribution(struct coder *c, struct distribution *d)
{
	struct range_share *ranges = CODE_ARRAY(c, d->ranges, d->range_count);

	for (unsigned i = 0; i < d->range_count; i++) {
		code_double(c, &ranges[i].percent);
		code_double(c, &ranges[i].extent);
	}
	CODE(c, d->kind);
	code_double(c, &d->parameter);
	code_double(c, &d->centre);
}

static void code_files(struct coder *c, struct workload *w)
{
	struct region *regions = CODE_ARRAY(c, w->regions, w->file_count);

	for (uint32_t i = 0; i < w->file_count; i++) {
		CODE(c, regions[i].start);
		CODE(c, regions[i].bytes);
	}
	CODE(c, w->open_limit);
	CODE(c, w->file_order);
	code_distribution(c, &w->file_distribution);
	CODE(c, w->ios_per_turn);
}

static void code_offsets(struct coder *c, struct workload *w)
{
	uint64_t *blocks = CODE_ARRAY(c, w->sequence.blocks, w->sequence.count);

	for (unsigned i = 0; i < w->sequence.count; i++)
		CODE(c, blocks[i]);
	CODE(c, w->sequence.advances);
	for_each_ddir(d) {
		CODE(c, w->random_percent[d]);
		CODE(c, w->align[d]);
		code_distribution(c, &w->distributions[d]);
	}
	CODE(c, w->random);
	CODE(c, w->cover_once);
	CODE(c, w->run_length);
	CODE(c, w->runs_in_place);
	CODE(c, w->stride.window_bytes);
	CODE(c, w->stride.moved_bytes);
	CODE(c, w->stride.step_bytes);
	CODE(c, w->skip_bytes);
	CODE(c, w->holes_count);
}

/* The writes of a job with verify do not depend on the write pointers. */
static void code_zones(struct coder *c, struct workload *w)
{
	struct zone_map *map = items_to_code(c, w->zones, code_count(c, !!w->zones), sizeof(*map));
	struct zone *zones;

	w->zones = map;
	CODE(c, w->zone_bytes);
	if (!map)
		return;
	zones = CODE_ARRAY(c, map->zones, map->count);
	for (uint32_t i = 0; i < map->count; i++) {
		CODE(c, zones[i].capacity);
		CODE(c, zones[i].kind);
	}
	CODE(c, map->open_limit);
	CODE(c, map->reads_unwritten);
	CODE(c, map->starts_afresh);
	code_double(c, &map->reset_threshold);
	CODE(c, map->reset_period);
}

static void code_workload(struct coder *c, struct workload *w)
{
	struct trace *trace = items_to_code(c, w->trace, code_count(c, !!w->trace), sizeof(*trace));

	w->trace = trace;
	if (trace)
		CODE(c, trace->hash);
	CODE(c, w->seed);
	CODE(c, w->repeat_each_pass);
	code_files(c, w);
	CODE(c, w->ddirs);
	CODE(c, w->read_percent);
	for_each_ddir(d)
		code_sizes(c, &w->sizes[d]);
	CODE(c, w->sizes_by_jump);
	for (size_t i = 0; i < ARRAY_SIZE(w->jump_sizes); i++)
		code_sizes(c, &w->jump_sizes[i]);
	code_offsets(c, w);
	code_zones(c, w);
	CODE(c, w->total_bytes);
	CODE(c, w->total_ios);
	CODE(c, w->many_passes);
	CODE(c, w->loops);
	CODE(c, w->endless);
	CODE(c, w->keeps_passes);
	CODE(c, w->fsync_period);
	CODE(c, w->fdatasync_period);
	CODE(c, w->range_sync_period);
	CODE(c, w->steered);
	CODE(c, w->saved_generator);
	/* A field that shapes the stream and is missing above fails here. */
	code_check(c, workload_hash(w));
}

static struct pattern own_pattern(const struct plan_set *own, const struct pattern *wanted)
{
	vec_for_each(plan, &own->plans) {
		const struct block_format *format = &plan->verify.format;

		if (patterns_match(&format->pattern, wanted))
			return format->pattern;
		if (patterns_match(&format->filler.pattern, wanted))
			return format->filler.pattern;
	}
	return (struct pattern){ .length = wanted->length,
				 .offset_count = wanted->offset_count,
				 .crc = wanted->crc };
}

/* A pattern may be very long, and a job that checks it must have the same in any case. */
static void code_pattern(struct coder *c, struct pattern *pattern)
{
	const char first = (char)code_number(c, pattern->is_uniform ? (uint8_t)*pattern->bytes : 0);
	struct pattern coded = *pattern;

	coded.bytes = &first;
	CODE(c, coded.length);
	CODE(c, coded.offset_count);
	CODE(c, coded.is_uniform);
	CODE(c, coded.crc);
	if (c->in && coded.length)
		*pattern = own_pattern(c->own, &coded);
}

static void code_format(struct coder *c, struct block_format *format)
{
	const uint64_t type = code_number(c, format->checksum ? format->checksum->type + 1 : 0);

	format->checksum = type ? checksum_of_type((unsigned)type - 1) : NULL;
	c->failed |= type && !format->checksum;
	CODE(c, format->cell_bytes);
	CODE(c, format->header_offset);
	CODE(c, format->content);
	CODE(c, format->filler.fixed_percent);
	CODE(c, format->filler.chunk_bytes);
	code_pattern(c, &format->filler.pattern);
	CODE(c, format->repetition.percent);
	CODE(c, format->repetition.working_set);
	CODE(c, format->repetition.write_bytes);
	CODE(c, format->repetition.is_global);
	code_pattern(c, &format->pattern);
	CODE(c, format->pattern_interval);
	CODE(c, format->pattern_reach);
}

static void code_state(struct coder *c, struct verify_state *state)
{
	uint64_t fields[sizeof(*state) / sizeof(uint64_t)];

	code_check(c, ARRAY_SIZE(fields));
	memcpy(fields, state, sizeof(fields));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		CODE(c, fields[i]);
	memcpy(state, fields, sizeof(fields));
}

static void code_verify(struct coder *c, struct verify_policy *v)
{
	CODE(c, v->enabled);
	CODE(c, v->stamps);
	CODE(c, v->reads_back);
	CODE(c, v->replays);
	CODE(c, v->pretends);
	CODE(c, v->has_format);
	code_format(c, &v->format);
	CODE(c, v->grain_bytes);
	CODE(c, v->knowledge);
	CODE(c, v->has_sources);
	CODE(c, v->trim_percent);
	CODE(c, v->seed_is_unknown);
	CODE(c, v->order_is_unknown);
	CODE(c, v->expects_state);
	CODE(c, v->never_writes);
	CODE(c, v->never_ran);
	code_state(c, &v->state);
}

static void code_plan(struct coder *c, struct plan *plan)
{
	struct ioengine *engine = items_to_code(c, plan->engine, 1, sizeof(*engine));

	plan->engine = engine;
	engine->flags = code_number(c, !!(engine->flags & ENGINE_MAPS)) ? ENGINE_MAPS : 0;
	CODE(c, plan->stage);
	CODE(c, plan->control.waits);
	CODE(c, plan->control.turn);
	CODE(c, plan->control.last_turn);
	CODE(c, plan->is_finished);
	CODE(c, plan->layout.only);
	CODE(c, plan->file.unlink);
	CODE(c, plan->file.renews);
	CODE(c, plan->ramp_ns);
	CODE(c, plan->runtime_ns);
	code_workload(c, &plan->workload);
	plan->files =
		items_to_code(c, plan->files, plan->workload.file_count, sizeof(*plan->files));
	for (uint32_t i = 0; i < plan->workload.file_count; i++)
		CODE(c, plan->files[i].extent_bytes);
	code_verify(c, &plan->verify);
}

const char *outline_text(struct pool *pool, const struct plan *plan)
{
	struct coder c = coder_new(pool, NULL);
	struct plan copy = *plan;

	code_plan(&c, &copy);
	return finish_writing(&c);
}

int outline_read(struct pool *pool, const char *text, const struct plan_set *own, struct plan *plan,
		 struct error *err)
{
	struct coder c = coder_new(pool, text);

	c.own = own;
	*plan = (struct plan){ 0 };
	code_plan(&c, plan);
	return finish_reading(&c, err);
}

const char *state_text(struct pool *pool, const struct verify_state *state)
{
	struct coder c = coder_new(pool, NULL);
	struct verify_state copy = *state;

	code_state(&c, &copy);
	return finish_writing(&c);
}

int state_read(const char *text, struct verify_state *state, struct error *err)
{
	struct coder c = coder_new(NULL, text);

	*state = (struct verify_state){ 0 };
	code_state(&c, state);
	return finish_reading(&c, err);
}

static void code_ranges(struct coder *c, range_list *ranges)
{
	ranges->room = ranges->count = code_count(c, ranges->count);
	ranges->items = items_to_code(c, ranges->items, ranges->count, sizeof(*ranges->items));
	vec_for_each(range, ranges) {
		CODE(c, range->key);
		CODE(c, range->storage);
		CODE(c, range->start);
		CODE(c, range->end);
		CODE(c, range->job);
		CODE(c, range->file);
		CODE(c, range->stage);
	}
}

const char *ranges_text(struct pool *pool, const range_list *ranges)
{
	struct coder c = coder_new(pool, NULL);
	range_list copy = *ranges;

	code_ranges(&c, &copy);
	return finish_writing(&c);
}

int ranges_read(struct pool *pool, const char *text, range_list *ranges, struct error *err)
{
	struct coder c = coder_new(pool, text);

	*ranges = (range_list){ 0 };
	code_ranges(&c, ranges);
	return finish_reading(&c, err);
}
