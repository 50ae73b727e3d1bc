/* Reads the command line in all the forms that fio takes. */
#include "job/parse/command.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/preload.h"
#include "cli/usage.h"
#include "job/parse/secrets.h"

struct parser {
	struct command *command;
	struct pool *pool;
	char **next;		       /* the arguments not yet read */
	const struct option_row *last; /* of the argument before, if that was an option */
	struct error *err;
};

struct match {
	const struct option_row *row;
	const struct option_row *alternative; /* another that the prefix fits */
	bool exact;
};

static void match_in(const struct option_row *rows, size_t count, const char *name,
		     struct match *match)
{
	for (size_t i = 0; i < 2 * count && !match->exact; i++) {
		const struct option_row *row = &rows[i / 2];
		const char *word = i % 2 ? row->alias : row->name;

		if (!word || strncasecmp(word, name, strlen(name)) != 0)
			continue;
		if (!word[strlen(name)])
			*match = (struct match){ .row = row, .exact = true };
		else if (!match->row || (match->row->ours && !row->ours))
			*match = (struct match){ .row = row };
		else if (match->row != row && match->row->ours == row->ours)
			match->alternative = row;
	}
}

static bool is_flag(const struct option_row *row)
{
	for (size_t i = 0; i < flag_row_count; i++)
		if (row == &flag_rows[i])
			return true;
	return false;
}

/* By its whole name, or by a prefix that only it has. */
static int find_row(const char *name, const struct option_row **row, struct error *err)
{
	static const char *const by_initial[] = { "help",     "minimal", "output",
						  "readonly", "version", "warnings-fatal" };
	struct match match = { 0 };

	for (size_t i = 0; *name && !name[1] && i < ARRAY_SIZE(by_initial); i++)
		if (*name == *by_initial[i])
			name = by_initial[i];
	match_in(flag_rows, flag_row_count, name, &match);
	match_in(option_rows, option_row_count, name, &match);
	*row = match.row;
	if (!match.row || !*name) {
		option_unknown(name, flag_meant(name), err);
		return -1;
	}
	if (match.alternative)
		return fail(err, EINVAL, "--%s is ambiguous: it could be --%s or --%s", name,
			    match.row->name, match.alternative->name);
	return 0;
}

/* Whether the next argument is the value of an option that came with no "=". */
static bool takes_next(const struct option_row *row, const char *next)
{
	if (!next)
		return false;
	if (row->refusal)
		return *next != '-';
	if (row->type->need == VALUE_BOOLEAN)
		return *next && !next[strspn(next, "0123456789")];
	if (row->type->need == VALUE_OPTIONAL)
		return !is_flag(row) && row->type == &free_text_value && *next != '-';
	return strncmp(next, "--", 2) != 0;
}

static int set_flag(struct parser *p, const struct option_row *row, const char *value)
{
	struct options units = { .kb_base = 1024 };
	struct assignment a = { .options = &units,
				.pool = p->pool,
				.expansion = p->command->script.expansion,
				.err = p->err };

	if (value && check_sets_no_secret(value, p->err))
		return fail_within(p->err, "--%s: ", row->name);
	if (!option_assign(&a, row, value, p->command))
		return 0;
	if (value && secret_named_first(value + strspn(value, "- ")))
		return fail(p->err, EINVAL, "--%s takes no secret", row->name);
	return fail_within(p->err, "--%s%s%s: ", row->name, value ? "=" : "", value ? value : "");
}

static int set_job_option(struct parser *p, const struct option_row *row, const char *value)
{
	struct script *script = &p->command->script;

	if (!strcmp(row->name, "name") && value) {
		if (!strcasecmp(value, "global"))
			script_begin_global(script);
		else if (script_begin_job(script, value, COMMAND_LINE, p->err))
			return -1;
	}
	return script_set(script, row, value, COMMAND_LINE, p->err);
}

/* The flags that are not sent to the hosts. */
#define CONTROLLER_FLAGS "ssh-command remote-path host-timeout trigger trigger-file trigger-timeout"

/* For --client and --remote-config, the place among the operands matters. */
static void note_for_hosts(struct parser *p, const char *name, const char *value)
{
	struct clients *clients = &p->command->clients;
	text_list *operands = &p->command->operands;

	if (!strcmp(name, "client"))
		*vec_push(p->pool, &clients->typed) =
			(struct typed_client){ value, operands->count };
	else if (!strcmp(name, "remote-config"))
		*vec_push(p->pool, operands) = remote_file_add(p->pool, clients, value);
	else if (!text_has_word(CONTROLLER_FLAGS, name))
		*vec_push(p->pool, &clients->forwarded) = pool_printf(
			p->pool, "--%s%s%s", name, value ? "=" : "", value ? value : "");
}

