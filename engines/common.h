/* Conveniences for engines. */
#ifndef BRIO_ENGINES_COMMON_H
#define BRIO_ENGINES_COMMON_H

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

#include "ioengine.h"
#include "sys/target.h"

/* Linux 6.11 and 6.14 added these, and the C library's headers may be older. */
#ifndef RWF_ATOMIC
#define RWF_ATOMIC 0x40
#endif
#ifndef RWF_DONTCACHE
#define RWF_DONTCACHE 0x80
#endif

/* The most that Linux moves in one call. A longer request comes back short, and is continued. */
#define LONGEST_TRANSFER UINT64_C(0x7ffff000)

static inline int64_t or_errno(int64_t result)
{
	return likely(result >= 0) ? result : -errno;
}

/* For a call that does all of an operation or fails. */
static inline int64_t result_of(const struct io_u *io_u, int status)
{
	return status < 0 ? -errno : (int64_t)io_u->op.bytes;
}

/* The options of the engines that pass flags with each call. */
struct call_flags {
	bool hipri, nowait, uncached, atomic;
};

/* clang-format off */
#define HIPRI_OPTION(config) \
	ENGINE_OPTION(config, "hipri", FLAG, flags.hipri, "Poll the device for completions")
#define NOWAIT_OPTION(config) \
	ENGINE_OPTION(config, "nowait", BOOLEAN, flags.nowait, \
		      "Fail with EAGAIN where an I/O would have to wait")
#define UNCACHED_OPTION(config) \
	ENGINE_OPTION(config, "uncached", BOOLEAN, flags.uncached, \
		      "Drop buffered data from the cache once it is read or written back")
/* clang-format on */

/* For a configuration that begins with a struct call_flags. */
int call_flags_check(void *config, struct engine_setup *setup, struct error *err);
const char *call_flags_explain(const void *config, int code);

static inline int rw_flags(const struct call_flags *flags, enum op_kind kind)
{
	return (flags->nowait ? RWF_NOWAIT : 0) | (flags->uncached ? RWF_DONTCACHE : 0) |
	       (flags->atomic && kind == OP_WRITE ? RWF_ATOMIC : 0);
}

extern const struct ioengine psync_engine;
/* The same as posix_target, but each target is a folder. */
extern const struct target_ops posix_folder_target;

/* Any operation on a local file, by the plain blocking system call. */
int64_t execute_plain(void *queue, struct io_u *io_u);

/* For engines that finish an I/O as they accept it: holds it until it is reaped, oldest first. */
struct done_ring {
	unsigned head, tail, mask;
	struct io_u *slots[];
};

static inline void done_ring_push(struct done_ring *ring, struct io_u *io_u, int64_t result)
{
	io_u->result = result;
	ring->slots[ring->tail++ & ring->mask] = io_u;
}

int done_ring_create(void **queue, const struct engine_params *params, struct error *err);
int done_ring_reap(void *queue, struct io_u **done, unsigned min, unsigned max,
		   uint64_t timeout_ns);

#endif
