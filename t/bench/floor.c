/*
 * The floor under a row of the benchmark: the smallest loop that issues the same I/O, in the same
 * batches and from as many buffers, with no statistics.
 *
 * On the null engine it draws an offset, makes the payload of a job that only writes and, unless
 * gtod_reduce is set, reads the clock twice into a histogram. It has no queue there, and knows of
 * no mix, distribution, rate, second file, trim or flush.
 *
 * A read with verify is followed by one pass of the checksum, and is compared with nothing.
 *
 * With file_ops it makes one operation on each file of a tree, one level deep, by its whole path.
 */
#include <err.h>
#include <fcntl.h>
#include <libaio.h>
#include <liburing.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crc/checksum.h"
#include "lib/clock.h"
#include "lib/permutation.h"
#include "stats/latency.h"
#include "t/bench/floor.h"
#include "t/bench/floor_log.h"

/* Between two looks at the time. */
#define ROUND_IOS 512
#define HEADER_WORDS 6
#define HUGE_PAGE (2 * MIB)

enum payload {
	UNCHANGED,
	SCRAMBLED,
	HEADERS,
	REFILLED,
	CHECKSUMMED,
};

struct job {
	uint64_t bs, blocks, interval;
	uint64_t zero_bytes; /* of a refilled buffer */
	unsigned depth, low, batch;
	bool writes, random, timed;
	enum payload payload;
	const struct checksum *checksum;
	int fd;
	char *buffers;
	uint64_t stride;

	uint64_t ios, next_block;
	unsigned next_buffer, in_flight;
	struct rng rng;
	struct permutation order;
	uint64_t drawn[PERMUTATION_BATCH];
	struct histogram histogram;
	io_context_t aio;
	struct io_uring ring;
	struct floor_log log;
};

static ALWAYS_INLINE uint64_t next_offset(struct job *j)
{
	const uint64_t block = j->next_block;

	j->next_block = block + 1 == j->blocks ? 0 : block + 1;
	/* A file is covered once in each pass, since blocks that came again sooner would be warmer.
	 */
	if (j->random && j->fd) {
		if (block % PERMUTATION_BATCH == 0)
			permutation_batch(&j->order, block,
					  (unsigned)min_u64(PERMUTATION_BATCH, j->blocks - block),
					  j->drawn);
		return j->drawn[block % PERMUTATION_BATCH] * j->bs;
	}
	return (j->random ? rng_below(&j->rng, j->blocks) : block) * j->bs;
}

static ALWAYS_INLINE char *next_buffer(struct job *j, uint64_t offset)
{
	char *buffer = j->buffers + j->next_buffer * j->stride;
	const uint64_t words[HEADER_WORDS] = { offset, j->ios };
	const uint64_t bs = j->bs;

	j->next_buffer = j->next_buffer + 1 == j->depth ? 0 : j->next_buffer + 1;
	if (j->payload == SCRAMBLED)
		for (uint64_t at = 0; at < bs; at += SECTOR_BYTES)
			memcpy(buffer + at + at / 8 % SECTOR_BYTES, words, 2 * sizeof(*words));
	else if (j->payload == HEADERS)
		for (uint64_t at = 0; at < bs; at += j->interval)
			memcpy(buffer + at, words, sizeof(words));
	else if (j->payload != UNCHANGED)
		random_fill(buffer, bs - j->zero_bytes, offset);
	if (j->payload == REFILLED && j->zero_bytes)
		memset(buffer + bs - j->zero_bytes, 0, j->zero_bytes);
	if (j->payload == CHECKSUMMED)
		j->checksum->digest(buffer, buffer, bs);
	return buffer;
}

static void null_round(struct job *j)
{
	for (unsigned i = 0; i < ROUND_IOS; i++) {
		const uint64_t offset = next_offset(j);
		const char *buffer = next_buffer(j, offset);
		const uint64_t start = j->timed ? clock_ticks() : 0;

		__asm__ volatile("" : : "r"(buffer), "r"(offset) : "memory");
		if (j->timed)
			histogram_add(&j->histogram, clock_ticks() - start);
	}
}

