/* Keeps ten samples of the load a second. Of a long run it keeps fewer, but all around pauses. */
#include "run/supervisor/monitor.h"

#include "lib/clock.h"
#include "run/supervisor/sampling.h"

#define SAMPLE_NS (100 * NS_PER_MS)
#define MOST_SAMPLES 8192
/* Jobs whose intervals end together share one reading. */
#define FRESH_NS (5 * NS_PER_MS)
/* A timer is always a little late. */
#define LEAST_OVERSLEEP_NS (10 * NS_PER_MS)
/* In one tick, since each look reads a dozen files. */
#define MOST_LOOKS 4

/* A look at a job that had completed nothing since the last tick. */
struct look {
	uint64_t time_ns;
	struct task_wait wait;
};

struct job_watch {
	uint64_t ops;		  /* at the last tick */
	bool was_seen;		  /* since it last completed one */
	struct slow_ops absences; /* in which neither it nor the supervisor ran */
	VEC(struct look) looks;	  /* those in pauses, and the latest */
};

struct monitor {
	const struct run_state *run;
	const struct run_disks *disks;
	text_list cpu_cgroups;
	uint64_t overslept_ns, next_ns;
	struct load_sample *samples, latest;
	size_t count, room;
	struct job_watch *jobs;
};

static void copy_sample(const struct monitor *m, struct load_sample *to,
			const struct load_sample *from)
{
	const size_t count = m->disks->disks.count;
	struct disk_load *disks =
		to->disks ? to->disks : pool_new(m->run->pool, struct disk_load, count);

	*to = *from;
	to->disks = disks;
	for (size_t i = 0; i < count; i++)
		disks[i] = from->disks[i];
}

static const struct load_sample *sample_now(struct monitor *m)
{
	const uint64_t now_ns = monotonic_ns();

	if (now_ns < m->latest.time_ns + FRESH_NS)
		return &m->latest;
	m->latest = (struct load_sample){ now_ns, m->overslept_ns, load_read(&m->cpu_cgroups),
					  m->latest.disks };
	for (size_t i = 0; i < m->disks->disks.count; i++) {
		const struct disk_reading disk = read_disk(m->disks->watches.items[i]);

		m->latest.disks[i] = (struct disk_load){
			disk.counters[DISK_BUSY_MS],
			disk.counters[DISK_READS] + disk.counters[DISK_WRITES],
		};
	}
	return &m->latest;
}

struct monitor *monitor_begin(const struct run_state *run, const struct run_disks *disks)
{
	struct monitor *m = pool_new(run->pool, struct monitor, 1);

	*m = (struct monitor){
		.run = run,
		.disks = disks,
		.cpu_cgroups = load_cpu_cgroups(run->pool),
		.samples = pool_new(run->pool, struct load_sample, 1),
		.latest.disks = pool_new(run->pool, struct disk_load, disks->disks.count),
		.count = 1,
		.room = 1,
		.jobs = pool_new(run->pool, struct job_watch, run->job_count),
	};
	copy_sample(m, m->samples, sample_now(m));
	m->next_ns = m->samples->time_ns + SAMPLE_NS;
	return m;
}

/* The last sample at or before the time, or else the first. */
static size_t sample_before(const struct monitor *m, uint64_t time_ns)
{
	size_t low = 0, high = m->count;

	while (high - low > 1) {
		const size_t middle = (low + high) / 2;

		*(m->samples[middle].time_ns <= time_ns ? &low : &high) = middle;
	}
	return low;
}

/* The worker's lists and the supervisor's. While the job runs, an item may be half written. */
#define PAUSE_PLACES ((PAUSE_LISTS + 1) * MOST_SLOW_OPS)

static struct slow_op pause_at(const struct monitor *m, const struct job *job, unsigned place)
{
	const unsigned list = place / MOST_SLOW_OPS;

	return (list < PAUSE_LISTS ? &job->slot->counters.pauses[list]
				   : &m->jobs[job - m->run->jobs].absences)
		->items[place % MOST_SLOW_OPS];
}

static bool is_within(const struct slow_op *pause, uint64_t time_ns)
{
	return time_ns - pause->start_ns < pause->length_ns;
}

