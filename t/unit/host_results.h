/* Results of single hosts, whose every figure is known, and reports as text. */
#ifndef BRIO_T_UNIT_HOST_RESULTS_H
#define BRIO_T_UNIT_HOST_RESULTS_H

#include "t/unit/support.h"

#include "report/report.h"
#include "result/hosts.h"
#include "result/merge.h"
#include "t/unit/texts.h"

#define BLOCK_BYTES 4096
#define needs_jansson() (HAVE_JANSSON ? (void)0 : skip())

static struct pool pool;

static inline void add_samples(struct latency_result *latency, uint64_t count, uint64_t ns)
{
	struct histogram *histogram = (struct histogram *)latency->histogram;

	if (!histogram)
		latency->histogram = histogram = pool_new(&pool, struct histogram, 1);
	latency->show_percentiles = true;
	for (uint64_t i = 0; i < count; i++) {
		latency_add(&latency->sums, ns);
		histogram_add(histogram, ns);
	}
}

/* The I/Os are spread over the whole of the job's time. */
static inline void add_ios(struct job_result *job, unsigned ddir, uint64_t ios, uint64_t latency_ns)
{
	struct ddir_result *io = &job->ddir[ddir];

	io->ios += ios;
	io->bytes += ios * BLOCK_BYTES;
	io->runtime_ns = job->end_ns - job->start_ns;
	add_samples(&io->clat, ios, latency_ns);
}

/* Each of its reads takes 100 ns. */
static inline struct job_result reader(const char *name, uint64_t start_ms, uint64_t end_ms,
				       uint64_t ios)
{
	struct job_result job = {
		.name = name,
		.style = { .kb_base = KIB,
			   .significant_figures = 4,
			   .percentile_count = 2,
			   .percentiles = { 50, 99 } },
		.job_count = 1,
		.iodepth = 1,
		.start_ns = start_ms * NS_PER_MS,
		.end_ns = end_ms * NS_PER_MS,
		.busy_ns = (end_ms - start_ms) * NS_PER_MS,
	};

	add_ios(&job, DDIR_READ, ios, 100);
	return job;
}

static inline struct host_part host_of(const char *name, const struct job_result *jobs,
				       size_t count)
{
	struct member *members = pool_new(&pool, struct member, count);
	struct host_part part = { name, "1.0", .clock_error_ns = 1 };

	for (size_t i = 0; i < count; i++)
		members[i].result = jobs[i];
	merge_members(&pool, members, count, &part.result);
	return part;
}

static inline struct host_part host_with(const char *name, struct job_result job)
{
	return host_of(name, &job, 1);
}

/* With no format, the page. */
static inline const char *printed(const struct result *result, unsigned formats)
{
	struct named_result named = { NULL, result };
	char *text, *copy;
	size_t bytes;
	FILE *out = open_memstream(&text, &bytes);

	if (formats)
		report_print(out, &(struct report_request){ formats, 5, false }, result);
	else
		report_html(out, &(struct page){ .results = { &named, 1, 1 } });
	fclose(out);
	copy = pool_strdup(&pool, text);
	free(text);
	return copy;
}

static inline int free_pool(void **state)
{
	(void)state;
	pool_free(&pool);
	return 0;
}

#endif
