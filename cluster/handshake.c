/* What passes between the controller and its hosts before any I/O. One failure stops all. */

#include "cluster/controller.h"
#include "integrity/format.h"
#include "job/check/consent.h"
#include "job/saved_states.h"
#include "lib/clock.h"
#include "lib/version.h"
#include "sys/signals.h"

#define MOST_FAILURES_SHOWN 10

static void note_failure(struct hosts *hosts, struct host *host, const char *text)
{
	if (!host->failure)
		host->failure = pool_printf(hosts->pool, "%s%s: %s",
					    host->release ? "host " : "cannot reach ", host->name,
					    text_printable(hosts->pool, text));
}

static void greet(struct hosts *hosts, struct host *host, const struct node *hello)
{
	struct error err;
	struct reader r = { .pool = hosts->pool, .err = &err };
	const int protocol = get_int(&r, hello, "protocol");

	host->release = pool_printf(hosts->pool, "%.40s",
				    text_printable(hosts->pool, get_text(&r, hello, "release")));
	hosts->greeted_ns = monotonic_ns();
	if (protocol != PROTOCOL_VERSION)
		host_lose(
			hosts, host,
			"its brio %s speaks version %d of the protocol, and this brio " BRIO_RELEASE
			" version %d; install the same on both",
			host->release, protocol, PROTOCOL_VERSION);
}

/* A signal between two runs stays pending for the next run. Hosts get GRACE_NS more to answer. */
static void heed_signal(struct hosts *hosts, uint64_t *give_up_ns)
{
	sigset_t pending;

	sigpending(&pending);
	if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
	    sigismember(&pending, SIGHUP))
		*give_up_ns = min_u64(*give_up_ns, monotonic_ns() + GRACE_NS);
	if (monotonic_ns() < *give_up_ns)
		return;
	vec_for_each(host, hosts)
		if (!host->answer.type)
			host_lose(hosts, host,
				  "it had not answered when the run was ended by a signal");
}

/* Begins a round: waits for an answer of this type from each host. */
static void gather(struct hosts *hosts, const char *type)
{
	size_t awaited = hosts->count - hosts->told_losses;
	uint64_t give_up_ns = NEVER;

	while (awaited) {
		const struct message *message;
		struct host *host = hosts_await(hosts, NEVER, &message);

		if (!host)
			heed_signal(hosts, &give_up_ns);
		if (!host || host->answer.type)
			continue;
		if (message && !is_type(message, type)) {
			host_refuse_answer(hosts, host, message);
			continue;
		}
		awaited--;
		if (!message)
			continue;
		if (is_type(message, "hello"))
			greet(hosts, host, &message->root);
		host->answer = hosts->message;
		hosts->message = (struct message){ 0 };
	}
	vec_for_each(host, hosts) {
		const struct node *error = member(&host->answer.root, "error");

		if (error || host->loss)
			note_failure(hosts, host,
				     error && error->text ? error->text
				     : host->loss	  ? host->loss
							  : "it failed");
	}
}

/* Ends a round. Prints the hosts' failures, except the last, which becomes the error. */
static int conclude(struct hosts *hosts, struct error *err)
{
	size_t count = 0;

	vec_for_each(host, hosts) {
		message_free(&host->answer);
		if (host->failure && count++ < MOST_FAILURES_SHOWN) {
			if (count > 1)
				fprintf(stderr, "brio: %s\n", err->text);
			error_format(err, EIO, "%s", host->failure);
		}
		host->failure = NULL;
	}
	if (count > MOST_FAILURES_SHOWN) {
		fprintf(stderr, "brio: %s\n", err->text);
		error_format(err, EIO, "%zu hosts failed in all", count);
	}
	return count ? -1 : 0;
}

static const char *usable_name(struct pool *pool, const struct node *told)
{
	char *name = pool_strndup(pool, told && told->text && *told->text ? told->text : "host",
				  LONGEST_HOST_NAME);

	for (char *at = name; *at; at++)
		if (!strchr(HOST_NAME_CHARACTERS, *at) || (at == name && strchr("-.", *at)))
			*at = '_';
	return name;
}

