/* Small operations on text that the parsers share. */
#ifndef BRIO_LIB_TEXT_H
#define BRIO_LIB_TEXT_H

#include <stdio.h>

#include "lib/pool.h"

typedef VEC(char *) text_list;

/* A word that an option takes. A list of them ends with a NULL word. */
struct choice {
	const char *word;
	unsigned value;
};

/* clang-format off */
#define CHOICES(...) .choices = (const struct choice[]){ __VA_ARGS__, { NULL, 0 } }
/* clang-format on */

/* Appends the text, unless an equal one is there. It searches the list, so that must be short. */
void text_list_add(struct pool *pool, text_list *list, char *text);

/* Cuts white space from both ends, in place. */
char *text_trim(char *text);

/* Splits at any of the separators that is outside parentheses. Keeps empty parts; trims all. */
text_list text_split(struct pool *pool, const char *text, const char *separators);

char *text_join(struct pool *pool, const text_list *parts, const char *separator);

/* Every occurrence of the word replaced, whatever its letter case. */
const char *text_replace(struct pool *pool, const char *text, const char *word, const char *with);

/* The bytes of the control character that starts here, which a terminal might obey; 0 if none does.
 */
size_t control_length(const char *text);

/* Each of these puts '_' for every such character: in place, in a copy, and in a printed line. */
char *text_make_printable(char *text);
const char *text_printable(struct pool *pool, const char *text);
__attribute__((format(printf, 2, 3))) void print_text_line(FILE *out, const char *format, ...);

/* The start or the end of a long text, in whole characters, with "..." for the rest. */
const char *text_head(struct pool *pool, const char *text, size_t most_bytes);
const char *text_tail(struct pool *pool, const char *text, size_t most_bytes);

/* Whether a list separated by spaces holds the word. */
bool text_has_word(const char *list, const char *word);

/* The insertions, deletions, changes and swaps that turn a into b, ignoring letter case. */
unsigned text_distance(const char *a, const char *b);

/* The bytes of the UTF-8 character that starts here, or 0 if there is no valid one. */
size_t utf8_length(const char *string);

uint64_t text_hash(const char *text);

#endif
