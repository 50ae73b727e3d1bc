/* What must hold for every row of the tables of options and flags. */
#include "t/unit/support.h"

#include "job/parse/command.h"
#include "job/parse/values.h"

static const struct option_row *row_at(size_t i)
{
	return i < option_row_count ? &option_rows[i] : &flag_rows[i - option_row_count];
}

static bool answers_to(const struct option_row *row, const char *name)
{
	return name &&
	       (!strcasecmp(row->name, name) || (row->alias && !strcasecmp(row->alias, name)));
}

/* The command line looks in both tables, so they share one space of names. */
static void names_and_aliases_are_unique(void **state)
{
	(void)state;
	for (size_t i = 0; i < option_row_count + flag_row_count; i++)
		for (size_t j = 0; j < i; j++)
			require(!answers_to(row_at(j), row_at(i)->name) &&
					!answers_to(row_at(j), row_at(i)->alias),
				"%s and %s", row_at(j)->name, row_at(i)->name);
}

static void every_option_is_found_by_name_and_alias(void **state)
{
	(void)state;
	for (size_t i = 0; i < option_row_count; i++) {
		assert_ptr_equal(option_find(option_rows[i].name), &option_rows[i]);
		if (option_rows[i].alias)
			assert_ptr_equal(option_find(option_rows[i].alias), &option_rows[i]);
	}
	assert_null(option_find("iodept"));
}

static void every_row_has_help_or_a_reason(void **state)
{
	(void)state;
	for (size_t i = 0; i < option_row_count + flag_row_count; i++) {
		const struct option_row *row = row_at(i);
		const char *text = row->refusal ? row->refusal : row->help;

		require(text && *text, "%s", row->name);
		require(row->refusal || row->type->read, "%s", row->name);
	}
}

static void every_default_parses(void **state)
{
	struct pool pool = { 0 };
	struct command command;
	struct options options;
	struct error err;

	(void)state;
	require(!options_read(&pool, &(struct expansion){ 0 }, (setting_list){ 0 }, &options, &err),
		"%s", err.text);
	assert_int_equal(options.bs[DDIR_WRITE], 4096);
	assert_string_equal(options.ioengine->name, "psync");
	require(!command_parse(&pool, NULL, 0, (char *[]){ NULL }, &command, &err), "%s", err.text);
	assert_int_equal(command.terse_version, 3);
	pool_free(&pool);
}

static int read_alone(const struct option_row *row, const char *value, struct error *err)
{
	struct pool pool = { 0 };
	struct options options = { .kb_base = 1024 };
	struct expansion expansion = { 0 };
	struct assignment a = {
		.options = &options, .pool = &pool, .expansion = &expansion, .err = err
	};
	struct option_row own = *row;
	int status;

	own.field = row->field < sizeof(options) ? row->field : offsetof(struct options, unused);
	status = option_assign(&a, &own, value, &options);
	pool_free(&pool);
	return status;
}

static void every_choice_parses_and_nothing_else_does(void **state)
{
	struct error err;

	(void)state;
	for (const struct option_row *row = option_rows; row < option_rows + option_row_count;
	     row++) {
		for (const struct choice *c = row->choices; c && c->word; c++)
			/* A choice that needs an argument is known, and asks for it. */
			require(!read_alone(row, c->word, &err) ||
					(row->type != &choice_value &&
					 !strstr(err.text, "the choices are")),
				"%s: %s", row->name, err.text);
		if (row->choices || row->refusal)
			require(read_alone(row, "nonsense", &err), "%s", row->name);
	}
}

static void engine_options_name_real_engines(void **state)
{
	struct pool pool = { 0 };

	(void)state;
	for (size_t i = 0; i < option_row_count; i++) {
		text_list names = { 0 };

		if (option_rows[i].engines)
			names = text_split(&pool, option_rows[i].engines, " ");
		vec_for_each(name, &names)
			require(ioengine_find(*name), "%s of %s", *name, option_rows[i].name);
	}
	pool_free(&pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_and_aliases_are_unique),
		cmocka_unit_test(every_option_is_found_by_name_and_alias),
		cmocka_unit_test(every_row_has_help_or_a_reason),
		cmocka_unit_test(every_default_parses),
		cmocka_unit_test(every_choice_parses_and_nothing_else_does),
		cmocka_unit_test(engine_options_name_real_engines),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
