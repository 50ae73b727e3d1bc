/*
 * Keeps passwords, keys and tokens out of every output. A setting holds HIDDEN in place of one, and
 * text that may hold one elsewhere is refused before a message or a report can quote it.
 */
#ifndef BRIO_JOB_PARSE_SECRETS_H
#define BRIO_JOB_PARSE_SECRETS_H

#include "job/parse/expansion.h"
#include "job/parse/values.h"

/* In a name that is still taken for a secret option's. */
#define MOST_TYPOS 2

static inline bool option_is_secret(const struct option_row *row)
{
	return row && row->type == &secret_value;
}

/* The secret option whose name, or a misspelling of it, begins the text. NULL if there is none. */
const struct option_row *secret_named_first(const char *text);

/* Fails if the text sets a secret, as "4k http_pass=x" does, or a secret's variable. */
int check_sets_no_secret(const char *text, struct error *err);

/* Fails if a server's address is like USER:PASSWORD@HOST. */
int check_address_has_no_password(const char *address, struct error *err);

/* Moves the value of a secret option's setting to its "secret". */
int hide_secret(struct pool *pool, struct expansion *expansion, struct setting *setting,
		struct error *err);

#endif