static void logged_null_round(struct job *j)
{
	for (unsigned i = 0; i < ROUND_IOS; i++) {
		const uint64_t offset = next_offset(j), start = clock_ticks();
		uint64_t latency;

		__asm__ volatile("" : : "r"(offset) : "memory");
		latency = clock_ticks() - start;
		histogram_add(&j->histogram, latency);
		floor_log_add(&j->log, latency);
	}
}

static void summed_psync_round(struct job *j)
{
	char digest[LONGEST_CHECKSUM_FIELD];

	for (unsigned i = 0; i < ROUND_IOS; i++) {
		if (pread(j->fd, j->buffers, j->bs, (off_t)next_offset(j)) != (ssize_t)j->bs)
			err(1, "pread");
		j->checksum->digest(digest, j->buffers, j->bs);
	}
}

/* A batch shares its clock readings. */
static void null_batch_round(struct job *j)
{
	for (unsigned done = 0; done < ROUND_IOS; done += j->batch) {
		const uint64_t start = clock_ticks();

		for (unsigned i = 0; i < j->batch; i++)
			__asm__ volatile("" : : "r"(next_offset(j)) : "memory");
		j->histogram.buckets[histogram_index(clock_ticks() - start)] += j->batch;
	}
}

static void psync_round(struct job *j)
{
	for (unsigned i = 0; i < ROUND_IOS; i++)
		if (pread(j->fd, j->buffers, j->bs, (off_t)next_offset(j)) != (ssize_t)j->bs)
			err(1, "pread");
}

/* The kernel maps its completions at the context's address: a head, a tail, and then events. */
static void aio_reap_one(struct job *j)
{
	volatile unsigned *ring = (volatile unsigned *)j->aio;
	const unsigned size = ring[1], head = ring[2];
	struct io_event event;

	if (head != ring[3]) {
		event = ((const struct io_event *)(ring + 8))[head];
		ring[2] = head + 1 == size ? 0 : head + 1;
	} else if (io_getevents(j->aio, 1, 1, &event, NULL) != 1) {
		errx(1, "io_getevents failed");
	}
	if (event.res != j->bs)
		errx(1, "an I/O failed");
}

static void aio_round(struct job *j)
{
	for (unsigned i = 0; i < ROUND_IOS; i++) {
		const uint64_t offset = next_offset(j);
		struct iocb iocb, *batch = &iocb;

		(j->writes ? io_prep_pwrite : io_prep_pread)(&iocb, j->fd, next_buffer(j, offset),
							     j->bs, (long long)offset);
		if (io_submit(j->aio, 1, &batch) != 1)
			errx(1, "io_submit failed");
		if (++j->in_flight == j->depth)
			for (; j->in_flight > j->low; j->in_flight--)
				aio_reap_one(j);
	}
}

static void uring_round(struct job *j)
{
	for (unsigned i = 0; i < ROUND_IOS; i++) {
		const uint64_t offset = next_offset(j);
		struct io_uring_cqe *cqe;

		io_uring_prep_read(io_uring_get_sqe(&j->ring), j->fd, next_buffer(j, offset),
				   (unsigned)j->bs, offset);
		io_uring_submit(&j->ring);
		if (++j->in_flight < j->depth)
			continue;
		if (io_uring_wait_cqe(&j->ring, &cqe) || cqe->res != (int)j->bs)
			errx(1, "a read failed");
		io_uring_cqe_seen(&j->ring, cqe);
		j->in_flight--;
	}
}

