/*
 * The worker's loop over a scripted engine and a scripted clock, so that every call and every time
 * is exact. The Makefile links this test with --wrap for the clock and for futex sleeps.
 */
#include "t/unit/stream.h"

#include <errno.h>
#include <stdio.h>

#include "run/worker/worker.h"
#include "sys/futex.h"

#define START_NS (1000 * NS_PER_SEC)
/* Time stands still, except in the engine, in a sleep, and in a spin of this many readings. */
#define READINGS_IN_A_SPIN 64
#define MOST_ANSWERS 32
#define MOST_IN_FLIGHT 8

/* A 0 in a list, and every call after its end, gets the usual answer. */
struct answers {
	int submits[MOST_ANSWERS];     /* how many it takes, or -errno; usually all */
	int64_t results[MOST_ANSWERS]; /* bytes or -errno; usually the whole length */
	uint64_t latencies_us[MOST_ANSWERS];
	uint64_t latency_us; /* the usual one */
	int reap_error;
};

static struct run {
	struct answers script;
	uint64_t now_ns;
	unsigned readings, submits, started, in_flight;
	struct {
		struct io_u *io_u;
		uint64_t done_ns;
	} queue[MOST_IN_FLIGHT];
	char calls[512]; /* OFFSET+BYTES@MICROSECONDS for each I/O, and each refusal's errno */
	struct arena *arena;
} run;

