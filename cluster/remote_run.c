/* One run, as the controller sees it: from the start to the last host's last log. */
#include <poll.h>

#include "cluster/controller.h"
#include "lib/clock.h"
#include "result/hosts.h"
#include "sys/signals.h"

/* All hosts send their progress at the same moments. The controller shows it this much later. */
#define PROGRESS_LAG_NS (100 * NS_PER_MS)
/* After the hosts have given up on their jobs, how long their results may take. */
#define LAST_CHANCE_NS (3 * NS_PER_SEC)

/* What is known of one host in this run. */
struct host_run {
	struct host *host;
	struct host_part *part;
	struct pool progress_pool, status_pool;
	struct progress progress; /* its states are NULL until it has told any */
	struct result status;
	struct stages stages;
	bool has_new_status, has_result, is_done;
	unsigned failed_jobs;
};

struct remote_run {
	struct hosts *hosts;
	const struct run_request *request;
	struct run_outcome *outcome;
	struct host_run *host_runs; /* by rank, as are the parts */
	struct host_part *parts;
	struct barriers barriers;
	size_t running, owed_statuses; /* of those with no result yet */
	size_t unfinished;

	struct trigger trigger;
	struct progress_line line;
	uint64_t start_ns, next_progress_ns;
	int signal;
	uint64_t signal_ns, give_up_ns;
	bool has_second_signal;
};

static void stop_all(struct remote_run *c, bool at_once)
{
	struct draft draft;
	struct json_writer *json = draft_begin(&draft, "stop");

	json_put_int(json, "signal", c->signal);
	json_put_bool(json, "at_once", at_once);
	hosts_send(c->hosts, NULL, &draft);
	c->barriers.is_called_off = true;
}

static void fail_run(struct remote_run *c, const struct host *host, const char *text)
{
	if (!c->outcome->error.code)
		error_format(&c->outcome->error, EIO, "host %s: %s", host->name,
			     text_printable(c->hosts->pool, text));
}

static void take_signal(struct remote_run *c, int signal)
{
	const uint64_t now_ns = monotonic_ns();

	if (signal == SIGUSR1) {
		hosts_tell(c->hosts, NULL, "status");
	} else if (!c->signal) {
		c->signal = signal;
		c->signal_ns = now_ns;
		c->give_up_ns = now_ns + GRACE_NS + LAST_CHANCE_NS;
		stop_all(c, false);
	} else if (now_ns - c->signal_ns > SAME_SIGNAL_NS && !c->has_second_signal) {
		c->has_second_signal = true;
		c->give_up_ns = min_u64(c->give_up_ns, now_ns + LAST_CHANCE_NS);
		stop_all(c, true);
	}
}

static struct result merged(const struct remote_run *c, struct pool *pool,
			    const struct host_part *parts)
{
	struct result result = result_of_hosts(pool, parts, c->hosts->count);
	const uint64_t now_ns = monotonic_ns(), epoch_ns = system_clock_ns(CLOCK_REALTIME);
	struct job_result *all = (struct job_result *)result.all_clients;

	result.epoch_ms = epoch_ns / NS_PER_MS;
	result.elapsed_ns = now_ns - c->start_ns;
	result.signal = c->signal ? c->signal : result.signal;
	if (all && all->start_ns)
		all->start_epoch_ms = (epoch_ns - (now_ns - all->start_ns)) / NS_PER_MS;
	return result;
}

/* Prints an interim report, once every running host has sent its part. */
static void print_status(struct remote_run *c)
{
	struct pool pool = { 0 };
	struct host_part *parts;
	struct result result;

	if (c->owed_statuses || !c->running)
		return;
	parts = pool_copy(&pool, c->parts, c->hosts->count * sizeof(*parts));
	for (size_t i = 0; i < c->hosts->count; i++) {
		if (!c->host_runs[i].has_result)
			parts[i].result = c->host_runs[i].status;
		c->host_runs[i].has_new_status = false;
	}
	c->owed_statuses = c->running;
	result = merged(c, &pool, parts);
	result.environment = NULL;
	progress_end_line(c->request, &c->line);
	report_print(c->request->out, &c->request->report, &result);
	pool_free(&pool);
}

