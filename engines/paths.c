/* The six engines whose operation is one call on a path: create, look up or remove it. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engines/common.h"

enum stat_type {
	STAT_BY_STAT,
	STAT_BY_LSTAT,
	STAT_BY_STATX,
};

struct path_config {
	unsigned stat_type;
};

struct path_queue {
	const struct engine_file *files;
	enum stat_type stat_type;
	int created_fd; /* of the latest file, or -1. Closing it is not part of the operation */
	uint32_t created_file;
};

static int paths_create(void **queue, const struct engine_params *params, struct error *err)
{
	const struct path_config *options = params->config;
	const struct path_queue q = { params->files, options->stat_type, .created_fd = -1 };

	(void)err;
	*queue = pool_copy(params->pool, &q, sizeof(q));
	return 0;
}

static void close_created(void *queue)
{
	struct path_queue *q = queue;

	if (q->created_fd >= 0)
		close(q->created_fd);
	q->created_fd = -1;
}

static void paths_detach(void *queue, uint32_t file)
{
	struct path_queue *q = queue;

	if (file == q->created_file)
		close_created(q);
}

static const char *path_of(const struct path_queue *q, const struct io_u *io_u)
{
	return q->files[io_u->op.file].path;
}

/* A flush is of a file that was created earlier, and may have to open it again. */
static int64_t create_file(void *queue, struct io_u *io_u)
{
	struct path_queue *q = queue;
	const bool flushes = op_is(io_u->op.kind, OPS_SYNC);

	if (!flushes || q->created_fd < 0 || q->created_file != io_u->op.file) {
		close_created(q);
		q->created_file = io_u->op.file;
		q->created_fd = open(path_of(q, io_u), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	}
	if (!flushes || q->created_fd < 0)
		return result_of(io_u, q->created_fd);
	io_u->fd = q->created_fd;
	return execute_plain(NULL, io_u);
}

static int64_t create_folder(void *queue, struct io_u *io_u)
{
	return result_of(io_u, mkdir(path_of(queue, io_u), 0700));
}

static int64_t look_up(void *queue, struct io_u *io_u)
{
	const struct path_queue *q = queue;
	const char *path = path_of(q, io_u);
	struct statx extended;
	struct stat status;

	if (q->stat_type == STAT_BY_STATX)
		return result_of(io_u, statx(AT_FDCWD, path, 0, STATX_ALL, &extended));
	return result_of(io_u, (q->stat_type == STAT_BY_LSTAT ? lstat : stat)(path, &status));
}

static int64_t remove_file(void *queue, struct io_u *io_u)
{
	return result_of(io_u, unlink(path_of(queue, io_u)));
}

static int64_t remove_folder(void *queue, struct io_u *io_u)
{
	return result_of(io_u, rmdir(path_of(queue, io_u)));
}

static const struct engine_option stat_options[] = {
	ENGINE_OPTION(path_config, "stat_type", CHOICE, stat_type, "The call that looks a path up",
		      .fallback = "stat",
		      CHOICES({ "stat", STAT_BY_STAT }, { "lstat", STAT_BY_LSTAT },
			      { "statx", STAT_BY_STATX })),
	{ 0 },
};

#define PATH_ENGINE(name_, call, more_flags, more_ops, options_, summary_)                         \
	const struct ioengine name_##_engine = {                                                   \
		.name = #name_,                                                                    \
		.summary = (summary_),                                                             \
		.flags = ENGINE_NO_FILES | ENGINE_NO_DATA | ENGINE_ON_PATHS | (more_flags),        \
		.ops = OPS_READ_WRITE | (more_ops),                                                \
		.target = (more_flags)&ENGINE_FOLDERS ? &posix_folder_target : NULL,               \
		.options = (options_),                                                             \
		.config_bytes = sizeof(struct path_config),                                        \
		.create = paths_create,                                                            \
		.destroy = close_created,                                                          \
		.detach = paths_detach,                                                            \
		.execute = (call),                                                                 \
	}

PATH_ENGINE(filecreate, create_file, ENGINE_ALTERS | ENGINE_CREATES, OPS_FLUSH, NULL,
	    "creates each file, empty");
PATH_ENGINE(filestat, look_up, 0, 0, stat_options, "looks each file up");
PATH_ENGINE(filedelete, remove_file, ENGINE_ALTERS, 0, NULL, "removes each file");
PATH_ENGINE(dircreate, create_folder, ENGINE_FOLDERS | ENGINE_ALTERS | ENGINE_CREATES, 0, NULL,
	    "creates a directory for each file name");
PATH_ENGINE(dirstat, look_up, ENGINE_FOLDERS, 0, stat_options, "looks each directory up");
PATH_ENGINE(dirdelete, remove_folder, ENGINE_FOLDERS | ENGINE_ALTERS, 0, NULL,
	    "removes each directory");
