/*
 * The mark on a file that brio made: the extended attribute user.brio. It is empty while a run
 * is writing the file. Afterwards it is sealed with a hash of the file's size and modification
 * time, so it lapses when another program changes the file.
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
void mark_unsealed(int fd);
void mark_seal(const char *path);

#endif
