/* The table of the program's own flags. */
#include <errno.h>

#include "job/parse/command.h"
#include "job/parse/values.h"
#include "report/report.h"
#include "result/qualification.h"
#include "stats/ranks.h"

static int read_minimal(const struct assignment *a)
{
	*(unsigned *)a->field = REPORT_TERSE;
	return 0;
}

static int read_append_terse(const struct assignment *a)
{
	*(unsigned *)a->field |= REPORT_TERSE;
	return 0;
}

static int read_section(const struct assignment *a)
{
	const char *title = pool_strdup(a->pool, a->text);

	note_add(a->pool, a->field, title, title);
	return 0;
}

/* Refuses an unknown id, since --fail-on-finding would never match it. */
static int read_finding_ids(const struct assignment *a)
{
	text_list ids = text_split(a->pool, *a->text ? a->text : FINDING_IDS, ", ");

	vec_for_each(id, &ids) {
		if (**id && !text_has_word(FINDING_IDS, *id))
			return fail(a->err, EINVAL, "'%s' is not a finding; they are: %s", *id,
				    FINDING_IDS);
		*vec_push(a->pool, (text_list *)a->field) = *id;
	}
	return 0;
}

static int read_axis(const struct assignment *a)
{
	return sweep_add_axis(a->pool, a->expansion, a->field, a->text, a->err);
}

static int read_override(const struct assignment *a)
{
	return setting_parse(a->pool, a->expansion, a->text,
			     pool_printf(a->pool, "--%s", a->row->name),
			     vec_push(a->pool, (setting_list *)a->field), a->err);
}

/* clang-format off */
static const struct value_type
	list_value = { .description = "LIST", .read = read_choices },
	minimal_value = { .description = "", .read = read_minimal, .need = VALUE_OPTIONAL },
	append_terse_value = { .description = "", .read = read_append_terse, .need = VALUE_OPTIONAL },
	finding_ids_value = { .description = "IDS", .read = read_finding_ids, .need = VALUE_OPTIONAL },
	axis_value = { .description = "OPTION=LIST", .read = read_axis },
	override_value = { .description = "OPTION=VALUE", .read = read_override },
	rule_value = { .description = "RULE", .read = read_another },
	section_value = { .description = "NAME", .read = read_section };

#define FLAG(name_, type_, member, ...) \
	{ .name = name_, .type = &type_##_value, .field = offsetof(struct command, member), \
	  .help = __VA_ARGS__ }



#define NO_SERVER "brio opens no port and needs no server: --client=HOST starts brio there " \
	"through ssh, and brio-mpi runs under mpirun or srun"

