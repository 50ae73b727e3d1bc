/* The mount table, from /proc. */
#include "sys/mounts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "lib/text.h"

/* The kernel writes these four in octal. */
static const char *unescaped(struct pool *pool, const char *field)
{
	field = text_replace(pool, field, "\\040", " ");
	field = text_replace(pool, field, "\\011", "\t");
	field = text_replace(pool, field, "\\012", "\n");
	return pool_strdup(pool, text_replace(pool, field, "\\134", "\\"));
}

/* ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAGS...] - TYPE SOURCE MORE_OPTIONS */
static void add_mount(struct pool *pool, char *line, mount_list *mounts)
{
	char *tail = strstr(line, " - "), *fields[9] = { 0 }, *colon;
	unsigned long major_number;

	if (!tail)
		return;
	tail += strlen(" - ");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(i < 6 ? &line : &tail, " \n");
	if (!fields[5] || !fields[8])
		return;
	major_number = strtoul(fields[2], &colon, 10);
	*vec_push(pool, mounts) = (struct mount){
		.id = strtoul(fields[0], NULL, 10),
		.device = makedev(major_number, strtoul(colon + 1, NULL, 10)),
		.point = unescaped(pool, fields[4]),
		.type = pool_strdup(pool, fields[6]),
		.source = unescaped(pool, fields[7]),
		/* The second list begins with rw or ro again. */
		.options =
			pool_printf(pool, "%s%s", fields[5], fields[8] + strcspn(fields[8], ",")),
	};
}

mount_list mounts_read(struct pool *pool)
{
	FILE *table = fopen("/proc/self/mountinfo", "re");
	mount_list mounts = { 0 };
	char *line = NULL;
	size_t room = 0;

	while (table && getline(&line, &room, table) > 0)
		add_mount(pool, line, &mounts);
	free(line);
	if (table)
		fclose(table);
	return mounts;
}
