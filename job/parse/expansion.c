/* Expands variables and keywords, and records the files and variables that were read. */
#include "job/parse/expansion.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/quantity.h"
#include "lib/text.h"

#define LONGEST_VALUE_MIB 16

void note_add(struct pool *pool, struct notes *notes, const char *name, const char *text)
{
	void **place = table_place(&notes->by_name, pool, name);

	if (*place)
		return;
	*place = (void *)text;
	*vec_push(pool, &notes->list) = (struct noted_text){ name, text };
}

const char *note_find(const struct notes *notes, const char *name)
{
	return table_find(&notes->by_name, name);
}

const char *variable_value(struct pool *pool, struct expansion *expansion, const char *name)
{
	const char *value = getenv(name);

	note_add(pool, &expansion->variables, name, value ? value : "");
	return note_find(&expansion->variables, name);
}

int expand_variables(struct pool *pool, struct expansion *expansion, const char **text,
		     struct error *err)
{
	const char *rest = *text, *open;
	text_list pieces = { 0 };
	size_t bytes = 0;

	while ((open = strstr(rest, "${")) && bytes <= LONGEST_VALUE_MIB * MIB) {
		const char *close = strchr(open, '}'), *value;

		if (!close)
			return fail(err, EINVAL, "'%.200s' has no closing }", open);
		value = variable_value(pool, expansion,
				       pool_strndup(pool, open + 2, (size_t)(close - open - 2)));
		*vec_push(pool, &pieces) = pool_strndup(pool, rest, (size_t)(open - rest));
		*vec_push(pool, &pieces) = (char *)value;
		bytes += (size_t)(open - rest) + strlen(value);
		rest = close + 1;
	}
	if (bytes + strlen(rest) > LONGEST_VALUE_MIB * MIB)
		return fail(err, E2BIG,
			    "a value may have at most %d MiB, with its variables filled in",
			    LONGEST_VALUE_MIB);
	if (!pieces.count)
		return 0;
	*vec_push(pool, &pieces) = (char *)rest;
	*text = text_join(pool, &pieces, "");
	return 0;
}

/* Only where no letter follows. No number is twice as long as its keyword. */
static const char *replace_whole(struct pool *pool, const char *text, const char *keyword,
				 unsigned number)
{
	const char *const digits = pool_printf(pool, "%u", number);
	const size_t length = strlen(keyword);
	char *replaced, *out;

	if (!strcasestr(text, keyword))
		return text;
	replaced = out = pool_new(pool, char, 2 * strlen(text) + 1);
	while (*text) {
		if (!strncasecmp(text, keyword, length) && !isalpha((unsigned char)text[length])) {
			out = stpcpy(out, digits);
			text += length;
		} else {
			*out++ = *text++;
		}
	}
	return replaced;
}

static const char *expand_identity(struct pool *pool, const struct host_identity *host,
				   const char *text)
{
	const unsigned ranks = host->name ? host->ranks : 1;

	text = replace_whole(pool, text, "$ranks", ranks);
	text = replace_whole(pool, text, "$rank", host->rank);
	text = replace_whole(pool, text, "$nextrank", (host->rank + 1) % ranks);
	/* A colon, as in an IPv6 address, would cut a list of files in two. */
	return host->name ? text_replace(pool, text, "$clientuid",
					 text_replace(pool, host->name, ":", "-"))
			  : text;
}

/* Arithmetic on these is done at once, so that reports show the number that was used. */
static const char *expand_hardware(struct pool *pool, const char *text)
{
	const long page_bytes = sysconf(_SC_PAGESIZE);
	const char *expanded;
	struct error ignored;
	uint64_t number;

	expanded = text_replace(pool, text, "$pagesize", pool_printf(pool, "%ld", page_bytes));
	expanded = text_replace(pool, expanded, "$ncpus",
				pool_printf(pool, "%ld", sysconf(_SC_NPROCESSORS_ONLN)));
	expanded =
		text_replace(pool, expanded, "$mb_memory",
			     pool_printf(pool, "%ld", sysconf(_SC_PHYS_PAGES) * page_bytes >> 20));
	if (expanded != text && !expanded[strspn(expanded, "0123456789+*/ ")] &&
	    !parse_size(expanded, 1024, &number, &ignored))
		return pool_printf(pool, "%" PRIu64, number);
	return expanded;
}

/* A rank comes last, since it stands in paths too, and $ranks/$rank there is no division. */
const char *expand_keywords(struct pool *pool, const struct expansion *expansion, const char *text,
			    bool is_command)
{
	if (!strchr(text, '$'))
		return text;
	text = expand_hardware(pool, text);
	return is_command ? text : expand_identity(pool, &expansion->host, text);
}

const char *name_for_host(struct pool *pool, const struct host_identity *host, const char *name)
{
	return host->name ? pool_printf(pool, "%s.%s", name, host->name) : name;
}
