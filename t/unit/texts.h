/* Assertions on long texts, which show only the place that matters. */
#ifndef BRIO_T_UNIT_TEXTS_H
#define BRIO_T_UNIT_TEXTS_H

#include "t/unit/support.h"

#include "lib/pool.h"

static inline void require_part(const char *text, const char *part)
{
	require(strstr(text, part), "there is no \"%s\" in:\n%.900s", part, text);
}

static inline void require_same_text(const char *one, const char *other)
{
	size_t at = 0;

	while (one[at] && one[at] == other[at])
		at++;
	require(one[at] == other[at], "they differ:\n%.200s\n\n%.200s",
		one + sub_saturating(at, 100), other + sub_saturating(at, 100));
}

/* A deviation is saved with six decimals, so the last of them may differ once it is read. */
static inline const char *to_four_decimals(struct pool *own, const char *text)
{
	char *const copy = pool_strdup(own, text);

	for (char *at = copy; (at = strchr(at, '.')); at++)
		if (strspn(at + 1, "0123456789") == 6)
			at[5] = at[6] = '0';
	return copy;
}

#endif
