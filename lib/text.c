/* Small operations on text that the parsers share. */
#include "lib/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/error.h"
#include "lib/random.h"

#define LONGEST_COMPARED 48

char *text_trim(char *text)
{
	size_t length;

	while (isspace((unsigned char)*text))
		text++;
	length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}

text_list text_split(struct pool *pool, const char *text, const char *separators)
{
	text_list parts = { 0 };
	int depth = 0;

	for (const char *at = text;; at++) {
		depth += (*at == '(') - (*at == ')');
		if (*at && (depth > 0 || !strchr(separators, *at)))
			continue;
		*vec_push(pool, &parts) = text_trim(pool_strndup(pool, text, (size_t)(at - text)));
		if (!*at)
			return parts;
		text = at + 1;
	}
}

char *text_join(struct pool *pool, const text_list *parts, const char *separator)
{
	size_t bytes = 1;
	char *text, *out;

	vec_for_each(part, parts)
		bytes += strlen(separator) + strlen(*part);
	out = text = pool_new(pool, char, bytes);
	vec_for_each(part, parts)
		out = stpcpy(stpcpy(out, part == parts->items ? "" : separator), *part);
	return text;
}

const char *text_replace(struct pool *pool, const char *text, const char *word, const char *with)
{
	size_t word_length = strlen(word), count = 0;
	const char *found;
	char *result, *out;

	for (found = text; (found = strcasestr(found, word)); found += word_length)
		count++;
	if (!count)
		return text;
	out = result = pool_new(pool, char, strlen(text) + count * strlen(with) + 1);
	for (; (found = strcasestr(text, word)); text = found + word_length)
		out = stpcpy(mempcpy(out, text, (size_t)(found - text)), with);
	stpcpy(out, text);
	return result;
}

/* Those from U+0080 to U+009F count too. */
size_t control_length(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;

	if (bytes[0] == 0xc2)
		return bytes[1] >= 0x80 && bytes[1] <= 0x9f ? 2 : 0;
	return iscntrl(bytes[0]) != 0;
}

char *text_make_printable(char *text)
{
	char *out = text;

	for (const char *in = text; *in;) {
		const size_t control = control_length(in);

		*out++ = (char)(control ? '_' : *in);
		in += control ? control : 1;
	}
	*out = '\0';
	return text;
}

const char *text_printable(struct pool *pool, const char *text)
{
	return text_make_printable(pool_strdup(pool, text));
}

void print_text_line(FILE *out, const char *format, ...)
{
	va_list args;
	char *line;
	int length;

	va_start(args, format);
	length = vasprintf(&line, format, args);
	va_end(args);
	if (length < 0)
		fatal(ENOMEM, "out of memory");
	fprintf(out, "%s\n", text_make_printable(line));
	free(line);
}

static bool continues_character(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

const char *text_head(struct pool *pool, const char *text, size_t most_bytes)
{
	if (strnlen(text, most_bytes + 1) <= most_bytes)
		return text;
	while (most_bytes && continues_character(text[most_bytes]))
		most_bytes--;
	return pool_printf(pool, "%.*s...", (int)most_bytes, text);
}

const char *text_tail(struct pool *pool, const char *text, size_t most_bytes)
{
	const size_t length = strlen(text);

	if (length <= most_bytes)
		return text;
	text += length - most_bytes;
	while (continues_character(*text))
		text++;
	return pool_printf(pool, "...%s", text);
}

bool text_has_word(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = list; length && (at = strstr(at, word)); at += length)
		if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

unsigned text_distance(const char *a, const char *b)
{
	unsigned cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
	size_t rows = strlen(a), columns = strlen(b);

	if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
		return UINT_MAX;
	for (unsigned i = 0; i <= rows; i++) {
		for (unsigned j = 0; j <= columns; j++) {
			uint64_t best = i + j;

			if (i && j)
				best = min_u64(min_u64(cost[i - 1][j], cost[i][j - 1]) + 1,
					       cost[i - 1][j - 1] +
						       !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = min_u64(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (unsigned)best;
		}
	}
	return cost[rows][columns];
}

uint64_t text_hash(const char *text)
{
	uint64_t hash = 0;

	for (; *text; text++)
		hash = (hash + (unsigned char)*text + 1) * GOLDEN_STEP;
	return mix64(hash);
}

void text_list_add(struct pool *pool, text_list *list, char *text)
{
	vec_for_each(known, list)
		if (!strcmp(*known, text))
			return;
	*vec_push(pool, list) = text;
}

size_t utf8_length(const char *string)
{
	static const uint32_t least_code[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *text = (const unsigned char *)string;
	size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
	uint32_t code = *text & (0x7fU >> length);

	if (*text < 0xc0 || *text >= 0xf8)
		return *text < 0x80;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3fU);
	}
	if (code < least_code[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}
