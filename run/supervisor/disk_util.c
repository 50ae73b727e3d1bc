/* A disk's figures cover the time in which at least one of its jobs was measuring. */
#include "run/supervisor/disk_util.h"

#include <stdlib.h>

#include "sys/storage.h"

typedef VEC(struct disk_span) span_list;

struct known_device {
	dev_t device; /* as a file reports it */
	size_t place; /* in the list of disks, or NO_DISK */
};

struct lookup {
	mount_list mounts;
	VEC(struct known_device) known;
};

void disk_util_sample(const struct run_disks *util)
{
	vec_for_each(watch, &util->watches) {
		const struct disk_reading reading = read_disk(*watch);

		for (int i = 0; i < DISK_COUNTERS; i++)
			(*watch)->latest[i] = reading.counters[i];
	}
}

static void watch_new_disks(struct run_disks *util)
{
	for (size_t i = util->watches.count; i < util->disks.count; i++) {
		struct disk_watch *watch = pool_shared(&util->run->shared, sizeof(*watch));
		uint64_t counters[DISK_COUNTERS] = { 0 };

		watch->index = i;
		watch->folder = util->disks.items[i].folder;
		disk_read_counters(watch->folder, counters);
		for (int k = 0; k < DISK_COUNTERS; k++)
			watch->latest[k] = counters[k];
		*vec_push(util->run->pool, &util->watches) = watch;
	}
}

static void add_span(struct pool *pool, span_list *spans, const struct disk_watch *watch)
{
	vec_for_each(span, spans)
		if (span->watch == watch)
			return;
	vec_push(pool, spans)->watch = watch;
}

static size_t disk_under(struct run_disks *util, struct lookup *lookup,
			 const struct plan_file *file)
{
	size_t place;

	vec_for_each(known, &lookup->known)
		if (known->device == file->target.device)
			return known->place;
	place = disk_list_add(&util->disks, util->run->pool,
			      storage_of(&lookup->mounts, file->path, &file->target).device);
	*vec_push(util->run->pool, &lookup->known) =
		(struct known_device){ file->target.device, place };
	watch_new_disks(util);
	return place;
}

static void give_spans(struct run_disks *util, struct lookup *lookup, const struct job *job)
{
	struct disk_spans *shared = &job->slot->disk_spans;
	span_list spans = { 0 };

	for (uint32_t i = 0; i < job->plan->workload.file_count; i++) {
		const size_t place = disk_under(util, lookup, &job->plan->files[i]);

		if (place == NO_DISK)
			continue;
		add_span(util->run->pool, &spans, util->watches.items[place]);
		vec_for_each(member, &util->disks.items[place].members)
			add_span(util->run->pool, &spans, util->watches.items[*member]);
	}
	shared->items = pool_shared(&util->run->shared, spans.count * sizeof(*spans.items));
	vec_for_each(span, &spans)
		shared->items[shared->count++] = *span;
}

void disk_util_prepare(struct run_disks *util)
{
	struct lookup lookup = { .mounts = mounts_read(util->run->pool) };

	for (size_t i = 0; i < util->run->job_count; i++)
		if (util->run->jobs[i].plan->measure.disks)
			give_spans(util, &lookup, &util->run->jobs[i]);
}

static int compare_starts(const void *a, const void *b)
{
	const uint64_t a_ns = ((const struct disk_span *)a)->start.time_ns;
	const uint64_t b_ns = ((const struct disk_span *)b)->start.time_ns;

	return (a_ns > b_ns) - (a_ns < b_ns);
}

/* How far the time and the counters grew within the spans, which may overlap. */
static struct disk_reading growth_in(span_list spans)
{
	struct disk_reading grown = { 0 }, covered = { 0 };

	if (spans.count)
		qsort(spans.items, spans.count, sizeof(*spans.items), compare_starts);
	vec_for_each(span, &spans) {
		const struct disk_reading *from =
			span->start.time_ns > covered.time_ns ? &span->start : &covered;

		if (span->end.time_ns <= from->time_ns)
			continue;
		grown.time_ns += span->end.time_ns - from->time_ns;
		for (int i = 0; i < DISK_COUNTERS; i++)
			grown.counters[i] +=
				sub_saturating(span->end.counters[i], from->counters[i]);
		covered = span->end;
	}
	return grown;
}

static struct disk_result result_of(const char *name, struct disk_reading grown)
{
	const uint64_t *counts = grown.counters;

	return (struct disk_result){
		.name = name,
		.ios = { counts[DISK_READS], counts[DISK_WRITES] },
		.merges = { counts[DISK_READ_MERGES], counts[DISK_WRITE_MERGES] },
		.sectors = { counts[DISK_READ_SECTORS], counts[DISK_WRITE_SECTORS] },
		.ticks_ms = { counts[DISK_READ_MS], counts[DISK_WRITE_MS] },
		.in_queue_ms = counts[DISK_QUEUE_MS],
		.busy_percent = fmin(100, per_second(counts[DISK_BUSY_MS], grown.time_ns) / 10),
	};
}

static struct disk_result summary_of_members(const struct disk *stacked,
					     const struct disk_reading *grown)
{
	struct disk_reading mean = { 0 };
	struct disk_result summary;
	double busiest = 0;

	vec_for_each(member, &stacked->members) {
		for (int i = 0; i < DISK_COUNTERS; i++)
			mean.counters[i] += grown[*member].counters[i];
		busiest = fmax(busiest, result_of(NULL, grown[*member]).busy_percent);
	}
	for (int i = 0; i < DISK_COUNTERS; i++)
		mean.counters[i] /= max_u64(stacked->members.count, 1);
	summary = result_of(NULL, mean);
	summary.busy_percent = busiest;
	return summary;
}

/* The spans of the jobs that are still measuring end now. */
static span_list measured_spans(const struct run_state *run, const struct disk_watch *watch,
				struct pool *pool)
{
	const struct disk_reading now = read_disk(watch);
	span_list spans = { 0 };

	for (const struct job *job = run->jobs; job < run->jobs + run->job_count; job++) {
		const enum job_state state = job->slot->state;
		const bool has_ended = job->ended || state > JOB_RUNNING;

		if (state < JOB_RUNNING || !job->slot->start_epoch_ms)
			continue;
		vec_for_each(span, &job->slot->disk_spans)
			if (span->watch == watch)
				*vec_push(pool, &spans) =
					(struct disk_span){ watch, span->start,
							    has_ended ? span->end : now };
	}
	return spans;
}

void collect_disks(const struct run_disks *util, struct pool *pool, struct result *result)
{
	const struct disk *disks = util->disks.items;
	const size_t count = util->disks.count;
	struct disk_reading *grown = pool_new(pool, struct disk_reading, count);

	result->disks = pool_new(pool, struct disk_result, count);
	result->disk_count = count;
	for (size_t i = 0; i < count; i++)
		grown[i] = growth_in(measured_spans(util->run, util->watches.items[i], pool));
	for (size_t i = 0; i < count; i++) {
		result->disks[i] = result_of(disks[i].name, grown[i]);
		if (disks[i].members.count) {
			result->disks[i].members = pool_new(pool, struct disk_result, 1);
			*result->disks[i].members = summary_of_members(&disks[i], grown);
		}
	}
}
