/* Streams rows to the log files. */
#include "run/logs/log_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <zlib.h>

#include "sys/append.h"
#include "sys/futex.h"

/* Rows are written in pieces of about this size; each compressed one is a stream of its own. */
#define PIECE_BYTES (256 * KIB)
/* How far the supervisor may get ahead of a file that takes nothing. */
#define MOST_PENDING_BYTES (256 * MIB)
#define RING_POLL_NS (250 * NS_PER_MS)

static void record_failure(struct log_writer *writer, const struct error *err)
{
	pthread_mutex_lock(&writer->lock);
	if (!writer->failed)
		writer->error = *err;
	writer->failed = true;
	pthread_mutex_unlock(&writer->lock);
	eventfd_write(writer->wake_fd, 1);
}

void log_writer_fail(struct log_writer *writer, unsigned file, int code)
{
	struct error err;

	error_format_errno(&err, code, "cannot write the log %s", writer->files[file].path);
	record_failure(writer, &err);
}

/* Returns where that many more bytes may go, or NULL. */
static char *reserve(struct log_buffer *buffer, size_t bytes)
{
	if (buffer->bytes + bytes > buffer->room) {
		size_t room = 2 * (buffer->bytes + bytes);
		char *data =
			buffer->bytes < MOST_PENDING_BYTES ? realloc(buffer->data, room) : NULL;

		if (!data)
			return NULL;
		buffer->data = data;
		buffer->room = room;
	}
	return buffer->data + buffer->bytes;
}

static char *encode(const struct log_writer *writer, char *to, const struct log_row *row)
{
	return writer->policy->compresses ? log_row_pack(to, row) : log_row_print(to, row);
}

void log_writer_put(struct log_writer *writer, unsigned file, const char *text, size_t bytes)
{
	struct log_buffer *pending = &writer->files[file].pending;
	char *to;

	pthread_mutex_lock(&writer->lock);
	to = reserve(pending, bytes);
	if (to) {
		memcpy(to, text, bytes);
		pending->bytes += bytes;
	}
	pthread_mutex_unlock(&writer->lock);
	if (!to)
		log_writer_fail(writer, file, ENOBUFS);
}

void log_writer_put_row(struct log_writer *writer, unsigned file, const struct log_row *row)
{
	char text[LOG_ROW_BYTES];

	log_writer_put(writer, file, text, (size_t)(encode(writer, text, row) - text));
}

/* One call appends whole rows, so jobs that share a file do not cut into each other's. */
static int write_piece(struct log_writer *writer, int fd)
{
	const char *data = writer->taken.data;
	uLongf bytes = writer->taken.bytes;

	if (writer->policy->compresses) {
		bytes = compressBound(bytes);
		data = reserve(&writer->compressed, bytes);
		if (!data ||
		    compress2((Bytef *)writer->compressed.data, &bytes, (Bytef *)writer->taken.data,
			      writer->taken.bytes, Z_BEST_SPEED) != Z_OK)
			return ENOMEM;
	}
	return append_records(fd, data, bytes, !writer->policy->compresses);
}

/* Writes each file that has this much pending. After a failure, rows are dropped. */
static void write_pending(struct log_writer *writer, size_t least_bytes)
{
	for (unsigned k = 0; k < LOG_KINDS; k++) {
		struct log_file *file = &writer->files[k];
		int code = 0;

		pthread_mutex_lock(&writer->lock);
		if (file->pending.bytes >= least_bytes) {
			struct log_buffer empty = writer->taken;

			writer->taken = file->pending;
			file->pending = empty;
		}
		pthread_mutex_unlock(&writer->lock);
		if (writer->taken.bytes && !writer->failed)
			code = write_piece(writer, file->fd);
		if (code)
			log_writer_fail(writer, k, code);
		writer->taken.bytes = 0;
	}
}

uint64_t log_writer_origin_ms(const struct log_writer *writer)
{
	return writer->policy->has_epoch
		       ? (writer->slot->start_ns + writer->epoch_skew_ns) / NS_PER_MS
		       : 0;
}

static uint64_t value_of(const struct logged_io *io, enum log_kind kind)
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

