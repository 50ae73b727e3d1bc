/* memcpy to and from a shared mapping of the file. The kernel reports a failure as SIGBUS. */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engines/common.h"

struct mapping {
	char *base;
	uint64_t bytes; /* from the start of the file; 0 while it is not mapped */
};

struct mmap_config {
	bool thp, msync_writes;
};

struct mmap_queue {
	const struct mmap_config *options;
	const struct engine_params *params;
	struct mapping *mappings;
};

/* Set only while this thread copies. */
static __thread sigjmp_buf *volatile landing;

static void on_bus_error(int number)
{
	if (landing)
		siglongjmp(*landing, 1);
	signal(number, SIG_DFL);
	raise(number);
}

static bool copy(void *to, const void *from, size_t bytes)
{
	sigjmp_buf here;

	/* Under SA_NODEFER there is no signal mask to restore, so this makes no system call. */
	if (sigsetjmp(here, 0)) {
		landing = NULL;
		return false;
	}
	landing = &here;
	atomic_signal_fence(memory_order_seq_cst);
	memcpy(to, from, bytes);
	atomic_signal_fence(memory_order_seq_cst);
	landing = NULL;
	return true;
}

static int mmap_create(void **queue, const struct engine_params *params, struct error *err)
{
	const struct sigaction action = { .sa_handler = on_bus_error, .sa_flags = SA_NODEFER };
	struct mmap_queue *q = *queue = pool_new(params->pool, struct mmap_queue, 1);

	*q = (struct mmap_queue){ params->config, params,
				  pool_new(params->pool, struct mapping, params->file_count) };
	return sigaction(SIGBUS, &action, NULL) ? fail_errno(err, errno, "cannot watch for SIGBUS")
						: 0;
}

static void mmap_detach(void *queue, uint32_t file)
{
	struct mapping *mapping = &((struct mmap_queue *)queue)->mappings[file];

	if (mapping->bytes)
		munmap(mapping->base, mapping->bytes);
	mapping->bytes = 0;
}

/* A store cannot extend a file. Allocating its last byte does, and never shortens it. */
static int map_file(struct mmap_queue *q, uint32_t file, int fd, uint64_t end, bool extends)
{
	const int advice = q->params->advice;
	struct stat status;
	void *base;
	int code;

	mmap_detach(q, file);
	if (fstat(fd, &status))
		return -errno;
	if (S_ISREG(status.st_mode) && (uint64_t)status.st_size < end) {
		if (!extends)
			end = (uint64_t)status.st_size;
		else if ((code = posix_fallocate(fd, (off_t)end - 1, 1)))
			return -code;
	}
	if (!end)
		return 0;
	base = mmap(NULL, end, PROT_READ | (q->params->writes ? PROT_WRITE : 0), MAP_SHARED, fd, 0);
	if (base == MAP_FAILED)
		return -errno;
	q->mappings[file] = (struct mapping){ base, end };
	madvise(base, end,
		advice == POSIX_FADV_RANDOM	  ? MADV_RANDOM
		: advice == POSIX_FADV_SEQUENTIAL ? MADV_SEQUENTIAL
						  : MADV_NORMAL);
	if (q->options->thp)
		madvise(base, end, MADV_HUGEPAGE);
	return 0;
}

static int mmap_attach(void *queue, uint32_t file, int fd)
{
	struct mmap_queue *q = queue;

	return map_file(q, file, fd, q->params->files[file].end, q->params->writes);
}

static int64_t mmap_execute(void *queue, struct io_u *io_u)
{
	struct mmap_queue *q = queue;
	const struct op *op = &io_u->op;
	const struct mapping *mapping = &q->mappings[op->file];
	uint64_t bytes = op->bytes, lead;
	char *place;

	if (unlikely(op->offset + bytes > mapping->bytes)) {
		int status = map_file(q, op->file, io_u->fd,
				      max_u64(op->offset + bytes, q->params->files[op->file].end),
				      op->kind == OP_WRITE);

		bytes = min_u64(bytes, sub_saturating(mapping->bytes, op->offset));
		if (!bytes)
			return status;
	}
	place = mapping->base + op->offset;
	if (op->kind == OP_READ)
		return copy(io_u->buf, place, bytes) ? (int64_t)bytes : -EIO;
	if (!copy(place, io_u->buf, bytes))
		return -EIO;
	if (!q->options->msync_writes)
		return (int64_t)bytes;
	lead = op->offset % (uint64_t)getpagesize();
	return msync(place - lead, lead + bytes, MS_SYNC) ? -errno : (int64_t)bytes;
}

/* A mapping is the page cache, and the flags of its descriptor do not reach it. */
static int mmap_check(void *config, struct engine_setup *setup, struct error *err)
{
	(void)err;
	((struct mmap_config *)config)->msync_writes = setup->direct || setup->sync;
	setup->direct = false;
	return 0;
}

static const char *mmap_explain(const void *config, int code)
{
	(void)config;
	return code == EIO
		       ? "a mapping also fails so if the file was truncated, or the disk is full"
		       : NULL;
}

static const struct engine_option mmap_options[] = {
	ENGINE_OPTION(mmap_config, "thp", BOOLEAN, thp,
		      "Ask for transparent huge pages in the mapping"),
	{ 0 },
};

const struct ioengine mmap_engine = {
	.name = "mmap",
	.summary = "memcpy to and from a mapping of the file",
	.flags = ENGINE_MAPS,
	.ops = OPS_READ_WRITE,
	.options = mmap_options,
	.config_bytes = sizeof(struct mmap_config),
	.check = mmap_check,
	.explain = mmap_explain,
	.create = mmap_create,
	.attach = mmap_attach,
	.detach = mmap_detach,
	.execute = mmap_execute,
};
