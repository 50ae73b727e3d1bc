/* Users' text in the reports that are read by line and by field. */
#include "report/text.h"

#include <ctype.h>

static void print_without(FILE *out, const char *text, char separator)
{
	for (; *text; text++)
		fputc(iscntrl((unsigned char)*text) || *text == separator ? '_' : *text, out);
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
