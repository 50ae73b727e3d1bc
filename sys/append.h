/* Appending to a log or a trace, so that a full disk leaves no half of a record at its end. */
#ifndef BRIO_SYS_APPEND_H
#define BRIO_SYS_APPEND_H

#include "lib/base.h"

/* The data is lines of text, or else one record. Returns 0 or an errno. */
int append_records(int fd, const char *data, size_t bytes, bool is_text);

#endif
