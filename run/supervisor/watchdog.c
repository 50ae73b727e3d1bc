/* Reads the in-flight tables of the jobs with io_timeout, and kills a job that has stalled. */
#include "run/supervisor/watchdog.h"

#include <inttypes.h>

/* A job that was suspended along with the supervisor gets this long to catch up. */
#define SECOND_LOOK_NS (50 * NS_PER_MS)

struct backlog {
	const struct in_flight_entry *oldest; /* NULL if nothing is outstanding */
	uint64_t since_ns;
	unsigned count;
};

void watchdog_prepare(struct watchdog *watchdog, struct run_state *run)
{
	for (struct job *job = run->jobs; job < run->jobs + run->job_count; job++) {
		const unsigned depth = job->plan->queue.depth;
		struct in_flight_table *table;

		if (!job->plan->control.io_timeout_ns)
			continue;
		if (!watchdog->overdue)
			watchdog->overdue =
				pool_new(run->pool, struct overdue_call, run->job_count);
		table = pool_shared(&run->shared, sizeof(*table) + depth * sizeof(*table->ios));
		table->count = depth;
		job->slot->in_flight = job->slot->logs.in_flight = table;
	}
}

static struct backlog backlog_of(const struct in_flight_table *in_flight)
{
	const uint64_t output_ns = in_flight->output.since_ns;
	struct backlog backlog = { .since_ns = NEVER };

	if (output_ns)
		return (struct backlog){ &in_flight->output, output_ns, 1 };

	for (unsigned i = 0; i <= in_flight->count; i++) {
		const struct in_flight_entry *entry =
			i < in_flight->count ? &in_flight->ios[i] : &in_flight->call;
		const uint64_t since_ns = entry->since_ns;

		backlog.count += since_ns != 0;
		if (since_ns && since_ns < backlog.since_ns) {
			backlog.oldest = entry;
			backlog.since_ns = since_ns;
		}
	}
	return backlog;
}

static void describe(const struct job *job, struct backlog backlog, uint64_t now_ns,
		     struct error *err)
{
	const struct op op = backlog.oldest->op;
	const char *call =
		backlog.oldest->call ? backlog.oldest->call : plan_op_name(job->plan, &op);
	const double seconds = (double)(now_ns - backlog.since_ns) / (double)NS_PER_SEC;
	struct pool pool = { 0 };
	char what[96], others[64] = "";

	if (backlog.oldest == &job->slot->in_flight->output) {
		error_format(err, ETIMEDOUT, "writing %s has stalled for %.1f s (io_timeout)", call,
			     seconds);
		return;
	}
	if (op.bytes && !job->plan->workload.tree)
		snprintf(what, sizeof(what), "%s of %" PRIu64 " bytes at offset %" PRIu64, call,
			 op.bytes, op.offset);
	else
		snprintf(what, sizeof(what), "%s", call);
	if (backlog.count > 1)
		snprintf(others, sizeof(others), "; it is the oldest of %u", backlog.count);
	error_format(err, ETIMEDOUT, "%s: %s has not completed after %.1f s (io_timeout)%s",
		     backlog.oldest->call ? job->plan->files[op.file].path
					  : plan_op_path(job->plan, &op, &pool),
		     what, seconds, others);
	pool_free(&pool);
}

/* The kernel may hold the process for as long as it holds the I/O, so nothing waits for it. */
static void give_up(struct run_state *run, struct job *job, const struct error *err)
{
	struct task *task = job->task.alive ? &job->task : &run->file_task;

	task_abandon(task);
	slot_fail(job->slot, err);
	job->is_stalled = true;
	/* The files of the jobs after it were not laid out. */
	if (task == &run->file_task)
		stop_all_jobs(run);
}

bool is_stalled(struct overdue_call *overdue_call, uint64_t since_ns, uint64_t timeout_ns,
		uint64_t now_ns, uint64_t *next_ns)
{
	*next_ns = add_saturating(since_ns ? since_ns : now_ns, timeout_ns);
	if (!since_ns || now_ns < *next_ns)
		return false;
	if (overdue_call->since_ns != since_ns)
		*overdue_call = (struct overdue_call){ since_ns, now_ns + SECOND_LOOK_NS };
	*next_ns = overdue_call->second_look_ns;
	return now_ns >= *next_ns;
}

/* Before a job is launched, the file task uses its in-flight table to lay out its files. Afterwards
 * it does so to remove them from a server. */
uint64_t watchdog_tend(struct watchdog *watchdog, struct run_state *run, struct job *job,
		       uint64_t now_ns)
{
	struct backlog backlog;
	struct error err;
	uint64_t next_ns;

	if (!job->slot->in_flight || job->is_stalled ||
	    !(job->task.alive ||
	      (run->file_task.alive && (!job->launched || engine_is_remote(job->plan->engine)))))
		return NEVER;
	backlog = backlog_of(job->slot->in_flight);
	if (!is_stalled(&watchdog->overdue[job - run->jobs], backlog.oldest ? backlog.since_ns : 0,
			job->plan->control.io_timeout_ns, now_ns, &next_ns))
		return next_ns;
	describe(job, backlog, now_ns, &err);
	run->output_stalled |= backlog.oldest == &job->slot->in_flight->output;
	give_up(run, job, &err);
	return now_ns;
}
