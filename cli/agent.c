/* Reads the controller's command as a local run would, and makes each run when it is told to. */
#include <stdlib.h>

#include "cli/checks.h"
#include "cluster/outlines.h"
#include "cluster/spool.h"
#include "job/saved_states.h"
#include "lib/version.h"
#include "study/capacity.h"
#include "sys/scratch.h"

struct agent {
	struct pool *pool;
	struct uplink link;
	struct expansion expansion;
	struct command command;
	struct comparison_request gate;
	struct resume_point resume_point; /* that the hosts have agreed on */
	struct study study;
	bool has_study, is_stuck;
	struct plan_set *outlined; /* until its neighbours have come */
	const char *outlined_label;

	/* For study.next, the run that has been planned. */
	struct run_request request;
	spool_list spools;
};

static void say_hello(struct agent *a)
{
	char name[LONGEST_HOST_NAME + 1] = "";
	struct draft draft;
	struct json_writer *json = draft_begin(&draft, "hello");

	gethostname(name, sizeof(name) - 1);
	json_put_uint(json, "protocol", PROTOCOL_VERSION);
	json_put_string(json, "release", BRIO_RELEASE);
	json_put_string(json, "hostname", name);
	uplink_send(&a->link, &draft);
}

static void put_error(struct json_writer *json, const struct error *err)
{
	if (err->code)
		json_put_string(json, "error", err->text);
}

static bool needs_outlines(const struct study *study)
{
	for_each_variant(v, study)
		if (v->set.needs_remote_jobs)
			return true;
	return false;
}

static int check_study(struct agent *a, uint64_t nonce, const struct resume_point *resume_point,
		       FILE *out, struct error *err)
{
	const struct outputs outputs = outputs_of(&a->command);

	a->has_study = true;
	if (study_plan(a->pool, &a->command, NULL, nonce, resume_point, &a->study, err))
		return -1;
	return study_check(&a->study, &outputs, &a->gate, out, err);
}

static int check_command(struct agent *a, const struct node *request, FILE *out, struct error *err)
{
	struct reader r = { .pool = a->pool, .err = err };
	const uint64_t nonce = get_nonce(&r, request);
	text_list arguments = { 0 };

	a->link.timeout_ns =
		max_u64(get_count(&r, request, "timeout_ns"), SHORTEST_HOST_TIMEOUT_NS);
	read_command(&r, request, &a->expansion, &arguments);
	if (r.failed ||
	    command_parse(a->pool, &a->expansion, (int)arguments.count, arguments.items,
			  &a->command, err) ||
	    command_resolve(&a->command, err) || gate_request(a->pool, &a->command, &a->gate, err))
		return -1;
	if (!a->command.side_count)
		return fail(err, EINVAL, "the command runs no job");
	/* Where the hosts have different jobs, a rule need not apply to this one's. */
	if (!get_bool(&r, request, "checks_rules"))
		a->gate.rules.count = 0;
	/* For exec_prerun and exec_postrun. */
	setenv("BRIO_HOST", a->expansion.host.name, true);
	setenv("BRIO_RANK", pool_printf(a->pool, "%u", a->expansion.host.rank), true);
	setenv("BRIO_RANKS", pool_printf(a->pool, "%u", a->expansion.host.ranks), true);
	if (check_study(a, nonce, NULL, out, err))
		return -1;
	if (needs_outlines(&a->study) && !get_bool(&r, request, "relays"))
		return fail(err, EPROTO, "the controller's brio " TOO_OLD_TO_VERIFY);
	return 0;
}

static int check_resuming(struct agent *a, const struct node *request, FILE *out, struct error *err)
{
	struct reader r = { .pool = a->pool, .err = err };

	a->resume_point = read_resume_point(&r, request);
	if (r.failed)
		return -1;
	study_close(&a->study);
	return check_study(a, a->study.nonce, &a->resume_point, out, err);
}

static void put_texts(struct json_writer *json, const char *key, const text_list *texts)
{
	json_begin_array(json, key);
	vec_for_each(text, texts)
		json_put_string(json, NULL, *text);
	json_end_array(json);
}

