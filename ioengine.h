/*
 * The unit of I/O and the engine interface: all that an engine includes.
 *
 * An engine moves bytes. It does not time, count, retry or print; short transfers and errors
 * belong to the core. A blocking engine supplies execute(). A queued one supplies submit() and
 * reap().
 */
#ifndef BRIO_IOENGINE_H
#define BRIO_IOENGINE_H

#include <stdatomic.h>

#include "lib/base.h"
#include "lib/error.h"

enum op_kind {
	OP_READ = DDIR_READ,
	OP_WRITE = DDIR_WRITE,
	OP_TRIM = DDIR_TRIM,
	OP_FSYNC,
	OP_FDATASYNC,
	OP_SYNC_RANGE, /* sync_file_range, which makes nothing durable */

	/* The rest are marks in a stream of operations. They never reach an engine. */

	OP_CLOSE, /* the file is not needed again in this pass */
	OP_WRAP,  /* the walk has come round to blocks that it has visited */
	OP_WAIT,  /* until "offset" nanoseconds after the last such mark whose offset was 0 */
	OP_END_PASS,
	OP_END_JOB,
	OP_REFILL, /* the end of a block of operations */
};

#define OP_BIT(kind) (1U << (kind))
#define OPS_READ_WRITE (OP_BIT(OP_READ) | OP_BIT(OP_WRITE))
#define OPS_FLUSH (OP_BIT(OP_FSYNC) | OP_BIT(OP_FDATASYNC))

static inline const char *op_name(unsigned kind)
{
	return kind <= OP_TRIM	      ? ddir_name(kind)
	       : kind == OP_FSYNC     ? "fsync"
	       : kind == OP_FDATASYNC ? "fdatasync"
				      : "sync_file_range";
}

struct op {
	uint64_t offset;
	uint64_t bytes; /* 0 for a flush of the whole file */
	uint32_t file;	/* an index into the job's files */
	uint8_t kind;
	bool by_verify;	   /* verify made it: a read of a write, or a trim of one */
	bool follows_trim; /* the write of a trimwrite pair, which is issued even after a stop */
};

enum trim_call {
	TRIM_BY_DISCARD,
	TRIM_BY_WRITE_ZEROES,
	TRIM_BY_PUNCHING_HOLE,
	TRIM_BY_ZEROING_RANGE,
};

struct io_u {
	/* The first cache line is all that an ordinary I/O touches, bar its buffer's address. */
	struct op op;
	void *buf;
	int fd;
	uint32_t index; /* from 0 to depth - 1, for an engine's own arrays */
	int64_t result; /* bytes moved, or -errno */
	uint64_t start_ns, issue_ns;

	uint8_t trim_by; /* an enum trim_call */
	uint8_t range_sync_flags;
	uint16_t ioprio; /* 0 for none */

	/* Engines leave the rest alone. */
	char *buffers[2];     /* by OP_READ and OP_WRITE */
	uint64_t done_bytes;  /* moved by earlier parts of a short transfer */
	bool busy;	      /* kept only for jobs that verify or serialize */
	uint64_t write_index; /* the write that this is, or that it reads back, or the first that it
				 does not flush */
	uint64_t filled_bytes; /* of the write buffer, which still hold the verify pattern */
	struct op last_write;
	uint64_t scheduled_ns; /* when its rate wanted it to start; 0 if it has none */
} CACHE_ALIGNED;

enum cpumode {
	CPUMODE_NOOP,
	CPUMODE_QSORT,
};

enum stat_type {
	STAT_BY_STAT,
	STAT_BY_LSTAT,
	STAT_BY_STATX,
};

/* The options that only engines read. */
struct engine_options {
	bool hipri;
	bool nowait;
	bool fixedbufs;
	bool registerfiles;
	bool sqthread_poll;
	bool userspace_reap;
	int64_t sqthread_poll_cpu; /* negative for any */
	int64_t nonvectored;	   /* 0 for readv and writev */
	uint64_t force_async;	   /* every Nth request; 0 for none */
	uint64_t hipri_percentage;
	uint64_t raw_split; /* 0 for whole blocks */
	bool atomic, uncached;
	bool libaio_vectored;
	bool thp;
	bool msync_writes; /* what direct and sync mean to a mapping */
	unsigned stat_type, cpumode;
	uint64_t cpuload, cpuchunks_ns;
	bool exit_on_io_done;
};

