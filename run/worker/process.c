/* Puts a job in its place: cgroup, CPUs, memory nodes, priorities, scheduler and identity. */
#include "run/worker/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sys/scheduler.h"
#include "sys/shell.h"

#define IOPRIO_WHO_PROCESS 1

/* On Linux each of these concerns the calling thread alone. */
static int place_thread(const struct plan *plan, struct error *err)
{
	const struct process_policy *policy = &plan->process;

	if (policy->cpus && sched_setaffinity(0, sizeof(*policy->cpus), policy->cpus))
		return fail_errno(err, errno, "cpus_allowed: cannot move to those CPUs");
#if HAVE_NUMA
	if (plan->control.memory && nodes_apply_policy(plan->control.memory, err))
		return fail_within(err, "numa_mem_policy: ");
#endif
	errno = 0;
	if (policy->nice && nice(policy->nice) == -1 && errno)
		return fail_errno(err, errno, "nice=%d: cannot change the priority", policy->nice);
	if (policy->ioprio && syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, policy->ioprio))
		return fail_errno(err, errno, "prioclass, prio: cannot set the I/O priority");
	if (plan->control.comm && prctl(PR_SET_NAME, plan->control.comm))
		return fail_errno(err, errno, "comm: cannot set the name");
	/* The default lets every sleep run 50 microseconds over. */
	prctl(PR_SET_TIMERSLACK, 1);
	return 0;
}

/* A file system may have no owners. Whether the job can use a file shows when it opens it. */
static void take_new_files(const struct plan *plan)
{
	for (uint32_t i = 0; i < plan->workload.file_count; i++) {
		const struct plan_file *file = &plan->files[i];

		if (file->is_new && file->target.kind == TARGET_MISSING &&
		    lchown(file->path, plan->control.uid, plan->control.gid) && errno != ENOENT)
			return;
	}
}

/* The system calls change one thread, where the C library's functions change them all. */
static int change_identity(const struct plan *plan, struct error *err)
{
	const uint32_t uid = plan->control.uid, gid = plan->control.gid;
	const pid_t parent = getppid();

	if (uid == NO_ID && gid == NO_ID)
		return 0;
	if (engine_has_targets(plan->engine))
		take_new_files(plan);
	if (gid != NO_ID && syscall(SYS_setgid, gid))
		return fail_errno(err, errno, "gid=%u: cannot change to this group", gid);
	if (uid != NO_ID && syscall(SYS_setuid, uid))
		return fail_errno(err, errno, "uid=%u: cannot change to this user", uid);
	/* Either call cancels the signal by which a process dies with the supervisor. */
	if (!plan->process.thread && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		return fail(err, ESRCH, "the supervisor has gone");
	return 0;
}

/* The identity comes last, since the others may need privilege. */
int apply_process_policy(const struct plan *plan, struct error *err)
{
	const struct control_policy *c = &plan->control;

	if (c->cgroup.folder && c->cgroup_weight &&
	    cgroup_set_weight(&c->cgroup, c->cgroup_weight, err))
		return fail_within(err, "cgroup_weight=%u: ", c->cgroup_weight);
	if (c->cgroup.folder && cgroup_join(&c->cgroup, err))
		return fail_within(err, "cgroup: ");
	if (place_thread(plan, err))
		return -1;
	vec_for_each(disk, &c->scheduled_disks)
		if (scheduler_set(*disk, c->scheduler, err))
			return fail_within(err, "ioscheduler=%s: ", c->scheduler);
	return change_identity(plan, err);
}

static int run_command(const struct job_command *command, const char *option, struct error *err)
{
	if (command->text && shell_run(command->text, command->output_path, err))
		return fail_within(err, "%s, with its output to %s: ", option,
				   command->output_path);
	return 0;
}

bool run_prerun(const struct plan *plan, struct slot *slot)
{
	struct error err;

	if (!run_command(&plan->control.prerun, "exec_prerun", &err))
		return true;
	if (!slot->stop)
		slot_fail(slot, &err);
	return false;
}

/* The results stand whatever its status; only a command that cannot be started fails the job. */
void run_postrun(const struct plan *plan, struct slot *slot)
{
	struct error err;

	if (run_command(&plan->control.postrun, "exec_postrun", &err) && err.code != ECANCELED)
		slot_fail(slot, &err);
}
