/*
 * A transport whose hosts each say what an agent once said. It never waits: when no host has more
 * to say, one of them ends. The unit tests, a fuzz target and a benchmark share it.
 */
#ifndef BRIO_T_UNIT_REPLAY_H
#define BRIO_T_UNIT_REPLAY_H

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/hosts.h"

/* In a transcript, it becomes the host's rank, in as many digits. */
#define RANK_MARK "@RANK"

struct speaker {
	const char *next, *end; /* of its transcript */
	bool is_listening;
};

struct replay {
	struct transport transport;
	struct pool *pool;
	struct speaker *speakers;
	size_t *turns; /* a ring of the hosts that are not listening */
	size_t first_turn, turn_count;
	size_t next_to_end; /* they end in a circle of ranks */
	char *line;
	size_t room;
};

static inline bool line_is(const char *line, size_t bytes, const char *type)
{
	char start[32];
	const size_t length = (size_t)snprintf(start, sizeof(start), "{\"type\":\"%s\"", type);

	return bytes >= length && !memcmp(line, start, length);
}

static inline bool awaits_an_order(const char *line, size_t bytes)
{
	static const char *const types[] = { "hello",	"checked", "planned",
					     "arrived", "pong",	   "done" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (line_is(line, bytes, types[i]))
			return true;
	return false;
}

static inline void replay_send(struct transport *transport, size_t host, const char *line,
			       size_t bytes)
{
	struct replay *r = (struct replay *)transport;

	if (!r->speakers[host].is_listening || line_is(line, bytes, "beat"))
		return;
	r->speakers[host].is_listening = false;
	r->turns[(r->first_turn + r->turn_count++) % transport->host_count] = host;
}

static inline void replay_drop(struct transport *transport, size_t host)
{
	struct speaker *speaker = &((struct replay *)transport)->speakers[host];

	speaker->next = speaker->end;
}

static inline struct delivery next_line(struct replay *r, size_t host)
{
	struct speaker *speaker = &r->speakers[host];
	const size_t left = (size_t)(speaker->end - speaker->next), mark = strlen(RANK_MARK);
	const char *end = memchr(speaker->next, '\n', left);
	const size_t bytes = end ? (size_t)(end + 1 - speaker->next) : left;
	char digits[32];

	if (bytes > r->room)
		r->line = pool_new(r->pool, char, r->room = bytes);
	memcpy(r->line, speaker->next, bytes);
	speaker->next += bytes;
	snprintf(digits, sizeof(digits), "%0*zu", (int)mark, host);
	for (char *at = r->line;
	     (at = memmem(at, bytes - (size_t)(at - r->line), RANK_MARK, mark));)
		memcpy(at, digits, mark);
	return (struct delivery){ DELIVERED_LINE, host, r->line, bytes };
}

static inline bool replay_receive(struct transport *transport, uint64_t deadline_ns, int wake_fd,
				  struct delivery *delivery)
{
	struct replay *r = (struct replay *)transport;

	(void)deadline_ns, (void)wake_fd;
	while (r->turn_count) {
		const size_t host = r->turns[r->first_turn];
		struct speaker *speaker = &r->speakers[host];
		const bool speaks = speaker->next < speaker->end;

		if (speaks)
			*delivery = next_line(r, host);
		if (!speaks || awaits_an_order(delivery->text, delivery->bytes)) {
			speaker->is_listening = true;
			r->first_turn = (r->first_turn + 1) % transport->host_count;
			r->turn_count--;
		}
		if (speaks)
			return true;
	}
	*delivery = (struct delivery){ DELIVERED_END, r->next_to_end++ % transport->host_count,
				       "it ended", strlen("it ended") };
	replay_drop(transport, delivery->host);
	return true;
}

static inline void replay_assign(struct replay *r, size_t host, const char *transcript,
				 size_t bytes)
{
	r->speakers[host] = (struct speaker){ transcript, transcript + bytes, false };
}

/* Every host has this transcript, until it is assigned another. */
static inline struct replay *replay_new(struct pool *pool, size_t hosts, const char *transcript)
{
	const size_t bytes = strlen(transcript);
	struct replay *r = pool_new(pool, struct replay, 1);

	*r = (struct replay){
		.transport = { .host_count = hosts,
			       .send = replay_send,
			       .receive = replay_receive,
			       .drop = replay_drop },
		.pool = pool,
		.speakers = pool_new(pool, struct speaker, hosts),
		.turns = pool_new(pool, size_t, hosts),
		.turn_count = hosts,
	};
	for (size_t i = 0; i < hosts; i++) {
		replay_assign(r, i, transcript, bytes);
		r->turns[i] = i;
	}
	return r;
}

/* NULL if it cannot be read. */
static inline const char *text_of_file(struct pool *pool, const char *path)
{
	FILE *file = fopen(path, "re");
	const char *copy = NULL;
	char *text = NULL;
	size_t room = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &room, '\0', file) > 0)
		copy = pool_strdup(pool, text);
	free(text);
	fclose(file);
	return copy;
}

/* A controller's part in one run, from the greetings to the farewell. */
static inline int control_one_run(struct pool *pool, struct transport *transport,
				  const struct run_request *request, struct run_outcome *outcome,
				  struct error *err)
{
	/* The last of these keeps a host's question from the terminal. */
	char *argv[] = { pool_strdup(pool, "brio"), pool_strdup(pool, "--name=a"),
			 pool_strdup(pool, "--dry-run"), NULL };
	text_list warnings = { 0 };
	struct command command;
	struct hosts *hosts;
	bool is_needed, failed;
	sigset_t blocked;

	if (command_parse(pool, NULL, ARRAY_SIZE(argv) - 1, argv, &command, err))
		return -1;
	command.clients.is_launched = true;
	if (command_resolve(&command, err))
		return -1;
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	hosts = hosts_new(pool, &command, transport);
	failed = hosts_check(hosts, request->out, &warnings, err) ||
		 hosts_plan_run(hosts, 0, PLAN_TO_RUN, request, &is_needed, err) ||
		 hosts_make_run(hosts, request, outcome, err);
	hosts_close(hosts);
	pthread_sigmask(SIG_SETMASK, &blocked, NULL);
	return failed ? -1 : 0;
}

#endif