/* Reads in batches, from a registered file into registered buffers. */
static void uring_batch_round(struct job *j)
{
	const struct io_uring_cq *cq = &j->ring.cq;

	for (unsigned done = 0; done < ROUND_IOS; done += j->batch) {
		for (unsigned i = 0; i < j->batch; i++) {
			struct io_uring_sqe *sqe = io_uring_get_sqe(&j->ring);

			/* Each entry keeps its buffer, and all else but the offset. */
			sqe->off = next_offset(j);
		}
		io_uring_submit(&j->ring);
		if ((j->in_flight += j->batch) < j->depth)
			continue;
		if (io_uring_cq_ready(&j->ring) < j->batch)
			io_uring_submit_and_wait(&j->ring, j->batch);
		for (unsigned i = 0, head = *cq->khead; i < j->batch; i++)
			if (cq->cqes[(head + i) & cq->ring_mask].res != (int)j->bs)
				errx(1, "a read failed");
		io_uring_cq_advance(&j->ring, j->batch);
		j->in_flight -= j->batch;
	}
}

static void register_reads(struct job *j)
{
	struct iovec *vectors = calloc(j->depth, sizeof(*vectors));

	if (!vectors || j->ring.sq.ring_entries != j->depth || j->depth % j->batch ||
	    !number("fixedbufs", "0") || !number("registerfiles", "0"))
		errx(1, "there is no floor for these batches");
	for (unsigned i = 0; i < j->depth; i++) {
		vectors[i] = (struct iovec){ j->buffers + i * j->stride, j->bs };
		io_uring_prep_read_fixed(&j->ring.sq.sqes[i], 0, vectors[i].iov_base,
					 (unsigned)j->bs, 0, (int)i);
		j->ring.sq.sqes[i].flags = IOSQE_FIXED_FILE;
	}
	if (io_uring_register_buffers(&j->ring, vectors, j->depth) ||
	    io_uring_register_files(&j->ring, &j->fd, 1))
		errx(1, "cannot register the buffers and the file");
	free(vectors);
}

/* Paths are as long as brio's, and made before the clock starts. */
typedef char tree_path[48];

static tree_path *name_files(uint64_t count)
{
	const uint64_t width = number("dir_width", "1");
	tree_path *paths = calloc(count, sizeof(*paths));

	if (!paths)
		err(1, "paths");
	for (uint64_t i = 0; i < count; i++) {
		const int length = snprintf(paths[i], sizeof(*paths), "%s/floor-123456789-d%lu",
					    option("directory", "."), i * width / count);

		if (i * width % count < width)
			mkdir(paths[i], 0755);
		snprintf(paths[i] + length, sizeof(*paths) - (size_t)length, "/f%lu", i);
	}
	return paths;
}

static bool transfer_file(const struct job *j, const char *path, int flags, size_t bytes)
{
	const int fd = open(path, flags | O_CLOEXEC, 0644);
	const ssize_t moved = !bytes		  ? 0
			      : flags == O_RDONLY ? read(fd, j->buffers, bytes)
						  : write(fd, j->buffers, bytes);

	return !close(fd) && moved == (ssize_t)bytes;
}

static void tree_pass(struct job *j, tree_path *paths, uint64_t count)
{
	const char op = *option("file_ops", "");
	const size_t bytes = number("filesize", "0");
	struct stat status;

	for (; j->ios < count; j->ios++) {
		const char *path = paths[j->ios];

		if (!(op == 's'	  ? !stat(path, &status)
		      : op == 'd' ? !unlink(path)
		      : op == 'r' ? transfer_file(j, path, O_RDONLY, bytes)
				  : transfer_file(j, path, O_WRONLY | O_CREAT | O_EXCL, bytes)))
			err(1, "%s", path);
	}
}

static enum payload payload_of(const struct job *j)
{
	if (option("verify", NULL))
		return option("verify_pattern", NULL) ? HEADERS : CHECKSUMMED;
	return number("refill_buffers", "0") ? REFILLED : j->writes ? SCRAMBLED : UNCHANGED;
}

