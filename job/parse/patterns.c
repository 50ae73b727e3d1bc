/* The patterns of a command. Each is read and kept once, however many jobs and runs use it. */
#include "crc/checksum.h"
#include "job/parse/script.h"
#include "job/parse/values.h"

/* The pool and the text must last as long as the expansion. */
static int read_pattern(const struct assignment *a)
{
	void **known = table_place(&a->expansion->patterns, a->pool, a->text);
	struct pattern *pattern = a->field;

	if (!*known) {
		if (pattern_parse(a->pool, a->text, pattern, a->err))
			return -1;
		pattern->crc = crc32c(0, pattern->bytes, pattern->length);
		*known = pool_copy(a->pool, pattern, sizeof(*pattern));
	}
	*pattern = *(const struct pattern *)*known;
	if (a->options->buffer_pattern.offset_count)
		return fail(a->err, EINVAL, "only verify_pattern can hold %%o");
	return 0;
}

const struct value_type pattern_value = { .description = "0xHEX, number, \"text\" or 'file'",
					  .read = read_pattern,
					  .keeps_quotes = true };

struct tally {
	struct pool pool;
	struct table unread;
	uint64_t bytes;
};

static void add_unread(struct tally *tally, const struct expansion *expansion,
		       const setting_list *settings)
{
	vec_for_each(setting, settings)
		if (setting->row->type == &pattern_value && setting->value &&
		    !table_find(&expansion->patterns, setting->value) &&
		    table_add(&tally->unread, &tally->pool, setting->value))
			tally->bytes += pattern_room(setting->value);
}

int patterns_check_room(const struct pool *pool, const struct script *script,
			struct memory_ceiling ceiling, struct error *err)
{
	struct tally tally = { 0 };

	add_unread(&tally, script->expansion, &script->all_globals);
	vec_for_each(section, &script->sections)
		add_unread(&tally, script->expansion, &section->settings);
	pool_free(&tally.pool);
	if (!tally.bytes || !memory_check(pool->bytes + tally.bytes, ceiling, err))
		return 0;
	return fail_within(err,
			   "the patterns (buffer_pattern, verify_pattern), of which %zu differ, ",
			   script->expansion->patterns.count + tally.unread.count);
}
