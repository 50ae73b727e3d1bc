/* What bash and zsh offer for each flag and job option. */
#include "packaging/generate/generate.h"

/* The templates define an action for each. */
enum offer {
	OFFER_NOTHING,
	OFFER_WORDS,
	OFFER_LIST, /* of words, with commas */
	OFFER_FILES,
	OFFER_FOLDERS,
	OFFER_HOSTS, /* or a file of them */
	OFFER_COMMANDS,
	OFFER_OPTIONS,
	OFFER_SETTINGS, /* OPTION= */
};

static enum offer offer_for(struct pool *pool, const struct option_row *row, const char **words)
{
	const text_list list = value_words(pool, row);
	const struct value_type *type = row->type;

	*words = type == &kb_base_value ? "1024 1000"
		 : type == &boolean_value || type == &inverse_value || type == &gtod_reduce_value
			 ? "0 1"
			 : text_join(pool, &list, " ");
	if (text_has_word("output-format fail-on-finding replay_skip tests", row->name))
		return OFFER_LIST;
	if (**words)
		return OFFER_WORDS;
	if (text_has_word("directory opendir", row->name) || !strcmp(type->description, "DIR"))
		return OFFER_FOLDERS;
	if (text_has_word("sweep a b", row->name))
		return OFFER_SETTINGS;
	if (!strcmp(row->name, "cmdhelp"))
		return OFFER_OPTIONS;
	if (!strcmp(type->description, "HOST"))
		return OFFER_HOSTS;
	if (!strcmp(type->description, "COMMAND"))
		return OFFER_COMMANDS;
	/* Jobs, and files on other hosts. */
	if (text_has_word("name wait_for remote-config remote-path", row->name))
		return OFFER_NOTHING;
	return type == &text_value || type == &paths_value || type == &filenames_value ||
			       !strcmp(type->description, "FILE")
		       ? OFFER_FILES
		       : OFFER_NOTHING;
}

static bool needs_value(const struct option_row *row)
{
	return row->type->need == VALUE_REQUIRED;
}

void option_names(const struct tables *tables)
{
	vec_for_each(row, &tables->options)
		printf("\t\t%s\n", (*row)->name);
}

void subcommand_names(const struct tables *tables)
{
	(void)tables;
	for (const struct subcommand *each = subcommands; each->word; each++)
		printf("\t\t%s\n", each->word);
}

static void bash_flags(const struct tables *tables, const char *pattern, unsigned scopes)
{
	printf("\t%s) names=(--help", pattern);
	vec_for_each(row, &tables->flags)
		if (flag_applies((*row)->name, scopes))
			printf(" --%s%s", (*row)->name, needs_value(*row) ? "=" : "");
	printf("%s) ;;\n", scopes & SCOPE_JOB_OPTIONS ? " \"${options[@]}\"" : "");
}

/* Flags may come before a subcommand, so all are offered until there is one. */
void bash_subcommand_flags(const struct tables *tables)
{
	for (const struct subcommand *each = subcommands; each->word; each++)
		bash_flags(tables, each->word, each->scopes);
	bash_flags(tables, "*", ~0U);
}

void bash_options(const struct tables *tables)
{
	vec_for_each(each, &tables->options) {
		const struct option_row *row = *each;
		const char *equals = needs_value(row) ? "=" : "";

		printf("\t\t--%s%s\n", row->name, equals);
		if (row->alias)
			printf("\t\t--%s%s\n", row->alias, equals);
	}
}

void bash_values(const struct tables *tables)
{
	static const char *const offers[] = {
		[OFFER_NOTHING] = "nothing",   [OFFER_WORDS] = "words",
		[OFFER_LIST] = "list",	       [OFFER_FILES] = "files",
		[OFFER_FOLDERS] = "folders",   [OFFER_OPTIONS] = "options",
		[OFFER_SETTINGS] = "settings", [OFFER_HOSTS] = "hosts",
		[OFFER_COMMANDS] = "commands",
	};

	vec_for_each(each, &tables->usable) {
		const struct option_row *row = *each;
		const char *words;
		const enum offer offer = offer_for(tables->pool, row, &words);

		printf("\t--%s%s%s) offer=%s words='%s' needs_value=%s ;;\n", row->name,
		       row->alias ? " | --" : "", row->alias ? row->alias : "", offers[offer],
		       words, needs_value(row) ? "true" : "false");
	}
}

static void zsh_argument(struct pool *pool, const struct option_row *row, const char *name)
{
	static const char *const actions[][2] = {
		[OFFER_NOTHING] = { " ", "" },
		[OFFER_WORDS] = { "(", ")" },
		[OFFER_LIST] = { "_sequence compadd - ", "" },
		[OFFER_FILES] = { "_files", "" },
		[OFFER_FOLDERS] = { "_files -/", "" },
		[OFFER_HOSTS] = { "_brio_hosts", "" },
		[OFFER_COMMANDS] = { "_command_names -e", "" },
		[OFFER_OPTIONS] = { "compadd -a job_options", "" },
		[OFFER_SETTINGS] = { "compadd -S = -a job_options", "" },
	};
	const char *words;
	const enum offer offer = offer_for(pool, row, &words);

	/* Any may be repeated, since one command line holds several jobs. */
	printf("\t\t'*--%s%s[", name, is_bare(row) ? "" : needs_value(row) ? "=" : "=-");
	for (const char *at = row->help; *at; at++) {
		if (*at == '\'')
			fputs("'\\'", stdout);
		else if (strchr("[]\\", *at))
			putchar('\\');
		putchar(*at);
	}
	putchar(']');
	if (!is_bare(row))
		printf("%s:%s:%s%s%s", needs_value(row) ? "" : ":", row->name, actions[offer][0],
		       words, actions[offer][1]);
	puts("'");
}

static void zsh_arguments(struct pool *pool, const row_list *rows)
{
	vec_for_each(row, rows) {
		zsh_argument(pool, *row, (*row)->name);
		if ((*row)->alias)
			zsh_argument(pool, *row, (*row)->alias);
	}
}

void zsh_flags(const struct tables *tables)
{
	zsh_arguments(tables->pool, &tables->flags);
}

void zsh_options(const struct tables *tables)
{
	zsh_arguments(tables->pool, &tables->options);
}

void zsh_subcommands(const struct tables *tables)
{
	(void)tables;
	for (const struct subcommand *each = subcommands; each->word; each++)
		printf("\t\t\"%s:%s\"\n", each->word, each->summary);
	puts("\t\t\"help:" HELP_SUMMARY "\"");
}

void zsh_subcommand_flags(const struct tables *tables)
{
	for (const struct subcommand *each = subcommands; each->word; each++) {
		printf("\t%s) taken='help", each->word);
		vec_for_each(row, &tables->flags)
			if (flag_applies((*row)->name, each->scopes))
				printf("|%s", (*row)->name);
		printf("'%s ;;\n", each->scopes & SCOPE_JOB_OPTIONS ? "" : " option_specs=()");
	}
}
