/* The thread that listens to the controller. */
#include "cluster/uplink.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "cluster/outlines.h"
#include "lib/clock.h"

#define LITTLE_BYTES MIB
/* With the jobs stopped, how long results that cannot be sent are kept for the controller. */
#define PATIENCE_NS (600 * NS_PER_SEC)

static void send_locked(struct uplink *link, struct draft *draft)
{
	if (!link->is_cut)
		channel_send(&link->channel, draft->line, draft->bytes);
	link->sent_ns = monotonic_ns();
	free(draft->line);
}

/* The messages "beat" and "pong" both carry only the time. */
static void tell_time(struct uplink *link, const char *type)
{
	struct draft draft;

	json_put_uint(draft_begin(&draft, type), "at_ns", monotonic_ns());
	draft_end(&draft);
	send_locked(link, &draft);
}

/* Ends a run in progress as SIGHUP would. Before the first run there is nothing to clean up. */
static void dismiss(struct uplink *link)
{
	if (!link->has_run && link->is_cut)
		_exit(EXIT_FAILURE);
	link->is_dismissed = true;
	if (!link->cluster_link.signal)
		link->cluster_link.signal = SIGHUP;
	eventfd_write(link->cluster_link.wake_fd, 1);
}

static void cut(struct uplink *link)
{
	link->is_cut = true;
	dismiss(link);
}

static void refuse_message(struct uplink *link, const struct error *err)
{
	fprintf(stderr, "brio: cannot read the controller's message: %s\n", err->text);
	cut(link);
}

static void take_message(struct uplink *link, struct message *message)
{
	struct cluster_link *cluster_link = &link->cluster_link;
	const struct node *node = &message->root;
	struct error err;
	struct reader r = { .pool = &message->pool, .err = &err };

	if (is_type(message, "ping")) {
		tell_time(link, "pong");
	} else if (is_type(message, "end")) {
		dismiss(link);
	} else if (text_has_word("command resume outline neighbours plan start", message->type)) {
		if (is_type(message, "plan")) {
			cluster_link->barriers_over = 0;
			cluster_link->stop = cluster_link->give_up = cluster_link->wants_status =
				false;
		}
		message_free(&link->request);
		link->request = *message;
		*message = (struct message){ 0 };
	} else if (is_type(message, "state")) {
		if (read_final_state(node, link->related, r.pool, &err))
			refuse_message(link, &err);
	} else if (is_type(message, "go")) {
		cluster_link->go_ns = get_count(&r, node, "at_ns");
		cluster_link->barriers_over = (unsigned)get_int(&r, node, "meeting") + 1;
		eventfd_write(cluster_link->wake_fd, 1);
	} else if (is_type(message, "stop")) {
		cluster_link->signal = get_int(&r, node, "signal");
		cluster_link->give_up = get_bool(&r, node, "at_once");
		cluster_link->stop = true;
		eventfd_write(cluster_link->wake_fd, 1);
	} else if (is_type(message, "status")) {
		cluster_link->wants_status = true;
		eventfd_write(cluster_link->wake_fd, 1);
	}
}

/* The controller may only be held up, as by a pager, so the results are still sent. */
static void heed_silence(struct uplink *link)
{
	const uint64_t silence_ns = monotonic_ns() - link->heard_ns;

	if (link->is_running && !link->is_dismissed && silence_ns > link->timeout_ns) {
		link->has_timed_out = true;
		dismiss(link);
	}
	if (link->is_dismissed && silence_ns > add_saturating(link->timeout_ns, PATIENCE_NS))
		cut(link);
}

