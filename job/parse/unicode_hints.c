/* Names the character that makes a pasted line differ from the one it looks like. */
#include "job/parse/unicode_hints.h"

#include <errno.h>
#include <string.h>

enum look {
	LOOKS_BLANK,
	LOOKS_QUOTE,
	LOOKS_OTHER,
};

static const struct unicode_hint {
	const char *bytes, *name;
	enum look look;
} unicode_hints[] = {
	{ "\u00a0", "a no-break space", LOOKS_BLANK },
	{ "\u202f", "a no-break space", LOOKS_BLANK },
	{ "\u2009", "a thin space", LOOKS_BLANK },
	{ "\u3000", "a full-width space", LOOKS_BLANK },
	{ "\u200b", "a zero-width space", LOOKS_BLANK },
	{ "\ufeff", "a zero-width space", LOOKS_BLANK },
	{ "\u200e", "a direction mark", LOOKS_BLANK },
	{ "\u202a", "a direction mark", LOOKS_BLANK },
	{ "\u2018", "a curly quote", LOOKS_QUOTE },
	{ "\u2019", "a curly quote", LOOKS_QUOTE },
	{ "\u201c", "a curly quote", LOOKS_QUOTE },
	{ "\u201d", "a curly quote", LOOKS_QUOTE },
	{ "\u201e", "a curly quote", LOOKS_QUOTE },
	{ "\u2010", "a typographic dash", LOOKS_OTHER },
	{ "\u2011", "a typographic dash", LOOKS_OTHER },
	{ "\u2013", "a typographic dash", LOOKS_OTHER },
	{ "\u2014", "a typographic dash", LOOKS_OTHER },
	{ "\u2212", "a typographic dash", LOOKS_OTHER },
	/* The first two bytes of U+FF00 to U+FF7F. */
	{ "\xef\xbc", "a full-width character", LOOKS_OTHER },
	{ "\xef\xbd", "a full-width character", LOOKS_OTHER },
};

static int fail_on(const struct unicode_hint *found, struct error *err)
{
	return fail(
		err, EINVAL,
		"this holds %s, which is not ASCII and was perhaps pasted from a document; retype it",
		found->name);
}

int blame_unicode_hint(const char *text, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(unicode_hints); i++)
		if (strstr(text, unicode_hints[i].bytes))
			return fail_on(&unicode_hints[i], err);
	return -1;
}

int check_name_ends(const char *text, struct error *err)
{
	const struct unicode_hint *first = NULL, *last = NULL;
	const size_t length = strlen(text);

	for (const struct unicode_hint *l = unicode_hints;
	     l < unicode_hints + ARRAY_SIZE(unicode_hints); l++) {
		const size_t bytes = strlen(l->bytes);

		if (!strncmp(text, l->bytes, bytes))
			first = l;
		if (length >= bytes && !strcmp(text + length - bytes, l->bytes))
			last = l;
	}
	if (first && first->look == LOOKS_BLANK)
		return fail_on(first, err);
	if (last && (last->look == LOOKS_BLANK ||
		     (last->look == LOOKS_QUOTE && first && first->look == LOOKS_QUOTE)))
		return fail_on(last, err);
	return 0;
}
