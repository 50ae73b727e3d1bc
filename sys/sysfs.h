/* Reads and writes the kernel's small text files. */
#ifndef BRIO_SYS_SYSFS_H
#define BRIO_SYS_SYSFS_H

#include "lib/text.h"

/* The first line of folder/name, without its line end. False if it cannot be read. */
bool sysfs_line(const char *folder, const char *name, char *line, size_t size);

/* The value on the first line of the form "key : value". */
bool sysfs_field(const char *folder, const char *name, const char *key, char *value, size_t size);

/* The paths of what a folder holds, in order. glob() would do, but can crash if memory runs out. */
text_list sysfs_list(struct pool *pool, const char *folder);

/* Writes a setting to a file that exists. Returns 0 or an errno. */
int sysfs_write(const char *folder, const char *name, const char *text);

#endif
