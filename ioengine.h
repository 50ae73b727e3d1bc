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
#include "lib/file_ops.h"
#include "lib/pool.h"
#include "lib/target.h"
#include "lib/text.h"

/* Rises with any change to this header, or to those that it includes, that an engine could see. */
#define BRIO_ENGINE_VERSION 3

/*
 * Each kind of operation: its name in messages, and its class, which decides how it is counted.
 * DATA is counted by direction, SYNC as fio's sync, ZONE by kind, and a MARK never reaches an
 * engine.
 */
/* clang-format off */
#define OP_KINDS(X) \
	X(OP_READ,       "read",            DATA) \
	X(OP_WRITE,      "write",           DATA) \
	X(OP_TRIM,       "trim",            DATA) \
	X(OP_FSYNC,      "fsync",           SYNC) \
	X(OP_FDATASYNC,  "fdatasync",       SYNC) \
	X(OP_SYNC_RANGE, "sync_file_range", SYNC) /* makes nothing durable */ \
	X(OP_RESET_ZONE, "zone reset",      ZONE) /* "offset" and "bytes" are the whole zone's */ \
	X(OP_FINISH_ZONE, "zone finish",    ZONE) \
	X(OP_CLOSE,      "close",           MARK) /* the file is not needed again in this pass */ \
	X(OP_WRAP,       "wrap",            MARK) /* the walk returns to blocks that it visited */ \
	X(OP_WAIT,       "wait",            MARK) /* until "offset" ns after the last wait of 0 */ \
	X(OP_END_PASS,   "end of pass",     MARK) \
	X(OP_END_JOB,    "end of job",      MARK) \
	X(OP_REFILL,     "refill",          MARK) /* ends a block of operations */

#define OP_ENUMERATOR(kind, name, class) kind,
#define OP_NAME(kind, name, class) name,
#define OP_BIT_IF_DATA(kind, name, class) | (OP_CLASS_##class == OP_CLASS_DATA) << (kind)
#define OP_BIT_IF_SYNC(kind, name, class) | (OP_CLASS_##class == OP_CLASS_SYNC) << (kind)
enum op_class { OP_CLASS_DATA, OP_CLASS_SYNC, OP_CLASS_ZONE, OP_CLASS_MARK };
enum op_kind { OP_KINDS(OP_ENUMERATOR) };
enum { OPS_DATA = 0 OP_KINDS(OP_BIT_IF_DATA), OPS_SYNC = 0 OP_KINDS(OP_BIT_IF_SYNC) };
/* clang-format on */

#define OP_BIT(kind) (1U << (kind))
#define OPS_READ_WRITE (OP_BIT(OP_READ) | OP_BIT(OP_WRITE))
#define OPS_ZONE (OP_BIT(OP_RESET_ZONE) | OP_BIT(OP_FINISH_ZONE))
#define OPS_FLUSH (OP_BIT(OP_FSYNC) | OP_BIT(OP_FDATASYNC))

_Static_assert(OPS_DATA == OP_BIT(DDIR_COUNT) - 1 && +OP_READ == DDIR_READ &&
		       +OP_WRITE == DDIR_WRITE,
	       "the kind of a data operation is its direction");

/* A constant set that is the first few kinds costs one comparison. */
static ALWAYS_INLINE bool op_is(unsigned kind, const unsigned set)
{
	return set & (set + 1) ? set >> kind & 1 : kind < (unsigned)__builtin_popcount(set);
}

static inline const char *op_name(unsigned kind)
{
	return (const char *const[]){ OP_KINDS(OP_NAME) }[kind];
}

struct op {
	uint64_t offset;
	uint64_t bytes; /* 0 for a flush of the whole file */
	uint32_t file;	/* an index into the job's files */
	uint8_t kind;
	bool by_verify;	   /* verify made it: a read of a write, or a trim of one */
	bool follows_trim; /* a write after its trim or zone reset; it is issued even after a stop
			    */
	/* Under file_ops, "kind" is only a direction, and these say what to do to which entry. */
	uint8_t file_op : 4, entry_kind : 2;
};

/* How the operations of file_ops open a file, and move its data. */
struct file_access {
	uint64_t piece_bytes;
	uint32_t alignment; /* of direct I/O; a power of two */
	int open_flags;	    /* O_DIRECT, O_SYNC and O_DSYNC */
	bool flushes;	    /* before it closes a file that it wrote */
};

