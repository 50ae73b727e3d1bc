/* Reads the settings of a qualification, and lists its departures from the method. */
#include "study/qualify/setup.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/quantity.h"
#include "lib/version.h"
#include "report/qualification/words.h"
#include "report/units.h"
#include "study/qualify/jobs.h"

/* Besides these, it takes an engine's own options. */
#define PASSED_OPTIONS                                                                             \
	"direct thread cpus_allowed cpus_allowed_policy numa_cpu_nodes numa_mem_policy"
#define MOST_THREADS 256
#define MOST_DEPTH 4096

static int read_count(const char *text, unsigned most, unsigned *count, struct error *err)
{
	uint64_t value;

	if (parse_size(text, 1024, &value, err))
		return -1;
	*count = (unsigned)value;
	return value && value <= most ? 0 : fail(err, EINVAL, "it must be from 1 to %u", most);
}

static int read_option(struct pool *pool, const struct setting *setting, struct qualification *q,
		       uint64_t most_bytes, struct error *err)
{
	const char *name = setting->row->name, *value = setting_text(setting);
	struct qualify_settings *s = &q->settings;

	if (!strcmp(name, "runtime")) {
		if (parse_time(value, NS_PER_SEC, &s->cell_ns, err))
			return -1;
		return s->cell_ns >= NS_PER_MS && s->cell_ns <= 60 * PTS_CELL_NS
			       ? 0
			       : fail(err, EINVAL, "a cell takes from 1ms to an hour");
	}
	if (!strcmp(name, "size")) {
		if (parse_size(value, 1024, &q->device.capacity_bytes, err))
			return -1;
		return q->device.capacity_bytes <= most_bytes
			       ? 0
			       : fail(err, EINVAL, "%s has only %s", q->device.path,
				      size_label(most_bytes).text);
	}
	if (!strcmp(name, "numjobs"))
		return read_count(value, MOST_THREADS, &s->threads, err);
	if (!strcmp(name, "iodepth"))
		return read_count(value, MOST_DEPTH, &s->depth, err);
	if (!strcmp(name, "ioengine"))
		s->engine = value;
	else if (text_has_word(PASSED_OPTIONS, name) || setting->row->engines)
		s->options = pool_printf(pool, "%s%s%s=%s", s->options, *s->options ? " " : "",
					 name, value);
	else
		return fail(err, EINVAL,
			    "qualify has its own jobs; it takes runtime, size, numjobs, iodepth, "
			    "ioengine, the engine's options, and " PASSED_OPTIONS);
	return 0;
}

static int choose_purge(const struct test_drive *drive, enum purge_method *purge, struct error *err)
{
	const char *obstacle;

	if (!*purge)
		*purge = drive->is_nvme ? PURGE_FORMAT : PURGE_DISCARD;
	obstacle = *purge == PURGE_FORMAT    ? drive->no_format
		   : *purge == PURGE_DISCARD ? drive->no_discard
					     : NULL;
	if (!obstacle)
		return 0;
	return fail(err, EPERM, "refusing to purge %s with a %s: %s; use %s--purge=none",
		    drive->path, purge_names[*purge], obstacle,
		    drive->no_discard ? "" : "--purge=discard or ");
}

/*
 * Closing a libaio context takes about 30 ms, in which the drive would rest between two cells. But
 * containers often deny io_uring. Where it is allowed, this call fails only for its arguments.
 */
static const char *default_engine(void)
{
	return syscall(SYS_io_uring_setup, 0, NULL) < 0 && (errno == EPERM || errno == ENOSYS)
		       ? "libaio"
		       : "io_uring";
}

int qualify_set_up(struct pool *pool, const struct command *command, const struct test_drive *drive,
		   struct qualification *q, struct error *err)
{
	const struct pts_class *class = &pts_classes[command->qualify_class];
	struct qualify_settings *s = &q->settings;

