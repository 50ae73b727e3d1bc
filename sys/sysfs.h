/* Reads and writes the kernel's small text files. */
#ifndef BRIO_SYS_SYSFS_H
#define BRIO_SYS_SYSFS_H

#include <sys/types.h>

#include "lib/text.h"

/* The first line of folder/name, without its line end. False if it cannot be read. */
bool sysfs_line(const char *folder, const char *name, char *line, size_t size);

/* The number that starts that line, or 0. */
uint64_t sysfs_number(const char *folder, const char *name);

/* Reads MAJOR:MINOR. */
dev_t parse_device_number(const char *text);

/* The value on the first line of the form "key : value". */
bool sysfs_field(const char *folder, const char *name, const char *key, char *value, size_t size);

/* The paths of what a folder holds, in order. glob() would do, but can crash if memory runs out. */
text_list sysfs_list(struct pool *pool, const char *folder);

struct mapping_bytes {
	uint64_t present, dirty, transparent_huge;
};

/* Of this process's mapping that holds the address. Zeros if /proc does not say. */
struct mapping_bytes mapping_bytes_at(const void *address);

/* Writes a setting to a file that exists. Returns 0 or an errno. */
int sysfs_write(const char *folder, const char *name, const char *text);

#endif
