/* Keeps the patterns of a command. */
#include "job/parse/patterns.h"

#include "crc/checksum.h"
#include "job/parse/values.h"

int pattern_get(struct pool *pool, struct expansion *expansion, const char *text,
		struct pattern *pattern, struct error *err)
{
	void **known = table_place(&expansion->patterns, pool, text);

	if (!*known) {
		if (pattern_parse(pool, text, pattern, err))
			return -1;
		pattern->crc = crc32c(0, pattern->bytes, pattern->length);
		*known = pool_copy(pool, pattern, sizeof(*pattern));
	}
	*pattern = *(const struct pattern *)*known;
	return 0;
}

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