struct engine_file {
	const char *path;
	uint64_t end; /* of the job's region */
};

struct engine_params {
	const struct engine_options *options;
	struct io_u *io_us;
	unsigned depth;	       /* how many io_us there are */
	uint64_t buffer_bytes; /* the size of each of their buffers */
	unsigned file_count;
	const struct engine_file *files; /* only under ENGINE_MAPS or ENGINE_ON_PATHS */
	bool writes;			 /* the files are open for writing */
	int advice;			 /* as given to posix_fadvise; negative for none */
	/* An operation that can take long ends early for these. */
	const _Atomic uint32_t *stop;
	const _Atomic uint64_t *deadline_ns;
	uint64_t seed;
	const struct ioengine *inner; /* for an engine that runs another */
};

enum engine_flags {
	ENGINE_NO_FILES = 1 << 0,	 /* the core opens no file for it */
	ENGINE_WORKS_IN_SUBMIT = 1 << 1, /* submit() returns when the I/O is done */
	ENGINE_RAW = 1 << 2, /* block devices only, always direct, on huge pages if there are any */
	ENGINE_ATOMIC = 1 << 3, /* it honours options->atomic */
	ENGINE_MAPS = 1 << 4,	/* it keeps pages cached until detach(), and can go on after one */
	ENGINE_LIBRARY_THREADS = 1
				 << 5, /* the C library does its I/O, one at a time for each file */
	ENGINE_NO_DATA = 1 << 6,       /* other calls stand in for reads and writes */
	ENGINE_ALTERS = 1 << 7,	       /* they change its targets, whatever the direction */
	ENGINE_ON_PATHS = 1 << 8,      /* a pass makes one operation on each file's path */
	ENGINE_FOLDERS = 1 << 9,       /* those paths are folders */
	ENGINE_CREATES = 1 << 10,      /* it creates them, so layout does not */
	ENGINE_BURNS_CPU = 1 << 11,    /* it has no target, and runs until it is stopped */
	ENGINE_KERNEL_THREADS = 1 << 12, /* the kernel may start threads in the process for it */
};

struct ioengine {
	const char *name;
	const char *summary;
	unsigned flags;
	unsigned ops; /* the kinds that it takes; the others go to execute_plain() */

	/* Optional. One queue for a worker, made after its affinity is set. */
	int (*create)(void **queue, const struct engine_params *params, struct error *err);
	void (*destroy)(void *queue);

	/* Optional. The kernel features that this queue came to use, separated by spaces. */
	void (*describe)(void *queue, char *text, size_t size);

	/* Optional. The core has opened this file, or is about to close it. Returns 0 or -errno. */
	int (*attach)(void *queue, uint32_t file, int fd);
	void (*detach)(void *queue, uint32_t file);

	/* Returns the bytes moved, or -errno. */
	int64_t (*execute)(void *queue, struct io_u *io_u);

	/*
	 * Accepts a prefix and returns its length, or -errno for the first. After -EAGAIN the core
	 * reaps and tries again.
	 */
	int (*submit)(void *queue, struct io_u **io_us, unsigned count);

	/*
	 * Waits for min completions or for timeout_ns (NEVER: no limit), and collects up to max,
	 * each with its result set. Returns how many, which may be fewer than min, or -errno.
	 */
	int (*reap)(void *queue, struct io_u **done, unsigned min, unsigned max,
		    uint64_t timeout_ns);
};

static inline bool engine_has_targets(const struct ioengine *engine)
{
	return !(engine->flags & ENGINE_NO_FILES) || (engine->flags & ENGINE_ON_PATHS);
}

/* Any operation, by the plain blocking system call. */
int64_t execute_plain(void *queue, struct io_u *io_u);

/* The size of the calls that the raw engine cuts an I/O into. */
uint64_t raw_call_bytes(const struct engine_options *options);

/* Every engine, then NULL. */
extern const struct ioengine *const ioengines[];

const struct ioengine *ioengine_find(const char *name);

#endif