static void advance_to(uint64_t ns)
{
	run.now_ns = max_u64(run.now_ns, ns);
	run.readings = 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
uint64_t __wrap_system_clock_ns(clockid_t id);
long __wrap_syscall(long number, void *word, int op, uint32_t value, const struct timespec *until);

uint64_t __wrap_system_clock_ns(clockid_t id)
{
	(void)id;
	if (++run.readings == READINGS_IN_A_SPIN)
		advance_to(run.now_ns + NS_PER_US);
	return run.now_ns;
}

long __wrap_syscall(long number, void *word, int op, uint32_t value, const struct timespec *until)
{
	(void)word;
	(void)value;
	require(number == SYS_futex && op == FUTEX_WAIT_BITSET && until, "system call %ld", number);
	advance_to((uint64_t)until->tv_sec * NS_PER_SEC + (uint64_t)until->tv_nsec);
	return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define note_call(format, ...)                                                                     \
	snprintf(run.calls + strlen(run.calls), sizeof(run.calls) - strlen(run.calls),             \
		 "%s" format, *run.calls ? " " : "", __VA_ARGS__)

#define answer(list, index, usual)                                                                 \
	((index) < MOST_ANSWERS && run.script.list[index] ? run.script.list[index] : (usual))

/* Sets the result, and returns when the I/O is done. */
static uint64_t start(struct io_u *io_u)
{
	const struct op *op = &io_u->op;
	const unsigned index = run.started++;

	assert_ptr_equal(io_u->buf, io_u->buffers[op->kind] + op->offset % 4096);
	note_call("%" PRIu64 "+%" PRIu64 "@%" PRIu64, op->offset, op->bytes,
		  (run.now_ns - START_NS) / NS_PER_US);
	run.readings = 0;
	io_u->result = answer(results, index, (int64_t)op->bytes);
	return run.now_ns + answer(latencies_us, index, run.script.latency_us) * NS_PER_US;
}

static int64_t execute(void *queue, struct io_u *io_u)
{
	(void)queue;
	advance_to(start(io_u));
	return io_u->result;
}

static int64_t execute_on_target(void *queue, struct io_u *io_u)
{
	note_call("%s", "target");
	return execute(queue, io_u);
}

static int submit(void *queue, struct io_u **io_us, unsigned count)
{
	const unsigned index = run.submits++;
	const int taken = answer(submits, index, (int)count);

	(void)queue;
	if (taken < 0)
		note_call("%s", taken == -EAGAIN ? "EAGAIN" : taken == -EINTR ? "EINTR" : "error");
	for (int i = 0; i < taken; i++) {
		require(run.in_flight < MOST_IN_FLIGHT, "%u in flight", run.in_flight);
		run.queue[run.in_flight].io_u = io_us[i];
		run.queue[run.in_flight++].done_ns = start(io_us[i]);
	}
	return taken;
}

/* I/Os complete in the sequence of their submission. */
static int reap(void *queue, struct io_u **done, unsigned min, unsigned max, uint64_t timeout_ns)
{
	const uint64_t deadline_ns = add_saturating(run.now_ns, timeout_ns);
	unsigned count = 0;

	(void)queue;
	require(min <= run.in_flight, "it waits for %u of %u", min, run.in_flight);
	if (run.script.reap_error)
		return -run.script.reap_error;
	for (unsigned i = 0; i < min; i++)
		advance_to(min_u64(run.queue[i].done_ns, deadline_ns));
	for (; count < min_u64(max, run.in_flight) && run.queue[count].done_ns <= run.now_ns;
	     count++)
		done[count] = run.queue[count].io_u;
	run.in_flight -= count;
	memmove(run.queue, run.queue + count, run.in_flight * sizeof(*run.queue));
	return (int)count;
}

static struct target_ops target;
static const struct ioengine engines[] = {
	{ .name = "blocking",
	  .flags = ENGINE_NO_FILES,
	  .ops = OPS_READ_WRITE,
	  .target = &target,
	  .execute = execute },
	{ .name = "queued",
	  .flags = ENGINE_NO_FILES,
	  .ops = OPS_READ_WRITE,
	  .target = &target,
	  .submit = submit,
	  .reap = reap },
};

__attribute__((constructor(ENGINE_REGISTRATION_PRIORITY))) static void register_engines(void)
{
	target = posix_target;
	target.execute = execute_on_target;
	for_each_row(engine, engines)
		ioengine_register(engine);
}

/* Runs a job that reads 4 KiB blocks. The slot lasts until the next job. */
static const struct slot *run_job(void **state, const char *options, struct answers script)
{
	const char *workload = (const char *)workload_of(*state, options);
	const struct plan *plan = (const void *)(workload - offsetof(struct plan, workload));
	struct error err;

	if (run.arena)
		arena_destroy(run.arena);
	run = (struct run){ script, START_NS, .arena = NULL };
	require(!arena_create(&run.arena, 1, 0, &err), "%s", err.text);
	run.arena->stages_started = 1;
	worker_main(plan, run.arena);
	return run.arena->slots;
}

#define RUN(options, ...) run_job(state, options, (struct answers){ __VA_ARGS__ })

static void require_end(const struct slot *slot, int code, uint64_t ios, uint64_t time_us)
{
	require(slot->failed == (code != 0) && (!code || slot->error.code == code), "error %d: %s",
		slot->error.code, slot->error.text);
	assert_int_equal(slot->counters.ddir[DDIR_READ].ios, ios);
	assert_int_equal(slot->counters.ddir[DDIR_READ].bytes, ios * 4096);
	assert_int_equal(slot->end_ns - slot->start_ns, time_us * NS_PER_US);
}

static void require_range(const struct latency *latency, uint64_t min_us, uint64_t max_us)
{
	assert_int_equal(latency_min_ns(latency), min_us * NS_PER_US);
	assert_int_equal(latency->max_ns, max_us * NS_PER_US);
}

#define READS(slot) ((slot)->counters.ddir[DDIR_READ])

static void a_busy_engine_is_tried_again_after_one_completion(void **state)
{
	const struct slot *slot = RUN("ioengine=queued iodepth=4 size=12k",
				      .submits = { 1, -EAGAIN }, .latency_us = 100);

	assert_string_equal(run.calls, "0+4096@0 EAGAIN 4096+4096@100 8192+4096@100");
	require_end(slot, 0, 3, 200);
	/* The wait for room is submission latency. */
	require_range(&READS(slot).slat, 0, 100);
	require_range(&READS(slot).clat, 100, 100);
	require_range(&READS(slot).lat, 100, 200);
}

static void the_rest_of_a_batch_is_submitted_again(void **state)
{
	const struct slot *slot = RUN("ioengine=queued iodepth=4 iodepth_batch_submit=4 size=16k",
				      .submits = { 2, -EINTR, -EAGAIN }, .latency_us = 100);

	assert_string_equal(run.calls,
			    "0+4096@0 4096+4096@0 EINTR EAGAIN 8192+4096@100 12288+4096@100");
	require_end(slot, 0, 4, 200);
}

static void a_busy_engine_with_nothing_in_flight_fails_the_job(void **state)
{
	require_end(RUN("ioengine=queued iodepth=4 size=12k", .submits = { -EAGAIN }), EAGAIN, 0,
		    0);
	assert_string_equal(run.calls, "EAGAIN");
}

static void a_refused_io_ends_the_job_after_those_in_flight(void **state)
{
	require_end(RUN("ioengine=queued iodepth=4 size=12k", .submits = { 1, -EIO },
			.latency_us = 100),
		    EIO, 1, 100);
	assert_string_equal(run.calls, "0+4096@0 error");
}

static void continue_on_error_passes_over_a_refused_io(void **state)
{
	const struct slot *slot = RUN("ioengine=queued iodepth=4 size=12k continue_on_error=read",
				      .submits = { 1, -EIO }, .latency_us = 100);

	assert_string_equal(run.calls, "0+4096@0 error 8192+4096@0");
	require_end(slot, 0, 2, 100);
	assert_int_equal(slot->counters.failed_ios[DDIR_READ], 1);
	assert_int_equal(slot->total_errors, 1);
}

/* A worker that cannot reap never frees its buffers, since the kernel may still write to them. */
const char *leak_suppressions(void) __asm__("__lsan_default_suppressions");
const char *leak_suppressions(void)
{
	return "leak:a_failure_to_reap_ends_the_job";
}

static void a_failure_to_reap_ends_the_job(void **state)
{
	require_end(RUN("ioengine=queued iodepth=2 size=16k", .reap_error = EBADF), EBADF, 0, 0);
	assert_string_equal(run.calls, "0+4096@0 4096+4096@0");
}

static void a_short_transfer_goes_on_and_counts_as_one_io(void **state)
{
	static const char *const jobs[] = { "ioengine=blocking size=8k",
					    "ioengine=queued size=8k" };

	for_each_row(job, jobs) {
		const struct slot *slot =
			RUN(*job, .results = { 1024, -EINTR, 512 }, .latency_us = 10);

		assert_string_equal(run.calls,
				    "0+4096@0 1024+3072@10 1024+3072@20 1536+2560@30 4096+4096@40");
		require_end(slot, 0, 2, 50);
		assert_int_equal(READS(slot).short_ios, 1);
		require_range(&READS(slot).clat, 10, 40);
	}
}

static void the_target_finishes_a_short_transfer_that_the_engine_refuses(void **state)
{
	require_end(RUN("ioengine=queued size=4k", .submits = { 1, -EAGAIN }, .results = { 1024 },
			.latency_us = 10),
		    0, 1, 20);
	assert_string_equal(run.calls, "0+4096@0 EAGAIN target 1024+3072@10");
}

static void an_error_after_a_short_transfer_names_the_rest(void **state)
{
	const struct slot *slot =
		RUN("ioengine=blocking size=8k", .results = { 1024, -EIO }, .latency_us = 10);

	require_end(slot, EIO, 0, 20);
	require(strstr(slot->error.text, "read of 3072 bytes at offset 1024"), "%s",
		slot->error.text);
}

static void a_rate_spaces_the_starts_and_waits_out_the_last_interval(void **state)
{
	static const char *const jobs[] = { "ioengine=blocking size=12k rate_iops=1000",
					    "ioengine=blocking size=12k rate=4096000",
					    "ioengine=queued iodepth=4 size=12k rate_iops=1000" };

	for_each_row(job, jobs) {
		const struct slot *slot = RUN(*job, .latency_us = 100);

		assert_string_equal(run.calls, "0+4096@0 4096+4096@1000 8192+4096@2000");
		require_end(slot, 0, 3, 3000);
		/* A completion is collected during the wait, and not after it. */
		require_range(&READS(slot).clat, 100, 100);
	}
}

static void a_late_io_does_not_move_the_schedule(void **state)
{
	const struct slot *slot = RUN("ioengine=blocking size=16k rate_iops=1000",
				      .latencies_us = { 2500 }, .latency_us = 100);

	assert_string_equal(run.calls, "0+4096@0 4096+4096@2500 8192+4096@2600 12288+4096@3000");
	require_end(slot, 0, 4, 4000);
	require_range(&READS(slot).scheduled, 100, 2500);
}

static void the_length_of_the_ramp_does_not_change_poisson_gaps(void **state)
{
	uint64_t lengths_ns[2];

	for (unsigned i = 0; i < 2; i++) {
		const struct slot *slot = run_job(
			state,
			pool_printf(
				*state,
				"ioengine=blocking size=32k rate_iops=100 rate_process=poisson ramp_time=%ums",
				100 + 200 * i),
			(struct answers){ 0 });

		lengths_ns[i] = slot->end_ns - slot->start_ns;
	}
	assert_in_range(lengths_ns[0], lengths_ns[1] - 2 * NS_PER_US,
			lengths_ns[1] + 2 * NS_PER_US);
}

static void think_time_begins_when_the_queue_is_empty(void **state)
{
	require_end(RUN("ioengine=queued iodepth=4 size=12k thinktime=500us thinktime_blocks=2",
			.latency_us = 100),
		    0, 3, 700);
	assert_string_equal(run.calls, "0+4096@0 4096+4096@0 8192+4096@600");
}

static void runtime_starts_no_more_io_and_collects_what_is_in_flight(void **state)
{
	require_end(RUN("ioengine=queued iodepth=2 size=1m runtime=1ms", .latency_us = 600), 0, 4,
		    1200);
	assert_string_equal(run.calls, "0+4096@0 4096+4096@0 8192+4096@600 12288+4096@600");
}

static void runtime_cuts_a_wait_short(void **state)
{
	require_end(RUN("ioengine=blocking size=1m rate_iops=1 runtime=250ms", .latency_us = 100),
		    0, 1, 250000);
}

static void the_ramp_is_not_counted(void **state)
{
	require_end(RUN("ioengine=blocking size=1m time_based ramp_time=1ms runtime=1ms",
			.latency_us = 500),
		    0, 2, 1000);
	assert_int_equal(run.started, 4);
}

static void max_latency_allows_its_value_and_no_more(void **state)
{
	require_end(
		RUN("ioengine=blocking size=1m max_latency=300us", .latencies_us = { 300, 301 }),
		ETIMEDOUT, 2, 601);
}

/* After 2 s to settle, a cycle has 10 I/Os, and one more is counted in the job's favour. */
static void rate_iops_min_is_checked_after_each_cycle(void **state)
{
	require_end(RUN("ioengine=blocking size=160k rate_iops_min=11", .latency_us = 100000), 0,
		    40, 4000000);
	require_end(RUN("ioengine=blocking size=160k rate_iops_min=12", .latency_us = 100000), EIO,
		    30, 3000000);
}

/* The first I/Os are all among the slowest, so the unusual answer comes later. */
static struct answers unusual_at(unsigned kind, unsigned index, uint64_t latency_us)
{
	struct answers script = { .latency_us = latency_us };

	if (kind == 0)
		script.results[index] = 1024;
	else if (kind == 1)
		script.results[index] = -EIO;
	else if (kind == 2)
		script.latencies_us[index] = 5000;
	else
		script.submits[index / 2] = kind == 3 ? -EAGAIN : kind == 4 ? -EIO : 1;
	return script;
}

/* A pause, even one that never comes, makes each I/O go the whole way through the general form. */
static void require_same_counts(void **state, const char *options, struct answers script)
{
	const struct slot *slot = run_job(
		state, pool_printf(*state, "%s thinktime=1 thinktime_blocks=1m", options), script);
	struct counters *general = pool_copy(*state, &slot->counters, sizeof(*general));
	const uint64_t end_ns = slot->end_ns;

	assert_true(slot->used_general_loop);
	slot = run_job(state, options, script);
	assert_int_equal(slot->used_general_loop,
			 strstr(options, "max_latency") || strstr(options, "min=0"));
	general->cpu = slot->counters.cpu;
	require(run.started > 10 && slot->end_ns == end_ns, "%s", options);
	require(!memcmp((const char *)general, (const char *)&slot->counters, sizeof(*general)),
		"%s", options);
}

static void every_form_counts_as_the_general_one_does(void **state)
{
	static const char *const queues[] = {
		"iodepth=1",
		"iodepth=4",
		"iodepth=4 iodepth_low=2",
		"iodepth=4 max_latency=1h",
		"iodepth=4 lat_percentiles=1 slat_percentiles=1 max_latency=1h",
		"iodepth=4 iodepth_batch_complete_min=0",
		"iodepth=4 iodepth_batch_complete_min=0 iodepth_low=2",
		"iodepth=8 iodepth_batch_submit=4 iodepth_batch_complete_min=4",
		"iodepth=8 iodepth_batch_submit=3 iodepth_batch_complete_max=8",
	};
	static const char *const shapes[] = { "rw=read", "rw=randrw", "nrfiles=3",
					      "nrfiles=4 file_service_type=sequential" };

	for_each_row(queue, queues)
		for_each_row(shape, shapes)
			for (unsigned n = 0; n < 6 * 4 * 2; n++)
				require_same_counts(
					state,
					pool_printf(
						*state,
						"ioengine=queued size=384k continue_on_error=io %s %s",
						*queue, *shape),
					unusual_at(n / 8, 24 + n % 4, n / 4 % 2 * 100));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(a_busy_engine_is_tried_again_after_one_completion),
		pooled_test(the_rest_of_a_batch_is_submitted_again),
		pooled_test(a_busy_engine_with_nothing_in_flight_fails_the_job),
		pooled_test(a_refused_io_ends_the_job_after_those_in_flight),
		pooled_test(continue_on_error_passes_over_a_refused_io),
		pooled_test(a_failure_to_reap_ends_the_job),
		pooled_test(a_short_transfer_goes_on_and_counts_as_one_io),
		pooled_test(the_target_finishes_a_short_transfer_that_the_engine_refuses),
		pooled_test(an_error_after_a_short_transfer_names_the_rest),
		pooled_test(a_rate_spaces_the_starts_and_waits_out_the_last_interval),
		pooled_test(a_late_io_does_not_move_the_schedule),
		pooled_test(the_length_of_the_ramp_does_not_change_poisson_gaps),
		pooled_test(think_time_begins_when_the_queue_is_empty),
		pooled_test(runtime_starts_no_more_io_and_collects_what_is_in_flight),
		pooled_test(runtime_cuts_a_wait_short),
		pooled_test(the_ramp_is_not_counted),
		pooled_test(max_latency_allows_its_value_and_no_more),
		pooled_test(rate_iops_min_is_checked_after_each_cycle),
		pooled_test(every_form_counts_as_the_general_one_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
