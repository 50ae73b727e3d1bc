/* Finds the name that a mistyped word stands for. */
#include "lib/spelling.h"

#include <ctype.h>
#include <string.h>

#include "lib/base.h"
#include "lib/text.h"

#define LONGEST_NAME 63

/* In lower case, and without the dashes and underscores that are easy to misplace. */
static void copy_letters(char *out, const char *name)
{
	for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
		if (name[i] != '-' && name[i] != '_')
			*out++ = (char)tolower((unsigned char)name[i]);
	*out = '\0';
}

/* These are one edit from a word of some name, and mean something else: usec is no slip for msec.
 */
static bool has_other_term(const char *typed, const char *name)
{
	static const char *const terms[] = { "max",  "clat", "slat",  "usec",
					     "nsec", "_sec", "state", "status" };

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		if (strcasestr(typed, terms[i]) && !strcasestr(name, terms[i]))
			return true;
	return false;
}

/* For words that are one edit apart. */
static bool is_slip(const char *typed, const char *name)
{
	const size_t length = strlen(typed);
	size_t at = 0;

	while (typed[at] && typed[at] == name[at])
		at++;
	if (length < 3)
		return false;
	if (!typed[at] || (name[at] && typed[at] == name[at + 1] && typed[at + 1] == name[at]))
		return true;
	/* Another first letter makes another word (async, bsize), as does any edit of a short one.
	 */
	return at && (length >= 5 || strlen(name) >= 5);
}

void spelling_consider(struct spelling *spelling, const char *name, const void *meaning)
{
	char typed[LONGEST_NAME + 1], letters[LONGEST_NAME + 1], best[LONGEST_NAME + 1];
	unsigned slips;

	copy_letters(typed, spelling->typed);
	copy_letters(letters, name);
	slips = text_distance(typed, letters);
	if (slips > 1 || strlen(spelling->typed) > LONGEST_NAME ||
	    (slips && (!is_slip(typed, letters) || has_other_term(spelling->typed, name))))
		return;
	if (!spelling->best || slips < spelling->slips) {
		*spelling = (struct spelling){
			.typed = spelling->typed, .best = name, .meaning = meaning, .slips = slips
		};
		return;
	}
	copy_letters(best, spelling->best);
	spelling->is_tied |= slips == spelling->slips && meaning != spelling->meaning &&
			     strcmp(best, letters) != 0;
}

const char *spelling_meant(const struct spelling *spelling)
{
	return spelling->is_tied ? NULL : spelling->best;
}