/*
 * Names of hosts go into names of files and logs, so hosts that share a name each add their rank.
 */
static void name_hosts(struct hosts *hosts)
{
	struct table holders = { 0 };

	vec_for_each(host, hosts) {
		void **holder;

		if (hosts->command->clients.is_launched)
			host->name =
				usable_name(hosts->pool, member(&host->answer.root, "hostname"));
		holder = table_place(&holders, hosts->pool, host->name);
		*holder = *holder ? (void *)hosts : host;
	}
	vec_for_each(host, hosts) {
		void **holder;

		while (*(holder = table_place(&holders, hosts->pool, host->name)) &&
		       *holder != host)
			host->name =
				pool_printf(hosts->pool, "%s-%u", host->name, rank_of(hosts, host));
		*holder = host;
	}
}

/* Verify tells the newer run by its nonce, so the controller's clock makes it for all hosts. */
static void send_command(struct hosts *hosts)
{
	const struct command *command = hosts->command;
	const uint64_t nonce = nonce_new();

	vec_for_each(host, hosts) {
		struct draft draft;
		struct json_writer *json = draft_begin(&draft, "command");

		put_command(json, command, host->host_group,
			    &(struct host_identity){ host->name, rank_of(hosts, host),
						     (unsigned)hosts->count });
		put_nonce(json, nonce);
		json_put_bool(json, "relays", true);
		json_put_uint(json, "timeout_ns", command->host_timeout_ns);
		json_put_bool(json, "checks_rules", command->clients.host_groups.count == 1);
		hosts_send(hosts, host, &draft);
	}
}

static void add_texts(struct reader *r, const struct node *array, const char *prefix,
		      struct table *known, text_list *texts)
{
	for_each_node(item, array) {
		char *text = pool_printf(r->pool, "%s%s", prefix,
					 text_printable(r->pool, as_text(r, item)));

		if (table_add(known, r->pool, text))
			*vec_push(r->pool, texts) = text;
	}
}

static bool has_failures(struct hosts *hosts)
{
	vec_for_each(host, hosts)
		if (host->failure)
			return true;
	return false;
}

static bool any_says(struct hosts *hosts, const char *key)
{
	struct error ignored;
	struct reader r = { .pool = hosts->pool, .err = &ignored };

	vec_for_each(host, hosts)
		if (get_bool(&r, &host->answer.root, key))
			return true;
	return false;
}

/* A host with brio 0.1.0 sends no "needs_outlines", and cannot outline its jobs. */
static bool needs_outlines(struct hosts *hosts)
{
	if (has_failures(hosts) || !any_says(hosts, "needs_outlines"))
		return false;
	vec_for_each(host, hosts)
		if (!member(&host->answer.root, "needs_outlines"))
			note_failure(hosts, host, "its brio " TOO_OLD_TO_VERIFY);
	return true;
}

/* Exchanges the outlines of this variant's checked plans or, for NEVER, of the next run's plans. */
static int exchange_outlines(struct hosts *hosts, uint64_t variant, struct error *err)
{
	struct draft draft;
	struct json_writer *json = draft_begin(&draft, "outline");

	if (variant != NEVER)
		json_put_uint(json, "variant", variant);
	hosts_send(hosts, NULL, &draft);
	gather(hosts, "outlined");
	relay_begin(hosts);
	vec_for_each(host, hosts)
		if (relay_take_outlines(hosts, host, err))
			note_failure(hosts, host, err->text);
	if (conclude(hosts, err))
		return -1;
	relay_send_neighbours(hosts);
	gather(hosts, "related");
	return conclude(hosts, err);
}

