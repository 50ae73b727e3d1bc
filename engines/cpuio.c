/* Keeps a CPU busy for cpuchunks at a time. The idle share of cpuload is the job's think time. */
#include <stdlib.h>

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

static int compare_keys(const void *a, const void *b)
{
	const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static void sort_keys(uint64_t seed)
{
	uint64_t keys[SORTED_KEYS];

	random_fill(keys, sizeof(keys), seed);
	qsort(keys, SORTED_KEYS, sizeof(*keys), compare_keys);
}

static int64_t cpuio_execute(void *queue, struct io_u *io_u)
{
	const struct engine_params *params = queue;
	const struct cpuio_config *options = params->config;
	uint64_t now_ns = monotonic_ns();
	const uint64_t end_ns =
		min_u64(add_saturating(now_ns, options->cpuchunks_ns), *params->deadline_ns);

	do {
		if (options->cpumode == CPUMODE_QSORT)
			sort_keys(now_ns);
		else
			for (unsigned i = 0; i < IDLE_TURNS; i++)
				__asm__ volatile("nop");
	} while ((now_ns = monotonic_ns()) < end_ns && !*params->stop);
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
		      "How long each burst of CPU load lasts", .fallback = "50000",
		      .unit_ns = NS_PER_US),
	ENGINE_OPTION(cpuio_config, "cpumode", CHOICE, cpumode,
		      "The kind of work that makes the CPU load", .fallback = "noop",
		      CHOICES({ "noop", CPUMODE_NOOP }, { "qsort", CPUMODE_QSORT })),
	ENGINE_OPTION(cpuio_config, "exit_on_io_done", BOOLEAN, exit_on_io_done,
		      "End the CPU load when the jobs that do I/O have ended"),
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
	.execute = cpuio_execute,
};
