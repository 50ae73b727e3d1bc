/* Arranges runs by job, point and direction. */
#include "report/runs/summary.h"

#include <inttypes.h>
#include <math.h>

#include "lib/table.h"
#include "result/figures.h"
#include "stats/ranks.h"

struct summariser {
	struct pool *pool;
	struct summary summary;
	struct table places; /* the index of each subject in the summary */
	size_t run;
	struct table jobs_of_name; /* in this run */
	struct table mixes;	   /* by label */
};

/* The directions of the jobs of one label. */
struct mix {
	struct subject total;
	unsigned directions; /* a bit for each */
	size_t last;	     /* the index of their last subject */
};

/* Jobs of one name are one subject only if they ran in one group, as the copies of a job do. */
struct jobs_of_name {
	unsigned group, groups;
};

const char *direction_name(unsigned direction)
{
	if (direction >= FIRST_FILE_OP)
		return file_op_name(direction - FIRST_FILE_OP);
	return direction == DIRECTION_SYNC ? "sync" : result_ddir_name(direction);
}

bool is_ranked(const struct latency_result *latency)
{
	return latency->sums.count && (latency->histogram || latency->stated.count);
}

/* 0 if it is not known. */
static uint64_t ranked_ns(const struct latency_result *latency, double percent)
{
	if (latency->histogram)
		return latency_percentile_ns(&latency->sums, latency->histogram, percent);
	vec_for_each(stated, &latency->stated)
		if (fabs(stated->percent - percent) < 1e-6)
			return stated->ns;
	return 0;
}

/* Percentiles that are only stated cannot be merged. The worse of the two is an upper bound. */
static struct latency_result merge_ranked(struct pool *pool, const struct latency_result *a,
					  struct histogram **summed, const struct latency_result *b)
{
	struct latency_result both = { .sums = a->sums, .show_percentiles = true };

	if (!is_ranked(a) || !is_ranked(b))
		return (struct latency_result){ 0 };
	latency_merge(&both.sums, &b->sums);
	if (a->histogram && b->histogram) {
		if (!*summed)
			*summed = pool_copy(pool, a->histogram, sizeof(struct histogram));
		histogram_merge(*summed, b->histogram);
		both.histogram = *summed;
		return both;
	}
	vec_for_each(stated, &a->stated)
		if (ranked_ns(b, stated->percent))
			*vec_push(pool, &both.stated) = (struct percentile){
				stated->percent, max_u64(stated->ns, ranked_ns(b, stated->percent))
			};
	return both;
}

/* Only the directions and copies that are paced have a schedule. */
static void add_scheduled(struct pool *pool, struct reading *into,
			  const struct latency_result *from)
{
	if (from->sums.count)
		into->scheduled = into->scheduled.sums.count
					  ? merge_ranked(pool, &into->scheduled,
							 &into->scheduled_summed, from)
					  : *from;
}

static struct reading reading_of_flushes(const struct job_result *job)
{
	uint64_t runtime_ns = 0;

	for (unsigned d = 0; d < RESULT_DDIRS; d++)
		runtime_ns = max_u64(runtime_ns, job->ddir[d].runtime_ns);
	return (struct reading){ .ios_per_sec = per_second(job->sync_ios, runtime_ns),
				 .latency = job->sync.sums,
				 .ranked = job->sync };
}

/* group_reporting may have added other jobs' blocks to the direction. */
static bool has_only_file_ops(const struct job_result *job, unsigned ddir)
{
	uint64_t count = 0;

	for_each_file_op(op)
		if (ddir == DDIR_MIXED || ddir == file_op_ddir(op))
			count += job->file_ops[op].count;
	return job->named_file_ops && count >= job->ddir[ddir].ios;
}

static struct reading reading_of_file_op(const struct job_result *job, unsigned op)
{
	const struct file_op_result *own = &job->file_ops[op];
	const uint64_t runtime_ns = job->ddir[file_op_ddir(op)].runtime_ns;