/* Each host knows only its own states, so all check the command again with the latest of them. */
static int agree_on_resuming(struct hosts *hosts, struct error *err)
{
	struct resume_point point = { 0 };
	struct draft draft;

	vec_for_each(host, hosts) {
		struct reader r = { .pool = hosts->pool, .err = err };

		point = later_resume_point(point, read_resume_point(&r, &host->answer.root));
		if (r.failed)
			note_failure(hosts, host, err->text);
	}
	if (conclude(hosts, err))
		return -1;
	put_resume_point(draft_begin(&draft, "resume"), point);
	hosts_send(hosts, NULL, &draft);
	gather(hosts, "checked");
	if (has_failures(hosts) || any_says(hosts, "has_work"))
		return 0;
	conclude(hosts, err);
	return fail_for_finished_run(err);
}

int hosts_check(struct hosts *hosts, FILE *out, text_list *warnings, struct error *err)
{
	const struct command *command = hosts->command;
	text_list questions = { 0 };
	struct table known = { 0 };
	size_t variants_to_outline = 0;

	if (node_parser_check(err))
		return -1;
	gather(hosts, "hello");
	if (!hosts->losses.count)
		name_hosts(hosts);
	if (conclude(hosts, err))
		return -1;

	send_command(hosts);
	gather(hosts, "checked");
	if (command->resume && !command->parse_only && !command->showcmd && hosts->count > 1 &&
	    agree_on_resuming(hosts, err))
		return -1;
	if (needs_outlines(hosts))
		variants_to_outline = sweep_points(&command->sweep) * command->side_count;
	vec_for_each(host, hosts) {
		const struct node *answer = &host->answer.root;
		struct reader r = { .pool = hosts->pool, .err = err };
		const char *text = get_text(&r, answer, "text");

		host_print(out, host, text, strlen(text));
		add_texts(&r, get_array(&r, answer, "warnings"), "", &known, warnings);
		add_texts(&r, get_array(&r, answer, "questions"),
			  pool_printf(hosts->pool, "host %s: ", host->name), &known, &questions);
		if (r.failed)
			note_failure(hosts, host, err->text);
	}
	if (conclude(hosts, err))
		return -1;
	for (size_t i = 0; i < variants_to_outline; i++)
		if (exchange_outlines(hosts, i, err))
			return -1;
	return consent_ask(&questions, command->dry_run, err);
}

int hosts_plan_run(struct hosts *hosts, size_t variant, enum plan_purpose purpose,
		   const struct run_request *request, bool *is_needed, struct error *err)
{
	struct draft draft;
	struct json_writer *json = draft_begin(&draft, "plan");
	bool is_off, outlines;

	json_put_uint(json, "variant", variant);
	json_put_uint(json, "purpose", purpose);
	put_nonce(json, nonce_new());
	json_put_bool(json, "announces", request->report.formats & REPORT_NORMAL);
	json_put_uint(json, "progress_ns",
		      wants_progress(request) ? request->progress_interval_ns : 0);
	json_put_bool(json, "samples_each_job", request->samples_each_job);
	json_put_uint(json, "status_ns", request->status_interval_ns);
	hosts_send(hosts, NULL, &draft);

	gather(hosts, "planned");
	outlines = needs_outlines(hosts);
	is_off = has_failures(hosts);
	*is_needed = false;
	for (struct host *host = hosts->items; host < hosts->items + hosts->count && !is_off;
	     host++) {
		const struct node *answer = &host->answer.root;
		struct error cause;
		struct reader r = { .pool = hosts->pool, .err = &cause };

		host->first_job = get_text(&r, answer, "job");
		*is_needed |= get_bool(&r, answer, "is_needed");
		is_off = log_sink_open(hosts, host, &r, get_array(&r, answer, "logs"), &cause) ||
			 r.failed;
		if (is_off)
			note_failure(hosts, host, cause.text);
	}
	if (conclude(hosts, err) || (outlines && exchange_outlines(hosts, NEVER, err)))
		return -1;
	return log_sink_empty(hosts, err);
}