static int read_option(struct parser *p, const char *argument)
{
	const char *name = argument + (argument[1] == '-' ? 2 : 1);
	const char *equals = strchr(name, '='), *value = equals ? equals + 1 : NULL;
	const struct option_row *row;

	if (find_row(pool_strndup(p->pool, name, strcspn(name, "=")), &row, p->err))
		return -1;
	if (!value && takes_next(row, *p->next))
		value = *p->next++;
	p->last = row;
	note_for_hosts(p, row->name, value);
	if (!is_flag(row))
		return set_job_option(p, row, value);
	*vec_push(p->pool, &p->command->typed_flags) = row->name;
	return set_flag(p, row, value);
}

static int fail_after_secret(const struct parser *p, const struct option_row *secret)
{
	return fail(
		p->err, EINVAL,
		"the argument after --%s is no option and no file; if it is a part of the secret, quote the whole value",
		secret->name);
}

/* U+2010 to U+2015, and the minus sign. */
static bool starts_with_pasted_dash(const char *text)
{
	if (!strncmp(text, "\xe2\x80", 2))
		return (unsigned char)text[2] >= 0x90 && (unsigned char)text[2] <= 0x95;
	return !strncmp(text, "\xe2\x88\x92", 3);
}

/*
 * The first operand may be a subcommand. Job files are read last, so options after them are global
 * too.
 */
static void read_operand(struct parser *p, char *argument, bool is_file)
{
	struct command *command = p->command;

	is_file |= command->mode || command->operands.count;
	if (!is_file && !strcmp(argument, "help")) {
		command->help = true;
		if (*p->next)
			command->cmdhelp = *p->next++;
	} else if (!is_file && subcommand_named(argument)) {
		command->mode = subcommand_named(argument)->mode;
		*vec_push(p->pool, &command->clients.forwarded) = argument;
	} else {
		*vec_push(p->pool, &command->operands) = argument;
	}
}

/* The message that a job file is missing would quote a secret that has become an operand. */
static int check_operand(const struct parser *p, const struct option_row *before,
			 const char *argument)
{
	const struct command *command = p->command;

	if (command->mode == MODE_RECORD || !command->operands.count ||
	    command->operands.items[command->operands.count - 1] != argument ||
	    !strcmp(argument, "-") || !access(argument, F_OK))
		return 0;
	return option_is_secret(before) ? fail_after_secret(p, before)
					: check_sets_no_secret(argument, p->err);
}

static int read_arguments(struct parser *p)
{
	bool only_files = false;

	while (*p->next) {
		const struct option_row *before = p->last;
		char *argument = *p->next++;

		p->last = NULL;
		if (!only_files && starts_with_pasted_dash(argument))
			return fail(
				p->err, EINVAL,
				"'%.*s' starts with a typographic dash, as pasted from a web page; retype it as --",
				(int)strcspn(argument, "= "), argument);
		if (only_files || argument[0] != '-' || !argument[1]) {
			read_operand(p, argument, only_files);
			if (!only_files && check_operand(p, before, argument))
				return -1;
		} else if (!strcmp(argument, "--")) {
			only_files = true;
		} else if (read_option(p, argument)) {
			return option_is_secret(before) && !p->last && argument[1] != '-'
				       ? fail_after_secret(p, before)
				       : -1;
		}
		/* The flags that follow a recorded command are its own. */
		only_files |= p->command->mode == MODE_RECORD && p->command->operands.count;
	}
	return 0;
}

static int parse(struct pool *pool, struct expansion *expansion, char **arguments,
		 struct command *command, struct error *err)
{
	struct parser p = { .command = command, .pool = pool, .next = arguments, .err = err };

	*command = (struct command){
		.script.pool = pool,
		.script.expansion = expansion ? expansion : pool_new(pool, struct expansion, 1)
	};
	for (size_t i = 0; i < flag_row_count; i++)
		if (flag_rows[i].fallback && set_flag(&p, &flag_rows[i], flag_rows[i].fallback))
			return -1;
	return read_arguments(&p);
}

int command_parse(struct pool *pool, struct expansion *expansion, int argc, char **argv,
		  struct command *command, struct error *err)
{
	char **arguments = argv + (argc > 0);

	if (!parse(pool, expansion, arguments, command, err))
		return 0;
	return preload_engines(pool, command->script.expansion, arguments, err)
		       ? parse(pool, expansion, arguments, command, err)
		       : -1;
}
