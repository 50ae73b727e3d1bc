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
	if (a->text[strcspn(a->text, "/=")] == '/')
		return fail(a->err, EINVAL, "this takes a job option, such as directory=%s",
			    a->text);
	return setting_parse(a->pool, a->expansion, a->text,
			     pool_printf(a->pool, "--%s", a->row->name),
			     vec_push(a->pool, (setting_list *)a->field), a->err);
}

/* clang-format off */
static const struct value_type
	file_value = { .description = "FILE", .read = read_text },
	directory_value = { .description = "DIR", .read = read_text },
	command_value = { .description = "COMMAND", .read = read_text },
	host_value = { .description = "HOST", .read = read_text },
	title_value = { .description = "TEXT", .read = read_text },
	topic_value = { .description = "NAME", .read = read_text, .need = VALUE_OPTIONAL },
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
	FLAG("output", file, output, "Write the report (for record, the trace) to FILE"),
	FLAG("output-format", list, output_formats, "Any of normal, terse, json, json+ and csv",
	     .fallback = "normal",
	     CHOICES({ "normal", REPORT_NORMAL }, { "terse", REPORT_TERSE }, { "minimal", REPORT_TERSE },
		     { "json", REPORT_JSON }, { "json+", REPORT_JSON | REPORT_JSON_BINS },
		     { "csv", REPORT_CSV })),
	FLAG("html", file, html, "Also write an HTML page with charts to FILE", .ours = true),
	FLAG("markdown", file, markdown, "Also write a summary in Markdown to FILE", .ours = true),
	FLAG("title", title, title, "The title of the HTML page and of the Markdown summary", .ours = true),
	FLAG("junit", file, junit, "Also write JUnit XML to FILE", .ours = true),
	FLAG("sweep", axis, sweep, "Run at each value of a job option: bs=4k,64k, iodepth=1..128 (doubling), or JOB:bs=4k,64k for one job; may be repeated",
	     .ours = true),
	FLAG("repeat", number, repeat, "Run N times, and report the median and the spread",
	     .fallback = "1", .min = 1, .max = MOST_RUNS, .ours = true),
	FLAG("fail-if", rule, fail_if,
	     "Exit with 2 if the rule is true, as in 'write.p99>2ms' or, against a base, 'read.iops<-10%'; may be repeated", .ours = true),
	FLAG("pairs", number, pairs, "For compare: run each side N times", .fallback = "20",
	     .min = 1, .max = MOST_RUNS, .ours = true),
	FLAG("a", override, overrides[0], "For compare: set a job option on the base side", .ours = true),
	FLAG("b", override, overrides[1], "For compare: set a job option on the new side", .ours = true),
	FLAG("on-inconclusive", choice, on_inconclusive, "Count an inconclusive verdict as pass or fail",
	     CHOICES({ "pass", GATE_PASS }, { "fail", GATE_REGRESSION }), .ours = true),
	FLAG("files", flag, quick_files, "For quick: measure operations on small files, in place of block I/O", .ours = true),
	FLAG("trust-single-runs", flag, trust_single_runs,
	     "For compare: judge runs that are too few to show their noise", .ours = true),
	FLAG("trust-environments", flag, trust_environments,
	     "For compare: judge saved results from machines that differ", .ours = true),
	FLAG("tests", list, qualify_tests, "For qualify: any of iops, throughput, latency and write-saturation",
	     .fallback = "iops,throughput,latency,write-saturation",
	     CHOICES({ "iops", 1 << PTS_TEST_IOPS }, { "throughput", 1 << PTS_TEST_THROUGHPUT },
		     { "latency", 1 << PTS_TEST_LATENCY }, { "write-saturation", 1 << PTS_TEST_SATURATION },
		     { "wsat", 1 << PTS_TEST_SATURATION }), .ours = true),
	FLAG("class", choice, qualify_class, "For qualify: test as a client or an enterprise drive", .fallback = "enterprise",
	     CHOICES({ "client", PTS_CLIENT }, { "enterprise", PTS_ENTERPRISE }), .ours = true),
	FLAG("purge", choice, purge, "For qualify: how to erase the drive first; the default is format on NVMe, and discard on other devices",
	     CHOICES({ "format", PURGE_FORMAT }, { "discard", PURGE_DISCARD }, { "none", PURGE_NONE }), .ours = true),
	FLAG("yes", flag, yes, "For qualify: destroy the device's data without asking", .ours = true),
	FLAG("under", directory, under, "For record: keep only the files under DIR", .ours = true),
	FLAG("job-file", file, job_file, "Also write a job file: for peak the fastest job, and for record a job shaped like the trace", .ours = true),
	FLAG("minimal", minimal, output_formats, "Print the report in the terse format, like --output-format=terse"),
	FLAG("append-terse", append_terse, output_formats, "Print the terse format as well as the formats of --output-format"),
	FLAG("terse-version", number, terse_version, "The version of the terse format's layout",
	     .fallback = "3", .min = 2, .max = 5),
	FLAG("section", section, script.wanted, "Run only the job with this name; may be repeated"),
	FLAG("parse-only", flag, parse_only, "Check the options, and do no I/O"),
	FLAG("dry-run", flag, dry_run, "Show the resolved jobs and what they would write",
	     .ours = true),
	FLAG("fail-on-finding", finding_ids, fail_on_finding,
	     "Exit with 1 if the report has any finding or, given IDS, a finding with one of these ids", .ours = true),
	FLAG("showcmd", flag, showcmd, "Print the jobs as one command line"),
	FLAG("readonly", flag, readonly, "Refuse any job that would write"),
	FLAG("resume", flag, resume, "Continue interrupted verify jobs, or an interrupted qualify, from the state saved under --aux-path", .ours = true),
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
	FLAG("intervals", file, intervals, "Write a line of JSON for each job and each --intervals-period to FILE, or - for standard output",
	     .ours = true),
	FLAG("intervals-period", time, intervals_period_ns, "The period of --intervals: 1s by default, and at least 10ms",
	     .fallback = "1", .unit_ns = NS_PER_SEC, .ours = true),
	FLAG("live", flag, live, "Show each job's rates and latencies as it runs",
	     .ours = true),
	FLAG("metrics", file, metrics, "Keep FILE up to date with Prometheus metrics, for node_exporter's textfile collector",
	     .ours = true),
	FLAG("bandwidth-log", flag, bandwidth_log, "Log the bandwidth of all jobs together"),
	FLAG("inflate-log", file, inflate_log, "Print a log that log_store_compressed wrote, as text"),
	FLAG("aux-path", directory, aux_path, "The directory for verify's state files and dumps, and for qualify's saved rounds", .fallback = "."),
	FLAG("trigger-file", file, trigger_file, "Stop the jobs when FILE appears, and run the command of --trigger"),
	FLAG("trigger-timeout", time, trigger_timeout_ns, "Stop the jobs after this long, and run the command of --trigger",
	     .unit_ns = NS_PER_SEC),
	FLAG("trigger", command, trigger, "A command to run when --trigger-file or --trigger-timeout has stopped the jobs"),
	FLAG("client", host, client, "Run the jobs over ssh on HOST, or on the hosts listed in a file of that name; may be repeated"),
	FLAG("remote-config", file, remote_config, "A job file that each host of --client reads from its own disk"),
	FLAG("ssh-command", command, ssh_command, "How --client runs ssh, such as 'ssh -i key'",
	     .fallback = "ssh", .ours = true),
	FLAG("remote-path", file, remote_path, "The path of brio on the hosts of --client", .fallback = "brio",
	     .ours = true),
	FLAG("host-timeout", time, host_timeout_ns, "Give up on a host, or a controller, that is silent this long",
	     .fallback = "20", .unit_ns = NS_PER_SEC, .ours = true),
	FLAG("agent", flag, agent, "Serve a controller on standard input and output; --client starts this",
	     .ours = true),
	FLAG("crctest", topic, crctest, "Measure the speed of verify's checksums: all, or only the ones named"),
	FLAG("max-jobs", number, max_jobs, "Make room for this many jobs",
	     .needless = "brio makes room for as many as there are"),
	FLAG("alloc-size", number, alloc_size, "Set aside shared memory",
	     .needless = "brio sizes it from the jobs"),
	FLAG("cmdhelp", topic, cmdhelp, "Describe a job option or flag; with all, list every one"),
	FLAG("enghelp", topic, enghelp, "List the engines, or the options of one"),
	FLAG("version", flag, version, "Print the version"),
	FLAG("help", flag, help, "Print a summary of the flags; after a subcommand, its own page"),

	REFUSED("trigger-remote", "run it from the controller, as in --trigger='ssh HOST COMMAND'"),
	REFUSED("cpuclock-test", "each job checks the CPU's clock against the kernel's as it runs"),
	REFUSED("daemonize", NO_SERVER),
	REFUSED("server", NO_SERVER),
	REFUSED("debug", "brio has no tracing of its own; strace shows every call that it makes"),
	REFUSED("merge-blktrace-only", "brio does not merge blktrace files"),
};
/* clang-format on */

const size_t flag_row_count = ARRAY_SIZE(flag_rows);