const struct option_row flag_rows[] = {
	FLAG("output", text, output, "Write the report, or record's trace, to this file"),
	FLAG("output-format", list, output_formats, "The report as normal text, terse, json, json+ or csv",
	     .fallback = "normal",
	     CHOICES({ "normal", REPORT_NORMAL }, { "terse", REPORT_TERSE }, { "minimal", REPORT_TERSE },
		     { "json", REPORT_JSON }, { "json+", REPORT_JSON | REPORT_JSON_BINS },
		     { "csv", REPORT_CSV })),
	FLAG("html", text, html, "Also write a page with charts to this file", .ours = true),
	FLAG("markdown", text, markdown, "Also write a summary in Markdown to this file", .ours = true),
	FLAG("title", text, title, "The title of the HTML page and of the Markdown summary", .ours = true),
	FLAG("junit", text, junit, "Also write JUnit XML to this file", .ours = true),
	FLAG("sweep", axis, sweep, "Run at each value: bs=4k,64k, iodepth=1..128, or JOB:bs=4k,64k for one job; may be repeated",
	     .ours = true),
	FLAG("repeat", number, repeat, "Run this many times, and report the median and the spread",
	     .fallback = "1", .min = 1, .max = MOST_RUNS, .ours = true),
	FLAG("fail-if", rule, fail_if,
	     "A rule such as 'read.iops<-10%' or 'write.p99>2ms'; may be repeated", .ours = true),
	FLAG("pairs", number, pairs, "compare: run each side this many times", .fallback = "20",
	     .min = 1, .max = MOST_RUNS, .ours = true),
	FLAG("a", override, overrides[0], "compare: OPTION=VALUE for the base", .ours = true),
	FLAG("b", override, overrides[1], "compare: OPTION=VALUE for the new side", .ours = true),
	FLAG("on-inconclusive", choice, on_inconclusive, "Count an inconclusive verdict as pass or fail",
	     CHOICES({ "pass", GATE_PASS }, { "fail", GATE_REGRESSION }), .ours = true),
	FLAG("files", flag, quick_files, "quick: measure operations on small files, in place of blocks", .ours = true),
	FLAG("trust-single-runs", flag, trust_single_runs,
	     "compare: judge runs that are too few to show their noise", .ours = true),
	FLAG("trust-environments", flag, trust_environments,
	     "compare: judge saved results from machines that differ", .ours = true),
	FLAG("tests", list, qualify_tests, "qualify: any of iops, throughput, latency and write-saturation",
	     .fallback = "iops,throughput,latency,write-saturation",
	     CHOICES({ "iops", 1 << PTS_TEST_IOPS }, { "throughput", 1 << PTS_TEST_THROUGHPUT },
		     { "latency", 1 << PTS_TEST_LATENCY }, { "write-saturation", 1 << PTS_TEST_SATURATION },
		     { "wsat", 1 << PTS_TEST_SATURATION }), .ours = true),
	FLAG("class", choice, qualify_class, "qualify: test as a client or an enterprise drive", .fallback = "enterprise",
	     CHOICES({ "client", PTS_CLIENT }, { "enterprise", PTS_ENTERPRISE }), .ours = true),
	FLAG("purge", choice, purge, "qualify: format (the default on NVMe), discard (on other devices) or none",
	     CHOICES({ "format", PURGE_FORMAT }, { "discard", PURGE_DISCARD }, { "none", PURGE_NONE }), .ours = true),
	FLAG("yes", flag, yes, "qualify: destroy the device's data without asking", .ours = true),
	FLAG("under", text, under, "record: keep only the files under this directory", .ours = true),
	FLAG("job-file", text, job_file, "record: also write a job of the same shape to this file; peak: the job that it prints", .ours = true),
	FLAG("minimal", minimal, output_formats, "The same as --output-format=terse"),
	FLAG("append-terse", append_terse, output_formats, "Add terse to the formats"),
	FLAG("terse-version", number, terse_version, "The terse layout",
	     .fallback = "3", .min = 2, .max = 5),
	FLAG("section", section, script.wanted, "Run only this job; may be repeated"),
	FLAG("parse-only", flag, parse_only, "Check the options, and do no I/O"),
	FLAG("dry-run", flag, dry_run, "Show the resolved jobs and what they would write",
	     .ours = true),
	FLAG("fail-on-finding", finding_ids, fail_on_finding,
	     "Exit with 1 if there is a finding, or one of those listed", .ours = true),
	FLAG("showcmd", flag, showcmd, "Print the jobs as one command line"),
	FLAG("readonly", flag, readonly, "Refuse any job that would write"),
	FLAG("resume", flag, resume, "Continue interrupted verify jobs, or qualify, from the saved state", .ours = true),
	FLAG("warnings-fatal", flag, warnings_fatal, "Treat warnings about options as errors"),
	FLAG("eta", choice, eta, "When to show the progress line: auto, always or never",
	     .fallback = "auto",
	     CHOICES({ "auto", ETA_AUTO }, { "always", ETA_ALWAYS }, { "never", ETA_NEVER },
		     { "1", ETA_ALWAYS }, { "0", ETA_NEVER })),
	FLAG("eta-interval", time, eta_interval_ns, "Refresh the progress line, --live and --metrics this often",
	     .fallback = "1", .unit_ns = NS_PER_SEC),
	FLAG("eta-newline", time, eta_newline_ns, "Start a new progress line this often",
	     .unit_ns = NS_PER_SEC),
	FLAG("status-interval", time, status_interval_ns, "Print the report so far this often",
	     .unit_ns = NS_PER_SEC),
	FLAG("idle-prof", choice, idle_prof, "Measure idle CPU time: system, percpu or calibrate",
	     CHOICES({ "system", IDLE_SYSTEM }, { "percpu", IDLE_PER_CPU },
		     { "calibrate", IDLE_CALIBRATE })),
	FLAG("intervals", text, intervals, "Write a line of JSON for each job and --intervals-period to this file, or - for standard output",
	     .ours = true),
	FLAG("intervals-period", time, intervals_period_ns, "The period of --intervals: 1s by default, and at least 10ms",
	     .fallback = "1", .unit_ns = NS_PER_SEC, .ours = true),
	FLAG("live", flag, live, "Show a row for each job as it runs: rates, p50, p99, maximum and a sparkline",
	     .ours = true),
	FLAG("metrics", text, metrics, "Keep this Prometheus text file up to date, for node_exporter's textfile collector",
	     .ours = true),
	FLAG("bandwidth-log", flag, bandwidth_log, "Log the bandwidth of all jobs together"),
	FLAG("inflate-log", text, inflate_log, "Print a compressed log as text"),
	FLAG("aux-path", text, aux_path, "The folder for verify states and dumps, and for qualify's rounds", .fallback = "."),
	FLAG("trigger-file", text, trigger_file, "Stop the jobs when this file appears"),
	FLAG("trigger-timeout", time, trigger_timeout_ns, "Stop the jobs after this long",
	     .unit_ns = NS_PER_SEC),
	FLAG("trigger", text, trigger, "A command to run when either has stopped them"),
	FLAG("client", text, client, "Run the jobs on this host, or on those in this file, over ssh; may be repeated"),
	FLAG("remote-config", text, remote_config, "A job file that the hosts read for themselves"),
	FLAG("ssh-command", text, ssh_command, "How to run ssh, such as 'ssh -i key'",
	     .fallback = "ssh", .ours = true),
	FLAG("remote-path", text, remote_path, "Where brio is on the hosts", .fallback = "brio",
	     .ours = true),
	FLAG("host-timeout", time, host_timeout_ns, "Give up on a host, or a controller, that is silent this long",
	     .fallback = "20", .unit_ns = NS_PER_SEC, .ours = true),
	FLAG("agent", flag, agent, "Serve a controller on standard input and output; --client starts this",
	     .ours = true),
	FLAG("crctest", free_text, crctest, "Time the checksums, or those named"),
	FLAG("max-jobs", number, max_jobs, "Make room for this many jobs",
	     .needless = "brio makes room for as many as there are"),
	FLAG("alloc-size", number, alloc_size, "Set aside shared memory",
	     .needless = "brio sizes it from the jobs"),
	FLAG("cmdhelp", free_text, cmdhelp, "Describe a job option, or list them all"),
	FLAG("enghelp", free_text, enghelp, "List the engines, or the options of one"),
	FLAG("version", flag, version, "Print the version"),
	FLAG("help", flag, help, "Print this page"),

	REFUSED("trigger-remote", "run it from the controller, as in --trigger='ssh HOST COMMAND'"),
	REFUSED("cpuclock-test", "each job checks the CPU's clock against the kernel's as it runs"),
	REFUSED("daemonize", NO_SERVER),
	REFUSED("server", NO_SERVER),
	REFUSED("debug", "brio has no tracing of its own; strace shows every call that it makes"),
	REFUSED("merge-blktrace-only", "brio does not merge blktrace files"),
};
/* clang-format on */

const size_t flag_row_count = ARRAY_SIZE(flag_rows);