/* Keeps an even spread, the latest samples, and those at both ends of each pause. */
static void thin(struct monitor *m)
{
	const uint64_t gap_ns = (m->latest.time_ns - m->samples->time_ns) / (MOST_SAMPLES / 4);
	bool is_wanted[MOST_SAMPLES + 1] = { false };
	size_t kept = 1, wanted = 0;

	for (const struct job *job = m->run->jobs; job < m->run->stage_end; job++) {
		for (unsigned place = 0; place < 2 * PAUSE_PLACES; place++) {
			const struct slow_op pause = pause_at(m, job, place / 2);
			const size_t at =
				sample_before(m, pause.start_ns + place % 2 * pause.length_ns);

			is_wanted[at] = is_wanted[at + 1] = true;
		}
	}
	for (size_t i = 1; i < m->count; i++)
		if (m->samples[i].time_ns >= m->samples[kept - 1].time_ns + gap_ns ||
		    i >= m->count - MOST_SAMPLES / 16 ||
		    (is_wanted[i] && wanted++ < MOST_SAMPLES / 2))
			copy_sample(m, &m->samples[kept++], &m->samples[i]);
	m->count = kept;
}

static void add_sample(struct monitor *m)
{
	const struct load_sample *sample = sample_now(m);

	if (m->count == MOST_SAMPLES)
		thin(m);
	m->samples = pool_grow(m->run->pool, m->samples, m->count, &m->room, sizeof(*sample));
	copy_sample(m, &m->samples[m->count++], sample);
}

/* A paced job is idle all the time, so a look that turns out to lie in no pause is dropped. */
static void look_at(struct monitor *m, const struct job *job, struct job_watch *watch)
{
	struct look *look;
	size_t kept = 0;

	vec_for_each(old, &watch->looks) {
		for (unsigned place = 0; place < PAUSE_PLACES; place++) {
			const struct slow_op pause = pause_at(m, job, place);

			if (is_within(&pause, old->time_ns)) {
				watch->looks.items[kept++] = *old;
				break;
			}
		}
	}
	watch->looks.count = kept;
	look = vec_push(m->run->pool, &watch->looks);
	look->time_ns = monotonic_ns();
	task_wait_read(job->slot->pid, &look->wait);
}

static uint64_t ops_of(const struct job *job)
{
	uint64_t ops = job->slot->counters.sync_ios;

	for_each_ddir(d)
		ops += job->slot->counters.ddir[d].ios;
	return ops;
}

static void watch_jobs(struct monitor *m, const struct load_sample *last)
{
	const uint64_t now_ns = m->latest.time_ns, absent_ns = m->overslept_ns - last->overslept_ns;
	unsigned looks = 0;

	for (const struct job *job = m->run->stage; job < m->run->stage_end; job++) {
		struct job_watch *watch = &m->jobs[job - m->run->jobs];
		const uint64_t start_ns = job->slot->start_ns, ops = ops_of(job);

		if (job->ended || job->slot->state != JOB_RUNNING)
			continue;
		/* The supervisor alone may have been held up, and then the job kept its rate. */
		if (absent_ns >= LEAST_PAUSE_NS &&
		    2 * per_second(ops - watch->ops, now_ns - last->time_ns) <
			    per_second(watch->ops, sub_saturating(last->time_ns, start_ns)))
			slow_ops_add_pause(&watch->absences,
					   &(struct slow_op){ now_ns - absent_ns, absent_ns,
							      .kind = NOT_RUNNING });
		watch->was_seen &= ops == watch->ops;
		if (ops == watch->ops && !watch->was_seen && looks++ < MOST_LOOKS) {
			look_at(m, job, watch);
			watch->was_seen = true;
		}
		watch->ops = ops;
	}
}

uint64_t monitor_tick(struct monitor *m, uint64_t now_ns)
{
	struct load_sample last;

	if (!m)
		return NEVER;
	if (now_ns >= m->next_ns) {
		last = m->samples[m->count - 1];
		add_sample(m);
		watch_jobs(m, &last);
		m->next_ns = next_on_grid(m->next_ns, SAMPLE_NS, now_ns);
	}
	return m->next_ns;
}

void monitor_end_stage(struct monitor *m)
{
	add_sample(m);
}

void monitor_note_waking(struct monitor *m, uint64_t due_ns)
{
	const uint64_t late_ns = sub_saturating(monotonic_ns(), due_ns);

	if (m && late_ns >= LEAST_OVERSLEEP_NS)
		m->overslept_ns += late_ns;
}

static double percent_of(uint64_t from, uint64_t to, uint64_t whole)
{
	return from == NEVER || to == NEVER || !whole
		       ? NAN
		       : fmin(100, 100 * ratio_of(sub_saturating(to, from), whole));
}

static double larger_bytes(uint64_t a, uint64_t b)
{
	return max_u64(a, b) == NEVER ? NAN : (double)max_u64(a, b);
}

