/*
 * The mark on a file that brio made: the extended attribute user.brio. After a run it is sealed
 * with a hash of the file's size and modification time. During a long layout, which may be killed,
 * it holds the file's first bytes instead. Either way it lapses when another program replaces the
 * data.
 *
 * A file system without extended attributes keeps no mark, and that is no error.
 */
#ifndef BRIO_SYS_MARK_H
#define BRIO_SYS_MARK_H

enum mark {
	MARK_NONE,
	MARK_UNSEALED,
	MARK_SEALED,
};

enum mark mark_read(const char *path);
void mark_unsealed(const char *path);
void mark_seal(const char *path);

#endif
