/* Plans the order of jobs, their error policy, their commands, and their place on the machine. */
#include <string.h>

#include "job/plan/planner.h"
#include "sys/disks.h"
#include "sys/scheduler.h"
#include "sys/storage.h"
#include "sys/task.h"

#define LONGEST_COMM 15

/* The jobs so far that bear one name. */
struct jobs_of_name {
	unsigned count;
	unsigned first_plan;
};

static struct jobs_of_name *jobs_of_name_of(struct planner *planner, const char *name)
{
	void **place = table_place(&planner->job_names, planner->pool, name);

	if (!*place)
		*place = pool_new(planner->pool, struct jobs_of_name, 1);
	return *place;
}

static int plan_waiting(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const char *name = o->wait_for;
	struct jobs_of_name *own = jobs_of_name_of(planner, plan->name);

	if (name && *name) {
		const struct jobs_of_name *waitee = jobs_of_name_of(planner, name);

		if (!waitee->count)
			return planner_fail(planner, &o->wait_for,
					    "no job before job %s has this name", plan->name);
		if (waitee->count > 1)
			return planner_fail(planner, &o->wait_for,
					    "%u jobs have this name; give each its own",
					    waitee->count);
		plan->control.waits = true;
		plan->control.waitee = waitee->first_plan;
	}
	own->count++;
	own->first_plan = plan->index;
	return 0;
}

/* Whichever job of a group has it, the end of any of them counts. */
static void share_exitall(struct plan_set *set, struct plan *plan)
{
	for (size_t i = set->plans.count; i-- && set->plans.items[i].group == plan->group;) {
		struct control_policy *other = &set->plans.items[i].control;

		plan->control.exitall |= other->exitall;
		if (other->exitall == plan->control.exitall)
			return;
		other->exitall = true;
	}
}

/* A list replaces what continue_on_error says of its class. Verify fails only with EILSEQ. */
static void plan_errors(const struct options *o, struct plan *plan)
{
	for (unsigned i = 0; i < ERROR_CLASS_COUNT; i++) {
		const unsigned kind = 1U << i;

		plan->control.passed_errors[i] = o->ignore_error[i];
		if (o->ignore_error[i].count)
			plan->tolerated_errors &= ~kind;
		vec_for_each(code, &o->ignore_error[i])
			if (kind != ERRORS_VERIFY || *code == EILSEQ)
				plan->tolerated_errors |= kind;
	}
}

static struct job_command command_of(const struct planner *planner, const char *text,
				     const char *job, const char *when)
{
	if (!text || !*text)
		return (struct job_command){ 0 };
	return (struct job_command){ text, name_for_host(planner->pool, planner->host,
							 pool_printf(planner->pool, "%s.%s.txt",
								     job, when)) };
}

static int plan_cgroup(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const char *name = o->cgroup;

	if (!name) {
		if (o->cgroup_weight)
			planner_warn(planner, &o->cgroup_weight,
				     "this has no effect without cgroup");
		return 0;
	}
	if (strstr(pool_printf(planner->pool, "/%s/", name), "/../"))
		return planner_fail(planner, &o->cgroup,
				    "give a path from the top of the hierarchy, with no '..'");
	if (planner->request->skip_files)
		return 0;
	if (cgroup_locate(planner->pool, name, &plan->control.cgroup, planner->err))
		return options_blame(o, &o->cgroup, planner->err);
	return 0;
}

