/* Copies a template from stdin to stdout, and fills in each line that reads @NAME@. */
#include <stdlib.h>

#include "packaging/generate/generate.h"

/* clang-format off */
#define PART(name) { "@" #name "@\n", name }
static const struct {
	const char *line;
	void (*print)(const struct tables *tables);
} parts[] = {
	PART(man_version), PART(man_flags), PART(man_options), PART(man_refused), PART(man_engines),
	PART(markdown_flags), PART(markdown_options), PART(markdown_refused),
	PART(man_synopses), PART(man_subcommands), PART(option_names), PART(subcommand_names),
	PART(bash_options), PART(bash_values), PART(bash_subcommand_flags),
	PART(zsh_flags), PART(zsh_options), PART(zsh_subcommands), PART(zsh_subcommand_flags),
};
/* clang-format on */

static int by_name(const void *a, const void *b)
{
	const struct option_row *const *x = a, *const *y = b;

	return strcmp((*x)->name, (*y)->name);
}

static void add_rows(struct tables *t, row_list *list, const struct option_row *rows, size_t count)
{
	for (const struct option_row *row = rows; row < rows + count; row++) {
		if (row->refusal) {
			*vec_push(t->pool, &t->refused) = row;
		} else {
			*vec_push(t->pool, list) = row;
			*vec_push(t->pool, &t->usable) = row;
		}
	}
}

static void sort_rows(row_list *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(const struct option_row *), by_name);
}

static bool fill_in(const struct tables *tables, const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (!strcmp(line, parts[i].line)) {
			parts[i].print(tables);
			return true;
		}
	}
	fprintf(stderr, "generate: the template asks for an unknown part: %s", line);
	return false;
}

int main(void)
{
	struct pool pool = { 0 };
	struct tables tables = { .pool = &pool };
	char *line = NULL;
	size_t room = 0;
	bool good = true;

	add_rows(&tables, &tables.flags, flag_rows, flag_row_count);
	add_rows(&tables, &tables.options, option_rows, option_row_count);
	sort_rows(&tables.options);
	sort_rows(&tables.refused);
	sort_rows(&tables.usable);
	while (good && getline(&line, &room, stdin) > 0)
		good = *line == '@' ? fill_in(&tables, line) : fputs(line, stdout) >= 0;
	free(line);
	pool_free(&pool);
	return !good || fflush(stdout) || ferror(stdout) || ferror(stdin);
}