/* One such operation. op.bytes is what it should move, and the engine sets that to what it did. */
struct file_call {
	const struct file_access *access;
	const char *path, *new_path;
	uint64_t start;	    /* where an append expects the file to end */
	bool reads_to_end;  /* even past op.bytes */
	bool needs_all;	    /* a read that ends before op.bytes fails with ENODATA */
	const char *failed; /* the first call that failed, if the operation makes several */
	/* For the engine to call with each piece. The second may be NULL, and takes them in order.
	 */
	void (*fill)(struct file_call *call, char *buffer, uint64_t offset, uint64_t bytes);
	void (*check)(struct file_call *call, const char *data, uint64_t offset, uint64_t bytes);
	const _Atomic uint32_t *stop; /* a long operation may end for this, with ECANCELED */
};

enum trim_call {
	TRIM_BY_DISCARD,
	TRIM_BY_WRITE_ZEROES,
	TRIM_BY_PUNCHING_HOLE,
	TRIM_BY_ZEROING_RANGE,
	TRIM_BY_ZONE_RESET, /* only for a target's execute() */
};

struct trim_range {
	uint64_t offset, bytes;
};

struct io_u {
	struct op op;
	void *buf;
	int fd;
	uint32_t index; /* from 0 to depth - 1, for an engine's own arrays */
	/*
	 * Bytes moved, or -errno. The core continues a short transfer. For a read, verify takes
	 * ENOENT as zeros, and ENODATA as a buffer in which the engine has zeroed what was missing.
	 * ECANCELED after a stop is no error.
	 */
	int64_t result;

	uint8_t trim_by; /* an enum trim_call */
	uint8_t range_sync_flags;
	uint16_t ioprio;      /* 0 for none */
	uint16_t range_count; /* of "ranges" */
	bool compares; /* under that trait: this read only checks that the target holds buf's data
			*/
	char *buffers[3];	/* where buf lies, by OP_READ and OP_WRITE; NULL for OP_TRIM */
	struct file_call *call; /* only under file_ops */
	/* With a failure, optionally: a server's or a device's own words. They stay valid until the
	 * io_u is submitted again. */
	const char *cause;

	/* Under trim_ranges: what a trim covers, of which the last op.bytes remain to be done. */
	const struct trim_range *ranges;
};

/* The type of an option's field. A flag or a bare number may be given with no value, meaning 1. */
enum engine_value {
	ENGINE_BOOLEAN,	    /* bool */
	ENGINE_FLAG,	    /* bool */
	ENGINE_NUMBER,	    /* uint64_t */
	ENGINE_BARE_NUMBER, /* uint64_t */
	ENGINE_SIGNED,	    /* int64_t */
	ENGINE_BARE_SIGNED, /* int64_t */
	ENGINE_TIME,	    /* uint64_t, in nanoseconds */
	ENGINE_CHOICE,	    /* unsigned */
	ENGINE_TEXT,	    /* const char * */
	ENGINE_SECRET,	    /* the same, and no output shows it */
};

/* Engines that share an option's name give it the same row, but for its field. */
struct engine_option {
	const char *name; /* NULL ends a list */
	enum engine_value type;
	size_t field; /* its offset in the engine's configuration */
	const char *help;
	const char *fallback; /* the default, as text */
	const char *variable; /* of the environment, which comes before that if it is set */
	int64_t min;
	uint64_t max;	  /* 0 for no limit */
	uint64_t unit_ns; /* of a bare number */
	const struct choice *choices;
	bool ours;	      /* fio lacks it */
	const char *needless; /* accepted with no effect, and why */
	const char *alias;
	bool default_suits_all; /* a job of another engine may give it that value */
};

/* clang-format off */
#define ENGINE_OPTION(config, name_, type_, member, ...) \
	{ .name = name_, .type = ENGINE_##type_, .field = offsetof(struct config, member), \
	  .help = __VA_ARGS__ }
/* clang-format on */

/* What an engine, as a job has configured it, asks of the core. */
struct engine_traits {
	bool polls;	     /* it spins until an I/O completes, if the device allows */
	bool kernel_submits; /* so the time that a submit takes means nothing */
	bool ends_with_io;   /* the job stops once all that do I/O have ended */
	uint64_t idle_ns;    /* after each operation */
	uint64_t call_bytes; /* the most that it moves in one call; 0 if it does not cut an I/O */
	const char *call_option; /* which sets that */
	uint64_t timeout_ns;	 /* the default of io_timeout */

