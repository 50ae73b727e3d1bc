/* A process's table of descriptors, and the open files that they share, as the kernel has them. */
#ifndef BRIO_RECORD_DESCRIPTORS_H
#define BRIO_RECORD_DESCRIPTORS_H

#include "record/recording.h"

struct open_file {
	unsigned users;
	struct recorded_file *file; /* NULL if it is no regular file */
	struct position position;
	int flags;
	bool is_position_unknown;
};

/* Only those that have a path are kept. Threads share a table, and with it the working directory.
 */
struct descriptors {
	struct recording *recording;
	unsigned users;
	struct descriptor {
		struct open_file *open;
		bool closes_on_exec;
	} * slots;
	size_t count;
	char *folder;
};

struct descriptors *descriptors_new(struct recording *recording, const char *folder);
/* Those that a command started by this process would inherit, such as a shell's redirections. */
struct descriptors *descriptors_inherited(struct recording *recording);
struct descriptors *descriptors_copy(const struct descriptors *table);
/* Gives the holder a table of its own. */
void descriptors_unshare(struct descriptors **table);
void descriptors_release(struct descriptors *table);
void descriptors_exec(struct descriptors **table);
void descriptors_change_folder(struct descriptors *table, const char *folder);

struct open_file *descriptor_find(const struct descriptors *table, int64_t fd);
/* The path may be NULL. Gives NULL unless it is of a regular file. */
struct open_file *descriptor_open(struct descriptors *table, int64_t fd, const char *path,
				  int flags);

/* With no open file, it closes the descriptor. */
void descriptor_set(struct descriptors *table, int64_t fd, struct open_file *open,
		    bool closes_on_exec);

#endif
