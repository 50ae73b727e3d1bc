/* What the two engines for file_ops share: how a file is opened, and cut into pieces. */
#ifndef BRIO_ENGINES_WHOLE_FILE_H
#define BRIO_ENGINES_WHOLE_FILE_H

#include "engines/common.h"

#define WHOLE_FILE_MODE 0644
#define WHOLE_FOLDER_MODE 0755

extern const struct ioengine whole_file_engine, whole_file_uring_engine;

/* An operation that has its file open. */
struct transfer {
	int fd;
	bool is_direct, is_over;
	uint64_t start, offset, end;
	uint64_t piece_bytes; /* of the call that is being made */
};

int transfer_open_flags(const struct io_u *io_u);
/* These two return 0 or -errno. The second readies the next piece, and its buffer for a write. */
int transfer_begin(struct transfer *t, const struct io_u *io_u, int fd);
int transfer_prepare(struct transfer *t, const struct io_u *io_u);
/* Takes the result of the piece's call. Returns 0 or -errno. */
int transfer_advance(struct transfer *t, const struct io_u *io_u, int64_t result);

static inline bool transfer_writes(const struct io_u *io_u)
{
	return io_u->op.kind == OP_WRITE;
}

/* Returns the status, having noted the call if it is the first of the operation to fail. */
static inline int note_call(const struct io_u *io_u, const char *name, int64_t status)
{
	if (unlikely(status < 0) && !io_u->call->failed)
		io_u->call->failed = name;
	return status < 0 ? (int)status : 0;
}

#endif
