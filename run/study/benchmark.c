/* Checks a study before any I/O, runs it, and reports on it. */
#include <unistd.h>

#include "job/dry_run.h"
#include "job/guard.h"
#include "job/help.h"
#include "run/study/capacity.h"
#include "run/study/modes.h"
#include "run/study/outputs.h"
#include "run/study/study.h"

#define SHORTEST_PROGRESS_NS (250 * NS_PER_MS)

struct benchmark {
	const struct command *command;
	struct study study;
	struct outputs outputs;
	struct comparison_request gate;
};

static bool is_judged(const struct command *command)
{
	return command->side_count > 1 || command->fail_if.count;
}

static unsigned ddirs_of(const struct plan_set *set)
{
	unsigned ddirs = 0;

	vec_for_each(plan, &set->plans)
		ddirs |= plan->workload.ddirs;
	return ddirs;
}

/* Rules judge the new side, which is the last. */
static int check_rules(const struct benchmark *b, struct error *err)
{
	const struct study *study = &b->study;

	if (!(ddirs_of(&study->variants[0].set) &
	      ddirs_of(&study->variants[study->side_count - 1].set)) &&
	    study->side_count > 1)
		return fail(
			err, EINVAL,
			"the two sides have no direction in common, so nothing can be compared");
	vec_for_each(rule, &b->gate.rules) {
		bool applies = false;

		for (size_t i = study->side_count - 1; i < study->variant_count;
		     i += study->side_count)
			applies |= gate_rule_applies(rule, &study->variants[i].set);
		if (!applies)
			return fail(
				err, EINVAL, "--fail-if=%s: no job%s%s measures that%s", rule->text,
				rule->job ? " named " : "", rule->job ? rule->job : "",
				rule->job
					? "; a group bears the name of its first job, and a comparison that of the new side's"
					: "");
	}
	return 0;
}

static void print_dry_run(const struct study *study, const struct variant *v)
{
	const uint64_t fill_bytes = study_fill_bytes(study, v);

	if (v->label)
		printf("== %s\n", v->label);
	if (fill_bytes)
		printf("would first write %s to fill the files, unless another point has\n",
		       label_bytes(fill_bytes, DEFAULT_FIGURES, 1024).text);
	dry_run_print(stdout, &v->set);
}

static int check_study(struct benchmark *b, struct error *err)
{
	const struct command *command = b->command;
	device_list agreed = { 0 };
	int status = 0;

	for_each_variant(v, &b->study) {
		if (!v->set.plans.count)
			return fail(
				err, EINVAL,
				"no job was given: name a job file, or start one with --name; see --help");
		if (outputs_check_jobs(&b->outputs, &v->set, &v->script, err) ||
		    logs_check_paths(&v->set, command, err))
			return -1;
	}
	if (check_rules(b, err) || capacity_check_runs(&b->study, err))
		return -1;
	for_each_variant(v, &b->study) {
		if (!status)
			status = guard_plans(b->study.pool, &v->set,
					     command->dry_run ? NULL : &agreed, err);
		if (command->dry_run)
			print_dry_run(&b->study, v);
	}
	return status;
}

/* A document on standard output must be all that is there. */
static FILE *progress_stream(const struct benchmark *b)
{
	const struct command *command = b->command;
	const bool stdout_is_free = command->output || command->output_formats == OUTPUT_NORMAL;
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
		.trigger = { command->trigger_file, command->trigger_timeout_ns, command->trigger },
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
			fprintf(out, "brio: warning: %s\n", *warning);
}

/* Says what went wrong, and returns how many things did. */
static unsigned print_failures(const struct study *study)
{
	const struct run_outcome *last = &study->last;
	const struct error *const errors[] = { &last->error, &study->error };
	unsigned failures = last->failed_jobs;

	for (size_t i = 0; failures && i < last->result.job_count; i++)
		if (last->result.jobs[i].error)
			fprintf(stderr, "brio: %s%sjob %s: %s\n",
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

/* Why the command fails, if that is not a job's error or a verdict. */
static const char *failure_of(const struct study *study)
{
	if (study->last.result.signal)
		return "the run was interrupted";
	if (study->error.code || study->last.error.code)
		return study->error.code ? study->error.text : study->last.error.text;
	for_each_variant(v, study)
		vec_for_each(run, &v->runs)
			for (size_t i = 0; i < (*run)->finding_count; i++)
				vec_for_each(id, &study->command->fail_on_finding)
					if (!strcmp(*id, (*run)->findings[i].id))
						return (*run)->findings[i].message;
	return NULL;
}

static int exit_status_of(const struct study *study, unsigned failures, const struct page *page)
{
	if (study->last.result.signal)
		return EXIT_SIGNALLED;
	if (failures && !is_judged(study->command))
		return (int)min_u64(failures, MOST_FAILURES_TOLD);
	if (failures || page->failure)
		return EXIT_ERROR;
	return page->comparison ? gate_conclude(study->command, page->comparison) : 0;
}

static int judge(struct benchmark *b, struct comparison *comparison, struct error *err)
{
	const struct study *study = &b->study;
	const struct command_side *sides = b->command->sides;
	const size_t new = study->side_count - 1;

	b->gate.paired = new;
	if (new)
		b->gate.base = (struct side){ sides[0].name, study_passes(study, 0) };
	b->gate.new = (struct side){ sides[new].name, study_passes(study, new) };
	b->gate.is_cut_short = !study->is_complete;
	return compare(study->pool, &b->gate, comparison, err);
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
	if (is_judged(b->command)) {
		judge(b, &comparison, &study->error);
		page.comparison = &comparison;
	}
	failures = print_failures(study);
	page.failure = failure_of(study);
	status = outputs_finish(&b->outputs, &page, err) ? -1
							 : exit_status_of(study, failures, &page);
	/* A thread that has not stopped may be using the pool. */
	if (study->last.stuck && status < 0)
		fprintf(stderr, "brio: %s\n", err->text);
	if (study->last.stuck)
		_exit(status < 0 ? EXIT_ERROR : status);
	return status;
}

static int run_study(struct benchmark *b, struct error *err)
{
	const struct command *command = b->command;
	struct run_request request;
	struct error ignored;

	if (command->warnings_fatal && b->study.warnings.count)
		return fail(err, EINVAL, "%s (--warnings-fatal)", b->study.warnings.items[0]);
	for_each_variant(v, &b->study)
		if (command->showcmd)
			help_show_command(stdout, &v->script);
	if (command->showcmd || command->parse_only)
		return 0;
	if (check_study(b, err))
		return -1;
	if (command->dry_run)
		return 0;
	capacity_shrink_threads();
	if (outputs_open(&b->outputs, err))
		return -1;
	request = run_request_of(b);
	print_warnings(&b->study, &request);
	if (!study_run(&b->study, &request, err))
		return report(b, err);
	outputs_finish(&b->outputs, NULL, &ignored);
	return -1;
}

int mode_benchmark(struct pool *pool, const struct command *command, struct error *err)
{
	struct benchmark b = { .command = command, .outputs = outputs_of(command) };
	int status;

	if (gate_request(pool, command, &b.gate, err))
		return -1;
	status = study_plan(pool, command, &b.study, err) ? -1 : run_study(&b, err);
	study_close(&b.study);
	return status;
}