	*q = (struct qualification){
		.settings = { class, command->qualify_tests, command->purge, PTS_CELL_NS,
			      class->threads, class->depth, default_engine(), "" },
		.device = drive->facts,
		.start_epoch_ms = (uint64_t)time(NULL) * 1000,
		.release = BRIO_RELEASE,
		.write_cache_to_restore = "",
	};
	vec_for_each(setting, &command->script.all_globals)
		if (read_option(pool, setting, q, drive->target.bytes, err))
			return fail_within(err, "--%s=%s: ", setting->row->name,
					   setting_text(setting));
	if (choose_purge(drive, &s->purge, err))
		return -1;
	if (q->device.sector_bytes > PTS_LARGEST_SECTOR_BYTES)
		return fail(err, EINVAL, "%s has sectors of %s, and the tests need writes of 4 KiB",
			    drive->path, size_label(q->device.sector_bytes).text);
	if (pts_active_bytes(class, q->device.capacity_bytes) <
	    s->threads * PTS_LARGEST_BLOCK_BYTES)
		return fail(
			err, EINVAL,
			"%s is too small at %s: the active range needs 1 MiB for each thread, and there are %u",
			drive->path, size_label(q->device.capacity_bytes).text, s->threads);
	if (drive->can_set_write_cache)
		q->device.write_cache = class->has_write_cache ? "on" : "off";
	qualification_add_cycles(pool, q);
	return 0;
}

#define depart(...) (*vec_push(pool, &q->departures) = pool_printf(pool, __VA_ARGS__))

static void list_device_departures(struct pool *pool, const struct test_drive *drive,
				   struct qualification *q)
{
	const struct qualify_settings *s = &q->settings;
	const char *cache = s->class->has_write_cache ? "on" : "off";

	if (drive->target.kind == TARGET_FILE)
		depart("The target is a file, so its file system is measured too.");
	if (s->purge != PURGE_FORMAT)
		depart("%s; the method formats or erases the drive before each test.",
		       s->purge == PURGE_NONE ? "There is no purge" : "The purge is a discard");
	if (strcmp(q->device.write_cache, cache) != 0)
		depart("The write cache is left as it is (%s); the %s class has it %s.",
		       q->device.write_cache, s->class->name, cache);
	if (drive->is_partition)
		depart("The target is a partition, and not the whole drive.");
	if (q->device.capacity_bytes < drive->target.bytes)
		depart("Only the first %s of %s count as the capacity.",
		       size_label(q->device.capacity_bytes).text,
		       size_label(drive->target.bytes).text);
}

static void list_cell_departures(struct pool *pool, const struct plan *plan,
				 struct qualification *q)
{
	const struct qualify_settings *s = &q->settings;
	uint64_t least_lowered_bytes = NEVER;
	bool lacks_cells = false, has_depth = false;

	vec_for_each(cycle, &q->cycles) {
		const struct pts_test *test = cycle->test;

		lacks_cells |= test->block_sizes[test->size_count - 1] < q->device.sector_bytes;
		has_depth |= !test->is_one_at_a_time;
		vec_for_each(cell, &cycle->cells)
			if (!test->is_one_at_a_time &&
			    qualify_job_depth(q, (struct qualify_job){ cycle, *cell }) < s->depth)
				least_lowered_bytes =
					min_u64(least_lowered_bytes, cell->block_bytes);
	}
	if (s->cell_ns != PTS_CELL_NS)
		depart("A cell runs for %s; the method has a minute.",
		       duration_words(pool, s->cell_ns));
	if (lacks_cells)
		depart("The 0.5 KiB cells are left out, since a sector has %s.",
		       size_label(q->device.sector_bytes).text);
	if (has_depth && (s->threads != s->class->threads || s->depth != s->class->depth))
		depart("Threads × depth are %u × %u; the %s class has %u × %u.", s->threads,
		       s->depth, s->class->name, s->class->threads, s->class->depth);
	if (has_depth && plan->queue.blocking && s->depth > 1)
		depart("The engine %s keeps only one I/O in flight for each thread.", s->engine);
	else if (least_lowered_bytes != NEVER)
		depart("The depth is lower for blocks of %s and more, of which the active range holds too few.",
		       block_words(pool, least_lowered_bytes));
	if (*s->options)
		depart("The jobs also have %s.", s->options);
}

void qualify_list_departures(struct pool *pool, const struct test_drive *drive,
			     const struct plan *plan, struct qualification *q)
{
	list_device_departures(pool, drive, q);
	list_cell_departures(pool, plan, q);
}
