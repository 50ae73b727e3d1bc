/* The operations of file_ops=, each of which takes a whole file or directory as its unit. */
#ifndef BRIO_LIB_FILE_OPS_H
#define BRIO_LIB_FILE_OPS_H

#include "lib/base.h"

enum file_op {
	FILE_CREATE,
	FILE_READ,
	FILE_OVERWRITE,
	FILE_APPEND,
	FILE_STAT,
	FILE_SETATTR,
	FILE_RENAME,
	FILE_LIST,
	FILE_DELETE,
	FILE_MKDIR,
	FILE_RMDIR,
	FILE_OP_COUNT
};

/* Sets of them, as masks. */
enum {
	FILE_OPS_READING = 1 << FILE_READ | 1 << FILE_STAT | 1 << FILE_LIST,
	FILE_OPS_WRITING_DATA = 1 << FILE_CREATE | 1 << FILE_OVERWRITE | 1 << FILE_APPEND,
	FILE_OPS_WITH_DATA = FILE_OPS_WRITING_DATA | 1 << FILE_READ,
	FILE_OPS_ON_FOLDERS = 1 << FILE_MKDIR | 1 << FILE_RMDIR,
	FILE_OPS_MAKING = 1 << FILE_CREATE | 1 << FILE_MKDIR,
	FILE_OPS_REMOVING = 1 << FILE_DELETE | 1 << FILE_RMDIR,
	FILE_OPS_ON_NAMES = FILE_OPS_MAKING | FILE_OPS_REMOVING | 1 << FILE_RENAME,
};

#define for_each_file_op(op) for (unsigned op = 0; (op) < FILE_OP_COUNT; (op)++)

static inline bool file_op_is(unsigned op, unsigned set)
{
	return set >> op & 1;
}

/* The direction in which fio's figures count it. */
static inline unsigned file_op_ddir(unsigned op)
{
	return file_op_is(op, FILE_OPS_READING) ? DDIR_READ : DDIR_WRITE;
}

static inline const char *file_op_name(unsigned op)
{
	static const char *const names[FILE_OP_COUNT] = {
		"create", "read", "overwrite", "append", "stat",  "setattr",
		"rename", "list", "delete",    "mkdir",	 "rmdir",
	};

	return names[op];
}

#endif