	if (!has_only_file_ops(job, file_op_ddir(op)))
		return (struct reading){ 0 };
	return (struct reading){ .ios_per_sec = file_ops_per_sec(job, op),
				 .bytes_per_sec = per_second(own->bytes, runtime_ns),
				 .latency = own->lat.sums,
				 .ranked = own->lat,
				 .scheduled = own->scheduled };
}

/* The operations of file_ops take the place of their directions. */
static struct reading reading_of(const struct job_result *job, unsigned direction)
{
	const struct ddir_result *io;

	if (direction == DIRECTION_SYNC)
		return reading_of_flushes(job);
	if (!shows_ddir(&job->style, fio_direction(direction)))
		return (struct reading){ 0 };
	if (direction >= FIRST_FILE_OP)
		return reading_of_file_op(job, direction - FIRST_FILE_OP);
	if (direction != DDIR_MIXED && has_only_file_ops(job, direction))
		return (struct reading){ 0 };
	io = &job->ddir[direction];
	return (struct reading){
		.ios_per_sec = per_second(io->ios, io->runtime_ns),
		.bytes_per_sec = job->moves_no_data ? 0 : per_second(io->bytes, io->runtime_ns),
		.latency = io->lat.sums.count ? io->lat.sums : io->clat.sums,
		.ranked = (io->lat.show_percentiles && is_ranked(&io->lat)) || !is_ranked(&io->clat)
				  ? io->lat
				  : io->clat,
	};
}

static void add_reading(struct summariser *s, struct subject *subject, struct reading reading)
{
	const size_t count = subject->readings.count;
	struct reading *last = count ? &subject->readings.items[count - 1] : NULL;

	reading.run = s->run;
	if (!last || last->run != s->run) {
		*vec_push(s->pool, &subject->readings) = reading;
		return;
	}
	last->ios_per_sec += reading.ios_per_sec;
	last->bytes_per_sec += reading.bytes_per_sec;
	latency_merge(&last->latency, &reading.latency);
	last->ranked = merge_ranked(s->pool, &last->ranked, &last->summed, &reading.ranked);
	add_scheduled(s->pool, last, &reading.scheduled);
}

/* All of a subject but its direction. */
static struct subject identify(struct summariser *s, const struct result *run,
			       const struct job_result *job)
{
	const size_t axes = s->summary.swept.count;
	struct option_text *point = pool_new(s->pool, struct option_text, axes);
	struct subject subject = { .job = job->name, .point = { point, axes }, .label = job->name };
	struct jobs_of_name *seen;
	void **place;

	subject.runs_once = runs_once(run, job);
	for (size_t i = 0; i < axes; i++) {
		const char *name = s->summary.swept.items[i];
		const char *value = option_text_of(&job->options, name);

		point[i] = (struct option_text){ name, value && !subject.runs_once ? value : "" };
		if (!subject.runs_once)
			subject.label =
				pool_printf(s->pool, "%s %s%s=%s%s", subject.label, i ? "" : "(",
					    name, point[i].value, i + 1 == axes ? ")" : "");
	}
	place = table_place(&s->jobs_of_name, s->pool, subject.label);
	seen = *place = *place ? *place : pool_new(s->pool, struct jobs_of_name, 1);
	seen->groups += !seen->groups || seen->group != job->group;
	seen->group = job->group;
	if (seen->groups > 1)
		subject.label = pool_printf(s->pool, "%s #%u", subject.label, seen->groups);
	return subject;
}

/*
 * What a direction's rates count for in a total. Verify reads back after the writes, and the rate
 * of each holds for only its part of the job's time.
 */
static double share_of_time(const struct result *run, const struct job_result *job,
			    unsigned direction)
{
	const uint64_t read_ns = job->ddir[DDIR_READ].runtime_ns;
	const uint64_t write_ns = job->ddir[DDIR_WRITE].runtime_ns;
	const bool verifies = option_text_of(&job->options, "verify") ||
			      option_text_of(&run->global_options, "verify");
	const double whole_ns = fmin((double)read_ns + (double)write_ns,
				     (double)job->busy_ns / fmax(job->job_count, 1));

	if (direction >= FIRST_FILE_OP || !verifies || !read_ns || !write_ns || read_ns == write_ns)
		return 1;
	return fmin((double)job->ddir[direction].runtime_ns / whole_ns, 1);
}