static void add_progress(struct progress *sum, const struct progress *part)
{
	histogram_merge(&sum->clat, &part->clat);
	sum->running_jobs += part->running_jobs;
	sum->open_files += part->open_files;
	sum->laid_out_files += part->laid_out_files;
	sum->left_ns = max_u64(sum->left_ns, part->left_ns);
	for_each_ddir(d) {
		sum->active[d] |= part->active[d];
		sum->bytes_per_sec[d] += part->bytes_per_sec[d];
		sum->ios_per_sec[d] += part->ios_per_sec[d];
	}
}

/* The jobs of a host that has ended, or is lost, keep only their totals. */
static void add_jobs(struct pool *pool, struct progress *sum, const struct host_run *p)
{
	vec_for_each(part, &p->progress.jobs) {
		struct job_progress *job = vec_push(pool, &sum->jobs);

		*job = *part;
		job->host = p->host->name;
		if (!p->has_result)
			continue;
		if (p->part->is_lost && !strchr("_XK", job->state)) {
			job->state = 'X';
			job->errors++;
		}
		job->p50_ns = job->p99_ns = job->sync_p99_ns = 0;
		for (unsigned op = 0; op < COUNTED_OPS; op++)
			job->ops[op].ios_per_sec = job->ops[op].bytes_per_sec = 0;
	}
}

static void show_progress(struct remote_run *c, uint64_t now_ns, bool is_last)
{
	struct progress sum = { .spent_ns = now_ns - c->barriers.first_start_ns,
				.is_last = is_last };
	struct pool pool = { 0 };
	VEC(char) states = { 0 };

	for (size_t i = 0; i < c->hosts->count; i++) {
		const struct host_run *p = &c->host_runs[i];
		const char over = c->parts[i].is_lost ? 'X' : '_';

		for (const char *state = p->progress.states; state && *state; state++)
			*vec_push(&pool, &states) = (char)(p->has_result ? over : *state);
		if (p->progress.states && !p->has_result)
			add_progress(&sum, &p->progress);
		if (p->progress.states)
			sum.style = p->progress.style;
		add_jobs(&pool, &sum, p);
	}
	*vec_push(&pool, &states) = '\0';
	sum.states = states.items;
	if (sum.style.kb_base)
		progress_show(c->request, &c->line, &sum);
	pool_free(&pool);
}

static void mark_ended(struct remote_run *c, struct host_run *p)
{
	p->has_result = true;
	c->running--;
	c->owed_statuses -= !p->has_new_status;
	barriers_leave(&c->barriers, p->host);
}

static void use_finished_stages(struct remote_run *c, struct host_run *p, const char *error)
{
	struct result *result = &p->part->result;

	*result = stages_result(&p->stages, error, c->hosts->pool);
	for (size_t i = 0; i < result->job_count; i++)
		p->failed_jobs += result->jobs[i].error != 0;
	/* Before the start, this stops the run: the others alone are a different benchmark. */
	if (!c->barriers.first_start_ns)
		stop_all(c, false);
	mark_ended(c, p);
}

static void finish(struct remote_run *c, struct host_run *p, const char *error)
{
	if (p->is_done)
		return;
	p->is_done = true;
	c->unfinished--;
	if (!p->has_result)
		use_finished_stages(c, p, error ? error : "it sent no result");
	else if (error)
		fail_run(c, p->host, error);
}

static void take_loss(struct remote_run *c, struct host_run *p)
{
	p->part->is_lost = !p->has_result;
	if (!p->has_result && c->running > 1 && c->barriers.first_start_ns && !c->signal) {
		progress_end_line(c->request, &c->line);
		fprintf(stderr, "brio: host %s is lost, and the others go on\n", p->host->name);
	}
	finish(c, p,
	       pool_printf(c->hosts->pool, "lost%s: %s",
			   p->has_result ? " before all its logs had come" : "", p->host->loss));
}

