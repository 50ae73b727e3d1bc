/* The punctuation that documents and web pages put in place of ASCII's. */
#ifndef BRIO_JOB_PARSE_UNICODE_HINTS_H
#define BRIO_JOB_PARSE_UNICODE_HINTS_H

#include "lib/error.h"

/* For a text that was refused. If it holds a similar character, that becomes the cause. Returns -1.
 */
int blame_unicode_hint(const char *text, struct error *err);

/*
 * For a name or a path, which may hold any character. Fails if it has an unseen character at
 * either end, or stands in curly quotes.
 */
int check_name_ends(const char *text, struct error *err);

#endif
