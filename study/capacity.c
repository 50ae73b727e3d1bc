/* Adds up the memory that a study will need. */
#include "study/capacity.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>

#include "run/arena.h"

#define THREAD_STACK_BYTES MIB
/* Measured, for a job that reads and writes, and rounded up. */
#define RESULT_BYTES (40 * KIB)
#define TASK_BYTES (128 * KIB)
#define OPEN_FILE_BYTES 320

/* The memory of concurrent jobs: of all the threads, of the largest process, and in total. */
struct holdings {
	uint64_t thread_bytes, process_bytes, resident_bytes;
	uint64_t most_bytes;
	const struct plan *largest;
	unsigned jobs;
};

void capacity_shrink_threads(void)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	pthread_setattr_default_np(&attributes);
	pthread_attr_destroy(&attributes);
	/* Nothing is allocated for each I/O, so threads can share one heap. */
	mallopt(M_ARENA_MAX, 1);
}

/* The other half is for the runs, and for other programs: the kernel kills what fills the memory.
 */
void capacity_limit_pool(struct pool *pool, struct memory_ceiling ceiling)
{
	pool->limit_text = pool_printf(
		pool,
		"the plans would need more than half of the %" PRIu64
		" MiB that %s; lower numjobs or nrfiles, or use fewer patterns (buffer_pattern, verify_pattern) or points (--sweep)",
		ceiling.bytes / MIB, ceiling.source);
	pool->limit_bytes = min_u64(ceiling.bytes / 2, SIZE_MAX);
}

int capacity_check_passes(const struct study *study, const struct variant *v, uint64_t *later_bytes,
			  struct error *err)
{
	const struct command *command = study->command;
	const size_t jobs = v->set.plans.count;
	uint64_t files = 0;

	if (study->run_count == 1 || command->parse_only || command->showcmd || command->dry_run)
		return 0;
	vec_for_each(plan, &v->set.plans)
		files += plan->workload.file_count;
	*later_bytes += (jobs * (sizeof(struct plan) + RESULT_BYTES) + files * PLANNED_FILE_BYTES) *
			(v->pass_count + study->steps.count - 1);
	if (!memory_check(study->pool->bytes + *later_bytes, study->ceiling, err))
		return 0;
	return fail_within(
		err, "%zu runs (%s) of %zu %s (numjobs) with %" PRIu64 " %s (nrfiles) in all ",
		study->run_count,
		study->point_count > 1	? "--sweep"
		: study->side_count > 1 ? "--pairs"
					: "--repeat",
		jobs, jobs == 1 ? "job" : "jobs", files, files == 1 ? "file" : "files");
}

static uint64_t buffer_bytes(const struct plan *plan)
{
	const struct workload *w = &plan->workload;
	const uint64_t each = round_up(workload_buffer_bytes(w), (uint64_t)sysconf(_SC_PAGESIZE));
	const uint64_t sets = workload_has(w, DDIR_READ) && workload_has(w, DDIR_WRITE) ? 2 : 1;

	return (each * sets + sizeof(struct io_u)) * plan->queue.depth +
	       (plan->verify.enabled ? each : 0);
}

static void hold(struct holdings *h, const struct plan *plan)
{
	const struct memory_request *request = &plan->memory.buffers;
	const bool is_in_a_file = request->path && request->kind != MEMORY_MAPPED;
	const uint64_t buffers = plan->layout.only ? 0 : buffer_bytes(plan);
	const uint64_t bytes = add_saturating(
		buffers + (uint64_t)plan->workload.file_count * OPEN_FILE_BYTES + TASK_BYTES,
		plan->memory.locked_bytes);

	if (plan->process.thread)
		h->thread_bytes =
			add_saturating(h->thread_bytes, add_saturating(bytes, THREAD_STACK_BYTES));
	else
		h->process_bytes = max_u64(h->process_bytes, bytes);
	h->resident_bytes = add_saturating(h->resident_bytes, bytes - (is_in_a_file ? buffers : 0));
	h->largest = !h->largest || bytes > h->most_bytes ? plan : h->largest;
	h->most_bytes = max_u64(h->most_bytes, bytes);
	h->jobs++;
}

static int blame_jobs(const struct holdings *h, struct error *err)
{
	const struct plan *plan = h->largest;

	error_prepend(err, "in %u %s at once (numjobs) ", h->jobs, h->jobs == 1 ? "job" : "jobs");
	if (plan->memory.locked_bytes)
		error_prepend(err, "and lockmem=%" PRIu64 " ", plan->memory.locked_bytes);
	return fail_within(err, "job %s: bs=%" PRIu64 " and iodepth=%u ", plan->name,
			   workload_buffer_bytes(&plan->workload), plan->queue.depth);
}

/* A job under wait_for is counted with its own copies only: what else runs then is unknown. */
static int check_stages(const struct plan_set *set, uint64_t kept_bytes, uint64_t mapped_bytes,
			const struct memory_ceiling *resident, const struct memory_ceiling *address,
			struct error *err)
{
	const struct plan *const end = set->plans.items + set->plans.count;
	struct holdings starters = { 0 }, waiters = { 0 };

	vec_for_each(plan, &set->plans) {
		struct holdings *h = plan->control.waits ? &waiters : &starters;
		const bool ends_stage = plan + 1 == end || plan[1].stage != plan->stage;

		hold(h, plan);
		if (plan->clone + 1 < plan->clone_count)
			continue;
		if (memory_check(add_saturating(mapped_bytes,
						add_saturating(h->thread_bytes, h->process_bytes)),
				 *address, err) ||
		    memory_check(add_saturating(kept_bytes, h->resident_bytes), *resident, err))
			return blame_jobs(h, err);
		waiters = (struct holdings){ 0 };
		if (ends_stage)
			starters = waiters;
	}
	return 0;
}

int capacity_check_runs(const struct study *study, struct error *err)
{
	const struct memory_ceiling resident = host_resident_ceiling(),
				    address = host_address_ceiling();

	for_each_variant(v, study) {
		const size_t jobs = v->set.plans.count;
		uint64_t kept_bytes = study->pool->bytes + jobs * RESULT_BYTES, ring_bytes = 0;
		/* Little of a slot is ever touched, but all of it is mapped. */
		const uint64_t slot_bytes = jobs * sizeof(struct slot);
		int status;

		vec_for_each(plan, &v->set.plans)
			ring_bytes += plan->logs.ring_entries * sizeof(struct logged_io);
		kept_bytes += ring_bytes;
		if (memory_check(kept_bytes + slot_bytes, address, err) ||
		    memory_check(kept_bytes, resident, err))
			status = fail_within(err, "the statistics %sof %zu %s (numjobs) ",
					     ring_bytes ? "and logs (log_entries) " : "", jobs,
					     jobs == 1 ? "job" : "jobs");
		else
			status = check_stages(&v->set, kept_bytes, kept_bytes + slot_bytes,
					      &resident, &address, err);
		if (status)
			return v->label ? fail_within(err, "%s: ", v->label) : -1;
	}
	return 0;
}