/* Of several disks, the busiest stands for the job's. */
static struct system_load load_between(const struct job *job, const struct load_sample *from,
				       const struct load_sample *to)
{
	const struct load_counters *a = &from->counters, *b = &to->counters;
	const uint64_t ns = to->time_ns - from->time_ns;
	struct system_load load = { {
		[LOAD_DISK_BUSY] = NAN,
		[LOAD_DISK_OPS] = NAN,
		[LOAD_IO_PRESSURE] = percent_of(a->io_pressure_ns, b->io_pressure_ns, ns),
		[LOAD_DIRTY] = larger_bytes(a->dirty_bytes, b->dirty_bytes),
		[LOAD_WRITEBACK] = larger_bytes(a->writeback_bytes, b->writeback_bytes),
		[LOAD_THROTTLED] = percent_of(a->throttled_ns, b->throttled_ns, ns),
		[LOAD_STEAL] = percent_of(a->cpu_times.stolen, b->cpu_times.stolen,
					  b->cpu_times.total - a->cpu_times.total),
		[LOAD_NOT_RUNNING] = percent_of(from->overslept_ns, to->overslept_ns, ns),
	} };

	vec_for_each(span, &job->slot->disk_spans) {
		const size_t disk = span->watch->index;
		const double busy = percent_of(from->disks[disk].busy_ms * NS_PER_MS,
					       to->disks[disk].busy_ms * NS_PER_MS, ns);

		if (!ns || busy <= load.of[LOAD_DISK_BUSY])
			continue;
		load.of[LOAD_DISK_BUSY] = busy;
		load.of[LOAD_DISK_OPS] =
			per_second(sub_saturating(to->disks[disk].ios, from->disks[disk].ios), ns);
	}
	return load;
}

static const struct load_sample *nearest_sample(const struct monitor *m, uint64_t time_ns)
{
	const struct load_sample *before = &m->samples[sample_before(m, time_ns)];

	return before + (before + 1 < m->samples + m->count &&
			 time_ns > (before[0].time_ns + before[1].time_ns) / 2);
}

static struct system_load load_around(const struct monitor *m, const struct job *job,
				      uint64_t start_ns, uint64_t end_ns)
{
	return load_between(job, &m->samples[sample_before(m, start_ns)],
			    &m->samples[min_u64(sample_before(m, end_ns) + 1, m->count - 1)]);
}

struct system_load monitor_load(const struct monitor *m, const struct job *job, uint64_t start_ns,
				uint64_t end_ns)
{
	const struct load_sample *from = nearest_sample(m, start_ns),
				 *to = nearest_sample(m, end_ns);

	return from < to ? load_between(job, from, to) : load_around(m, job, start_ns, end_ns);
}

struct system_load monitor_load_since(struct monitor *m, const struct job *job,
				      struct load_sample *last)
{
	const struct load_sample *from =
		last->time_ns ? last : nearest_sample(m, job->slot->start_ns);
	const struct system_load load = load_between(job, from, sample_now(m));

	copy_sample(m, last, &m->latest);
	return load;
}

/* The I/O before and after a pause must not count, so this takes the samples inside it. */
static struct system_load load_in(const struct monitor *m, const struct job *job,
				  const struct slow_op *pause)
{
	const uint64_t end_ns = pause->start_ns + pause->length_ns;
	const size_t first = sample_before(m, pause->start_ns), last = sample_before(m, end_ns);
	const uint64_t overslept_ns = m->samples[min_u64(last + 1, m->count - 1)].overslept_ns -
				      m->samples[first].overslept_ns;
	struct system_load load =
		first + 1 < last && overslept_ns < pause->length_ns / 2
			? load_between(job, &m->samples[first + 1], &m->samples[last])
			: load_around(m, job, pause->start_ns, end_ns);

	load.of[LOAD_NOT_RUNNING] =
		pause->kind == NOT_RUNNING ? 100 : percent_of(0, overslept_ns, pause->length_ns);
	return load;
}

pause_list monitor_pauses(const struct monitor *m, const struct job *job, struct pool *pool)
{
	pause_list pauses = { 0 };

	for (unsigned place = 0; m && place < PAUSE_PLACES; place++) {
		struct pause pause = { .op = pause_at(m, job, place) };

		if (!pause.op.length_ns)
			continue;
		pause.load = load_in(m, job, &pause.op);
		vec_for_each(look, &m->jobs[job - m->run->jobs].looks)
			if (is_within(&pause.op, look->time_ns))
				pause.wait = look->wait;
		*vec_push(pool, &pauses) = pause;
	}
	return pauses;
}