static void add_to_mix(struct summariser *s, const struct subject *subject, size_t index,
		       struct reading reading, double share)
{
	void **place = table_place(&s->mixes, s->pool, subject->label);
	struct mix *mix = *place;

	if (!mix) {
		mix = *place = pool_new(s->pool, struct mix, 1);
		mix->total = *subject;
		mix->total.direction = DDIR_MIXED;
	}
	mix->total.counts_files &= subject->counts_files;
	mix->directions |= 1U << subject->direction;
	mix->last = max_u64(mix->last, index);
	reading.ios_per_sec *= share;
	reading.bytes_per_sec *= share;
	reading.scheduled = (struct latency_result){ 0 };
	if (subject->direction != DDIR_MIXED)
		add_reading(s, &mix->total, reading);
}

static const struct subject *total_at(const struct summariser *s, size_t index)
{
	const struct mix *mix = table_find(&s->mixes, s->summary.subjects.items[index].label);

	if (!mix || mix->last != index || mix->directions & 1U << DDIR_MIXED)
		return NULL;
	return __builtin_popcount(mix->directions) > 1 ? &mix->total : NULL;
}

static void add_job(struct summariser *s, const struct result *run, const struct job_result *job)
{
	struct subject subject = identify(s, run, job);

	for (; subject.direction < DIRECTION_COUNT; subject.direction++) {
		struct reading reading = reading_of(job, subject.direction);
		void **place;

		if (!(reading.ios_per_sec > 0))
			continue;
		subject.counts_files = subject.direction != DIRECTION_SYNC &&
				       has_only_file_ops(job, fio_direction(subject.direction));
		reading.job = job;
		reading.global_options = run->global_options;
		for_each_ddir(d)
			if (subject.direction == d || subject.direction == DDIR_MIXED)
				add_scheduled(s->pool, &reading, &job->ddir[d].scheduled);
		place = table_place(&s->places, s->pool, subject_key(s->pool, &subject));
		if (!*place) {
			*place = pool_copy(s->pool, &s->summary.subjects.count, sizeof(size_t));
			*vec_push(s->pool, &s->summary.subjects) = subject;
		}
		add_reading(s, &s->summary.subjects.items[*(size_t *)*place], reading);
		if (subject.direction != DIRECTION_SYNC)
			add_to_mix(s, &subject, *(size_t *)*place, reading,
				   share_of_time(run, job, subject.direction));
	}
}

const char *subject_key(struct pool *pool, const struct subject *subject)
{
	return pool_printf(pool, "%s %s", subject->label, direction_name(subject->direction));
}

static const struct subject *counted_from_schedule(struct pool *pool, const struct subject *subject)
{
	struct subject copy = *subject;

	vec_for_each(reading, &subject->readings)
		if (!reading->scheduled.sums.count)
			return NULL;
	copy.counts_from_schedule = true;
	return pool_copy(pool, &copy, sizeof(copy));
}

struct summary summarise(struct pool *pool, result_list runs)
{
	struct summariser s = { .pool = pool, .summary.run_count = runs.count };

	if (runs.count)
		vec_for_each(name, &runs.items->swept)
			*vec_push(pool, &s.summary.swept) = *name;
	for (; s.run < runs.count; s.run++) {
		s.jobs_of_name = (struct table){ 0 };
		for (size_t i = 0; i < runs.items[s.run].job_count; i++)
			add_job(&s, &runs.items[s.run], &runs.items[s.run].jobs[i]);
	}
	vec_for_each(subject, &s.summary.subjects) {
		subject->from_schedule = counted_from_schedule(pool, subject);
		subject->total = total_at(&s, (size_t)(subject - s.summary.subjects.items));
	}
	return s.summary;
}

