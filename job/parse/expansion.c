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

static const char *variable(struct pool *pool, struct expansion *expansion, const char *name)
{
	const char *value = getenv(name);

	note_add(pool, &expansion->variables, name, value ? value : "");
	return note_find(&expansion->variables, name);
}

/* With no "out", it only counts. It stops once it is past the longest value. */
static int substitute(struct pool *pool, struct expansion *expansion, const char *text, char *out,
		      size_t *bytes, struct error *err)
{
	for (*bytes = 0; *text && *bytes <= LONGEST_VALUE_MIB * MIB;) {
		const char *piece = text;
		size_t length = 1;

		if (text[0] == '$' && text[1] == '{') {
			const char *close = strchr(text, '}');

			if (!close)
				return fail(err, EINVAL, "'%.200s' has no closing }", text);
			piece = variable(pool, expansion,
					 pool_strndup(pool, text + 2, (size_t)(close - text - 2)));
			length = strlen(piece);
			text = close;
		}
		if (out)
			memcpy(out + *bytes, piece, length);
		*bytes += length;
		text++;
	}
	return 0;
}

int expand_variables(struct pool *pool, struct expansion *expansion, const char **text,
		     struct error *err)
{
	const char *typed = *text;
	size_t bytes;
	char *out;

	if (substitute(pool, expansion, typed, NULL, &bytes, err))
		return -1;
	if (bytes > LONGEST_VALUE_MIB * MIB)
		return fail(err, E2BIG,
			    "a value may have at most %d MiB, with its variables filled in",
			    LONGEST_VALUE_MIB);
	if (!strstr(typed, "${"))
		return 0;
	*text = out = pool_new(pool, char, bytes + 1);
	return substitute(pool, expansion, typed, out, &bytes, err);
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
