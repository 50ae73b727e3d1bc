/* Builds the text of an error. It is one line, and holds no control character of a name in it. */
#include "lib/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "lib/text.h"

static __thread struct fatal_handler *innermost;

static void append(struct error *err, const char *text)
{
	size_t used = strlen(err->text);
	size_t length = strnlen(text, sizeof(err->text) - 1 - used);

	memcpy(err->text + used, text, length);
	err->text[used + length] = '\0';
}

void error_format(struct error *err, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	text_make_printable(err->text);
	err->code = code;
}

void error_format_errno(struct error *err, int code, const char *format, ...)
{
	char words[128];
	va_list args;

	/* Leave room for the cause, however long a path is. */
	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text) - sizeof(words), format, args);
	va_end(args);
	text_make_printable(err->text);
	append(err, ": ");
	append(err, strerror_r(code, words, sizeof(words)));
	if (code == EMFILE)
		append(err, " (see the limit on open files, ulimit -n)");
	if (code == EFBIG)
		append(err, " (see the limit on file size, ulimit -f)");
	err->code = code;
}

void error_prepend(struct error *err, const char *format, ...)
{
	struct error inner = *err;
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text) / 2, format, args);
	va_end(args);
	text_make_printable(err->text);
	append(err, inner.text);
}

void error_add_cause(struct error *err, const char *cause)
{
	if (!cause)
		return;
	append(err, " (");
	append(err, cause);
	append(err, ")");
	text_make_printable(err->text);
}

void fatal_push(struct fatal_handler *handler)
{
	handler->outer = innermost;
	innermost = handler;
}

void fatal_pop(void)
{
	innermost = innermost->outer;
}

void fatal(int code, const char *text)
{
	struct error err;

	error_format(&err, code, "%s", text);
	while (innermost) {
		const struct fatal_handler *handler = innermost;

		fatal_pop();
		handler->run(handler->context, &err);
	}
	fprintf(stderr, "brio: %s\n", text);
	_exit(1);
}
