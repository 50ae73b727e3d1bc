/* Tidies up and exits. */
#include "lib/fatal.h"

#include <stdio.h>
#include <unistd.h>

static __thread struct fatal_handler *innermost;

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
