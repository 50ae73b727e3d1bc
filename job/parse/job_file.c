/* Reads job files: sections, settings, comments and includes. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "job/parse/script.h"
#include "job/parse/secrets.h"
#include "job/parse/unicode_hints.h"
#include "lib/text_file.h"
#include "sys/target.h"

#define DEEPEST_INCLUDE 32
#define MOST_INCLUDES 10000
/* That is 256 bytes for each of MAX_SETTINGS. */
#define MOST_ORIGINS_MIB 1024
#define LINE_NUMBER_BYTES sizeof("4294967295")

struct job_file {
	struct script *script;
	const char *path;
	const struct job_file *includer;
	unsigned depth;
	char *origin;	   /* of the current line; the next one overwrites it */
	char *line_number; /* the end of the origin */
	char *rest;	   /* the lines after this one */
	bool in_section;
	bool follows_secret;
	bool skipping; /* a job that --section did not name */
	struct error *err;
};

static int read_file(struct job_file *file);

static int expand(const struct job_file *file, const char **text)
{
	return expand_variables(file->script->pool, file->script->expansion, text, file->err);
}

static int keep_origin(const struct job_file *file, const char **origin)
{
	file->script->origin_bytes += strlen(file->origin);
	if (file->script->origin_bytes > MOST_ORIGINS_MIB * MIB)
		return fail(
			file->err, E2BIG,
			"the paths of job files may have at most %d MiB, and each counts again for every option and job in it; shorten %s",
			MOST_ORIGINS_MIB, file->path);
	*origin = pool_strdup(file->script->pool, file->origin);
	return 0;
}

/* A comment starts at ; or #, unless that is inside a pair of quotes. Returns the mark if it stood
 * inside a word. */
static const char *cut_comment(char *line)
{
	for (char *at = line; *(at += strcspn(at, ";#\"'")); at++) {
		bool opens =
			*at == '"' || (*at == '\'' && at > line && !isalpha((unsigned char)at[-1]));
		char *close = opens ? strchr(at + 1, *at) : NULL;

		if (*at == ';' || *at == '#') {
			const bool is_inside = at > line && !isspace((unsigned char)at[-1]) &&
					       at[1] && !isspace((unsigned char)at[1]);
			const char *mark = *at == '#' ? "#" : ";";

			*at = '\0';
			return is_inside ? mark : NULL;
		}
		at = close ? close : at;
	}
	return NULL;
}

/* As in fio, [global-2] and [globals] are global too. So is [Global-2], but not [GlobalScan]. */
static bool is_global_title(const char *title)
{
	const size_t length = strlen("global");

	return !strncmp(title, "global", length) ||
	       (!strncasecmp(title, "global", length) && !isalpha((unsigned char)title[length]));
}

static int read_title(struct job_file *file, char *line)
{
	char *close = strchr(line, ']'), *comment = close ? strpbrk(close, ";#") : NULL;
	const char *title, *origin;

	if (comment)
		*comment = '\0';
	line = text_trim(line);
	close = line + strlen(line) - 1;
	if (*close != ']') {
		if (!check_name_ends(line, file->err))
			error_format(file->err, EINVAL, "'%.200s' does not end with ]", line);
		return fail_within(file->err, "%s: ", file->origin);
	}
	*close = '\0';
	title = text_trim(line + 1);
	if (expand(file, &title) || check_name_ends(title, file->err))
		return fail_within(file->err, "%s: ", file->origin);
	if (!*title)
		return fail(file->err, EINVAL, "%s: the section has no name", file->origin);
	file->skipping = !is_global_title(title) && file->script->wanted.list.count &&
			 !note_find(&file->script->wanted, title);
	if (is_global_title(title))
		script_begin_global(file->script);
	else if (!file->skipping && (keep_origin(file, &origin) ||
				     script_begin_job(file->script, title, origin, file->err)))
		return -1;
	file->script->titles_read++;
	file->in_section = true;
	return 0;
}

/* Recursion is bounded by DEEPEST_INCLUDE. */
static int read_include(struct job_file *file, const char *name)
{
	const char *slash = strrchr(file->path, '/');
	struct job_file inner = *file;

	name = without_quotes(file->script->pool, name);
	if (expand(file, &name) || check_name_ends(name, file->err))
		return fail_within(file->err, "%s: ", file->origin);
	inner.includer = file;
	inner.depth++;
	inner.path = name;
	if (slash && *name != '/')
		inner.path = pool_printf(file->script->pool, "%.*s/%s", (int)(slash - file->path),
					 file->path, name);
	for (const struct job_file *outer = file; outer; outer = outer->includer)
		if (is_same_file(outer->path, inner.path))
			return fail(file->err, ELOOP, "%s: the include of %s is circular",
				    file->origin, inner.path);
	if (inner.depth > DEEPEST_INCLUDE)
		return fail(file->err, ELOOP, "%s: includes may nest at most %d deep", file->origin,
			    DEEPEST_INCLUDE);
	if (++file->script->include_count > MOST_INCLUDES)
		return fail(file->err, E2BIG, "%s: a run may follow at most %d includes",
			    file->origin, MOST_INCLUDES);
	if (read_file(&inner))
		return fail_within(file->err, "%s: ", file->origin);
	file->in_section = inner.in_section;
	file->skipping = inner.skipping;
	return 0;
}