static void answer_check(struct agent *a, const struct node *request,
			 int (*check)(struct agent *, const struct node *, FILE *, struct error *))
{
	text_list questions = { 0 };
	struct error err = { 0 };
	struct json_writer *json;
	struct draft draft;
	size_t bytes;
	char *text;
	FILE *out = open_memstream(&text, &bytes);

	if (!out)
		fatal(ENOMEM, "out of memory");
	if (!check(a, request, out, &err)) {
		err.code = 0;
		for_each_variant(v, &a->study)
			vec_for_each(question, &v->set.questions)
				text_list_add(a->pool, &questions, *question);
	}
	fclose(out);
	json = draft_begin(&draft, "checked");
	put_error(json, &err);
	json_put_string(json, "text", text ? text : "");
	put_texts(json, "warnings", &a->study.warnings);
	put_texts(json, "questions", &questions);
	json_put_bool(json, "needs_outlines", !err.code && needs_outlines(&a->study));
	if (!err.code && a->command.resume) {
		put_resume_point(json, a->study.variants->set.resume_point);
		json_put_bool(json, "has_work", plans_have_work(&a->study.variants->set));
	}
	uplink_send(&a->link, &draft);
	free(text);
}

static void take_outline(struct agent *a, const struct node *request)
{
	struct error err;
	struct reader r = { .pool = a->pool, .err = &err };
	const uint64_t index = get_count(&r, request, "variant");
	const bool is_for_run = !member(request, "variant");
	struct draft draft;
	struct json_writer *json = draft_begin(&draft, "outlined");

	if (is_for_run ? a->study.next.set != NULL
		       : a->study.variants && index < a->study.variant_count) {
		struct variant *variant =
			is_for_run ? a->study.next.variant : &a->study.variants[index];

		a->outlined = is_for_run ? a->study.next.set : &variant->set;
		a->outlined_label = variant->label;
		put_outlines(json, a->outlined);
	} else {
		json_put_string(json, "error",
				"the controller asked for a run that the command lacks");
	}
	uplink_send(&a->link, &draft);
}

static void take_neighbours(struct agent *a, const struct node *request)
{
	struct error err = { 0 };
	struct draft draft;

	if (read_neighbours(a->pool, request, a->outlined, &err) && a->outlined_label)
		(void)fail_within(&err, "%s: ", a->outlined_label);
	a->link.related = a->outlined;
	a->outlined = NULL;
	put_error(draft_begin(&draft, "related"), &err);
	uplink_send(&a->link, &draft);
}

static int plan_run(struct agent *a, const struct node *request, bool *is_needed, struct error *err)
{
	struct reader r = { .pool = a->pool, .err = err };
	const uint64_t variant = get_count(&r, request, "variant"),
		       purpose = get_count(&r, request, "purpose");

	a->study.nonce = get_nonce(&r, request);
	a->request = (struct run_request){
		.report.formats = get_bool(&r, request, "announces") ? REPORT_NORMAL : 0,
		.progress_interval_ns = get_count(&r, request, "progress_ns"),
		.samples_each_job = get_bool(&r, request, "samples_each_job"),
		.status_interval_ns = get_count(&r, request, "status_ns"),
		.logs = run_logs_of(&a->command),
	};
	if (r.failed || variant >= a->study.variant_count || purpose > PLAN_TO_LAY_OUT)
		return fail(err, EPROTO, "the controller asked for a run that the command lacks");
	if (local_runner.plan(&a->study, &a->study.variants[variant], purpose, &a->request,
			      is_needed, err))
		return -1;
	a->request.logs.appends = a->study.has_run;
	return spools_open(a->pool, a->study.next.set, &a->request.logs, &a->spools, err);
}

static void take_plan(struct agent *a, const struct node *request)
{
	struct draft draft;
	struct json_writer *json = draft_begin(&draft, "planned");
	struct error err;
	bool is_needed;

	spools_close(&a->spools);
	if (a->has_study && !plan_run(a, request, &is_needed, &err)) {
		const struct plan_set *set = a->study.next.set;

		json_put_string(json, "job", set->plans.count ? set->plans.items->name : "");
		json_put_bool(json, "is_needed", is_needed);
		json_put_bool(json, "needs_outlines", a->study.next.set->needs_remote_jobs);
		spools_put_names(json, &a->spools);
	} else {
		json_put_string(json, "error", a->has_study ? err.text : "no command was given");
		a->study.next.set = NULL;
	}
	uplink_send(&a->link, &draft);
}

static ssize_t tell_text(void *context, const char *text, size_t bytes)
{
	struct draft draft;

	put_bytes(draft_begin(&draft, "say"), "text", text, bytes);
	uplink_send(context, &draft);
	return (ssize_t)bytes;
}

static void tell_arrival(void *context, unsigned barrier)
{
	struct draft draft;

	json_put_uint(draft_begin(&draft, "arrived"), "meeting", barrier);
	uplink_send(context, &draft);
}

static void tell_progress(void *context, const struct progress *progress)
{
	struct draft draft;

	put_progress(draft_begin(&draft, "progress"), progress);
	uplink_send(context, &draft);
}

