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
	if (text_has_word("directory opendir aux-path under", row->name))
		return OFFER_FOLDERS;
	if (text_has_word("sweep a b", row->name))
		return OFFER_SETTINGS;
	if (!strcmp(row->name, "cmdhelp"))
		return OFFER_OPTIONS;
	if (!strcmp(row->name, "client"))
		return OFFER_HOSTS;
	if (!strcmp(row->name, "ssh-command"))
		return OFFER_COMMANDS;
	/* Jobs, and files on other hosts. */
	if (text_has_word("name wait_for remote-config remote-path", row->name))
		return OFFER_NOTHING;
	return type == &text_value || type == &paths_value || type == &filenames_value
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

void bash_names(const struct tables *tables)
{
	vec_for_each(each, &tables->usable) {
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

void zsh_arguments(const struct tables *tables)
{
	vec_for_each(row, &tables->usable) {
		zsh_argument(tables->pool, *row, (*row)->name);
		if ((*row)->alias)
			zsh_argument(tables->pool, *row, (*row)->alias);
	}
}
