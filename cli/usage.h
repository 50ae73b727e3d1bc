/*
 * The subcommands, and which flags each one takes. The parser, --help, the manual page and the
 * completions all read these tables.
 */
#ifndef BRIO_CLI_USAGE_H
#define BRIO_CLI_USAGE_H

#include "job/parse/command.h"

/* The kinds of command that differ in the flags that they take. */
enum scope {
	SCOPE_ONE_RUN = 1 << 0,
	SCOPE_SWEEP = 1 << 1, /* or repetitions */
	SCOPE_QUICK = 1 << 2,
	SCOPE_CHECK = 1 << 3,
	SCOPE_PEAK = 1 << 4,
	SCOPE_LIVE = 1 << 5, /* compare, on job files */
	SCOPE_SAVED = 1 << 6,
	SCOPE_REPORT = 1 << 7,
	SCOPE_TREND = 1 << 8,
	SCOPE_RECORD = 1 << 9,
	SCOPE_QUALIFY = 1 << 10,

	SCOPE_NO_SUBCOMMAND = SCOPE_ONE_RUN | SCOPE_SWEEP,
	SCOPE_RUNS = SCOPE_NO_SUBCOMMAND | SCOPE_QUICK | SCOPE_CHECK,
	SCOPE_JOB_OPTIONS = SCOPE_RUNS | SCOPE_PEAK | SCOPE_LIVE | SCOPE_QUALIFY,
};

struct subcommand {
	const char *word, *operands;
	enum mode mode;
	unsigned scopes;
	const char *summary, *description;
	const char *examples; /* a command on each line */
};

#define HELP_SUMMARY "Explain a subcommand, flag, job option or engine"

/* Ends with a NULL word. "help" is not among them, as it is another way to write a flag. */
extern const struct subcommand subcommands[];

/* Each returns NULL if there is none. */
const struct subcommand *subcommand_named(const char *word);
const struct subcommand *subcommand_of(enum mode mode);
const struct option_row *flag_named(const char *name);

/* The subcommand or the flag of which the text is a misspelling, or NULL. */
const char *subcommand_meant(const char *typed);
const char *flag_meant(const char *typed);

/* Whether any of the scopes takes the flag. */
bool flag_applies(const char *name, unsigned scopes);

/* As in "brio trend [FLAGS] DIR..." and "--output=FILE". */
const char *subcommand_syntax(struct pool *pool, const struct subcommand *subcommand);
const char *flag_syntax(struct pool *pool, const struct option_row *row);

#endif