	/* These need ENGINE_PASSTHROUGH. */
	unsigned trim_ranges; /* if above 1, so many of the job's trims make one I/O */
	bool compares;	      /* verify is to hand it the expected data, in place of reading */
	bool writes_no_data;  /* other commands stand in for writes */

	/* Its options name its one target, and this is what to call it. */
	const char *only_target;
	const char *place; /* what reports call the server or pool that holds its targets */
	/*
	 * Each block is an object of its own. Layout then writes the job's own blocks through the
	 * queue, with the target open under O_EXCL, so that those which exist are left alone. A
	 * trim of each removes the target.
	 */
	bool blocks_are_objects;
	bool creates_filled; /* the target's create() writes the data that layout would */
};

/* The general options that concern an engine, and its answer. */
struct engine_setup {
	bool direct; /* it may change this */
	bool direct_is_given, sync, atomic;
	struct pool *pool;    /* lasts as long as the configuration */
	unsigned ddirs;	      /* a mask of what the job may do, through verify and unlink too */
	uint64_t block_bytes; /* 0 unless its I/Os have one size, and lie that far apart */
	uint64_t timeout_ns;  /* io_timeout; 0 for none */
	struct engine_traits traits;
	const char *blamed_option; /* for an error */
};

struct engine_file {
	const char *path;
	uint64_t end; /* of the job's region */
};

/* A server's answer to one request. An operation may make several. */
struct reply {
	unsigned status;	/* HTTP's */
	uint64_t first_byte_ns; /* after the request began */
	bool is_retried;
};

/* These last as long as the queue. */
struct engine_params {
	const void *config;
	struct pool *pool;	   /* for the memory of the queue */
	struct io_u *const *io_us; /* in any order, and only until create() returns */
	unsigned depth;		   /* how many io_us there are */
	uint64_t buffer_bytes;	   /* the size of each of their buffers */
	unsigned file_count;
	const struct engine_file
		*files; /* under ENGINE_MAPS, ENGINE_ON_PATHS or ENGINE_PASSTHROUGH */
	bool writes;	/* the files are open for writing */
	int advice;	/* as given to posix_fadvise; negative for none */
	/* An operation that can take long ends early for these. */
	const _Atomic uint32_t *stop;
	const _Atomic uint64_t *deadline_ns;
	uint64_t seed;
	const struct ioengine *inner; /* for an engine that runs another */
	/* For the engine to call with each reply, from submit() or reap(). */
	void (*note_reply)(void *core, const struct reply *reply);
	void *core;
};

enum engine_flags {
	ENGINE_NO_FILES = 1 << 0,	 /* the core opens no file for it */
	ENGINE_WORKS_IN_SUBMIT = 1 << 1, /* submit() returns when the I/O is done */
	ENGINE_RAW = 1 << 2, /* block devices only, always direct, on huge pages if there are any */
	ENGINE_ATOMIC = 1 << 3, /* it honours atomic=1 */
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
	ENGINE_PRIORITIES = 1 << 13,	 /* it passes io_u.ioprio on */
	ENGINE_NEEDS_OFFSETS = 1 << 14,	 /* so it cannot use a pipe */
	ENGINE_WHOLE_FILES = 1 << 15,	 /* it makes the operations of file_ops on its target */
	ENGINE_KEEPS_ORDER = 1 << 16,	 /* its I/Os reach the block layer as they were submitted */
	ENGINE_PASSTHROUGH = 1 << 17,	 /* it reaches local drives past the block layer */
};

enum reservation {
	RESERVE_NONE,
	RESERVE_NATIVE,
	RESERVE_POSIX,
	RESERVE_KEEP,
	RESERVE_TRUNCATE,
};

/* The target is to grow from one size to another. */
struct growth {
	uint64_t from, to;
	enum reservation reservation;
	bool is_filled; /* by writes that follow, so its size must not run ahead of them */
	const _Atomic uint32_t *stop; /* a long filling may give up for this, which is no error */
};

struct open_request {
	int flags;	     /* as for open(2) */
	int inherited_fd;    /* for filename=-; otherwise negative */
	uint64_t write_hint; /* 0 for none */
};

enum cache_drop {
	DROP_CLEAN,	 /* without waiting for anything to be written */
	DROP_ALL,	 /* having written back what is dirty */
	DROP_FOR_DIRECT, /* the same, unless direct reads are known to pass the cache by */
};

