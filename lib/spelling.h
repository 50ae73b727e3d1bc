/*
 * Finds the name that a mistyped word stands for. Names that are two edits apart are often
 * opposites, such as buffered and unbuffered, so only one slip is allowed, and in doubt there is no
 * answer.
 */
#ifndef BRIO_LIB_SPELLING_H
#define BRIO_LIB_SPELLING_H

#include <stdbool.h>

/* Set "typed", consider each known name, and ask what was meant. */
struct spelling {
	const char *typed;
	const char *best;
	const void *meaning;
	unsigned slips;
	bool is_tied;
};

/* A name and its alias share a meaning: any pointer that stands for both. */
void spelling_consider(struct spelling *spelling, const char *name, const void *meaning);

/* NULL if no name is near, or if two with different meanings are equally near. */
const char *spelling_meant(const struct spelling *spelling);

#endif
