/* Messages to and from the hosts. A host that exits, times out or sends a bad message is lost. */

#include <stdarg.h>
#include <stdlib.h>

#include "cluster/controller.h"
#include "lib/clock.h"
#include "lib/text_file.h"
#include "sys/signals.h"

#define LONGEST_REMARK 300
/* After the last goodbye, for what the hosts' stderr still holds. */
#define PARTING_NS NS_PER_SEC

struct hosts *hosts_new(struct pool *pool, const struct command *command,
			struct transport *transport)
{
	const struct clients *clients = &command->clients;
	struct hosts *hosts = pool_new(pool, struct hosts, 1);

	transport = transport ? transport : ssh_transport(pool, command);
	*hosts = (struct hosts){
		.pool = pool,
		.command = command,
		.transport = transport,
		.items = pool_new(pool, struct host, transport->host_count),
		.count = transport->host_count,
		.signal_fd = -1,
		.looked_ns = monotonic_ns(),
		.greeted_ns = monotonic_ns(),
	};
	for (size_t i = 0; i < hosts->count; i++) {
		const struct client *client = clients->list.count ? &clients->list.items[i] : NULL;

		hosts->items[i].name = client ? client->name : pool_printf(pool, "rank-%zu", i);
		hosts->items[i].host_group =
			&clients->host_groups.items[client ? client->host_group : 0];
	}
	return hosts;
}

void hosts_send(struct hosts *hosts, struct host *host, struct draft *draft)
{
	const struct host *const end = host ? host + 1 : hosts->items + hosts->count;

	draft_end(draft);
	for (host = host ? host : hosts->items; host < end; host++) {
		if (!host->loss)
			hosts->transport->send(hosts->transport, rank_of(hosts, host), draft->line,
					       draft->bytes);
		host->sent_ns = monotonic_ns();
	}
	free(draft->line);
}

void hosts_tell(struct hosts *hosts, struct host *host, const char *type)
{
	struct draft draft;

	draft_begin(&draft, type);
	hosts_send(hosts, host, &draft);
}

void host_lose(struct hosts *hosts, struct host *host, const char *format, ...)
{
	struct error cause;
	va_list arguments;

	if (host->loss)
		return;
	va_start(arguments, format);
	vsnprintf(cause.text, sizeof(cause.text), format, arguments);
	va_end(arguments);
	host->loss = text_printable(hosts->pool, cause.text);
	*vec_push(hosts->pool, &hosts->losses) = host;
	hosts->transport->drop(hosts->transport, rank_of(hosts, host));
}

void host_refuse_answer(struct hosts *hosts, struct host *host, const struct message *message)
{
	if (host->release &&
	    text_has_word("hello checked planned outlined related arrived result done",
			  message->type))
		host_lose(hosts, host, "its reply \"%s\" came out of turn", message->type);
}

void host_print(FILE *out, const struct host *host, const char *text, size_t bytes)
{
	struct pool pool = { 0 };
	char *rest = pool_strndup(&pool, text, bytes);

	while (*rest)
		fprintf(out, "<%s> %s\n", host->name,
			text_printable(&pool, text_file_next_line(&rest)));
	fflush(out);
	pool_free(&pool);
}

/* Banners and warnings at a login matter only if it fails, and then the last ones tell why. */
static void take_remark(struct hosts *hosts, struct host *host, const struct delivery *delivery)
{
	char *remark;

	if (host->release) {
		host_print(stderr, host, delivery->text, delivery->bytes);
		return;
	}
	remark = text_trim(pool_strndup(&hosts->message.pool, delivery->text,
					min_u64(delivery->bytes, LONGEST_REMARK)));
	if (*remark)
		snprintf(host->last_words, sizeof(host->last_words), ": %s", remark);
}

