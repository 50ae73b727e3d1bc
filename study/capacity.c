/* Adds up the memory that a study will need. */
#include "study/capacity.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>

#include "job/parse/values.h"
#include "run/arena.h"

#define THREAD_STACK_BYTES MIB
/* Measured, for a job that reads and writes, and rounded up. */
#define RESULT_BYTES (40 * KIB)
#define TASK_BYTES (128 * KIB)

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

/* The other half is for the runs and for other programs, or the kernel would kill one of them. */
void capacity_limit_pool(struct pool *pool, struct memory_ceiling ceiling)
{
	pool->limit_text = pool_printf(
		pool,
		"the plans would need more than half of the %" PRIu64
		" MiB that %s; use fewer jobs (numjobs), files (nrfiles), patterns or points (--sweep)",
		ceiling.bytes / MIB, ceiling.source);
	pool->limit_bytes = min_u64(ceiling.bytes / 2, SIZE_MAX);
}

struct counts {
	uint64_t jobs, files;
};

/*
 * Adds a section's numjobs and nrfiles, without planning it. A bad value counts as 1, and so does a
 * list of file names: the planner checks those.
 */
static void count_section(struct pool *pool, const struct section *section,
			  const setting_list *overrides, struct counts *counts)
{
	const setting_list *const lists[] = { &section->settings, overrides };
	struct options o = { .kb_base = 1024, .numjobs = 1, .nrfiles = 1 };
	struct error ignored;
	struct assignment a = { .options = &o, .pool = pool, .err = &ignored };
	bool names_files = false;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		vec_for_each(setting, lists[i]) {
			const size_t field = setting->row->field;

			names_files |= field == offsetof(struct options, filename) ||
				       field == offsetof(struct options, opendir) ||
				       field == offsetof(struct options, file_ops);
			if (field == offsetof(struct options, numjobs) ||
			    field == offsetof(struct options, nrfiles))
				option_assign(&a, setting->row, setting->value, &o);
		}
	if (o.numjobs > MAX_JOBS || o.nrfiles > (uint64_t)MAX_FILES)
		o.numjobs = o.nrfiles = 1;
	counts->jobs += o.numjobs;
	counts->files += o.numjobs * (names_files ? 1 : o.nrfiles);
}

int capacity_check_counts(const struct study *study, struct error *err)
{
	const struct command *command = study->command;
	struct counts most = { 0 };
	uint64_t bytes = 0;

	if (command->parse_only || command->showcmd)
		return 0;
	for_each_variant(v, study) {
		const size_t passes = command->dry_run ? 0 : v->pass_count;
		/* Once to be checked and, unless that is the only run, again for each run. */
		const size_t plannings = study->steps.count + (study->run_count > 1 ? passes : 0);
		struct counts counts = { 0 };

		vec_for_each(section, &v->sections->sections)
			count_section(study->pool, section, &v->overrides, &counts);
		if (counts.jobs > MAX_JOBS)
			return fail(err, E2BIG,
				    "numjobs adds up to %" PRIu64
				    ", and a run may have at most %d jobs",
				    counts.jobs, MAX_JOBS);
		most = counts.files > most.files ? counts : most;
		bytes = add_saturating(bytes, (counts.jobs * sizeof(struct plan) +
					       counts.files * PLANNED_FILE_BYTES) *
							      plannings +
						      counts.jobs * RESULT_BYTES * passes);
		/* The sum stops at the ceiling, so that it is quick too. */
		if (bytes > study->ceiling.bytes) {
			bytes = mul_div(bytes, study->variant_count,
					(size_t)(v - study->variants) + 1);
			break;
		}
	}
	if (!memory_check(bytes, study->ceiling, err))
		return 0;
	error_prepend(err, "%" PRIu64 " %s (numjobs) with %" PRIu64 " %s (nrfiles) in all ",
		      most.jobs, most.jobs == 1 ? "job" : "jobs", most.files,
		      most.files == 1 ? "file" : "files");
	return study->run_count > 1 ? fail_within(err, "%zu runs (%s) of ", study->run_count,
						  study->point_count > 1  ? "--sweep"
						  : study->side_count > 1 ? "--pairs"
									  : "--repeat")
				    : -1;
}

static uint64_t buffer_bytes(const struct plan *plan)
{
	const struct workload *w = &plan->workload;
	const uint64_t each = round_up(workload_buffer_bytes(w), (uint64_t)sysconf(_SC_PAGESIZE));
	const uint64_t sets = workload_has(w, DDIR_READ) && workload_has(w, DDIR_WRITE) ? 2 : 1;

	return (each * sets + sizeof(struct io_u_core)) * plan->queue.depth +
	       (plan->verify.enabled ? each : 0);
}

/* The memory of concurrent jobs: of all the threads, of the largest process, and in total. */
struct holdings {
	uint64_t thread_bytes, process_bytes, resident_bytes;
	uint64_t most_bytes;
	const struct plan *largest;
	unsigned jobs;
};

static void hold(struct holdings *h, const struct plan *plan)
{
	const struct memory_request *request = &plan->memory.buffers;
	const bool is_in_a_file = request->path && request->kind != MEMORY_MAPPED;
	const uint64_t buffers = plan->layout.only ? 0 : buffer_bytes(plan);
	const uint64_t bytes = add_saturating(buffers + TASK_BYTES, plan->memory.locked_bytes);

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
static int check_run(const struct study *study, const struct plan_set *set,
		     struct memory_ceiling resident, struct memory_ceiling address,
		     struct error *err)
{
	const size_t jobs = set->plans.count;
	struct holdings starters = { 0 }, waiters = { 0 };
	uint64_t ring_bytes = 0, kept_bytes, mapped_bytes;

	vec_for_each(plan, &set->plans)
		ring_bytes += plan->logs.ring_entries * sizeof(struct logged_io);
	kept_bytes = study->pool->bytes + jobs * RESULT_BYTES + ring_bytes;
	/* Little of a slot is ever touched, but all of it is mapped. */
	mapped_bytes = kept_bytes + jobs * sizeof(struct slot);
	if (memory_check(mapped_bytes, address, err) || memory_check(kept_bytes, resident, err))
		return fail_within(err, "the statistics %sof %zu %s (numjobs) ",
				   ring_bytes ? "and logs (log_entries) " : "", jobs,
				   jobs == 1 ? "job" : "jobs");
	vec_for_each(plan, &set->plans) {
		struct holdings *h = plan->control.waits ? &waiters : &starters;

		if (plan->index && plan[-1].stage != plan->stage)
			starters = (struct holdings){ 0 };
		hold(h, plan);
		if (plan->clone + 1 < plan->clone_count)
			continue;
		if (memory_check(add_saturating(mapped_bytes,
						add_saturating(h->thread_bytes, h->process_bytes)),
				 address, err) ||
		    memory_check(add_saturating(kept_bytes, h->resident_bytes), resident, err))
			return blame_jobs(h, err);
		waiters = (struct holdings){ 0 };
	}
	return 0;
}

int capacity_check_runs(const struct study *study, struct error *err)
{
	const struct memory_ceiling resident = host_resident_ceiling(),
				    address = host_address_ceiling();

	for_each_variant(v, study)
		if (check_run(study, &v->set, resident, address, err))
			return v->label ? fail_within(err, "%s: ", v->label) : -1;
	return 0;
}