static void read_timed_result(struct remote_run *c, struct host_run *p, struct reader *r,
			      const struct node *node, struct result *result)
{
	const struct participant *participant =
		&c->barriers.participants.items[rank_of(c->hosts, p->host)];

	read_result(r, node, result);
	if (!r->failed)
		barriers_convert(participant, result, c->start_ns, monotonic_ns());
	p->part->clock_error_ns = participant->clock_error_ns;
}

static void take_result(struct remote_run *c, struct host_run *p, struct reader *r,
			const struct node *node)
{
	uint64_t failed_jobs;

	r->pool = c->hosts->pool;
	read_timed_result(c, p, r, node, &p->part->result);
	failed_jobs = get_count(r, node, "failed_jobs");
	if (r->failed)
		return;
	p->failed_jobs = (unsigned)min_u64(failed_jobs, MAX_JOBS);
	pool_free(&p->stages.pool);
	mark_ended(c, p);
}

/* Keeps one result for each stage. Stages that are skipped after a stop have measured nothing. */
static void take_stage(struct remote_run *c, struct host_run *p, struct reader *r,
		       const struct node *node)
{
	const unsigned barrier = c->barriers.current;
	struct result result;

	if (barrier % BARRIERS_PER_STAGE != BARRIER_CLEAN_UP || barrier == p->stages.barrier)
		return;
	p->stages.barrier = barrier;
	r->pool = &p->stages.pool;
	read_timed_result(c, p, r, node, &result);
	stages_add(&p->stages, r, node, &result);
}

static void take_status(struct remote_run *c, struct host_run *p, struct reader *r,
			const struct node *node)
{
	pool_free(r->pool = &p->status_pool);
	read_timed_result(c, p, r, node, &p->status);
	if (r->failed)
		return;
	c->owed_statuses -= !p->has_new_status;
	p->has_new_status = true;
	print_status(c);
}

/* What the reader allocates is freed with the message, unless it is given another pool. */
static void take_message(struct remote_run *c, struct host_run *p, const struct message *message)
{
	const struct node *node = &message->root;
	struct error err, log_error;
	struct reader r = { .pool = &c->hosts->message.pool, .err = &err };

	if (is_type(message, "done")) {
		finish(c, p,
		       member(node, "error")
			       ? pool_strdup(c->hosts->pool, get_text(&r, node, "error"))
			       : NULL);
	} else if (is_type(message, "log")) {
		if (log_sink_write(p->host, &r, node, &log_error))
			fail_run(c, p->host, log_error.text);
	} else if (p->has_result) {
		return;
	} else if (is_type(message, "arrived") || is_type(message, "pong")) {
		barriers_take(&c->barriers, p->host, &r, message);
	} else if (is_type(message, "progress")) {
		pool_free(r.pool = &p->progress_pool);
		read_progress(&r, node, &p->progress);
	} else if (is_type(message, "say")) {
		size_t bytes;
		const char *text = as_bytes(&r, member(node, "text"), &bytes);

		if (c->request->report.formats & REPORT_NORMAL)
			host_print(c->request->out, p->host, text, bytes);
	} else if (is_type(message, "status")) {
		take_status(c, p, &r, node);
	} else if (is_type(message, "state")) {
		relay_state(c->hosts, p->host, &r, node);
	} else if (is_type(message, "stage")) {
		take_stage(c, p, &r, node);
	} else if (is_type(message, "result")) {
		take_result(c, p, &r, node);
	} else {
		host_refuse_answer(c->hosts, p->host, message);
	}
	if (r.failed)
		host_lose(c->hosts, p->host, "its reply cannot be read: %s", err.text);
}

