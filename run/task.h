/* The processes and threads that the supervisor starts: task.c, and crash.c for their bad ends. */
#ifndef BRIO_RUN_TASK_H
#define BRIO_RUN_TASK_H

#include <pthread.h>

#include "run/arena.h"

/* A process or thread that runs body(argument), and then marks its slot done. */
struct task {
	void (*body)(void *argument);
	void *argument;
	struct arena *arena;
	struct slot *slot;
	const char *name; /* of its job, or NULL */
	bool is_thread;
	bool is_lost;	       /* a thread that cannot go on, and must not be joined */
	bool may_be_abandoned; /* and has no use for standard output or error */
	bool alive;
	int killed_by; /* a signal, or 0 */
	pid_t pid;
	pthread_t thread;
};

/* On failure the slot holds the error, and the task is not alive. */
void task_start(struct task *task);
/* Reaps the task if it has ended. One that did not record that it finished has failed. */
void task_poll(struct task *task, bool a_child_ended);
/* Kills a live process without waiting for it. Returns true for a live thread, which runs on. */
bool task_abandon(struct task *task);
/* For the task itself. The first is a fatal_handler, and does not return. */
void task_give_up(void *context, const struct error *err);
void task_catch_crashes(struct task *task);
/* Lets go of standard output and error, so that a stalled process does not hold up a pipe. */
void task_let_go_of_output(void);

#endif
