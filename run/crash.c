/*
 * A job that cannot go on: it is out of memory, or its thread has crashed. A process just exits.
 * A thread ends without freeing its stack, which its helpers may be using, and the supervisor then
 * ends the run.
 */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "run/task.h"

/* A crash may leave a lock of the C library held. SIGALRM then ends the process. */
#define LAST_REPORT_SEC 20

static const int crash_signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT };
static struct sigaction former_actions[NSIG];
static __thread struct task *own_task;

static _Noreturn void end_thread(struct task *task)
{
	task->is_lost = true;
	slot_set_state(task->arena, task->slot, JOB_DONE);
	for (;;)
		syscall(SYS_exit, 0);
}

void task_give_up(void *context, const struct error *err)
{
	struct task *task = context;

	slot_fail(task->slot, err);
	if (task->is_thread)
		end_thread(task);
	slot_set_state(task->arena, task->slot, JOB_DONE);
	_exit(0);
}

static bool say(const char *text)
{
	return write(STDERR_FILENO, text, strlen(text)) >= 0;
}

/* The job is named at once, in case the report never comes. */
static void on_crash(int number)
{
	struct task *task = own_task;

	if (!task) {
		sigaction(number, &former_actions[number], NULL);
		raise(number);
		return;
	}
	alarm(LAST_REPORT_SEC);
	if (task->name && say("brio: job ") && say(task->name))
		say(" has crashed; under thread, that ends the run\n");
	task->killed_by = number;
	end_thread(task);
}

static void install_handler(void)
{
	const struct sigaction action = { .sa_handler = on_crash };

	for (size_t i = 0; i < ARRAY_SIZE(crash_signals); i++)
		sigaction(crash_signals[i], &action, &former_actions[crash_signals[i]]);
}

void task_catch_crashes(struct task *task)
{
	static pthread_once_t installed = PTHREAD_ONCE_INIT;

	own_task = task;
	pthread_once(&installed, install_handler);
}
