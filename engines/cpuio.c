/* Keeps a CPU busy for cpuchunks at a time. The idle share of cpuload is the job's think time. */
#include "engines/common.h"
#include "lib/clock.h"
#include "lib/random.h"

/* Each round of work takes some microseconds, so the clock is read seldom and soon enough. */
#define IDLE_TURNS 4096
#define SORTED_KEYS 512

enum cpumode {
	CPUMODE_NOOP,
	CPUMODE_QSORT,
};

struct cpuio_config {
	uint64_t cpuload, cpuchunks_ns;
	unsigned cpumode;
	bool exit_on_io_done;
};

struct cpuio_queue {
	const struct cpuio_config *options;
	const _Atomic uint32_t *stop;
	const _Atomic uint64_t *deadline_ns;
	struct rng rng;
	uint64_t keys[SORTED_KEYS];
};

static int cpuio_create(void **queue, const struct engine_params *params, struct error *err)
{
	if (allocate_queue(queue, sizeof(struct cpuio_queue), 0, 0, err))
		return -1;
	*(struct cpuio_queue *)*queue = (struct cpuio_queue){
		.options = params->config,
		.stop = params->stop,
		.deadline_ns = params->deadline_ns,
		.rng = { params->seed },
	};
	return 0;
}

static int compare_keys(const void *a, const void *b)
{
	const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static void sort_keys(struct cpuio_queue *q)
{
	for (unsigned i = 0; i < SORTED_KEYS; i++)
		q->keys[i] = rng_next(&q->rng);
	qsort(q->keys, SORTED_KEYS, sizeof(*q->keys), compare_keys);
}

static void spin(void)
{
	for (unsigned i = 0; i < IDLE_TURNS; i++)
		__asm__ volatile("nop");
}

static int64_t cpuio_execute(void *queue, struct io_u *io_u)
{
	struct cpuio_queue *q = queue;
	const uint64_t end_ns =
		min_u64(add_saturating(monotonic_ns(), q->options->cpuchunks_ns), *q->deadline_ns);

	do {
		if (q->options->cpumode == CPUMODE_QSORT)
			sort_keys(q);
		else
			spin();
	} while (monotonic_ns() < end_ns && !*q->stop);
	/* A chunk counts as an I/O of no bytes. */
	io_u->op.bytes = 0;
	return 0;
}

static int cpuio_check(void *config, struct engine_setup *setup, struct error *err)
{
	const struct cpuio_config *own = config;
	const uint64_t load = min_u64(own->cpuload, 100);

	setup->blamed_option = "cpuload";
	if (!load)
		return fail(err, EINVAL, "cpuio needs a cpuload from 1 to 100");
	setup->traits.idle_ns = mul_div(own->cpuchunks_ns, 100 - load, load);
	setup->traits.ends_with_io = own->exit_on_io_done;
	return 0;
}

static const struct engine_option cpuio_options[] = {
	ENGINE_OPTION(cpuio_config, "cpuload", NUMBER, cpuload, "The percentage of one CPU to use"),
	ENGINE_OPTION(cpuio_config, "cpuchunks", TIME, cpuchunks_ns,
		      "How long each burst of load lasts", .fallback = "50000",
		      .unit_ns = NS_PER_US),
	ENGINE_OPTION(cpuio_config, "cpumode", CHOICE, cpumode, "What the load consists of",
		      .fallback = "noop",
		      CHOICES({ "noop", CPUMODE_NOOP }, { "qsort", CPUMODE_QSORT })),
	ENGINE_OPTION(cpuio_config, "exit_on_io_done", BOOLEAN, exit_on_io_done,
		      "End the load when the jobs that do I/O have ended"),
	{ 0 },
};

const struct ioengine cpuio_engine = {
	.name = "cpuio",
	.summary = "no I/O, but a steady load on one CPU",
	.flags = ENGINE_NO_FILES | ENGINE_NO_DATA | ENGINE_BURNS_CPU,
	.ops = OP_BIT(OP_READ),
	.options = cpuio_options,
	.config_bytes = sizeof(struct cpuio_config),
	.check = cpuio_check,
	.create = cpuio_create,
	.destroy = free,
	.execute = cpuio_execute,
};