int plan_control(struct planner *planner, struct plan *model)
{
	const struct options *o = planner->options;
	struct timespec now;

	model->control = (struct control_policy){
		.exitall = o->exitall,
		.exitall_on_error = o->exitall_on_error,
		.exit_what = o->exit_what,
		.dumps_errors = o->error_dump,
		.io_timeout_ns = o->ioengine->flags & ENGINE_BURNS_CPU ? 0 : o->io_timeout_ns,
		.prerun = command_of(planner, o->exec_prerun, model->name, "prerun"),
		.postrun = command_of(planner, o->exec_postrun, model->name, "postrun"),
		.comm = o->comm,
		.scheduler = o->ioscheduler,
		.cgroup_weight = (unsigned)o->cgroup_weight,
		.keeps_cgroup = o->cgroup_nodelete,
		.uid = o->uid < 0 ? NO_ID : (uint32_t)o->uid,
		.gid = o->gid < 0 ? NO_ID : (uint32_t)o->gid,
		.memory = o->numa_mem_policy,
		.system_clock = o->clocksource,
		.start_clock = (clockid_t)o->job_start_clock_id,
	};
	if (options_setting(o, &o->threads))
		planner_warn(
			planner, &o->threads,
			"has no effect; thread runs a job as a thread, and numjobs makes copies of it");
	if (o->comm && strlen(o->comm) > LONGEST_COMM)
		planner_warn(planner, &o->comm, "the kernel keeps only the first 15 bytes");
	share_exitall(planner->set, model);
	plan_errors(o, model);
	if (plan_waiting(planner, model) || plan_cgroup(planner, model))
		return -1;
	if (clock_gettime(model->control.start_clock, &now))
		return planner_fail(
			planner, &o->job_start_clock_id,
			"there is no such clock; 0 is real time, 1 monotonic, 7 boot time");
	return 0;
}

static int keep_to_nodes(struct planner *planner, struct plan *plan)
{
	const cpu_set_t *nodes = planner->options->numa_cpu_nodes;
	cpu_set_t *both;

	if (!nodes)
		return 0;
	both = pool_copy(planner->pool, nodes, sizeof(*nodes));
	if (plan->process.cpus)
		CPU_AND(both, nodes, plan->process.cpus);
	if (!CPU_COUNT(both))
		return planner_fail(planner, &planner->options->numa_cpu_nodes,
				    "these nodes have no CPU that job %s is allowed to use",
				    plan->name);
	plan->process.cpus = both;
	return 0;
}

static void find_scheduled_disks(struct planner *planner, struct plan *plan)
{
	struct pool *pool = planner->pool;
	struct pool scratch = { 0 };
	const mount_list mounts = mounts_read(&scratch);
	device_list seen = { 0 };

	for (uint32_t i = 0; i < plan->workload.file_count; i++) {
		const struct target *target = &plan->files[i].target;
		const char *disk = NULL;

		if (!device_list_add(&seen, pool, target->device))
			continue;
		if (target->kind != TARGET_STREAM)
			disk = disk_folder(&scratch,
					   storage_of(&mounts, plan->files[i].path, target).device);
		if (disk && scheduler_is_changeable(disk))
			*vec_push(pool, &plan->control.scheduled_disks) = pool_strdup(pool, disk);
		else
			planner_warn(planner, &planner->options->ioscheduler,
				     "this is ignored for files on no disk that has a scheduler");
	}
	pool_free(&scratch);
}

/* NULL if the job can run as a thread. */
static const char *why_no_thread(const struct plan *plan)
{
	if (plan->control.cgroup.is_v2)
		return "a job in a cgroup runs as a process, since cgroup v2 cannot control one thread's I/O";
	if (engine_is_remote(plan->engine))
		return "a job with this ioengine runs as a process, so that the CPU time of its library's threads is its own";
	if (plan->control.io_timeout_ns)
		return "a job with io_timeout runs as a process, since a thread that is stuck would keep brio from exiting";
	if (plan->engine->flags & ENGINE_LIBRARY_THREADS)
		return "a job with this ioengine runs as a process, since the jobs of one process would share the C library's I/O threads and their CPU time";
	if ((plan->engine->flags & ENGINE_KERNEL_THREADS) && !helpers_of_io_uring_are_visible())
		return "in a PID namespace, a job with this ioengine runs as a process, since the CPU time of the kernel's I/O threads could not be counted";
	return NULL;
}

int plan_placement(struct planner *planner, struct plan *plan)
{
	const char *objection = plan->process.thread ? why_no_thread(plan) : NULL;

	if (plan->control.scheduler && engine_has_targets(plan->engine))
		find_scheduled_disks(planner, plan);
	if (objection) {
		plan->process.thread = false;
		planner_warn(planner, &planner->options->thread, objection);
	}
	return keep_to_nodes(planner, plan);
}
