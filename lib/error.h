/*
 * Errors as values. A function that can fail takes a struct error and returns 0 or -1;
 * callers add their context on the way up, and the top prints it.
 */
#ifndef BRIO_LIB_ERROR_H
#define BRIO_LIB_ERROR_H

#include "lib/base.h"

/* Holds no pointer, so a worker can leave one in shared memory. */
struct error {
	int code; /* an errno value; 0 while nothing has failed */
	char text[1020];
};

void error_format(struct error *err, int code, const char *format, ...) PRINTF_LIKE(3, 4);
void error_format_errno(struct error *err, int code, const char *format, ...) PRINTF_LIKE(3, 4);
void error_prepend(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends the words in parentheses, unless they are NULL. */
void error_add_cause(struct error *err, const char *cause);

/* Each of these is an expression worth -1, so that it can follow "return". */
#define fail(err, code, ...) (error_format(err, code, __VA_ARGS__), -1)
/* Appends ": " and the system's words for the code, and the limit behind EMFILE or EFBIG. */
#define fail_errno(err, code, ...) (error_format_errno(err, code, __VA_ARGS__), -1)
/* Puts context before the text of an error that is already set. */
#define fail_within(err, ...) (error_prepend(err, __VA_ARGS__), -1)

/* What a thread must do before fatal() exits. It may not allocate, and need not return. */
struct fatal_handler {
	void (*run)(void *context, const struct error *err);
	void *context;
	struct fatal_handler *outer;
};

/* Each thread has a stack of them. */
void fatal_push(struct fatal_handler *handler);
void fatal_pop(void);

/*
 * For a failure that no caller can be told of, such as a pool that cannot grow. Runs this thread's
 * handlers, innermost first, then prints the text and exits with 1.
 */
_Noreturn void fatal(int code, const char *text);

#endif
