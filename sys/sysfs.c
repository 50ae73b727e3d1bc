/* Reads and writes the kernel's small text files. */
#include "sys/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/fatal.h"

#include "lib/text.h"

static FILE *open_in(const char *folder, const char *name, const char *mode)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return fopen(path, mode);
}

bool sysfs_line(const char *folder, const char *name, char *line, size_t size)
{
	FILE *file = open_in(folder, name, "re");
	bool got;

	if (!file)
		return false;
	got = fgets(line, (int)size, file);
	fclose(file);
	if (got)
		line[strcspn(line, "\n")] = '\0';
	return got;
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
