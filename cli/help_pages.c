/* The pages of --help: the main one, and one for each subcommand. */
#include "cli/help.h"
#include "cli/usage.h"
#include "lib/version.h"

#define PAGE_WIDTH 80
#define TEXT_COLUMN 26

/* Of the flags that its command takes, a page explains the common ones and names the others. */
static const struct {
	const char *title, *common, *others;
} groups[] = {
	{ "Flags of this subcommand",
	  "files tests class purge yes a b pairs trust-single-runs trust-environments under job-file",
	  "" },
	{ "Running", "dry-run readonly sweep repeat",
	  "section parse-only showcmd warnings-fatal resume aux-path trigger-file trigger-timeout "
	  "trigger max-jobs alloc-size" },
	{ "Output", "output output-format html",
	  "markdown junit title minimal append-terse terse-version bandwidth-log idle-prof" },
	{ "Pass or fail", "fail-if", "fail-on-finding on-inconclusive" },
	{ "Progress", "live",
	  "eta eta-interval eta-newline status-interval intervals intervals-period metrics" },
	{ "Many hosts", "client", "remote-config ssh-command remote-path host-timeout agent" },
	{ "Tools", "", "cmdhelp enghelp crctest inflate-log version help" },
};

/* Continues a line that has reached "column". Further lines start at "indent". */
static void print_wrapped(FILE *out, const char *text, int column, int indent)
{
	for (bool is_first = true; *text; is_first = false) {
		const int length = (int)strcspn(text, " ");

		if (!is_first && column + 1 + length >= PAGE_WIDTH)
			column = fprintf(out, "\n%*s", indent, "") - 1;
		else if (!is_first)
			column += fprintf(out, " ");
		column += fprintf(out, "%.*s", length, text);
		text += length + strspn(text + length, " ");
	}
	fputc('\n', out);
}

static void print_entry(FILE *out, const char *term, const char *text)
{
	const int column = fprintf(out, "  %s", term);
	const bool fits = column + 2 <= TEXT_COLUMN;

	fprintf(out, "%s%*s", fits ? "" : "\n", TEXT_COLUMN - (fits ? column : 0), "");
	print_wrapped(out, text, TEXT_COLUMN, TEXT_COLUMN);
}

static text_list flags_taken(struct pool *pool, const char *names, unsigned scopes)
{
	text_list all = text_split(pool, names, " "), taken = { 0 };

	vec_for_each(name, &all)
		if (**name && flag_applies(*name, scopes))
			*vec_push(pool, &taken) = *name;
	return taken;
}

static void print_flags(FILE *out, struct pool *pool, unsigned scopes)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		text_list common = flags_taken(pool, groups[i].common, scopes);
		text_list others = flags_taken(pool, groups[i].others, scopes);

		if (common.count || others.count)
			fprintf(out, "\n%s:\n", groups[i].title);
		vec_for_each(name, &common)
			print_entry(out, flag_syntax(pool, flag_named(*name)),
				    flag_named(*name)->help);
		vec_for_each(name, &others)
			*name = (char *)flag_syntax(pool, flag_named(*name));
		if (others.count) {
			const int column = fprintf(out, common.count ? "  Also: " : "  ");

			print_wrapped(out, text_join(pool, &others, " "), column, column);
		}
	}
}

static void print_main_page(FILE *out, struct pool *pool)
{
	fputs(BRIO_VERSION
	      "\n"
	      "Usage: brio [FLAGS] [JOB OPTIONS] JOB_FILE...\n"
	      "       brio [FLAGS] --name=NAME [JOB OPTIONS] [--name=NAME ...]\n"
	      "       brio SUBCOMMAND ...\n\n"
	      "A storage benchmark that runs fio's jobs. For example:\n"
	      "  brio --name=test --size=256m --rw=randread --direct=1 --runtime=10\n\n"
	      "Subcommands:\n",
	      out);
	for (const struct subcommand *each = subcommands; each->word; each++)
		fprintf(out, "  %-9s %s\n", each->word, each->summary);
	fprintf(out, "  %-9s %s\n", "help", HELP_SUMMARY);
	print_flags(out, pool, SCOPE_NO_SUBCOMMAND);
	fputs("\n'brio help NAME' explains a subcommand, flag or job option: brio help iodepth.\n"
	      "--cmdhelp=all lists every job option, and --enghelp=ENGINE an engine's own.\n",
	      out);
}

static void print_subcommand_page(FILE *out, struct pool *pool, const struct subcommand *subcommand)
{
	const text_list examples = text_split(pool, subcommand->examples, "\n");

	fprintf(out, BRIO_VERSION "\nUsage: %s\n\n", subcommand_syntax(pool, subcommand));
	print_wrapped(out, subcommand->description, 0, 0);
	fputs("\nFor example:\n", out);
	vec_for_each(example, &examples)
		fprintf(out, "  %s\n", *example);
	print_flags(out, pool, subcommand->scopes);
	fputs("\n'brio help NAME' explains a flag or job option.\n", out);
}

void help_usage(FILE *out, struct pool *pool, enum mode mode)
{
	if (subcommand_of(mode))
		print_subcommand_page(out, pool, subcommand_of(mode));
	else
		print_main_page(out, pool);
}
