/* The subcommands, and which flags each one takes. */
#include "cli/usage.h"

#include "job/parse/values.h"
#include "lib/spelling.h"

/* clang-format off */
const struct subcommand subcommands[] = {
	{ "quick", "[DIR|DEVICE]", MODE_QUICK, SCOPE_QUICK,
	  "Take a first look at a disk, in about 30 seconds",
	  "Measures the disk under DIR, by default the current directory, in about 30 seconds and on a "
	  "scratch file. A block device is only read. With --files, it measures operations on small files.",
	  "brio quick /mnt/disk\n"
	  "brio quick --files /mnt/disk --html=files.html" },
	{ "check", "PROFILE [DIR]", MODE_CHECK, SCOPE_CHECK,
	  "Tell whether a disk is fit for a workload",
	  "Runs a workload on scratch files in DIR, and ends with a verdict: fit, not fit or inconclusive, "
	  "with exit status 0, 2 or 3. PROFILE is etcd, etcd-heavy, postgres, vm, or a job file with "
	  "fail_if rules.",
	  "brio check etcd /var/lib/etcd" },
	{ "peak", "DIR|FILE|DEVICE", MODE_PEAK, SCOPE_PEAK,
	  "Find the most that a disk can do, in about a minute",
	  "Searches for the fastest engine, depth, batch sizes, registration, polling and number of jobs, "
	  "and measures the winner again. It says what set the limit, and prints a job file. It only "
	  "reads, unless job options say otherwise. With --fail-if, it finds the most that meets the rules.",
	  "brio peak /mnt/disk\n"
	  "brio peak /mnt/disk --fail-if='p99>1ms' --job-file=peak.fio" },
	{ "qualify", "DEVICE", MODE_QUALIFY, SCOPE_QUALIFY,
	  "Measure an SSD in steady state; destroys its data",
	  "Purges a drive, preconditions it, and runs PTS-style tests of IOPS, throughput, latency and "
	  "write saturation until each is steady. It destroys all data on the device, so it shows its "
	  "plan and asks first, unless --yes is given. --html writes a data sheet, and --resume "
	  "continues a run that was stopped.",
	  "brio qualify /dev/nvme1n1 --dry-run\n"
	  "brio qualify /dev/nvme1n1 --html=drive.html" },
	{ "compare", "BASE [NEW]", MODE_COMPARE, SCOPE_LIVE | SCOPE_SAVED,
	  "Compare two job files, or two saved results",
	  "Compares two job files by running them in interleaved pairs, or one job under the settings of "
	  "--a and --b. It also compares two saved results, each a JSON report or a directory of reports; "
	  "no job runs then, so job options and the flags about running do not apply. The exit status "
	  "is 2 for a regression, and 3 if the comparison is inconclusive.",
	  "brio compare db.fio --a directory=/mnt/old --b directory=/mnt/new\n"
	  "brio compare base.json new.json --fail-if='read.iops<-10%'" },
	{ "trend", "DIR...", MODE_TREND, SCOPE_TREND,
	  "Find when the metrics of saved results changed",
	  "Orders the JSON reports in DIR by their time, finds where each metric changed level, and draws "
	  "its history. The exit status is 2 while the latest level is a regression.",
	  "brio trend nightly/ --html=trend.html --title=Nightly" },
	{ "report", "RESULT.json...", MODE_REPORT, SCOPE_REPORT,
	  "Show saved results as a table, or as an HTML page",
	  "Shows results that brio or fio saved with --output-format=json: as a table or, with --html, as "
	  "a page with charts.",
	  "brio report result.json --html=report.html" },
	{ "record", "--output=FILE -- COMMAND...", MODE_RECORD, SCOPE_RECORD,
	  "Record a program's I/O as a trace, for read_iolog",
	  "Runs COMMAND under strace, and writes its reads, writes and syncs of regular files to FILE as a "
	  "trace, which read_iolog replays under any directory. It prints a summary on standard error, "
	  "and exits with the command's status.",
	  "brio record --output=tar.iolog --job-file=tar.fio -- tar cf src.tar src" },
	{ 0 },
};
/* clang-format on */

