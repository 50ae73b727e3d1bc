/* Checks, opens and writes the files that reports go to. */
#include "job/check/outputs.h"
#include "cli/outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/additions.h"

#define for_each_output(o, outputs)                                                                \
	for (__typeof__(&*(outputs)->of) o = (outputs)->of; (o) < (outputs)->of + OUTPUT_KINDS;    \
	     (o)++)

struct outputs outputs_of(const struct command *command)
{
	return (struct outputs){
		.of = { [OUTPUT_MAIN] = { "output", command->output, stdout },
			[OUTPUT_HTML] = { "html", command->html, NULL },
			[OUTPUT_MARKDOWN] = { "markdown", command->markdown, NULL },
			[OUTPUT_JUNIT] = { "junit", command->junit, NULL },
			[OUTPUT_METRICS] = { "metrics", command->metrics, NULL },
			[OUTPUT_JOB_FILE] = { "job-file", command->job_file, NULL } },
		.title = command->title && *command->title ? command->title : NULL,
		.request = {
			.formats = command->output_formats,
			.terse_version = (unsigned)command->terse_version,
			.is_brief = command->mode != MODE_RUN || command->sweep.axes.count,
		},
	};
}

int outputs_check_jobs(const struct outputs *outputs, const struct plan_set *set,
		       const struct script *script, struct error *err)
{
	for_each_output(o, outputs) {
		if (!o->path)
			continue;
		if (plans_check_output(set, script, o->path, err))
			return fail_within(err, "--%s: ", o->flag);
		vec_for_each(plan, &set->plans)
			for (unsigned k = 0; k < LOG_KINDS; k++)
				if (paths_coincide(o->path, plan->logs.paths[k]))
					return fail(err, EINVAL, "%s is named for two outputs",
						    o->path);
	}
	return 0;
}

int outputs_check_input(const struct outputs *outputs, const char *path, struct error *err)
{
	for_each_output(o, outputs)
		if (o->path && is_same_file(o->path, path))
			return fail(err, EINVAL, "--%s: %s is being read, and would be overwritten",
				    o->flag, o->path);
	return 0;
}

/* "kind" is "report" or "log". "is_taken" says that another output has the same path. */
static int check_writable(const char *path, const char *kind, bool is_taken, struct error *err)
{
	struct target target;
	int code;

	if (target_probe(path, &target, err))
		return -1;
	if (target.kind == TARGET_BLOCK_DEVICE || target.kind == TARGET_DIRECTORY)
		return fail(err, EINVAL, "%s is a %s, which cannot hold a %s", path,
			    target.kind == TARGET_DIRECTORY ? "directory" : "block device", kind);
	if (is_taken && target.kind != TARGET_STREAM)
		return fail(err, EINVAL, "%s is named for two outputs", path);
	code = obstacle_to_writing(path, &target);
	return code ? fail_errno(err, code, "cannot create %s%s",
				 strcmp(kind, "log") ? "" : "the log ", path)
		    : 0;
}

