/* Streams rows to the log files. */
#include "run/logs/log_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <zlib.h>

#include "sys/append.h"
#include "sys/futex.h"

/* Rows are written in pieces of about this size; each compressed one is a stream of its own. */
#define PIECE_BYTES (256 * KIB)
/* Rows are made and encoded in batches that stay in the CPU's first cache. */
#define BATCH_ROWS 128
#define RING_POLL_NS (250 * NS_PER_MS)

void log_writer_put(struct log_writer *writer, unsigned file, const char *text, size_t bytes)
{
	bool is_queued;

	pthread_mutex_lock(&writer->lock);
	is_queued =
		byte_queue_append(&writer->files[file].pending, text, bytes, MOST_PENDING_BYTES);
	pthread_mutex_unlock(&writer->lock);
	if (!is_queued)
		log_set_fail_file(writer->log_set, file, ENOBUFS);
}

/* So that the supervisor can say what has stalled. */
static void begin_call(struct log_set *log_set, unsigned file)
{
	log_set->busy_file = file;
	log_set->busy_since_ns = monotonic_ns();
}

/* One call appends whole rows, so jobs that share a file do not cut into each other's. */
static int write_piece(struct log_writer *writer, int fd)
{
	const char *data = writer->taken.data;
	uLongf bytes = writer->taken.end;

	if (writer->log_set->policy->compresses) {
		bytes = compressBound(bytes);
		data = byte_queue_reserve(&writer->compressed, bytes, SIZE_MAX);
		if (!data ||
		    compress2((Bytef *)writer->compressed.data, &bytes, (Bytef *)writer->taken.data,
			      writer->taken.end, Z_BEST_SPEED) != Z_OK)
			return ENOMEM;
	}
	return append_records(fd, data, bytes, !writer->log_set->policy->compresses);
}

/* Writes each file that has this much pending. After a failure, rows are dropped. */
static void write_pending(struct log_writer *writer, size_t least_bytes)
{
	for (unsigned k = 0; k < LOG_KINDS; k++) {
		struct log_file *file = &writer->files[k];
		int code = 0;

		pthread_mutex_lock(&writer->lock);
		if (file->pending.end >= least_bytes) {
			struct byte_queue empty = writer->taken;

			writer->taken = file->pending;
			file->pending = empty;
		}
		pthread_mutex_unlock(&writer->lock);
		if (writer->taken.end && !writer->log_set->failed) {
			begin_call(writer->log_set, k);
			code = write_piece(writer, file->fd);
			writer->log_set->busy_since_ns = 0;
		}
		if (code)
			log_set_fail_file(writer->log_set, k, code);
		writer->taken.end = 0;
	}
}

static ALWAYS_INLINE uint64_t value_of(const struct logged_io *io, enum log_kind kind)
{
	switch (kind) {
	case LOG_BW:
		return mul_div(io->bytes, NS_PER_SEC, max_u64(io->done_ns - io->issue_ns, 1) * KIB);
	case LOG_SLAT:
		return io->issue_ns - io->start_ns;
	case LOG_CLAT:
		return io->done_ns - io->issue_ns;
	case LOG_LAT:
		return io->done_ns - io->start_ns;
	default:
		return 1;
	}
}

/* All but what depends on the kind of log. */
static void begin_rows(const struct log_set *log_set, struct log_row *restrict rows,
		       const struct logged_io *ios, size_t count)
{
	const uint64_t start_ns = log_set->slot->start_ns, origin_ms = log_set_origin_ms(log_set);
	const uint32_t columns = log_set->policy->columns;

	for (size_t i = 0; i < count; i++)
		rows[i] = (struct log_row){
			.time_ms = origin_ms + sub_saturating(ios[i].done_ns, start_ns) / NS_PER_MS,
			.bytes = ios[i].bytes,
			.offset = ios[i].offset,
			.columns = columns,
			.ioprio = ios[i].ioprio,
			.ddir = ios[i].ddir,
		};
}

/* The supervisor puts nothing in a file that the ring feeds, so this needs no lock. */
static ALWAYS_INLINE void add_rows(struct log_writer *writer, enum log_kind kind,
				   struct log_row *restrict rows, const struct logged_io *ios,
				   size_t count)
{
	const uint64_t start_ns = writer->log_set->slot->start_ns;
	struct byte_queue *pending = &writer->files[kind].pending;
	char *to = byte_queue_reserve(pending, count * LOG_ROW_BYTES, MOST_PENDING_BYTES);

	if (!to) {
		log_set_fail_file(writer->log_set, kind, ENOMEM);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		rows[i].value = value_of(&ios[i], kind);
		rows[i].issue_ns = kind == LOG_SLAT || kind == LOG_CLAT
					   ? sub_saturating(ios[i].issue_ns, start_ns)
					   : 0;
	}
	pending->end = (size_t)(log_set_encode(writer->log_set, to, rows, count) - pending->data);
}

