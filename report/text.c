/* Users' text, printed so that it stays text in each format. */
#include "report/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/text.h"

#define REPLACEMENT "\xef\xbf\xbd"

static void print_without(FILE *out, const char *text, char separator)
{
	for (; *text; text += max_u64(control_length(text), 1))
		fputc(control_length(text) || *text == separator ? '_' : *text, out);
}

void print_line_text(FILE *out, const char *text)
{
	print_without(out, text, '\n');
}

void print_terse_field(FILE *out, const char *text)
{
	fputc(';', out);
	print_without(out, text, ';');
}

/* Each of the special characters is printed by "escape". XML has no U+FFFE or U+FFFF. */
static void print_escaped(FILE *out, const char *text, const char *specials,
			  void (*escape)(FILE *out, const char *special))
{
	while (*text) {
		size_t length = utf8_length(text);

		if (!length || control_length(text) || !strncmp(text, "\xef\xbf\xbe", 3) ||
		    !strncmp(text, "\xef\xbf\xbf", 3))
			fputs(REPLACEMENT, out);
		else if (strchr(specials, *text))
			escape(out, text);
		else
			fwrite(text, 1, length, out);
		text += length ? length : 1;
	}
}

static void as_entity(FILE *out, const char *special)
{
	const char *name = *special == '<'   ? "lt"
			   : *special == '>' ? "gt"
			   : *special == '&' ? "amp"
			   : *special == '"' ? "quot"
					     : NULL;

	if (name)
		fprintf(out, "&%s;", name);
	else
		fprintf(out, "&#%d;", *special);
}

void print_markup_text(FILE *out, const char *text)
{
	print_escaped(out, text, "<>&\"'", as_entity);
}

/* Forges find mentions and references after they have undone escapes, so a joiner parts those. */
static void as_markdown(FILE *out, const char *special)
{
	if (strchr("<>&", *special))
		as_entity(out, special);
	else if (!strncmp(special, ": ", 2))
		fputc(':', out);
	else
		fprintf(out, "\\%c%s", *special, strchr("@#", *special) ? "&#8288;" : "");
}

void print_markdown_text(FILE *out, const char *text)
{
	print_escaped(out, text, "<>&\\`*_[]|~$!@#:", as_markdown);
}

static void doubled(FILE *out, const char *special)
{
	fprintf(out, "%c%c", *special, *special);
}

void print_csv_text(FILE *out, const char *text)
{
	const char first = text[strspn(text, " ")];
	const bool is_formula = first && strchr("=+-@", first);
	const char *quote = is_formula || strpbrk(text, ",;\"") ? "\"" : "";

	fprintf(out, "%s%s", quote, is_formula ? "'" : "");
	print_escaped(out, text, "\"", doubled);
	fputs(quote, out);
}