static int check_standard_output(struct error *err)
{
	const int code = (fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY ? EBADF
			 : has_no_room("/proc/self/fd/1")			 ? ENOSPC
										 : 0;

	return code ? fail_errno(err, code, "cannot write the report to standard output") : 0;
}

/* The file is replaced by renaming another, which must never happen to a device or a FIFO. */
static int check_replaceable(const char *path, struct error *err)
{
	struct stat status;

	if (!*path || !strcmp(path, "-") || (!stat(path, &status) && !S_ISREG(status.st_mode)))
		return fail(err, EINVAL,
			    "--metrics: '%s' is not a regular file; name one, such as brio.prom",
			    path);
	return is_same_file(path, "/proc/self/fd/1") || is_same_file(path, "/proc/self/fd/2")
		       ? fail(err, EINVAL, "--metrics: %s is named for two outputs", path)
		       : 0;
}

int output_open(struct output *o, struct error *err)
{
	return o->path && !(o->file = fopen(o->path, "we"))
		       ? fail_errno(err, errno, "--%s: cannot create %s", o->flag, o->path)
		       : 0;
}

int outputs_open(struct outputs *outputs, struct error *err)
{
	const struct output *metrics = &outputs->of[OUTPUT_METRICS];

	if (metrics->path && check_replaceable(metrics->path, err))
		return -1;
	if (!outputs->of[OUTPUT_MAIN].path && check_standard_output(err))
		return -1;
	for_each_output(o, outputs) {
		bool is_taken = false;

		for (const struct output *other = outputs->of; o->path && other < o; other++)
			is_taken |= paths_coincide(o->path, other->path);
		if (o->path && check_writable(o->path, "report", is_taken, err))
			return fail_within(err, "--%s: ", o->flag);
	}
	for_each_output(o, outputs) {
		if (o != metrics && o != &outputs->of[OUTPUT_JOB_FILE] && output_open(o, err)) {
			struct error ignored;

			outputs_finish(outputs, NULL, &ignored);
			return -1;
		}
	}
	return 0;
}

/* If the report cannot be written, prints it on a standard stream, unless its pipe was closed. */
static void rescue_report(const struct outputs *outputs, const struct page *page, struct error *err)
{
	const bool had_file = outputs->of[OUTPUT_MAIN].path;
	FILE *out = had_file ? stdout : stderr;
	const struct error cause = *err;

	if (!had_file && cause.code == EPIPE)
		return;
	report_page(out, &outputs->request, page);
	if (!fflush(out) && !ferror(out))
		error_format(err, cause.code, "%s; it is on standard %s instead", cause.text,
			     had_file ? "output" : "error");
}

static const char *job_file_of(const struct page *page)
{
	return page->results.count ? page->results.items->result->peak.job_file : NULL;
}

static void write_job_file(FILE *out, const struct page *page)
{
	fputs(job_file_of(page), out);
}

int outputs_finish(struct outputs *outputs, const struct page *page, struct error *err)
{
	static void (*const printers[OUTPUT_KINDS])(FILE *, const struct page *) = {
		[OUTPUT_HTML] = report_html,
		[OUTPUT_MARKDOWN] = report_markdown,
		[OUTPUT_JUNIT] = report_junit,
		[OUTPUT_JOB_FILE] = write_job_file,
	};
	struct page titled = page ? *page : (struct page){ 0 };
	int status = job_file_of(&titled) ? output_open(&outputs->of[OUTPUT_JOB_FILE], err) : 0;

	titled.title = outputs->title;
	for_each_output(o, outputs) {
		const size_t kind = (size_t)(o - outputs->of);
		bool failed;

		if (!o->file)
			continue;
		errno = 0;
		if (page && kind == OUTPUT_MAIN)
			report_page(o->file, &outputs->request, page);
		else if (page)
			printers[kind](o->file, &titled);
		failed = fflush(o->file) || ferror(o->file);
		failed |= o->file != stdout && fclose(o->file);
		o->file = NULL;
		if (failed && !status)
			status = fail_errno(err, errno ? errno : EIO,
					    "cannot write the report to %s",
					    o->path ? o->path : "standard output");
		if (failed && page && kind == OUTPUT_MAIN)
			rescue_report(outputs, page, err);
	}
	/* Terse and CSV have no field for the settings that a search has found. */
	if (titled.results.count && !(outputs->request.formats & (REPORT_NORMAL | REPORT_JSON)))
		print_peak(stderr, &titled.results.items->result->peak);
	return status;
}

struct run_logs run_logs_of(const struct command *command)
{
	const struct host_identity *host = &command->script.expansion->host;
	struct pool *pool = command->script.pool;
	struct run_logs logs = { .interval_ns =
					 command->intervals ? command->intervals_period_ns : 0 };

	for (unsigned d = 0; command->bandwidth_log && d < DDIR_COUNT; d++)
		logs.bandwidth[d] =
			name_for_host(pool, host, pool_printf(pool, "agg-%s_bw.log", ddir_name(d)));
	if (command->intervals)
		logs.intervals = strcmp(command->intervals, "-")
					 ? name_for_host(pool, host, command->intervals)
					 : "/dev/stdout";
	return logs;
}

/* "alternative" is another output, or NULL. */
static int check_log_path(const struct plan_set *set, const struct command *command,
			  const char *path, const char *alternative, struct error *err)
{
	if (!path)
		return 0;
	for (size_t i = 0; i < command->side_count; i++)
		if (plans_check_output(set, &command->sides[i].script, path, err))
			return -1;
	return check_writable(path, "log",
			      paths_coincide(path, command->output) ||
				      paths_coincide(path, command->metrics) ||
				      paths_coincide(path, alternative),
			      err);
}

int logs_check_paths(const struct plan_set *set, const struct command *command, struct error *err)
{
	const struct run_logs logs = run_logs_of(command);

	if (check_log_path(set, command, logs.intervals, NULL, err))
		return fail_within(err, "--intervals: ");
	for_each_ddir(d)
		if (check_log_path(set, command, logs.bandwidth[d], logs.intervals, err))
			return fail_within(err, "--bandwidth-log: ");
	vec_for_each(plan, &set->plans)
		for (unsigned k = 0; k < LOG_KINDS; k++)
			if (check_log_path(set, command, plan->logs.paths[k], logs.intervals, err))
				return fail_within(err, "job %s: ", plan->name);
	return 0;
}
