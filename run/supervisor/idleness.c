/* The threads of --idle-prof. */
#include "run/supervisor/idleness.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "lib/clock.h"

#define UNIT_BYTES 4096
#define CALIBRATION_ROUNDS 20
#define UNITS_PER_ROUND 500

struct balloon {
	struct idle_profiler *profiler;
	pthread_t thread;
	unsigned cpu;
	int error;
	struct latency rounds; /* of the calibration */
	_Atomic uint64_t units;
	uint64_t units_at_start;
	volatile unsigned char page[UNIT_BYTES];
} CACHE_ALIGNED;

struct idle_profiler {
	enum idle_mode mode;
	struct balloon *balloons;
	unsigned count;
	sem_t calibrated;
	atomic_bool stopping;
	uint64_t start_ns; /* 0 until measuring begins */
};

/* One copy of the code, so that a unit costs the same in calibration and afterwards. */
static NOINLINE void work_one_unit(struct balloon *balloon)
{
	for (size_t i = 0; i < UNIT_BYTES; i++)
		balloon->page[i]++;
}

/* By the thread's own clock, so that sharing the CPU does not make a unit seem dearer. */
static void calibrate(struct balloon *balloon)
{
	work_one_unit(balloon);
	for (unsigned round = 0; round < CALIBRATION_ROUNDS; round++) {
		uint64_t start_ns = system_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		for (unsigned i = 0; i < UNITS_PER_ROUND; i++)
			work_one_unit(balloon);
		latency_add(&balloon->rounds, system_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
	}
}

static void *run_balloon(void *argument)
{
	struct balloon *balloon = argument;
	struct idle_profiler *profiler = balloon->profiler;
	cpu_set_t cpu;

	CPU_ZERO(&cpu);
	CPU_SET(balloon->cpu, &cpu);
	if (sched_setaffinity(0, sizeof(cpu), &cpu))
		balloon->error = errno;
	calibrate(balloon);
	if (sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 }))
		balloon->error = errno;
	sem_post(&profiler->calibrated);
	for (uint64_t units = 1; !profiler->stopping; units++) {
		work_one_unit(balloon);
		atomic_store_explicit(&balloon->units, units, memory_order_relaxed);
	}
	return NULL;
}

/* Returns 0 or an errno. */
static int start_balloons(struct idle_profiler *profiler, const cpu_set_t *cpus)
{
	int code = 0;

	for (unsigned cpu = 0; cpu < CPU_SETSIZE && !code; cpu++) {
		struct balloon *balloon = profiler->balloons + profiler->count;

		if (!CPU_ISSET(cpu, cpus))
			continue;
		balloon->profiler = profiler;
		balloon->cpu = cpu;
		code = pthread_create(&balloon->thread, NULL, run_balloon, balloon);
		profiler->count += !code;
	}
	for (unsigned calibrated = 0; calibrated < profiler->count;)
		calibrated += !sem_wait(&profiler->calibrated);
	for (unsigned i = 0; i < profiler->count && !code; i++)
		code = profiler->balloons[i].error;
	return code;
}

int idleness_start(struct pool *pool, enum idle_mode mode, struct idle_profiler **profiler,
		   struct error *err)
{
	cpu_set_t cpus;
	int code;

	*profiler = NULL;
	if (mode == IDLE_OFF)
		return 0;
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return fail_errno(err, errno, "--idle-prof: cannot list the CPUs");
	*profiler = pool_new(pool, struct idle_profiler, 1);
	(*profiler)->mode = mode;
	(*profiler)->balloons =
		pool_aligned(pool, (size_t)CPU_COUNT(&cpus) * sizeof(struct balloon), CACHE_LINE);
	sem_init(&(*profiler)->calibrated, 0, 0);
	code = start_balloons(*profiler, &cpus);
	if (!code)
		return 0;
	idleness_stop(*profiler);
	return fail_errno(err, code, "--idle-prof: cannot run an idle thread on each CPU");
}

void idleness_begin(struct idle_profiler *profiler)
{
	if (!profiler)
		return;
	profiler->start_ns = monotonic_ns();
	for (unsigned i = 0; i < profiler->count; i++)
		profiler->balloons[i].units_at_start = profiler->balloons[i].units;
}

const struct idleness_result *idleness_read(struct pool *pool, const struct idle_profiler *profiler)
{
	struct idleness_result *result;
	struct latency rounds = { 0 };
	uint64_t span_ns;

	if (!profiler)
		return NULL;
	span_ns = profiler->start_ns ? monotonic_ns() - profiler->start_ns : 0;
	result = pool_new(pool, struct idleness_result, 1);
	result->mode = profiler->mode;
	for (unsigned i = 0; i < profiler->count; i++) {
		const struct balloon *balloon = &profiler->balloons[i];
		const double unit_ns = latency_mean_ns(&balloon->rounds) / UNITS_PER_ROUND;
		const double rate = per_second(balloon->units - balloon->units_at_start, span_ns);
		const double percent = fmin(100, 100 * rate * unit_ns / (double)NS_PER_SEC);

		*vec_push(pool, &result->cpus) = (struct cpu_idleness){ balloon->cpu, percent };
		result->system_percent += percent / profiler->count;
		latency_merge(&rounds, &balloon->rounds);
	}
	result->unit_mean_us = latency_mean_ns(&rounds) / UNITS_PER_ROUND / NS_PER_US;
	result->unit_stddev_us = latency_stddev_ns(&rounds) / UNITS_PER_ROUND / NS_PER_US;
	return result;
}

void idleness_stop(struct idle_profiler *profiler)
{
	if (!profiler)
		return;
	profiler->stopping = true;
	for (unsigned i = 0; i < profiler->count; i++)
		pthread_join(profiler->balloons[i].thread, NULL);
	sem_destroy(&profiler->calibrated);
}