/* A flag that is not listed applies wherever the user's jobs run. */
static const struct {
	const char *flags;
	unsigned scopes;
} flag_scopes[] = {
	{ "output", ~0U },
	{ "under", SCOPE_RECORD },
	{ "job-file", SCOPE_RECORD | SCOPE_PEAK },
	{ "output-format html title eta", ~(unsigned)SCOPE_RECORD },
	{ "markdown junit fail-if on-inconclusive", ~(unsigned)(SCOPE_RECORD | SCOPE_QUALIFY) },
	{ "files", SCOPE_QUICK },
	{ "tests class purge yes", SCOPE_QUALIFY },
	{ "dry-run aux-path", SCOPE_RUNS | SCOPE_LIVE | SCOPE_QUALIFY },
	{ "eta-interval", SCOPE_JOB_OPTIONS },
	{ "readonly fail-on-finding warnings-fatal", SCOPE_RUNS | SCOPE_PEAK | SCOPE_LIVE },
	{ "resume", SCOPE_ONE_RUN | SCOPE_QUALIFY },
	{ "minimal append-terse terse-version", SCOPE_RUNS | SCOPE_PEAK },
	{ "status-interval eta-newline idle-prof bandwidth-log", SCOPE_ONE_RUN },
	{ "trigger trigger-file trigger-timeout", SCOPE_ONE_RUN },
	{ "help version cmdhelp enghelp crctest inflate-log agent", SCOPE_ONE_RUN },
	{ "sweep", SCOPE_NO_SUBCOMMAND | SCOPE_QUICK | SCOPE_LIVE },
	{ "repeat", SCOPE_RUNS },
	{ "remote-config", SCOPE_NO_SUBCOMMAND },
	{ "pairs a b", SCOPE_LIVE },
	{ "trust-single-runs", SCOPE_LIVE | SCOPE_SAVED },
	{ "trust-environments", SCOPE_SAVED },
};

bool flag_applies(const char *name, unsigned scopes)
{
	for (size_t i = 0; i < ARRAY_SIZE(flag_scopes); i++)
		if (text_has_word(flag_scopes[i].flags, name))
			return flag_scopes[i].scopes & scopes;
	return scopes & (SCOPE_RUNS | SCOPE_LIVE);
}

const struct subcommand *subcommand_named(const char *word)
{
	for (const struct subcommand *each = subcommands; each->word; each++)
		if (!strcmp(each->word, word))
			return each;
	return NULL;
}

const struct subcommand *subcommand_of(enum mode mode)
{
	for (const struct subcommand *each = subcommands; each->word; each++)
		if (each->mode == mode)
			return each;
	return NULL;
}

const struct option_row *flag_named(const char *name)
{
	for (size_t i = 0; i < flag_row_count; i++)
		if (!strcasecmp(flag_rows[i].name, name))
			return &flag_rows[i];
	return NULL;
}

const char *subcommand_meant(const char *typed)
{
	struct spelling spelling = { .typed = typed };

	for (const struct subcommand *each = subcommands; each->word; each++)
		spelling_consider(&spelling, each->word, each);
	spelling_consider(&spelling, "help", NULL);
	return spelling_meant(&spelling);
}

const char *flag_meant(const char *typed)
{
	struct spelling spelling = { .typed = typed };

	for (size_t i = 0; i < flag_row_count; i++)
		spelling_consider(&spelling, flag_rows[i].name, &flag_rows[i]);
	return spelling_meant(&spelling);
}

const char *subcommand_syntax(struct pool *pool, const struct subcommand *subcommand)
{
	return pool_printf(pool, "brio %s [FLAGS]%s %s", subcommand->word,
			   subcommand->scopes & SCOPE_JOB_OPTIONS ? " [JOB OPTIONS]" : "",
			   subcommand->operands);
}

/* As in "auto|always|never". Of several words for one value, the first is shown. */
static const char *choices_syntax(struct pool *pool, const struct choice *choices)
{
	text_list words = { 0 };

	for (const struct choice *choice = choices; choice->word; choice++) {
		const struct choice *first = choices;

		while (first->value != choice->value)
			first++;
		text_list_add(pool, &words, (char *)first->word);
	}
	return text_join(pool, &words, "|");
}

const char *flag_syntax(struct pool *pool, const struct option_row *row)
{
	const struct value_type *type = row->type;
	const char *value = type == &time_value	    ? "TIME"
			    : type == &number_value ? "N"
			    : type == &choice_value ? choices_syntax(pool, row->choices)
			    : type == &flag_value   ? ""
						    : type->description;

	if (!*value)
		return pool_printf(pool, "--%s", row->name);
	return pool_printf(pool, type->need == VALUE_OPTIONAL ? "--%s[=%s]" : "--%s=%s", row->name,
			   value);
}
