/* What --cmdhelp, --enghelp and --showcmd print, all from the tables. */
#include "cli/help.h"

#include <inttypes.h>
#include <string.h>

#include "cli/usage.h"
#include "engines/loader.h"
#include "job/parse/values.h"

static void print_summary(FILE *out, const struct option_row *row)
{
	if (row->refusal)
		fprintf(out, "Not supported: %s\n", row->refusal);
	else if (row->needless)
		fprintf(out, "%s (no effect: %s)\n", row->help, row->needless);
	else
		fprintf(out, "%s\n", row->help);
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

static void print_all(FILE *out)
{
	for (size_t i = 0; i < option_row_count; i++)
		print_line(out, &option_rows[i]);
	for (size_t i = 0; i < flag_row_count; i++) {
		fprintf(out, "--%-24s : ", flag_rows[i].name);
		print_summary(out, &flag_rows[i]);
	}
}

static void print_flag_details(FILE *out, struct pool *pool, const struct option_row *row)
{
	text_list takers = { 0 };

	print_details(out, row);
	if (row->refusal)
		return;
	fprintf(out, "%20s: %s\n", "usage", flag_syntax(pool, row));
	if (flag_applies(row->name, SCOPE_NO_SUBCOMMAND))
		*vec_push(pool, &takers) = (char *)"a run of jobs";
	for (const struct subcommand *each = subcommands; each->word; each++)
		if (flag_applies(row->name, each->scopes))
			*vec_push(pool, &takers) = (char *)each->word;
	fprintf(out, "%20s: %s\n", "applies to", text_join(pool, &takers, ", "));
}

static void print_engine(FILE *out, const struct ioengine *engine)
{
	fprintf(out, "%s: %s\n", engine->name, engine->summary);
	for (const struct option_row *row = option_rows; row < option_rows + option_row_count;
	     row++)
		if (row->engines && text_has_word(row->engines, engine->name))
			print_line(out, row);
}

int help_topic(FILE *out, struct pool *pool, const char *name, struct error *err)
{
	name += strspn(name, "-");
	name = pool_strndup(pool, name, strcspn(name, "="));
	if (option_find(name))
		print_details(out, option_find(name));
	else if (flag_named(name))
		print_flag_details(out, pool, flag_named(name));
	else if (subcommand_named(name))
		help_usage(out, pool, subcommand_named(name)->mode);
	else if (!*name || !strcmp(name, "all"))
		print_all(out);
	else if (ioengine_find(name))
		print_engine(out, ioengine_find(name));
	else
		return option_unknown(name, subcommand_meant(name) ?: flag_meant(name), err);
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
		return help_topic(out, pool, words.items[1], err);
	print_engine(out, engine);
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
