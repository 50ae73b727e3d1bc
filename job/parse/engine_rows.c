/* Joins the options that engines declare to the general ones, in one table. */
#include <errno.h>
#include <stdlib.h>

#include "engines/loader.h"
#include "job/parse/settings.h"
#include "job/parse/values.h"

struct option_row *option_rows;
size_t option_row_count;

static const struct value_type *const types[] = {
	[ENGINE_BOOLEAN] = &boolean_value, [ENGINE_FLAG] = &flag_value,
	[ENGINE_NUMBER] = &number_value,   [ENGINE_BARE_NUMBER] = &count_flag_value,
	[ENGINE_SIGNED] = &signed_value,   [ENGINE_BARE_SIGNED] = &signed_flag_value,
	[ENGINE_TIME] = &time_value,	   [ENGINE_CHOICE] = &choice_value,
	[ENGINE_TEXT] = &text_value,	   [ENGINE_SECRET] = &secret_value,
};

static struct option_row engine_row_of(const struct engine_option *o)
{
	return (struct option_row){ .name = o->name,
				    .alias = o->alias,
				    .type = types[o->type],
				    .field = o->field,
				    .help = o->help,
				    .fallback = o->fallback,
				    .variable = o->variable,
				    .min = o->min,
				    .max = o->max,
				    .unit_ns = o->unit_ns,
				    .choices = o->choices,
				    .ours = o->ours,
				    .default_suits_all = o->default_suits_all,
				    .needless = o->needless };
}

int option_assign_to_job(struct assignment *a, const struct option_row *row, const char *value)
{
	if (row->field < sizeof(struct options))
		return option_assign(a, row, value, a->options);
	for (const struct engine_option *option = a->options->ioengine->options;
	     option && option->name; option++) {
		const struct option_row own = engine_row_of(option);
		struct assignment of_engine = *a;

		if (!strcmp(own.name, row->name))
			return option_assign(&of_engine, &own, value, a->options->engine_config);
	}
	return 0;
}

#define MOST_ROWS 512
#define LONGEST_ENGINE_LIST 96

static struct option_row rows[MOST_ROWS];
static char engine_lists[MOST_ROWS][LONGEST_ENGINE_LIST];

static void add_owner(struct option_row *row, const struct ioengine *engine)
{
	char *list = engine_lists[row - rows];
	const size_t used = strlen(list);

	if (!text_has_word(list, engine->name))
		snprintf(list + used, LONGEST_ENGINE_LIST - used, "%s%s", used ? " " : "",
			 engine->name);
	row->engines = list;
}

static void option_rows_add(const struct ioengine *engine)
{
	for (struct option_row *row = rows; row < rows + general_row_count; row++)
		if (row->engine_flag & engine->flags)
			add_owner(row, engine);
	for (const struct engine_option *option = engine->options; option && option->name;
	     option++) {
		size_t index = general_row_count;

		while (index < option_row_count && strcmp(rows[index].name, option->name) != 0)
			index++;
		if (index == option_row_count) {
			rows[option_row_count++] = engine_row_of(option);
			rows[index].field = sizeof(struct options) + index;
		}
		add_owner(&rows[index], engine);
	}
}

static bool is_same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

/* One row stands for all the engines that share a name: it gives the default, and hides a secret.
 */
static int check_names(const struct ioengine *engine, struct error *err)
{
	size_t count = option_row_count;

	for (const struct engine_option *o = engine->options; o && o->name; o++) {
		const struct option_row *row = option_find(o->name);

		if (row && (row < rows + general_row_count || row->type != types[o->type] ||
			    !is_same_text(row->fallback, o->fallback) ||
			    !is_same_text(row->variable, o->variable)))
			return fail(err, EEXIST,
				    "the engine's option %s has the name of a different option",
				    o->name);
		if (!row && ++count > MOST_ROWS)
			return fail(err, E2BIG, "brio has room for %d options in all", MOST_ROWS);
	}
	return 0;
}

const struct ioengine *option_rows_load(const char *name, struct error *err)
{
	const struct ioengine *engine = ioengine_load(name, err);

	if (!engine || check_names(engine, err)) {
		err->code = ENOEXEC;
		return NULL;
	}
	option_rows_add(engine);
	return engine;
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(const struct ioengine *const *)a)->name,
		      (*(const struct ioengine *const *)b)->name);
}

/* Before main(), and after the engines that register themselves. */
__attribute__((constructor(ENGINE_REGISTRATION_PRIORITY + 1))) static void make_table(void)
{
	const struct ioengine *sorted[MOST_ENGINES];
	size_t count = 0;

	option_rows = memcpy(rows, general_rows, general_row_count * sizeof(*rows));
	option_row_count = general_row_count;
	for (; ioengines[count]; count++)
		sorted[count] = ioengines[count];
	qsort(sorted, count, sizeof(const struct ioengine *), by_name);
	for (size_t i = 0; i < count; i++)
		option_rows_add(sorted[i]);
}
