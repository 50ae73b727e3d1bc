/*
 * An external engine that simulates a drive, whose speed is known. It moves no data. Each job has
 * a schedule of its own, and catches up with it after a delay, so a busy machine changes little.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "ioengine.h"

#define READ_NS 500000
#define FRESH_WRITE_NS 250000
#define SETTLED_WRITE_NS 1000000

struct ssd_config {
	uint64_t cliff_writes;
	bool swings;
	const char *log;
};

/* Shared by all the jobs of one command. */
static struct wear {
	_Atomic uint64_t writes, writing_jobs;
} * wear;

struct ssd_queue {
	const struct ssd_config *config;
	FILE *log;
	uint64_t due_ns;
	uint64_t slowdown; /* 0 before its first write */
};

__attribute__((constructor)) static void map_wear(void)
{
	wear = mmap(NULL, sizeof(*wear), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (wear == MAP_FAILED)
		abort();
}

static int create(void **queue, const struct engine_params *params, struct error *err)
{
	struct ssd_queue *q = calloc(1, sizeof(*q));

	if (!q)
		return fail(err, ENOMEM, "out of memory");
	q->config = params->config;
	q->log = q->config->log ? fopen(q->config->log, "ae") : NULL;
	if (q->log)
		fputs("job\n", q->log);
	*queue = q;
	return 0;
}

static void destroy(void *queue)
{
	struct ssd_queue *q = queue;

	if (q->log)
		fclose(q->log);
	free(q);
}

static uint64_t write_ns(struct ssd_queue *q)
{
	if (!q->slowdown)
		q->slowdown = q->config->swings && wear->writing_jobs++ % 2 ? 20 : 1;
	return q->slowdown *
	       (wear->writes++ < q->config->cliff_writes ? FRESH_WRITE_NS : SETTLED_WRITE_NS);
}

static int64_t execute(void *queue, struct io_u *io_u)
{
	const bool reads = io_u->op.kind == OP_READ;
	struct ssd_queue *q = queue;
	struct timespec time;

	if (!q->due_ns) {
		clock_gettime(CLOCK_MONOTONIC, &time);
		q->due_ns = (uint64_t)time.tv_sec * NS_PER_SEC + (uint64_t)time.tv_nsec;
	}
	/* With a log, the drive is as fast as it can be. */
	if (q->log)
		fprintf(q->log, "%s %llu %llu\n", reads ? "read" : "write",
			(unsigned long long)io_u->op.offset, (unsigned long long)io_u->op.bytes);
	else
		q->due_ns += reads ? READ_NS : write_ns(q);
	time = (struct timespec){ (time_t)(q->due_ns / NS_PER_SEC),
				  (long)(q->due_ns % NS_PER_SEC) };
	while (!q->log && clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
		continue;
	return (int64_t)io_u->op.bytes;
}

static const struct engine_option options[] = {
	ENGINE_OPTION(ssd_config, "ssd_cliff", NUMBER, cliff_writes,
		      "After this many writes, they take four times as long"),
	ENGINE_OPTION(ssd_config, "ssd_swings", BOOLEAN, swings,
		      "Every second job's writes take 20 times as long"),
	ENGINE_OPTION(ssd_config, "ssd_log", TEXT, log, "List each job's operations in this file"),
	{ 0 },
};

static const struct ioengine ssd_engine = {
	.name = "ssd",
	.ops = OPS_READ_WRITE,
	.options = options,
	.config_bytes = sizeof(struct ssd_config),
	.create = create,
	.destroy = destroy,
	.execute = execute,
};

BRIO_ENGINE(ssd_engine);