/* Handles messages and timeouts. Returns the time at which to call it again. */
static uint64_t handle_events(struct uplink *link)
{
	struct message message = { 0 };
	struct error err;
	const char *line;
	size_t bytes;

	channel_pump(&link->channel);
	while (!link->is_cut && channel_take(&link->channel, &line, &bytes)) {
		link->heard_ns = monotonic_ns();
		if (message_parse(&message, line, bytes, &err))
			refuse_message(link, &err);
		else
			take_message(link, &message);
	}
	message_free(&message);
	if (link->channel.has_ended)
		cut(link);
	heed_silence(link);
	if (monotonic_ns() >= link->sent_ns + beat_period_ns(link->timeout_ns) && !link->is_closing)
		tell_time(link, "beat");
	return monotonic_ns() + beat_period_ns(link->timeout_ns) / 2;
}

static void *listen_to_controller(void *argument)
{
	struct uplink *link = argument;

	for (bool goes_on = true; goes_on;) {
		struct pollfd fds[3] = { { link->poke_fd, POLLIN, 0 } };
		struct timespec timeout;
		eventfd_t count;

		pthread_mutex_lock(&link->lock);
		timeout = to_timespec(sub_saturating(handle_events(link), monotonic_ns()));
		goes_on = !link->is_cut &&
			  (!link->is_closing || channel_unsent_bytes(&link->channel));
		channel_watch(&link->channel, fds + 1);
		pthread_cond_broadcast(&link->changed);
		pthread_mutex_unlock(&link->lock);
		if (goes_on && ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) > 0 && fds->revents)
			eventfd_read(link->poke_fd, &count);
	}
	return NULL;
}

int uplink_open(struct uplink *link, struct error *err)
{
	const int in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	const int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	sigset_t all, before;
	int code;

	*link = (struct uplink){
		.cluster_link.wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.poke_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.timeout_ns = SHORTEST_HOST_TIMEOUT_NS,
		.sent_ns = monotonic_ns(),
	};
	if (link->cluster_link.wake_fd < 0 || link->poke_fd < 0)
		return fail_errno(err, errno, "cannot set up the link to the controller");
	if (in < 0 || out < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return fail_errno(err, errno, "cannot take the standard streams over");
	if (!freopen("/dev/null", "r", stdin))
		return fail_errno(err, errno, "cannot open /dev/null");
	link->channel = channel_open(in, out);
	/* A login script may have printed something, and left its line open. */
	channel_send(&link->channel, "\n", 1);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	code = pthread_create(&link->thread, NULL, listen_to_controller, link);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return code ? fail_errno(err, code, "cannot start a thread (see ulimit -u)") : 0;
}

void uplink_close(struct uplink *link)
{
	pthread_mutex_lock(&link->lock);
	link->is_closing = link->is_dismissed = link->has_run = true;
	pthread_mutex_unlock(&link->lock);
	eventfd_write(link->poke_fd, 1);
	pthread_join(link->thread, NULL);
	channel_close(&link->channel);
	message_free(&link->request);
}

void uplink_send(struct uplink *link, struct draft *draft)
{
	draft_end(draft);
	pthread_mutex_lock(&link->lock);
	send_locked(link, draft);
	if (channel_unsent_bytes(&link->channel))
		eventfd_write(link->poke_fd, 1);
	pthread_mutex_unlock(&link->lock);
}

bool uplink_drain(struct uplink *link)
{
	bool is_cut;

	pthread_mutex_lock(&link->lock);
	while (!(is_cut = link->is_cut) && channel_unsent_bytes(&link->channel) > LITTLE_BYTES)
		pthread_cond_wait(&link->changed, &link->lock);
	pthread_mutex_unlock(&link->lock);
	return !is_cut;
}

bool uplink_await_request(struct uplink *link, struct message *request)
{
	message_free(request);
	pthread_mutex_lock(&link->lock);
	while (!link->is_dismissed && !link->request.type)
		pthread_cond_wait(&link->changed, &link->lock);
	if (!link->is_dismissed) {
		*request = link->request;
		link->request = (struct message){ 0 };
	}
	pthread_mutex_unlock(&link->lock);
	return request->type;
}

void uplink_set_running(struct uplink *link, bool is_running)
{
	pthread_mutex_lock(&link->lock);
	link->is_running = is_running;
	link->has_run = true;
	pthread_mutex_unlock(&link->lock);
}
