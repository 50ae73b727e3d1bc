/* Recognises secrets in what a user typed. No message here shows a value. */
#include "job/parse/secrets.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "job/parse/settings.h"
#include "job/parse/unicode_hints.h"

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

const struct option_row *secret_named_first(const char *text)
{
	const struct option_row *exact;
	char word[64] = "";

	while (*text && !is_in_name(*text))
		text++;
	for (size_t i = 0; i < sizeof(word) - 1 && (is_in_name(text[i]) || text[i] == '-'); i++)
		word[i] = (char)(text[i] == '-' ? '_' : tolower((unsigned char)text[i]));
	exact = option_find(word);
	if (exact)
		return option_is_secret(exact) ? exact : NULL;
	for (const struct option_row *row = option_rows; row < option_rows + option_row_count;
	     row++)
		if (option_is_secret(row) && (!strncmp(word, row->name, strlen(row->name)) ||
					      text_distance(word, row->name) <= MOST_TYPOS ||
					      (row->variable && !strcasecmp(word, row->variable))))
			return row;
	return NULL;
}

int check_sets_no_secret(const char *text, struct error *err)
{
	for (const char *equals = text; (equals = strchr(equals, '=')); equals++) {
		const struct option_row *row;
		const char *name = equals;

		while (name > text && isblank((unsigned char)name[-1]))
			name--;
		while (name > text && is_in_name(name[-1]))
			name--;
		row = is_in_name(*name) ? secret_named_first(name) : NULL;
		if (row)
			return fail(
				err, EINVAL,
				"%s is a secret, and reports would show it here; give it as a flag or a line of its own",
				row->name);
	}
	return 0;
}

int check_address_has_no_password(const char *address, struct error *err)
{
	const char *scheme_end = strstr(address, "://");
	const char *start = scheme_end ? scheme_end + strlen("://") : address;
	const char *mark = start + strcspn(start, ":/");

	return *mark == ':' && strchr(mark, '@')
		       ? fail(err, EINVAL,
			      "reports show the address, so it may not hold a password; remove the part up to the @")
		       : 0;
}

static const char *fault_of(struct pool *pool, struct expansion *expansion, const char **value)
{
	struct error unshown;

	if (!*value)
		return "a value is missing";
	if (expand_variables(pool, expansion, value, &unshown))
		return "a ${ has no closing }, or the value is too long";
	*value = without_quotes(pool, *value);
	if (!**value)
		return "the value is empty, or its variable is not set";
	if (!strcmp(*value, HIDDEN))
		return "brio prints " HIDDEN " in place of a secret; give the real value";
	if (check_name_ends(*value, &unshown))
		return "the value begins or ends with a space or a quote that was pasted from a document; retype it";
	return NULL;
}

int hide_secret(struct pool *pool, struct expansion *expansion, struct setting *setting,
		struct error *err)
{
	const char *fault;

	setting->secret = setting->value;
	setting->value = HIDDEN;
	fault = fault_of(pool, expansion, &setting->secret);
	return fault ? fail(err, EINVAL, "%s: %s: %s", setting->origin, setting->row->name, fault)
		     : 0;
}
