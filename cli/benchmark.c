/* Runs a study, and reports on it. */
#include <unistd.h>

#include "cli/checks.h"
#include "cli/watch.h"
#include "study/capacity.h"
#include "study/peak/run.h"

#define SHORTEST_PROGRESS_NS (250 * NS_PER_MS)

struct benchmark {
	const struct command *command;
	struct study study;
	struct outputs outputs;
	struct comparison_request gate;
};

static bool is_judged(const struct benchmark *b)
{
	return b->command->side_count > 1 || has_limits(&b->gate);
}

/* Progress must not mix with a JSON, terse or CSV report on standard output. */
static FILE *progress_stream(const struct benchmark *b)
{
	const struct command *command = b->command;
	const bool stdout_is_free = command->output || command->output_formats == REPORT_NORMAL;
	const bool has_bar = b->outputs.request.is_brief || command->repeat > 1;

	if (command->eta == ETA_ALWAYS)
		return has_bar && !stdout_is_free ? stderr : stdout;
	if (command->eta == ETA_NEVER)
		return NULL;
	if (stdout_is_free && isatty(STDOUT_FILENO))
		return stdout;
	return has_bar && isatty(STDERR_FILENO) ? stderr : NULL;
}

static struct run_request run_request_of(const struct benchmark *b)
{
	const struct command *command = b->command;

	return (struct run_request){
		.out = b->outputs.of[OUTPUT_MAIN].file,
		.report = b->outputs.request,
		.progress = progress_stream(b),
		.progress_interval_ns = max_u64(command->eta_interval_ns, SHORTEST_PROGRESS_NS),
		.progress_newline_ns = command->eta_newline_ns,
		.status_interval_ns = command->status_interval_ns,
		.idle_mode = command->idle_prof,
		.logs = run_logs_of(command),
		.trigger = { command->trigger_file, command->trigger_timeout_ns, command->trigger,
			     false },
	};
}

/* Many scripts take any byte on standard error for a failure. */
static void print_warnings(const struct study *study, const struct run_request *request)
{
	FILE *out = isatty(STDERR_FILENO)		      ? stderr
		    : request->report.formats & REPORT_NORMAL ? request->out
							      : NULL;

	vec_for_each(warning, &study->warnings)
		if (out)
			print_text_line(out, "brio: warning: %s", *warning);
}

/* Prints each failure, and returns their number. */
static unsigned print_failures(const struct study *study)
{
	const struct run_outcome *last = &study->last;
	const struct error *const errors[] = { &last->error, &study->error };
	unsigned failures = last->failed_jobs;

	for (size_t i = 0; failures && i < last->result.job_count; i++)
		if (last->result.jobs[i].error)
			print_text_line(stderr, "brio: %s%sjob %s: %s",
					study->last_label ? study->last_label : "",
					study->last_label ? ": " : "", last->result.jobs[i].name,
					last->result.jobs[i].error_text);
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		if (errors[i]->code)
			fprintf(stderr, "brio: %s\n", errors[i]->text);
		failures = (unsigned)max_u64(failures, errors[i]->code != 0);
	}
	return failures;
}

/* The message of the first finding that --fail-on-finding names, or NULL. */
static const char *fatal_finding(const struct command *command, const struct result *result)
{
	vec_for_each(finding, &result->findings)
		vec_for_each(id, &command->fail_on_finding)
			if (!strcmp(*id, finding->id))
				return finding->message;
	return NULL;
}

/* Why the command fails, if that is not a job's error or a verdict. */
static const char *failure_of(const struct study *study, const struct page *page)
{
	if (study->last.result.signal)
		return "the run was interrupted";
	if (study->error.code || study->last.error.code)
		return study->error.code ? study->error.text : study->last.error.text;
	for_each_variant(v, study)
		vec_for_each(run, &v->runs)
			if (fatal_finding(study->command, *run))
				return fatal_finding(study->command, *run);
	return page->results.count ? fatal_finding(study->command, page->results.items->result)
				   : NULL;
}

static int exit_status_of(const struct study *study, unsigned failures, const struct page *page)
{
	if (study->last.result.signal)
		return EXIT_SIGNALLED;
	if (failures && !page->comparison)
		return (int)min_u64(failures, MOST_FAILURES_TOLD);
	if (failures || page->failure)
		return EXIT_ERROR;
	return page->comparison ? gate_conclude(study->command, page->comparison) : 0;
}

/* A thread that has not stopped may be using the pool. */
static int exit_if_stuck(const struct study *study, int status, const struct error *err)
{
	if (study->last.stuck && status < 0)
		fprintf(stderr, "brio: %s\n", err->text);
	if (study->last.stuck)
		_exit(status < 0 ? EXIT_ERROR : status);
	return status;
}

/* What was measured is reported even if it cannot be judged. */
static int report(struct benchmark *b, struct error *err)
{
	struct study *study = &b->study;
	struct comparison comparison;
	struct page page = { 0 };
	struct result result;
	unsigned failures;
	int status;

	if (study->side_count == 1) {
		result = study_result(study);
		*vec_push(study->pool, &page.results) = (struct named_result){ NULL, &result };
	}
	if (is_judged(b)) {
		const struct command_side *sides = b->command->sides;
		const size_t new = study->side_count - 1;

		b->gate.paired = new;
		if (new)
			b->gate.base = (struct side){ sides[0].name, study_passes(study, 0) };
		b->gate.new = (struct side){ sides[new].name, study_passes(study, new) };
		b->gate.is_cut_short = !study->is_complete;
		compare(study->pool, &b->gate, &comparison, &study->error);
		page.comparison = &comparison;
	}
	failures = print_failures(study);
	page.failure = failure_of(study, &page);
	status = outputs_finish(&b->outputs, &page, err) ? -1
							 : exit_status_of(study, failures, &page);
	return exit_if_stuck(study, status, err);
}

static int run_study(struct benchmark *b, struct error *err)
{
	const struct command *command = b->command;
	struct run_request request;
	struct error ignored;
	struct watch watch;
	int status;

	if (study_check(&b->study, &b->outputs, &b->gate, stdout, err))
		return -1;
	if (command->showcmd || command->parse_only || command->dry_run)
		return 0;
	capacity_shrink_threads();
	if (outputs_open(&b->outputs, err))
		return -1;
	request = run_request_of(b);
	print_warnings(&b->study, &request);
	status = watch_open(&watch, command, &request, err);
	if (!status) {
		status = command->mode == MODE_PEAK
				 ? peak_run(&b->study, b->gate.rules, &request, err)
				 : study_run(&b->study, &request, err);
		watch_close(&watch, &b->study.error);
	}
	if (!status)
		return report(b, err);
	outputs_finish(&b->outputs, NULL, &ignored);
	if (!b->study.last.result.signal)
		return exit_if_stuck(&b->study, -1, err);
	fprintf(stderr, "brio: %s\n", err->text);
	return exit_if_stuck(&b->study, EXIT_SIGNALLED, err);
}

int mode_benchmark(struct pool *pool, const struct command *command, struct transport *launched,
		   struct error *err)
{
	struct hosts *hosts =
		has_hosts(&command->clients) ? hosts_new(pool, command, launched) : NULL;
	struct benchmark b = { .command = command, .outputs = outputs_of(command) };
	int status;

	if (gate_request(pool, command, &b.gate, err))
		return -1;
	status = study_plan(pool, command, hosts, 0, NULL, &b.study, err) ? -1 : run_study(&b, err);
	study_close(&b.study);
	return status;
}