/* Returns whether it is a message for the caller. */
static bool take_delivery(struct hosts *hosts, struct host *host, const struct delivery *delivery)
{
	struct error err;

	message_free(&hosts->message);
	if (host->loss)
		return false;
	if (delivery->kind == DELIVERED_END) {
		host_lose(hosts, host, "%.*s%s", (int)delivery->bytes, delivery->text,
			  host->release ? "" : host->last_words);
		return false;
	}
	if (delivery->kind == DELIVERED_REMARK) {
		take_remark(hosts, host, delivery);
		return false;
	}
	if (message_parse(&hosts->message, delivery->text, delivery->bytes, &err)) {
		/* A login script may print anything. */
		if (host->release)
			host_lose(hosts, host, "its reply cannot be read: %s", err.text);
		else
			take_remark(hosts, host, delivery);
		return false;
	}
	host->heard_ns = monotonic_ns();
	return !is_type(&hosts->message, "beat");
}

/*
 * Hosts log in a few at a time, so the timeout of a login counts from the latest that succeeded.
 * Time in which the controller was blocked, as at a prompt, counts against no host.
 */
static void look_for_silence(struct hosts *hosts, uint64_t now_ns)
{
	const uint64_t timeout_ns = hosts->command->host_timeout_ns;
	const bool was_away = now_ns - hosts->looked_ns > timeout_ns / 2;

	hosts->looked_ns = now_ns;
	hosts->greeted_ns = was_away ? now_ns : hosts->greeted_ns;
	vec_for_each(host, hosts) {
		host->heard_ns = was_away ? now_ns : host->heard_ns;
		if (now_ns >
		    add_saturating(host->release ? host->heard_ns : hosts->greeted_ns, timeout_ns))
			host_lose(hosts, host, "it was silent for %g s (--host-timeout)%s",
				  (double)timeout_ns / NS_PER_SEC,
				  host->release ? "" : host->last_words);
		else if (host->release && now_ns >= host->sent_ns + beat_period_ns(timeout_ns))
			hosts_tell(hosts, host, "beat");
	}
}

struct host *hosts_await(struct hosts *hosts, uint64_t deadline_ns, const struct message **message)
{
	const uint64_t period_ns = beat_period_ns(hosts->command->host_timeout_ns) / 2;
	struct transport *transport = hosts->transport;
	struct delivery delivery;

	for (*message = NULL; hosts->told_losses == hosts->losses.count;) {
		const uint64_t now_ns = monotonic_ns(), look_ns = hosts->looked_ns + period_ns;

		/* Returning lets the caller see signals, however many lines arrive. */
		if (now_ns >= look_ns) {
			look_for_silence(hosts, now_ns);
			return NULL;
		}
		if (now_ns >= deadline_ns ||
		    !transport->receive(transport, min_u64(deadline_ns, look_ns), hosts->signal_fd,
					&delivery))
			return NULL;
		if (take_delivery(hosts, &hosts->items[delivery.host], &delivery)) {
			*message = &hosts->message;
			return &hosts->items[delivery.host];
		}
	}
	return hosts->losses.items[hosts->told_losses++];
}

static bool wants_no_wait(const struct hosts *hosts)
{
	const int signal = hosts->signal_fd < 0 ? 0 : signals_next(hosts->signal_fd);

	return signal && signal != SIGCHLD && signal != SIGUSR1;
}

static bool all_have_left(const struct hosts *hosts)
{
	vec_for_each(host, hosts)
		if (!host->loss && !host->has_said_goodbye)
			return false;
	return true;
}

/* Before the first run a host has nothing to tidy, and its end is not waited for. */
void hosts_close(struct hosts *hosts)
{
	uint64_t deadline_ns = add_saturating(monotonic_ns(), hosts->command->host_timeout_ns);

	hosts_tell(hosts, NULL, "end");
	while (hosts->signal_fd >= 0 && hosts->losses.count < hosts->count &&
	       monotonic_ns() < deadline_ns && !wants_no_wait(hosts)) {
		const struct message *message;
		struct host *host = hosts_await(hosts, deadline_ns, &message);

		if (message)
			host->has_said_goodbye |= is_type(message, "goodbye");
		else if (!host && all_have_left(hosts))
			deadline_ns = min_u64(deadline_ns, monotonic_ns() + PARTING_NS);
	}
	vec_for_each(host, hosts)
		host_lose(hosts, host, "the run is over");
	message_free(&hosts->message);
	pool_free(&hosts->relay_pool);
	if (hosts->signal_fd >= 0)
		close(hosts->signal_fd);
}