/* As in brio, a large buffered pool is on huge pages, with its buffers a cache line apart. */
static void set_up(struct job *j)
{
	const bool direct = number("direct", "0");
	const char *path = option("filename", NULL);
	uint64_t bytes;

	j->bs = number("bs", "4k");
	j->blocks = number("size", "1g") / j->bs;
	j->zero_bytes = j->bs * number("buffer_compress_percentage", "0") / 100;
	j->interval = number("verify_interval", "4k");
	j->depth = (unsigned)number("iodepth", "1");
	j->low = (unsigned)min_u64(number("iodepth_low", "1m"), j->depth - 1);
	j->batch = (unsigned)number("iodepth_batch_submit", "1");
	j->writes = strstr(option("rw", "read"), "write");
	j->random = strstr(option("rw", "read"), "rand");
	j->timed = !number("gtod_reduce", "0");
	j->payload = payload_of(j);
	for (unsigned type = 0; type < UINT8_MAX && j->payload == CHECKSUMMED; type++)
		if (checksum_of_type(type) &&
		    !strcmp(checksum_of_type(type)->name, option("verify", "")))
			j->checksum = checksum_of_type(type);
	if (j->payload == CHECKSUMMED && !(j->checksum && j->checksum->digest))
		errx(1, "there is no floor for this checksum");
	permutation_init(&j->order, j->blocks, fresh_seed());
	/* Between one reap and the next submit, a queue needs no other buffer. */
	if (!path && j->low == j->depth - 1)
		j->depth = 1;
	j->stride = j->bs + (!direct && j->bs * j->depth >= 4 * HUGE_PAGE ? CACHE_LINE : 0);
	bytes = round_up(j->stride * j->depth, HUGE_PAGE);
	j->buffers = aligned_alloc(HUGE_PAGE, bytes);
	if (!j->buffers)
		err(1, "buffers");
	if (j->stride > j->bs)
		madvise(j->buffers, bytes, MADV_HUGEPAGE);
	memset(j->buffers, 0x55, bytes);
	if (path && (j->fd = open(path, O_RDWR | O_CLOEXEC | (direct ? O_DIRECT : 0))) < 0)
		err(1, "%s", path);
	if (path)
		posix_fadvise(j->fd, 0, 0, j->random ? POSIX_FADV_RANDOM : POSIX_FADV_SEQUENTIAL);
}

static void (*open_engine(struct job *j, const char *engine))(struct job *)
{
	const unsigned tuning = IORING_SETUP_COOP_TASKRUN | IORING_SETUP_TASKRUN_FLAG |
				IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN;

	if (!strcmp(engine, "null") && option("write_lat_log", NULL) &&
	    !number("log_avg_msec", "0")) {
		floor_log_start(&j->log);
		return logged_null_round;
	}
	if (!strcmp(engine, "psync") && !j->writes && j->checksum)
		return summed_psync_round;
	if (!strcmp(engine, "null") && j->batch > 1)
		return null_batch_round;
	if (!strcmp(engine, "null"))
		return null_round;
	if (!strcmp(engine, "libaio") && !io_setup((int)j->depth, &j->aio))
		return aio_round;
	if (!strcmp(engine, "psync") && !j->writes)
		return psync_round;
	if (strcmp(engine, "io_uring") != 0 || j->writes ||
	    io_uring_queue_init(j->depth, &j->ring, tuning))
		errx(1, "there is no floor for this job on %s", engine);
	io_uring_register_ring_fd(&j->ring);
	if (j->batch == 1)
		return uring_round;
	register_reads(j);
	return uring_batch_round;
}

int main(int argc, char **argv)
{
	static struct job job;
	void (*run_round)(struct job *);
	uint64_t spent_ns, runtime_ns, most_ios;
	tree_path *paths;
	struct start start;

	take_arguments(argc, argv);
	set_up(&job);
	run_round = open_engine(&job, option("ioengine", "psync"));
	runtime_ns = runtime_option_ns();
	most_ios = number("number_ios", "0") ?: NEVER;
	paths = option("file_ops", NULL) ? name_files(number("nrfiles", "1")) : NULL;
	start = start_measuring();
	if (paths)
		tree_pass(&job, paths, number("nrfiles", "1"));
	for (; (spent_ns = monotonic_ns() - start.ns) < runtime_ns && job.ios < most_ios && !paths;
	     job.ios += ROUND_IOS)
		run_round(&job);
	free(paths);
	write_report(start, spent_ns, job.ios);
	return 0;
}
