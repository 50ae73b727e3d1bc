/* Parses the lines that strace prints. */
#include "record/strace_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static char *after(char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool take_digits(char **text, char follower, uint64_t *value)
{
	if (!isdigit((unsigned char)**text))
		return false;
	*value = strtoull(*text, text, 10);
	return *(*text)++ == follower;
}

/* Cuts " <unfinished ...>" or " <pid changed to 12 ...>" from the end. A path has no bare '<'. */
static bool cut_unfinished(char *text)
{
	char *mark = strrchr(text, '<');

	if (!mark || !(after(mark, "<unfinished ") || after(mark, "<pid changed ")) ||
	    strcmp(text + strlen(text) - strlen("...>"), "...>") != 0)
		return false;
	*mark = '\0';
	return true;
}

bool strace_line_parse(char *text, struct strace_line *line)
{
	uint64_t seconds, micros;
	char *rest;

	if (!take_digits(&text, ' ', &line->pid))
		return false;
	text += strspn(text, " ");
	if (!take_digits(&text, '.', &seconds) || !take_digits(&text, ' ', &micros))
		return false;
	line->time_us = seconds * 1000000 + micros;
	line->text = text;
	if ((rest = after(text, "+++ superseded by execve in pid "))) {
		line->kind = LINE_SUPERSEDED;
		line->text = rest;
	} else if (after(text, "+++ ")) {
		line->kind = LINE_EXIT;
		line->text = (rest = after(text, "+++ exited with ")) ? rest : strchr(text, '\0');
	} else if (after(text, "--- ")) {
		line->kind = LINE_SIGNAL;
	} else if (after(text, "<... ") && (rest = strchr(text, '>'))) {
		line->kind = LINE_RESUMED;
		line->text = rest + 1;
	} else {
		line->kind = cut_unfinished(text) ? LINE_UNFINISHED : LINE_CALL;
	}
	return true;
}

/* The closing character, or the end of the text. */
static char *end_of_quoted(char *text, char closer)
{
	for (text++; *text && *text != closer; text++)
		text += *text == '\\' && text[1];
	return text;
}

/* The comma or parenthesis that follows the argument, or the end of the text. */
static char *end_of_argument(char *text)
{
	for (size_t depth = 0; *text; text += *text != '\0') {
		if (*text == '"')
			text = end_of_quoted(text, '"');
		else if (*text == '<' && text[1] == '/')
			text = end_of_quoted(text, '>');
		else if (!depth && (*text == ',' || *text == ')'))
			break;
		else if (*text == '(' || *text == '[' || *text == '{')
			depth++;
		else if (depth && (*text == ')' || *text == ']' || *text == '}'))
			depth--;
	}
	return text;
}

bool call_parse(char *text, struct call *call)
{
	char *end = strchr(text, '('), separator = ',';

	if (!end)
		return false;
	*call = (struct call){ .name = text };
	*end = '\0';
	for (size_t i = 0; i < CALL_ARGUMENTS; i++)
		call->arguments[i] = end;
	for (size_t i = 0; separator == ','; i++) {
		text = end + 1 + strspn(end + 1, " ");
		end = end_of_argument(text);
		separator = *end;
		*end = '\0';
		if (i < CALL_ARGUMENTS)
			call->arguments[i] = text;
	}
	if (!separator)
		return true;
	text = after(end + 1 + strspn(end + 1, " "), "= ");
	if (text && isdigit((unsigned char)*text))
		call->result = text;
	return text;
}

int64_t argument_number(const char *argument)
{
	return (int64_t)strtoull(argument + (*argument == '['), NULL, 0);
}

int64_t argument_flags(const char *argument)
{
	const char *flags = strstr(argument, "flags=");

	return flags ? argument_number(flags + strlen("flags=")) : 0;
}

/* In another PID namespace, a comment gives strace's number. */
uint64_t result_pid(const char *result)
{
	const char *comment = strstr(result, "/* ");

	return (uint64_t)argument_number(comment ? comment + strlen("/* ") : result);
}

static char *unescape(char *text, char closer)
{
	static const char letters[] = "fnrtv", controls[] = "\f\n\r\t\v";
	char *out = text;

	*end_of_quoted(text, closer) = '\0';
	for (const char *in = text + 1; *in;) {
		unsigned value = 0, digits = 0;

		if (*in != '\\' || !in[1]) {
			*out++ = *in++;
			continue;
		}
		for (in++; digits < 3 && *in >= '0' && *in <= '7'; digits++)
			value = value * 8 + (unsigned)(*in++ - '0');
		if (!digits) {
			const char *letter = strchr(letters, *in);

			value = (unsigned char)(letter ? controls[letter - letters] : *in);
			in++;
		}
		*out++ = (char)value;
	}
	*out = '\0';
	return text;
}

char *argument_string(char *argument)
{
	return *argument == '"' ? unescape(argument, '"') : NULL;
}

char *argument_path(char *descriptor)
{
	char *path = descriptor + strspn(descriptor, "-" DIGITS);

	return after(path, "</") ? unescape(path, '>') : NULL;
}

bool argument_is_deleted(const char *descriptor)
{
	return strstr(descriptor, ">(deleted)");
}
