/* The way out for a failure that no caller can be told of, such as a pool that cannot grow. */
#ifndef BRIO_LIB_FATAL_H
#define BRIO_LIB_FATAL_H

#include "lib/error.h"

/* What a thread must do first. It may not allocate, and need not return. */
struct fatal_handler {
	void (*run)(void *context, const struct error *err);
	void *context;
	struct fatal_handler *outer;
};

/* Each thread has a stack of them. */
void fatal_push(struct fatal_handler *handler);
void fatal_pop(void);

/* Runs this thread's handlers, innermost first, then prints the text and exits with 1. */
_Noreturn void fatal(int code, const char *text);

#endif