/* Handles signals, the trigger and progress. Returns the time at which to call it again. */
static uint64_t handle_events(struct remote_run *c)
{
	const uint64_t now_ns = monotonic_ns(), first_start_ns = c->barriers.first_start_ns;
	const uint64_t interval_ns = c->request->progress_interval_ns;
	const uint64_t trigger_ns = trigger_tick(&c->trigger, first_start_ns, now_ns);
	struct pollfd reader = { fileno(c->request->out), 0, 0 };

	for (int signal; (signal = signals_next(c->hosts->signal_fd));)
		if (signal != SIGCHLD)
			take_signal(c, signal);
	if (!c->barriers.is_called_off && poll(&reader, 1, 0) > 0)
		error_format(&c->outcome->error, EPIPE,
			     "the run was stopped, since nothing reads its report");
	if (!c->barriers.is_called_off && (c->trigger.has_fired || c->outcome->error.code == EPIPE))
		stop_all(c, false);
	/* Logs may take as long as they need, until a second signal. */
	for (size_t i = 0; now_ns >= c->give_up_ns && i < c->hosts->count; i++)
		if (!c->host_runs[i].is_done &&
		    (!c->host_runs[i].has_result || c->has_second_signal))
			host_lose(c->hosts, &c->hosts->items[i],
				  "it had not stopped when the run was ended by a signal");
	if (now_ns >= c->next_progress_ns) {
		show_progress(c, now_ns, false);
		c->next_progress_ns += round_up(now_ns + 1 - c->next_progress_ns, interval_ns);
	}
	if (wants_progress(c->request) && first_start_ns && c->next_progress_ns == NEVER)
		c->next_progress_ns = first_start_ns + interval_ns + PROGRESS_LAG_NS;
	return min_u64(min_u64(trigger_ns, c->next_progress_ns),
		       now_ns < c->give_up_ns ? c->give_up_ns : NEVER);
}

static void conclude(struct remote_run *c)
{
	if (c->request->samples_each_job)
		show_progress(c, monotonic_ns(), true);
	progress_end_line(c->request, &c->line);
	for (struct host_run *p = c->host_runs; p < c->host_runs + c->hosts->count; p++) {
		if (p->part->result.signal && !c->signal)
			fail_run(c, p->host,
				 pool_printf(c->hosts->pool, "it was stopped by signal %d",
					     p->part->result.signal));
		c->outcome->failed_jobs += p->failed_jobs;
		pool_free(&p->progress_pool);
		pool_free(&p->status_pool);
	}
	trigger_run_command(&c->trigger, &c->outcome->error);
	c->outcome->result = merged(c, c->hosts->pool, c->parts);
}

int hosts_make_run(struct hosts *hosts, const struct run_request *request,
		   struct run_outcome *outcome, struct error *err)
{
	struct remote_run c = {
		.hosts = hosts,
		.request = request,
		.outcome = outcome,
		.host_runs = pool_new(hosts->pool, struct host_run, hosts->count),
		.parts = pool_new(hosts->pool, struct host_part, hosts->count),
		.running = hosts->count,
		.owed_statuses = hosts->count,
		.unfinished = hosts->count,
		.trigger = request->trigger,
		.start_ns = monotonic_ns(),
		.next_progress_ns = NEVER,
		.give_up_ns = NEVER,
	};

	*outcome = (struct run_outcome){ 0 };
	if (hosts->signal_fd < 0 && (hosts->signal_fd = signals_open(err)) < 0)
		return -1;
	for (size_t i = 0; i < hosts->count; i++) {
		c.parts[i] = (struct host_part){ .name = hosts->items[i].name,
						 .release = hosts->items[i].release };
		c.host_runs[i] = (struct host_run){ &hosts->items[i], &c.parts[i],
						    .stages.next_job = hosts->items[i].first_job };
	}
	barriers_begin(&c.barriers, hosts);
	hosts_tell(hosts, NULL, "start");
	for (uint64_t due_ns = handle_events(&c); c.unfinished; due_ns = handle_events(&c)) {
		const struct message *message;
		struct host *host = hosts_await(hosts, due_ns, &message);

		if (message)
			take_message(&c, &c.host_runs[rank_of(hosts, host)], message);
		else if (host)
			take_loss(&c, &c.host_runs[rank_of(hosts, host)]);
	}
	conclude(&c);
	return 0;
}