subject_refs whole_jobs(struct pool *pool, const struct summary *summary)
{
	struct table wholes = { 0 };
	subject_refs list = { 0 };

	vec_for_each(subject, &summary->subjects) {
		void **place = table_place(&wholes, pool, subject->label);

		if (subject->direction != DIRECTION_SYNC &&
		    (!*place || subject->total || subject->direction == DDIR_MIXED))
			*place = subject;
	}
	vec_for_each(subject, &summary->subjects)
		if (table_find(&wholes, subject->label) == subject)
			*vec_push(pool, &list) = subject->total ? subject->total : subject;
	return list;
}

double mean_block_bytes(const struct subject *subject)
{
	return subject->readings.items->bytes_per_sec / subject->readings.items->ios_per_sec;
}

uint64_t samples_for_percentile(double percent)
{
	/* The margin keeps p99.9 at 1000, whichever way the difference rounds. */
	return percent >= 100 ? 1
			      : whole_figure(ceil(100 / fmin(percent, 100 - percent) * (1 - 1e-8)));
}

uint64_t fewest_samples(const struct subject *subject)
{
	uint64_t fewest = NEVER;

	vec_for_each(reading, &subject->readings)
		fewest = min_u64(
			fewest, max_u64(reading->ranked.sums.count, reading->scheduled.sums.count));
	return fewest;
}

static double supported_ns(const struct latency_result *latency, double percent)
{
	return is_ranked(latency) && latency->sums.count >= samples_for_percentile(percent)
		       ? (double)ranked_ns(latency, percent)
		       : 0;
}

static double value_of(const struct reading *reading, struct metric metric)
{
	switch (metric.kind) {
	case METRIC_IOPS:
		return reading->ios_per_sec;
	case METRIC_BANDWIDTH:
		return reading->bytes_per_sec;
	case METRIC_MEAN_LATENCY:
		return latency_mean_ns(&reading->latency);
	case METRIC_MAX_LATENCY:
		return (double)reading->latency.max_ns;
	default:
		return supported_ns(&reading->ranked, metric.percent);
	}
}

/* Where only some of the I/O is paced, the rest may be the slower part, so the worse one stands. */
static double value_from_schedule(const struct reading *reading, struct metric metric)
{
	const struct reading paced = { .latency = reading->scheduled.sums,
				       .ranked = reading->scheduled };

	return fmax(value_of(reading, metric), value_of(&paced, metric));
}

struct spread spread_of(struct pool *pool, const struct subject *subject, struct metric metric)
{
	double *values = pool_new(pool, double, subject->readings.count);
	struct spread spread = { .values = values, .min = INFINITY };

	vec_for_each(reading, &subject->readings) {
		const double value = finite_figure(subject->counts_from_schedule
							   ? value_from_schedule(reading, metric)
							   : value_of(reading, metric));

		if (!value)
			return (struct spread){ 0 };
		values[spread.count++] = value;
		spread.min = fmin(spread.min, value);
		spread.max = fmax(spread.max, value);
	}
	spread.median = median_of(values, spread.count);
	spread.quoted = metric.kind == METRIC_MAX_LATENCY ? spread.max : spread.median;
	return spread;
}

const char *io_error_words(struct pool *pool, const struct result *run)
{
	vec_for_each(verify, &run->verifies)
		if (verify->bad_blocks)
			return pool_printf(pool,
					   "job %s had %" PRIu64 " block%s that failed verify",
					   verify->job, verify->bad_blocks,
					   verify->bad_blocks == 1 ? "" : "s");
	for (const struct job_result *job = run->jobs; job < run->jobs + run->job_count; job++) {
		if (job->total_errors)
			return pool_printf(pool, "job %s had %" PRIu64 " I/O error%s", job->name,
					   job->total_errors, job->total_errors == 1 ? "" : "s");
		if (job->error)
			return pool_printf(pool, "job %s failed: %s", job->name, job->error_text);
	}
	return NULL;
}