/* Loads the external engines that later lines name, to see whether the option is theirs. */
static bool precedes_its_engine(const struct job_file *file, const char *name)
{
	struct pool *pool = file->script->pool;
	struct setting setting;
	struct error ignored;

	for (char *rest = pool_strdup(pool, file->rest); *rest && !option_find(name);) {
		const text_list words = text_split(pool, text_file_next_line(&rest), "=;#");

		if (words.count > 1 && !strcasecmp(words.items[0], "ioengine"))
			setting_make(pool, file->script->expansion, option_find("ioengine"),
				     words.items[1], file->origin, &setting, &ignored);
	}
	return option_find(name);
}

static int read_setting(struct job_file *file, char *line)
{
	char *equals = strchr(line, '=');
	const struct option_row *row;
	const char *name, *origin;

	if (equals)
		*equals = '\0';
	name = text_trim(line);
	/* A variable may stand for a whole line, or for none. */
	if (strstr(name, "${")) {
		if (expand(file, &name))
			return fail_within(file->err, "%s: ", file->origin);
		name = line = text_trim(pool_strdup(file->script->pool, name));
		if (!equals && !*name)
			return 0;
		if (!equals && (equals = strchr(line, '=')))
			*equals = '\0';
	}
	row = option_find(name);
	if (!row && precedes_its_engine(file, name))
		return fail(
			file->err, EINVAL,
			"%s: %s is an option of an external engine; move it below that ioengine= line",
			file->origin, name);
	if (!row && file->follows_secret && (!equals || !equals[strspn(equals + 1, "=") + 1]))
		return fail(
			file->err, EINVAL,
			"%s: unknown option; if this is the rest of the secret above, join the lines",
			file->origin);
	file->follows_secret = option_is_secret(row);
	if (!row) {
		option_unknown(name, NULL, file->err);
		return fail_within(file->err, "%s: ", file->origin);
	}
	if (!file->in_section)
		return fail(
			file->err, EINVAL,
			"%s: %s stands before any section; put [global] or [a job's name] above it",
			file->origin, name);
	if (keep_origin(file, &origin))
		return -1;
	return script_set(file->script, row, equals ? text_trim(equals + 1) : NULL, origin,
			  file->err);
}

static bool is_secret(const struct job_file *file, const char *line)
{
	return option_is_secret(
		option_find(pool_strndup(file->script->pool, line, strcspn(line, " \t="))));
}

static int read_line(struct job_file *file, char *line, unsigned number)
{
	const char *mark;

	line = text_trim(line);
	mark = *line == '[' ? NULL : cut_comment(line);
	if (!*line)
		return 0;
	snprintf(file->line_number, LINE_NUMBER_BYTES, "%u", number);
	if (!is_secret(file, line) &&
	    check_sets_no_secret(line + strcspn(line, " \t=]"), file->err))
		return fail_within(file->err, "%s: ", file->origin);
	if (*line == '[')
		return read_title(file, line);
	if (file->skipping)
		return 0;
	/* Cut short, the path could name another file, which the job would then overwrite. */
	if (mark && (!strncasecmp(line, "filename", 8) || !strncasecmp(line, "directory", 9)))
		return fail(
			file->err, EINVAL,
			"%s: %s%s: is the %s part of the path, or a comment? Quote the path, or put a space before the comment",
			file->origin, line, mark, mark);
	if (mark && is_secret(file, line))
		return fail(
			file->err, EINVAL,
			"%s: is the %s part of the secret, or a comment? Quote the value, or put a space before the comment",
			file->origin, mark);
	if (!strncasecmp(line, "include", 7) && line[7 + strspn(line + 7, " \t")] == '=')
		return fail(file->err, EINVAL, "%s: write 'include PATH', with no =", file->origin);
	if (!strncasecmp(line, "include", 7) && isblank((unsigned char)line[7]))
		return read_include(file, text_trim(line + 7));
	return read_setting(file, line);
}

static int read_lines(struct job_file *file, char *text)
{
	file->origin =
		pool_new(file->script->pool, char, strlen(file->path) + 1 + LINE_NUMBER_BYTES);
	file->line_number = stpcpy(stpcpy(file->origin, file->path), ":");
	file->rest = text;
	for (unsigned number = 1; *file->rest; number++)
		if (read_line(file, text_file_next_line(&file->rest), number))
			return -1;
	return 0;
}

static int read_file(struct job_file *file)
{
	struct script *script = file->script;
	struct pool *pool = script->pool;
	const char *sent = note_find(&script->expansion->files, file->path);
	const bool is_stdin = !file->includer && !strcmp(file->path, "-");
	struct target target;
	struct error ignored;
	char *text;

	if (sent)
		text = pool_strdup(pool, sent);
	else if (text_file_read(pool, "job file", is_stdin ? NULL : file->path, &script->read_bytes,
				&text, file->err))
		return -1;
	/* This keeps reports, logs and traces from overwriting the file. */
	if (!target_probe(file->includer ? file->path : input_path(file->path), &target,
			  &ignored) &&
	    (target.inode || target.kind == TARGET_BLOCK_DEVICE))
		table_add(&script->file_identities, pool, target_key(pool, &target));
	*vec_push(pool, &script->files) =
		(struct noted_text){ pool_strdup(pool, file->path), pool_strdup(pool, text) };
	return read_lines(file, text);
}

int script_read_text(struct script *script, const char *name, char *text, struct error *err)
{
	struct job_file file = { .script = script, .path = name, .err = err };

	return read_lines(&file, text);
}

int script_read_file(struct script *script, const char *path, struct error *err)
{
	struct job_file file = { .script = script, .path = path, .err = err };
	const setting_list outer_globals = script->globals;

	vec_unshare(script->pool, &script->globals);
	if (read_file(&file))
		return -1;
	script->globals = outer_globals;
	return 0;
}
