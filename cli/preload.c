/* Looks ahead in the command line for external engines. */
#include "cli/preload.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "job/parse/script.h"

/* A pipe can be read only once. */
static bool can_be_read_again(const struct expansion *expansion, const char *path)
{
	struct stat status;

	return note_find(&expansion->files, path) ||
	       (*path != '-' && !stat(path, &status) && S_ISREG(status.st_mode));
}

/* As in --ioengine=PATH, --ioengine PATH, --a ioengine=PATH and --sweep=ioengine=PATH,PATH. */
static const char *engines_in(char **argument)
{
	const char *name = strstr(*argument, "ioengine=");

	if (name)
		return name + strlen("ioengine=");
	return strcmp(*argument, "--ioengine") ? NULL : argument[1];
}

bool preload_engines(struct pool *pool, struct expansion *expansion, char **arguments,
		     struct error *err)
{
	const size_t rows_before = option_row_count;
	struct setting setting;

	for (char **argument = arguments; *argument; argument++) {
		struct script script = { .pool = pool, .expansion = expansion };
		const text_list engines = text_split(pool, engines_in(argument) ?: "", ",");
		struct error failure = { 0 };

		vec_for_each(engine, &engines)
			setting_make(pool, expansion, option_find("ioengine"), *engine,
				     COMMAND_LINE, &setting, &failure);
		if (can_be_read_again(expansion, *argument))
			script_read_file(&script, *argument, &failure);
		if (failure.code == ENOEXEC) {
			*err = failure;
			return false;
		}
	}
	return option_row_count > rows_before;
}
