/* Finds the global settings that later ones have replaced. */
#include "job/parse/script.h"
#include "job/parse/values.h"

/* What the settings after this one say of its option. */
struct later {
	bool is_set;
	unsigned ddirs;
};

struct survivors {
	struct pool pool;
	/* By row. A flag that a job file overrides is kept, since it makes a finding. */
	struct later *flags, *lines;
	VEC(const struct ioengine *) engines;
};

/* Any engine that was named excuses its own options in a job that has another. */
static bool names_new_engine(struct survivors *s, const struct setting *setting)
{
	const struct ioengine *engine = setting->value ? ioengine_find(setting->value) : NULL;

	vec_for_each(named, &s->engines)
		if (engine && *named == engine)
			return false;
	*vec_push(&s->pool, &s->engines) = engine;
	return true;
}

static bool survives(struct survivors *s, const struct setting *setting)
{
	const struct option_row *row = setting->row;
	struct later *later =
		&(setting_is_a_flag(setting) ? s->flags : s->lines)[row - option_rows];
	const struct later before = *later;

	*later = (struct later){ true, before.ddirs | ddirs_given(&s->pool, setting) };
	/* Lines of filename add up, and bs=,8k leaves the size of reads to an earlier line. */
	return (row->type == &engine_value && names_new_engine(s, setting)) ||
	       row->type == &filenames_value || row->type == &texts_value || !before.is_set ||
	       later->ddirs != before.ddirs;
}

void globals_drop_overridden(setting_list *globals)
{
	struct survivors s = { 0 };
	size_t first_kept = globals->count;

	s.flags = pool_new(&s.pool, struct later, option_row_count);
	s.lines = pool_new(&s.pool, struct later, option_row_count);
	for (size_t i = globals->count; i--;)
		if (survives(&s, &globals->items[i]))
			globals->items[--first_kept] = globals->items[i];
	globals->count -= first_kept;
	memmove(globals->items, globals->items + first_kept,
		globals->count * sizeof(*globals->items));
	pool_free(&s.pool);
}
