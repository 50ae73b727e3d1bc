/* Starts and reaps the processes and threads that workers run in. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/task.h"

static void *task_main(void *argument)
{
	struct task *task = argument;
	struct fatal_handler handler = { .run = task_give_up, .context = task };

	if (task->is_thread)
		task_catch_crashes(task);
	fatal_push(&handler);
	task->body(task->argument);
	fatal_pop();
	slot_set_state(task->arena, task->slot, JOB_DONE);
	return NULL;
}

void task_let_go_of_output(void)
{
	const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

	dup2(nowhere, STDOUT_FILENO);
	dup2(nowhere, STDERR_FILENO);
	close(nowhere);
}

/* Signals stay blocked in the child: it is the supervisor that decides what they mean. */
static int start_process(struct task *task)
{
	const pid_t parent = getpid(), pid = fork();
	struct error err;

	if (pid) {
		task->pid = pid;
		return pid < 0 ? errno : 0;
	}
	if (task->may_be_abandoned)
		task_let_go_of_output();
	if (prctl(PR_SET_PDEATHSIG, SIGKILL)) {
		error_format_errno(&err, errno, "cannot tie its process to the supervisor");
		task_give_up(task, &err);
	}
	if (getppid() == parent)
		task_main(task);
	_exit(0);
}

void task_start(struct task *task)
{
	int code = task->is_thread ? pthread_create(&task->thread, NULL, task_main, task)
				   : start_process(task);
	struct error err;

	task->alive = !code;
	if (code) {
		error_format_errno(&err, code, "cannot start a %s (see ulimit -u)",
				   task->is_thread ? "thread" : "process");
		slot_fail(task->slot, &err);
	}
}

void task_poll(struct task *task, bool a_child_ended)
{
	struct error err;
	int status;

	if (!task->alive)
		return;
	if (task->is_thread) {
		task->alive = task->slot->state != JOB_DONE;
		if (!task->alive && !task->is_lost)
			pthread_join(task->thread, NULL);
		if (!task->alive && task->killed_by) {
			error_format(&err, EINTR, "its thread crashed with signal %d (%s)",
				     task->killed_by, strsignal(task->killed_by));
			slot_fail(task->slot, &err);
		}
		return;
	}
	if (!a_child_ended || waitpid(task->pid, &status, WNOHANG) != task->pid)
		return;
	task->alive = false;
	if (task->slot->state == JOB_DONE)
		return;
	if (WIFSIGNALED(status)) {
		task->killed_by = WTERMSIG(status);
		error_format(&err, EINTR, "its process was killed by signal %d (%s)",
			     task->killed_by, strsignal(task->killed_by));
	} else {
		error_format(&err, ECHILD,
			     "its process exited with status %d before it had finished",
			     WEXITSTATUS(status));
	}
	slot_fail(task->slot, &err);
}

bool task_abandon(struct task *task)
{
	const bool is_left_running = task->alive && task->is_thread;

	if (task->alive && !task->is_thread)
		kill(task->pid, SIGKILL);
	task->alive = false;
	return is_left_running;
}
