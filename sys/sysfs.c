/* Reads and writes the kernel's small text files. */
#include "sys/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "lib/error.h"

static FILE *open_in(const char *folder, const char *name, const char *mode)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return fopen(path, mode);
}

bool sysfs_line(const char *folder, const char *name, char *line, size_t size)
{
	FILE *file = open_in(folder, name, "re");
	const bool got = file && fgets(line, (int)size, file);

	if (file)
		fclose(file);
	if (got)
		line[strcspn(line, "\n")] = '\0';
	return got;
}

uint64_t sysfs_number(const char *folder, const char *name)
{
	char line[32];

	return sysfs_line(folder, name, line, sizeof(line)) ? strtoull(line, NULL, 10) : 0;
}

dev_t parse_device_number(const char *text)
{
	char *colon;
	const unsigned long major_number = strtoul(text, &colon, 10);

	return makedev(major_number, strtoul(colon + 1, NULL, 10));
}

bool sysfs_field(const char *folder, const char *name, const char *key, char *value, size_t size)
{
	FILE *file = open_in(folder, name, "re");
	char line[512], *colon = NULL;

	while (file && !colon && fgets(line, sizeof(line), file))
		colon = strncmp(line, key, strlen(key)) ? NULL : strchr(line, ':');
	if (file)
		fclose(file);
	if (colon)
		snprintf(value, size, "%s", text_trim(colon + 1));
	return colon;
}

/* 0 if the line has another label. */
static uint64_t bytes_after(const char *label, const char *line)
{
	return strncmp(line, label, strlen(label)) ? 0
						   : strtoull(line + strlen(label), NULL, 10) * KIB;
}

struct mapping_bytes mapping_bytes_at(const void *address)
{
	FILE *maps = fopen("/proc/self/smaps", "re");
	struct mapping_bytes bytes = { 0 };
	bool found = false;
	char line[512], *end;

	if (!maps)
		return bytes;
	while (!found && fgets(line, sizeof(line), maps))
		found = strtoul(line, &end, 16) <= (uintptr_t)address && *end == '-' &&
			(uintptr_t)address < strtoul(end + 1, NULL, 16);
	while (fgets(line, sizeof(line), maps) && strncmp(line, "VmFlags:", 8) != 0) {
		bytes.present += bytes_after("Rss:", line);
		bytes.dirty +=
			bytes_after("Shared_Dirty:", line) + bytes_after("Private_Dirty:", line);
		bytes.transparent_huge += bytes_after("AnonHugePages:", line);
	}
	fclose(maps);
	return bytes;
}

int sysfs_write(const char *folder, const char *name, const char *text)
{
	FILE *file = open_in(folder, name, "r+e");

	if (!file)
		return errno;
	fputs(text, file);
	return fclose(file) ? errno : 0;
}

text_list sysfs_list(struct pool *pool, const char *folder)
{
	text_list paths = { 0 };
	struct dirent **entries = NULL;
	const int count = scandir(folder, &entries, NULL, alphasort);

	/* An empty list would let the guard take storage that is in use for idle. */
	if (count < 0 && errno == ENOMEM)
		fatal(ENOMEM, "out of memory");
	for (int i = 0; i < count; i++) {
		if (*entries[i]->d_name != '.')
			*vec_push(pool, &paths) =
				pool_printf(pool, "%s/%s", folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return paths;
}