static void add_batch(struct log_writer *writer, const struct logged_io *ios, size_t count)
{
	struct log_row rows[BATCH_ROWS];

	begin_rows(writer->log_set, rows, ios, count);
#pragma GCC unroll 5
	for (unsigned k = 0; k < LOG_HIST; k++)
		if (writer->files[k].is_open && (k != LOG_SLAT || writer->log_set->has_slat))
			add_rows(writer, k, rows, ios, count);
}

/* make check-cost counts its instructions by its name. */
static NOINLINE void empty_ring(struct log_writer *writer, struct log_ring *ring)
{
	const uint32_t produced = ring->produced, last_place = ring->entries - 1;

	for (uint32_t next = ring->consumed; next != produced;) {
		/* A batch ends at a multiple of its size, so it never wraps around the ring. */
		const uint32_t count =
			(uint32_t)min_u64(produced - next, BATCH_ROWS - next % BATCH_ROWS);

		add_batch(writer, &ring->ios[next & last_place], count);
		next += count;
		if (next % LOG_RING_STEP && next != produced)
			continue;
		ring->consumed = next;
		futex_wake_all(&ring->consumed);
		write_pending(writer, PIECE_BYTES);
	}
}

static void close_files(struct log_writer *writer)
{
	struct log_set *log_set = writer->log_set;

	for (unsigned k = 0; k < LOG_KINDS; k++) {
		begin_call(log_set, k);
		if (writer->files[k].is_open && close(writer->files[k].fd))
			log_set_fail_file(log_set, k, errno);
		free(writer->files[k].pending.data);
	}
	free(writer->taken.data);
	free(writer->compressed.data);
	log_set->busy_since_ns = 0;
	log_set->done = true;
}

/*
 * A job wakes the writer only after a whole step of entries, so the writer also polls the ring of a
 * running job. It does not poll the others, of which there may be thousands.
 */
static uint64_t next_look_ns(const struct slot *slot)
{
	const enum job_state state = slot->state;

	return slot->logs.ring && state >= JOB_RAMPING && state < JOB_DONE
		       ? monotonic_ns() + RING_POLL_NS
		       : NEVER;
}

static void *writer_main(void *argument)
{
	struct log_writer *writer = argument;
	const struct log_set *log_set = writer->log_set;
	struct log_ring *ring = log_set->slot->logs.ring;

	for (bool last = false; !last;) {
		uint32_t rung = *writer->wakeups;

		last = writer->finishing;
		if (ring)
			empty_ring(writer, ring);
		write_pending(writer, log_set->policy->compresses && !last ? PIECE_BYTES : 1);
		if (!last)
			futex_wait(writer->wakeups, rung, next_look_ns(log_set->slot));
	}
	close_files(writer);
	return NULL;
}

int log_writer_open(struct log_writer *writer, struct log_set *log_set, struct error *err)
{
	const struct log_policy *policy = log_set->policy;
	const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;

	writer->log_set = log_set;
	pthread_mutex_init(&writer->lock, NULL);
	writer->wakeups =
		policy->ring_entries ? &log_set->slot->logs.ring->wakeups : &writer->own_wakeups;
	for (unsigned k = 0; k < LOG_KINDS; k++) {
		const char *path = policy->paths[k];

		if (!path)
			continue;
		begin_call(log_set, k);
		writer->files[k].fd = open(path, flags | (policy->appends ? 0 : O_TRUNC), 0666);
		log_set->busy_since_ns = 0;
		if (writer->files[k].fd < 0)
			return fail_errno(err, errno, "cannot create the log %s", path);
		writer->files[k].is_open = true;
	}
	return 0;
}

static void start_thread(struct log_writer *writer)
{
	struct log_set *log_set = writer->log_set;
	const cpu_set_t *cpus = log_set->policy->writer_cpus;
	pthread_attr_t attributes;
	struct error err;
	int code;

	pthread_attr_init(&attributes);
	if (cpus)
		pthread_attr_setaffinity_np(&attributes, sizeof(*cpus), cpus);
	code = pthread_create(&writer->thread, &attributes, writer_main, writer);
	pthread_attr_destroy(&attributes);
	writer->started = true;
	writer->joinable = !code;
	if (!code)
		return;
	error_format_errno(&err, code, "cannot start a thread for the logs (see %s)",
			   cpus ? "log_compression_cpus" : "ulimit -u");
	log_set_fail(log_set, &err);
	if (log_set->slot->logs.ring)
		log_set->slot->logs.ring->abandoned = true;
}

void log_writer_flush(struct log_writer *writer)
{
	if (!writer->started)
		start_thread(writer);
	++*writer->wakeups;
	futex_wake_all(writer->wakeups);
}

/* The logs of a job that never ran need no thread, and there may be thousands at once. */
void log_writer_finish(struct log_writer *writer)
{
	writer->finishing = true;
	if (writer->started)
		log_writer_flush(writer);
}

void log_writer_close(struct log_writer *writer)
{
	if (writer->joinable)
		pthread_join(writer->thread, NULL);
	else
		close_files(writer);
}