static void tell_status(void *context, const struct result *result)
{
	struct draft draft;

	put_result(draft_begin(&draft, "status"), result);
	uplink_send(context, &draft);
}

static void tell_state(void *context, unsigned job, const struct verify_state *state)
{
	struct uplink *link = context;
	struct draft draft;

	if (!link->related)
		return;
	put_final_state(draft_begin(&draft, "state"), job, state);
	uplink_send(link, &draft);
}

static void tell_stage(void *context, const struct result *result, const char *next_job,
		       unsigned next_group)
{
	struct draft draft;
	struct json_writer *json = draft_begin(&draft, "stage");

	put_result(json, result);
	if (next_job) {
		json_put_string(json, "next_job", next_job);
		json_put_uint(json, "next_group", next_group);
	}
	uplink_send(context, &draft);
}

/* The result goes before the logs, which may take long. */
static void take_start(struct agent *a)
{
	struct cluster_link *cluster_link = &a->link.cluster_link;
	struct run_outcome outcome = { 0 };
	struct error err;
	struct draft draft;

	a->request.out = fopencookie(&a->link, "w", (cookie_io_functions_t){ .write = tell_text });
	if (!a->request.out)
		fatal(ENOMEM, "out of memory");
	setlinebuf(a->request.out);
	a->request.cluster_link = cluster_link;
	a->request.show_progress = tell_progress;
	a->request.progress_context = cluster_link->context = &a->link;
	cluster_link->arrive = tell_arrival;
	cluster_link->take_status = tell_status;
	cluster_link->take_state = tell_state;
	cluster_link->take_stage = tell_stage;

	if (a->link.related != a->study.next.set)
		a->link.related = NULL;
	uplink_set_running(&a->link, true);
	if (!local_runner.run(&a->study, &a->request, &outcome, &err)) {
		struct json_writer *json = draft_begin(&draft, "result");

		a->is_stuck |= outcome.stuck;
		spools_name_in(a->pool, &a->spools, &outcome.result);
		put_result(json, &outcome.result);
		json_put_uint(json, "failed_jobs", outcome.failed_jobs);
		uplink_send(&a->link, &draft);
		err = outcome.error;
		if (a->link.has_timed_out)
			error_format(
				&err, ETIMEDOUT,
				"it stopped early, since it had not heard from the controller (--host-timeout)");
		spools_send(&a->link, &a->spools, &err);
	}
	fclose(a->request.out);
	put_error(draft_begin(&draft, "done"), &err);
	uplink_send(&a->link, &draft);
	uplink_set_running(&a->link, false);
	a->study.next.set = NULL;
}

static void take_requests(struct agent *a)
{
	struct fatal_handler handler = { .run = study_remove_files, .context = &a->study };
	struct message request = { 0 };
	bool has_started = false;

	fatal_push(&handler);
	while (uplink_await_request(&a->link, &request)) {
		if (is_type(&request, "command") && !a->has_study) {
			answer_check(a, &request.root, check_command);
		} else if (is_type(&request, "resume") && a->has_study && !a->study.next.set) {
			answer_check(a, &request.root, check_resuming);
		} else if (is_type(&request, "outline")) {
			take_outline(a, &request.root);
		} else if (is_type(&request, "neighbours") && a->outlined) {
			take_neighbours(a, &request.root);
		} else if (is_type(&request, "plan")) {
			take_plan(a, &request.root);
		} else if (is_type(&request, "start") && a->study.next.set) {
			take_start(a);
			has_started = true;
		}
	}
	fatal_pop();
	if (has_started)
		study_remove_files(&a->study, NULL);
}

int agent_serve(struct pool *pool, struct error *err)
{
	struct agent *a = pool_new(pool, struct agent, 1);
	struct draft goodbye;

	if (isatty(STDIN_FILENO))
		return fail(err, EINVAL, "--agent is for a controller to start; see --client");
	capacity_shrink_threads();
	if (node_parser_check(err) || uplink_open(&a->link, err))
		return -1;
	a->pool = pool;
	say_hello(a);
	take_requests(a);
	if (a->study.error.code)
		fprintf(stderr, "brio: %s\n", a->study.error.text);
	spools_close(&a->spools);
	if (a->has_study)
		study_close(&a->study);
	scratch_remove(a->command.scratch_files);
	/* A job that is stuck in the kernel holds the streams open, so their end may never come. */
	draft_begin(&goodbye, "goodbye");
	uplink_send(&a->link, &goodbye);
	uplink_close(&a->link);
	/* A thread that has not stopped may be using the pool. */
	if (a->is_stuck)
		_exit(0);
	return 0;
}