/* The supervisor puts nothing in a file that the ring feeds, so this needs no lock. */
static void add_ios(struct log_writer *writer, enum log_kind kind, uint32_t first, uint32_t count)
{
	const struct log_ring *ring = writer->slot->logs.ring;
	const uint64_t start_ns = writer->slot->start_ns, origin_ms = log_writer_origin_ms(writer);
	struct log_buffer *pending = &writer->files[kind].pending;
	char *to = reserve(pending, (size_t)count * LOG_ROW_BYTES);

	if (!to) {
		log_writer_fail(writer, kind, ENOMEM);
		return;
	}
	for (uint32_t i = 0; i < count; i++) {
		const struct logged_io *io = &ring->ios[(first + i) & (ring->entries - 1)];
		const struct log_row row = {
			.time_ms = origin_ms + sub_saturating(io->done_ns, start_ns) / NS_PER_MS,
			.value = value_of(io, kind),
			.bytes = io->bytes,
			.offset = io->offset,
			.issue_ns = kind == LOG_SLAT || kind == LOG_CLAT
					    ? sub_saturating(io->issue_ns, start_ns)
					    : 0,
			.columns = writer->policy->columns,
			.ioprio = io->ioprio,
			.ddir = io->ddir,
		};

		to = encode(writer, to, &row);
	}
	pending->bytes = (size_t)(to - pending->data);
}

static void empty_ring(struct log_writer *writer, struct log_ring *ring)
{
	uint32_t left = ring->produced - ring->consumed;

	while (left) {
		uint32_t count = (uint32_t)min_u64(left, LOG_RING_STEP);

		for (unsigned k = 0; k < LOG_HIST; k++)
			if (writer->files[k].path && (k != LOG_SLAT || writer->plan->measure.slat))
				add_ios(writer, k, ring->consumed, count);
		ring->consumed += count;
		futex_wake_all(&ring->consumed);
		write_pending(writer, PIECE_BYTES);
		left -= count;
	}
}

static struct log_ring *ring_of(const struct log_writer *writer)
{
	return writer->slot ? writer->slot->logs.ring : NULL;
}

static void close_files(struct log_writer *writer)
{
	for (unsigned k = 0; k < LOG_KINDS; k++) {
		if (writer->files[k].path && close(writer->files[k].fd))
			log_writer_fail(writer, k, errno);
		free(writer->files[k].pending.data);
	}
	free(writer->taken.data);
	free(writer->compressed.data);
	writer->done = true;
}

static void *writer_main(void *argument)
{
	struct log_writer *writer = argument;
	struct log_ring *ring = ring_of(writer);

	for (bool last = false; !last;) {
		uint32_t rung = *writer->bell;

		last = writer->finishing;
		if (ring)
			empty_ring(writer, ring);
		write_pending(writer, writer->policy->compresses && !last ? PIECE_BYTES : 1);
		if (!last)
			futex_wait(writer->bell, rung,
				   ring ? monotonic_ns() + RING_POLL_NS : NEVER);
	}
	close_files(writer);
	eventfd_write(writer->wake_fd, 1);
	return NULL;
}

int log_writer_open(struct log_writer *writer, struct error *err)
{
	const struct log_policy *policy = writer->policy;
	const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;

	pthread_mutex_init(&writer->lock, NULL);
	writer->bell = &writer->own_bell;
	if (policy->has_epoch)
		writer->epoch_skew_ns = system_clock_ns(policy->epoch_clock) - monotonic_ns();
	if (policy->ring_entries)
		writer->bell = &writer->slot->logs.ring->bell;
	for (unsigned k = 0; k < LOG_KINDS; k++) {
		const char *path = policy->paths[k];

		if (!path)
			continue;
		writer->files[k].fd = open(path, flags | (policy->appends ? 0 : O_TRUNC), 0666);
		if (writer->files[k].fd < 0)
			return fail_errno(err, errno, "cannot create the log %s", path);
		writer->files[k].path = path;
	}
	return 0;
}

void log_writer_start(struct log_writer *writer)
{
	const cpu_set_t *cpus = writer->policy->writer_cpus;
	pthread_attr_t attributes;
	struct error err;
	int code;

	if (writer->started)
		return;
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
	record_failure(writer, &err);
	if (ring_of(writer))
		ring_of(writer)->abandoned = true;
}

void log_writer_flush(struct log_writer *writer)
{
	++*writer->bell;
	futex_wake_all(writer->bell);
}

void log_writer_finish(struct log_writer *writer)
{
	writer->finishing = true;
	if (writer->joinable)
		log_writer_flush(writer);
	else if (!writer->done)
		close_files(writer);
}

bool log_writer_close(struct log_writer *writer, uint64_t deadline_ns)
{
	const struct timespec pause = to_timespec(NS_PER_MS);
	struct error err;

	log_writer_finish(writer);
	while (!writer->done && monotonic_ns() < deadline_ns)
		nanosleep(&pause, NULL);
	if (!writer->done) {
		error_format(&err, EINTR, "the run was ended before its logs were all written");
		record_failure(writer, &err);
		return false;
	}
	if (writer->joinable)
		pthread_join(writer->thread, NULL);
	return true;
}
