/* What --help, --cmdhelp, --enghelp and --showcmd print, all from the tables. */
#include "cli/help.h"

#include <inttypes.h>
#include <string.h>

#include "engines/loader.h"
#include "job/parse/command.h"
#include "job/parse/values.h"
#include "lib/version.h"

static void print_summary(FILE *out, const struct option_row *row)
{
	if (row->refusal)
		fprintf(out, "Not supported: %s\n", row->refusal);
	else if (row->needless)
		fprintf(out, "%s (no effect: %s)\n", row->help, row->needless);
	else
		fprintf(out, "%s\n", row->help);
}

static const char *placeholder(const struct option_row *row)
{
	if (row->type == &free_text_value)
		return "=NAME";
	if (row->type->need != VALUE_REQUIRED)
		return "";
	return row->unit_ns ? "=TIME" : row->type == &number_value ? "=N" : "=VALUE";
}

void help_usage(FILE *out)
{
	fputs(BRIO_VERSION
	      "\n"
	      "Usage: brio [flags] [job options] JOB_FILE...\n"
	      "       brio [flags] --name=NAME [job options] [--name=NAME ...]\n"
	      "       brio quick [DIR]              a first look at a disk, in about 30 s\n"
	      "       brio quick DEVICE             the same, only reading a block device\n"
	      "       brio quick --files [DIR]      a first look at small files, in files a second\n"
	      "       brio check PROFILE [DIR]      fit or not: etcd, etcd-heavy, postgres, vm or a job file\n"
	      "       brio peak TARGET              the most that a folder, file or device can do, in about 1 min\n"
	      "       brio qualify DEVICE           an SSD's steady-state data sheet; destroys its data\n"
	      "       brio compare BASE NEW         two job files, or two saved results\n"
	      "       brio trend DIR                when the figures of saved results changed\n"
	      "       brio report RESULT.json...    saved results as a table, or with --html\n"
	      "       brio record --output=TRACE -- COMMAND...   a program's I/O, as a trace for read_iolog\n\n"
	      "A storage benchmark that runs fio's jobs. For example:\n"
	      "  brio --name=test --size=256m --rw=randread --direct=1 --runtime=10\n\n",
	      out);
	for (const struct option_row *row = flag_rows; row < flag_rows + flag_row_count; row++) {
		if (row->refusal)
			continue;
		fprintf(out, "  --%s%-*s ", row->name, 22 - (int)strlen(row->name),
			placeholder(row));
		print_summary(out, row);
	}
}

static void print_line(FILE *out, const struct option_row *row)
{
	fprintf(out, "%-26s : ", row->name);
	print_summary(out, row);
}

static void print_details(FILE *out, const struct option_row *row)
{
	fprintf(out, "%20s: ", row->name);
	print_summary(out, row);
	if (row->alias)
		fprintf(out, "%20s: %s\n", "alias", row->alias);
	if (row->refusal)
		return;
	fprintf(out, "%20s: %s\n", "type", row->type->description);
	if (row->unit_ns)
		fprintf(out, "%20s: %s\n", "bare numbers",
			row->unit_ns == NS_PER_SEC  ? "seconds"
			: row->unit_ns == NS_PER_MS ? "milliseconds"
						    : "microseconds");
	if (row->fallback)
		fprintf(out, "%20s: %s\n", "default", row->fallback);
	if (row->max)
		fprintf(out, "%20s: min=%" PRId64 ", max=%" PRIu64 "\n", "range", row->min,
			row->max);
	if (row->engines)
		fprintf(out, "%20s: %s\n", "engines", row->engines);
	for (const struct choice *choice = row->choices; choice && choice->word; choice++)
		fprintf(out, "%20s: %s\n", choice == row->choices ? "valid values" : "",
			choice->word);
}

int help_option(FILE *out, const char *name, struct error *err)
{
	const struct option_row *row = option_find(name);

	if (row) {
		print_details(out, row);
		return 0;
	}
	if (*name && strcmp(name, "all") != 0)
		return option_unknown(name, NULL, err);
	for (size_t i = 0; i < option_row_count; i++)
		print_line(out, &option_rows[i]);
	return 0;
}

int help_engine(FILE *out, struct pool *pool, const char *topic, struct error *err)
{
	text_list words = text_split(pool, topic, ",");
	const struct ioengine *engine = ioengine_find(words.items[0]);

	if (!*topic) {
		fputs("Available IO engines:\n", out);
		for (const struct ioengine *const *each = ioengines; *each; each++)
			if (ioengine_is_installed(*each))
				fprintf(out, "\t%s\n", (*each)->name);
		return 0;
	}
	if (ioengine_is_external(words.items[0])) {
		engine = option_rows_load(words.items[0], err);
		if (!engine)
			return fail_within(err, "--enghelp=%s: ", words.items[0]);
	}
	if (engine && engine->packages && !ioengine_load(engine->name, err))
		return fail_within(err, "--enghelp=%s: ", engine->name);
	if (!engine)
		return fail(err, EINVAL,
			    "brio has no engine '%s'; --enghelp lists those that it has",
			    words.items[0]);
	if (words.count > 1)
		return help_option(out, words.items[1], err);
	fprintf(out, "%s: %s\n", engine->name, engine->summary);
	for (const struct option_row *row = option_rows; row < option_rows + option_row_count;
	     row++)
		if (row->engines && text_has_word(row->engines, engine->name))
			print_line(out, row);
	return 0;
}

static void print_flag(FILE *out, const char *name, const char *value)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=.,:/%@";

	fprintf(out, " --%s", name);
	if (!value)
		return;
	if (!value[strspn(value, plain)]) {
		fprintf(out, "=%s", value);
		return;
	}
	fputs("='", out);
	for (; *value; value++) {
		if (*value == '\'')
			fputs("'\\'", out);
		if (!control_length(value) || *value == '\t' || *value == '\n') {
			fputc(*value, out);
			continue;
		}
		fputs("'\"$(printf '", out);
		if (control_length(value) == 2)
			fprintf(out, "\\%03o", (unsigned char)*value++);
		fprintf(out, "\\%03o')\"'", (unsigned char)*value);
	}
	fputc('\'', out);
}

static bool has_own(const struct section *section, const char *name)
{
	for (size_t i = section->inherited; i < section->settings.count; i++)
		if (!strcmp(section->settings.items[i].row->name, name))
			return true;
	return false;
}

/* Each job spells out what it inherits, since a command line cannot take a global back. */
static void print_section(FILE *out, const struct section *section)
{
	const char *name = section->title;

	vec_for_each(setting, &section->settings)
		if (!strcmp(setting->row->name, "name"))
			name = setting->value;
	print_flag(out, "name", name);
	vec_for_each(setting, &section->settings)
		if (strcmp(setting->row->name, "name") != 0 &&
		    !(setting->global && setting->row->type != &texts_value &&
		      has_own(section, setting->row->name)))
			print_flag(out, setting->row->name, setting->value);
	if (section->follows_a_file)
		print_flag(out, "stonewall", NULL);
}

void help_show_command(FILE *out, const struct script *script)
{
	fputs("brio", out);
	vec_for_each(section, &script->sections)
		print_section(out, section);
	fputc('\n', out);
}
