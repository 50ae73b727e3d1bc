/* The threads of a recorded program. */
#include "record/processes.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "lib/text.h"
#include "record/calls.h"

#define FORKS "clone clone3 fork vfork"
/* Past this, the parent is taken to have been killed before its fork returned. */
#define MOST_HELD_LINES 10000

struct held_line {
	struct held_line *next;
	struct strace_line line;
	char text[];
};

/* A thread can run before the fork that made it returns. Its lines are held until then. */
struct thread {
	struct thread *next;
	uint64_t pid;
	struct descriptors *table; /* NULL while its parent is not known */
	struct held_line *held, **held_end;
	size_t held_count;
	char *unfinished;
	uint64_t unfinished_us;
	bool is_writing;
};

static void take_line(struct processes *p, const struct strace_line *line);

const char *processes_traced_calls(struct pool *pool)
{
	return pool_printf(pool, "%s,?%s", calls_traced(pool),
			   text_replace(pool, FORKS, " ", ",?"));
}

static struct thread **place_of(struct processes *p, uint64_t pid)
{
	struct thread **place = &p->threads[pid % THREAD_BUCKETS];

	while (*place && (*place)->pid != pid)
		place = &(*place)->next;
	return place;
}

static struct thread *thread_of(struct processes *p, uint64_t pid)
{
	struct thread **place = place_of(p, pid);

	if (!*place) {
		*place = allocated(malloc(sizeof(**place)));
		**place = (struct thread){ .pid = pid, .held_end = &(*place)->held };
		p->thread_count++;
	}
	return *place;
}

/* The caller frees it. */
static char *take_unfinished(struct processes *p, struct thread *thread)
{
	char *text = thread->unfinished;

	p->recording->writes_in_flight -= thread->is_writing;
	thread->is_writing = false;
	thread->unfinished = NULL;
	return text;
}

static void end_thread(struct processes *p, uint64_t pid)
{
	struct thread **place = place_of(p, pid), *thread = *place;

	if (!thread || !thread->table)
		return;
	*place = thread->next;
	p->thread_count--;
	p->has_command_ended |= pid == p->command_pid;
	descriptors_release(thread->table);
	free(take_unfinished(p, thread));
	free(thread);
}

/* The held lines may end the thread, and start others. */
/* NOLINTBEGIN(misc-no-recursion) */
static void start_thread(struct processes *p, struct thread *thread, struct descriptors *table)
{
	struct held_line *held = thread->held;

	thread->table = table;
	thread->held = NULL;
	while (held) {
		struct held_line *next = held->next;

		take_line(p, &held->line);
		free(held);
		held = next;
	}
}

static void start_orphan(struct processes *p, struct thread *thread)
{
	start_thread(p, thread, descriptors_new(p->recording, "/"));
}

static void hold(struct processes *p, struct thread *thread, const struct strace_line *line)
{
	const size_t bytes = strlen(line->text) + 1;
	struct held_line *held = allocated(malloc(sizeof(*held) + bytes));

	*held = (struct held_line){ .line = *line };
	held->line.text = memcpy(held->text, line->text, bytes);
	*thread->held_end = held;
	thread->held_end = &held->next;
	if (++thread->held_count > MOST_HELD_LINES)
		start_orphan(p, thread);
}

static void forked(struct processes *p, struct descriptors *table, const struct call *call)
{
	struct thread *child = thread_of(p, result_pid(call->result));
	const bool shares =
		(argument_flags(call->arguments[0]) | argument_flags(call->arguments[1])) &
		CLONE_FILES;

	if (child->table)
		return;
	table->users += shares;
	start_thread(p, child, shares ? table : descriptors_copy(table));
}

static void finish_call(struct processes *p, struct thread *thread, char *text, bool has_begun)
{
	struct call call;

	if (!call_parse(text, &call))
		p->recording->unread_lines++;
	else if (call.result && text_has_word(FORKS, call.name))
		forked(p, thread->table, &call);
	else
		call_apply(&thread->table, &call, has_begun);
}

static void begin_call(struct processes *p, struct thread *thread, const struct strace_line *line)
{
	struct call call;

	free(take_unfinished(p, thread));
	thread->unfinished = allocated(strdup(line->text));
	thread->unfinished_us = line->time_us;
	thread->is_writing = call_parse(line->text, &call) && call_begin(&thread->table, &call);
	p->recording->writes_in_flight += thread->is_writing;
}

static void resume_call(struct processes *p, struct thread *thread, const char *rest)
{
	char *text = take_unfinished(p, thread);
	const size_t length = strlen(text), more = strlen(rest) + 1;

	text = allocated(realloc(text, length + more));
	memcpy(text + length, rest, more);
	p->recording->time_us = thread->unfinished_us;
	finish_call(p, thread, text, true);
	free(text);
}

static void take_line(struct processes *p, const struct strace_line *line)
{
	struct thread *thread = thread_of(p, line->pid);

	if (!thread->table) {
		hold(p, thread, line);
		return;
	}
	p->recording->time_us = line->time_us;
	if (line->kind == LINE_CALL) {
		finish_call(p, thread, line->text, false);
	} else if (line->kind == LINE_UNFINISHED) {
		begin_call(p, thread, line);
	} else if (line->kind == LINE_RESUMED && thread->unfinished) {
		resume_call(p, thread, line->text);
	} else if (line->kind == LINE_SUPERSEDED) {
		free(take_unfinished(p, thread));
		descriptors_exec(&thread->table);
		end_thread(p, result_pid(line->text));
	} else if (line->kind == LINE_EXIT) {
		if (line->pid == p->command_pid)
			p->command_status =
				*line->text ? W_EXITCODE((uint8_t)argument_number(line->text), 0)
					    : SIGKILL;
		end_thread(p, line->pid);
	}
}
/* NOLINTEND(misc-no-recursion) */

void processes_read_line(struct processes *p, char *text)
{
	struct strace_line line;

	if (!strace_line_parse(text, &line)) {
		p->recording->unread_lines++;
		return;
	}
	if (p->inherited) {
		p->command_pid = line.pid;
		thread_of(p, line.pid)->table = p->inherited;
		p->inherited = NULL;
	}
	take_line(p, &line);
}

void processes_end(struct processes *p)
{
	if (p->inherited)
		descriptors_release(p->inherited);
	for (size_t i = 0; p->thread_count; i = (i + 1) % THREAD_BUCKETS) {
		while (p->threads[i]) {
			if (p->threads[i]->table)
				end_thread(p, p->threads[i]->pid);
			else
				start_orphan(p, p->threads[i]);
		}
	}
}