#define MOST_SIDE_BY_SIDE 32

/*
 * All that the core does to a target outside the measured operations. A handle is any number that
 * is not negative, and comes back to the engine as io_u.fd. Calls on a handle return 0 or an errno.
 */
struct target_ops {
	/*
	 * Optional, for storage behind a server. All the other calls, and the queue, then come
	 * between these two. A process is connected for one configuration at a time, runs one job,
	 * and never forks. So the connection may be a static variable, and its library may start
	 * threads.
	 */
	int (*connect)(const void *config, struct error *err);
	void (*disconnect)(void);

	/*
	 * Every target has probe(), open(), close() and execute(). If an external engine leaves out
	 * create(), remove(), truncate(), sync() or list(), a job that needs it fails with ENOTSUP.
	 */

	/* A missing target is no error. */
	int (*probe)(const void *config, const char *path, struct target *target,
		     struct error *err);
	/* Makes it if it is missing. A growth of no bytes only prepares its place. */
	int (*create)(const void *config, const char *path, const struct growth *growth,
		      struct error *err);
	/* Returns 0 or an errno. */
	int (*remove)(const void *config, const char *path);

	/* Returns a handle, or -1. */
	int (*open)(const void *config, const char *path, const struct open_request *request,
		    struct error *err);
	int (*close)(int handle);
	/* Any operation, blocking. It serves layout, and the kinds that the engine does not take.
	 */
	int64_t (*execute)(void *queue, struct io_u *io_u);
	int (*truncate)(int handle, uint64_t bytes);
	int (*sync)(int handle, bool whole_file_system);

	/*
	 * For file_ops. Names each regular file and folder in a folder. It may leave out the names
	 * that lack the prefix. After ENOTSUP, the core asks for each file by its name.
	 */
	int (*list)(const void *config, const char *path, const char *prefix,
		    void (*found)(void *context, const char *name, bool is_folder), void *context,
		    struct error *err);

	/* The rest are optional. A range of 0 bytes goes to the end. */
	int (*drop_cache)(int handle, uint64_t start, uint64_t bytes, enum cache_drop how);
	void (*advise)(int handle, uint64_t start, uint64_t bytes, int advice);
	/* Waits for other jobs' writes that have changed only a part of a sector so far. */
	void (*await_writes)(int handle, uint64_t start, uint64_t bytes);
	/* Of a target with zoning: this many zones, from the one at this offset. */
	int (*report_zones)(int handle, uint64_t start, struct zone *zones, uint32_t count);
	/* How much of the range has ever been written. */
	int (*count_written)(int handle, uint64_t start, uint64_t bytes, uint64_t *written);
	/* Makes up to MOST_SIDE_BY_SIDE unmeasured operations of file_ops, and sets their results.
	 */
	void (*execute_all)(struct io_u *const *io_us, unsigned count);
};

/* Local files and block devices. */
extern const struct target_ops posix_target;

struct ioengine {
	const char *name;
	const char *aliases; /* optional; separated by spaces */
	const char *summary;
	/* Set only in brio's stand-in for one of its loadable engines: the library's packages. */
	const char *packages;
	unsigned flags;
	unsigned ops; /* the kinds that it takes; the others go to its target's execute() */
	unsigned
		file_ops; /* the same for enum file_op; with none, another engine takes its place */
	const struct ioengine *for_file_ops; /* optional: that one */
	const struct target_ops *target;     /* NULL for posix_target */
	const struct ioengine
		*in_threads; /* optional; takes its place under io_submit_mode=offload */

	/* Optional. Each job has a configuration, which starts zeroed and is read from the options.
	 */
	const struct engine_option *options;
	size_t config_bytes;
	int (*check)(void *config, struct engine_setup *setup, struct error *err);
	/* Optional. Words to add to an I/O's error, or NULL. */
	const char *(*explain)(const void *config, int code);

	/* Optional. Runs after a worker's affinity is set. Without it, the queue is the params. */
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

/* A shared object names its engine with this, once. */
struct brio_ioengine {
	unsigned version;
	const struct ioengine *engine;
};

#define BRIO_ENGINE(engine)                                                                        \
	__attribute__((visibility("default")))                                                     \
	const struct brio_ioengine brio_ioengine = { BRIO_ENGINE_VERSION, &(engine) }

#endif
