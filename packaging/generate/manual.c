/* The entries of brio(1) and of doc/options.md, which say the same in roff and in Markdown. */
#include <inttypes.h>

#include "lib/version.h"
#include "packaging/generate/generate.h"

static const char *unit_name(uint64_t unit_ns)
{
	return unit_ns == NS_PER_SEC  ? "seconds"
	       : unit_ns == NS_PER_MS ? "milliseconds"
				      : "microseconds";
}

/* Words that are typed stand between backquotes. */
static const char *typed(struct pool *pool, text_list words)
{
	return pool_printf(pool, "`%s`", text_join(pool, &words, "`, `"));
}

static const char *description(struct pool *pool, const struct option_row *row)
{
	const text_list words = value_words(pool, row);
	const char *text = pool_printf(pool, "%s.", row->help);

	if (row->needless)
		return pool_printf(pool, "%s No effect: %s.", text, row->needless);
	if (words.count)
		text = pool_printf(pool, "%s Choices: %s.", text, typed(pool, words));
	if (row->max)
		text = pool_printf(pool, "%s From %" PRId64 " to %" PRIu64 ".", text, row->min,
				   row->max);
	else if (row->min)
		text = pool_printf(pool, "%s At least %" PRId64 ".", text, row->min);
	if (row->unit_ns)
		text = pool_printf(pool, "%s A bare number is %s.", text, unit_name(row->unit_ns));
	if (row->engines)
		text = pool_printf(pool, "%s Engines: %s.", text,
				   typed(pool, text_split(pool, row->engines, " ")));
	return text;
}

static const char *refusal(struct pool *pool, const struct option_row *row)
{
	return row->fallback
		       ? pool_printf(pool, "%s; `%s` is accepted.", row->refusal, row->fallback)
		       : pool_printf(pool, "%s.", row->refusal);
}

static const char *names(struct pool *pool, const struct option_row *row)
{
	const char *name = pool_printf(pool, "`%s%s`", is_flag(row) ? "--" : "", row->name);

	return row->alias ? pool_printf(pool, "%s, `%s`", name, row->alias) : name;
}

static const char *value_kind(struct pool *pool, const struct option_row *row)
{
	if (is_bare(row))
		return "";
	return pool_printf(pool, "%s%s", row->type->description,
			   row->type->need == VALUE_OPTIONAL ? ", optional" : "");
}

/* roff */

static void man_line(const char *text)
{
	bool bold = false;

	fputs("\\&", stdout);
	for (; *text; text++) {
		if (*text == '`') {
			bold = !bold;
			fputs(bold ? "\\fB" : "\\fR", stdout);
		} else if (*text == '\\') {
			fputs("\\e", stdout);
		} else if (*text == '-') {
			fputs("\\-", stdout);
		} else if (*text == '\'') {
			fputs("\\(aq", stdout);
		} else {
			putchar(*text);
		}
	}
	putchar('\n');
}

static void man_entry(const char *tag, const char *text)
{
	puts(".TP");
	man_line(tag);
	man_line(text);
}

static void man_rows(struct pool *pool, const row_list *rows)
{
	vec_for_each(each, rows) {
		const struct option_row *row = *each;
		const char *tag = names(pool, row);

		if (!is_bare(row))
			tag = pool_printf(pool, "%s (%s)", tag, value_kind(pool, row));
		man_entry(tag, description(pool, row));
		if (row->fallback && !row->needless)
			man_line(pool_printf(pool, "Default: `%s`.", row->fallback));
	}
}

void man_version(const struct tables *tables)
{
	man_line(pool_printf(tables->pool, "This page describes brio %s.", BRIO_RELEASE));
}

void man_synopses(const struct tables *tables)
{
	for (const struct subcommand *each = subcommands; each->word; each++) {
		man_line(subcommand_syntax(tables->pool, each));
		puts(".br");
	}
}

void man_subcommands(const struct tables *tables)
{
	struct pool *pool = tables->pool;

	for (const struct subcommand *each = subcommands; each->word; each++) {
		const text_list examples = text_split(pool, each->examples, "\n");
		text_list flags = { 0 };

		man_entry(pool_printf(pool, "`%s` %s", each->word, each->operands),
			  each->description);
		vec_for_each(row, &tables->flags)
			if (flag_applies((*row)->name, each->scopes))
				*vec_push(pool, &flags) = pool_printf(pool, "--%s", (*row)->name);
		puts(".IP\n.nf");
		vec_for_each(example, &examples)
			man_line(*example);
		puts(".fi\n.IP");
		man_line(pool_printf(pool, "Flags: %s.", typed(pool, flags)));
	}
}

void man_flags(const struct tables *tables)
{
	man_rows(tables->pool, &tables->flags);
}

void man_options(const struct tables *tables)
{
	man_rows(tables->pool, &tables->options);
}

void man_refused(const struct tables *tables)
{
	vec_for_each(row, &tables->refused)
		man_entry(names(tables->pool, *row), refusal(tables->pool, *row));
}

void man_engines(const struct tables *tables)
{
	for (const struct ioengine *const *engine = ioengines; *engine; engine++)
		man_entry(pool_printf(tables->pool, "`%s`", (*engine)->name), (*engine)->summary);
}

/* Markdown */

static void markdown_cell(const char *text)
{
	bool code = false;

	fputs(*text ? " " : "", stdout);
	for (; *text; text++) {
		code ^= *text == '`';
		if (*text == '|' || (!code && strchr("\\<*[$", *text)))
			putchar('\\');
		putchar(*text);
	}
	fputs(" |", stdout);
}

static void markdown_rows(struct pool *pool, const row_list *rows)
{
	vec_for_each(each, rows) {
		const struct option_row *row = *each;

		putchar('|');
		markdown_cell(names(pool, row));
		markdown_cell(value_kind(pool, row));
		markdown_cell(row->fallback ? pool_printf(pool, "`%s`", row->fallback) : "");
		markdown_cell(description(pool, row));
		putchar('\n');
	}
}

void markdown_flags(const struct tables *tables)
{
	markdown_rows(tables->pool, &tables->flags);
}

void markdown_options(const struct tables *tables)
{
	markdown_rows(tables->pool, &tables->options);
}

void markdown_refused(const struct tables *tables)
{
	vec_for_each(row, &tables->refused) {
		putchar('|');
		markdown_cell(names(tables->pool, *row));
		markdown_cell(refusal(tables->pool, *row));
		putchar('\n');
	}
}
