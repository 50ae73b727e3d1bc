/* What a path names, learnt without moving any of its data. */
#ifndef BRIO_SYS_TARGET_H
#define BRIO_SYS_TARGET_H

#include <limits.h>

#include "lib/error.h"
#include "lib/pool.h"
#include "lib/target.h"

/* Of a local path, without its alignment. A missing one is no error: its device is that of the
 * nearest folder above it. */
int target_probe(const char *path, struct target *target, struct error *err);

/* The identity of a block device as a target. */
uint64_t device_identity(dev_t device);

/* Its identity, for a table that also holds paths. */
const char *target_key(struct pool *pool, const struct target *target);

/* Whether a file at this path is, or would be made, among the device nodes in /dev. */
bool is_among_devices(const char *path, const struct target *target);

/* Whether it is /dev/null, /dev/zero or the like, where a write destroys nothing. */
bool holds_no_data(const char *path);

/* What the file system that has, or would have, this file can still take; 0 if it does not say. */
uint64_t free_bytes_for(const char *path);

/* Whether a report or a log at this path could not take one byte. */
bool has_no_room(const char *path);

/* Why a report or a log could not be written at this path, as an errno, or 0. */
int obstacle_to_writing(const char *path, const struct target *target);

/* The folder that a path is in, with its last slash. */
const char *folder_of(const char *path, char folder[PATH_MAX]);

/* Whether both lead to one name in one folder, even if no file has it yet. "b" may be NULL. */
bool paths_coincide(const char *a, const char *b);

/* Whether both lead to one regular file. */
bool is_same_file(const char *a, const char *b);

/* A path to the input of this name, in which "-" is standard input. */
const char *input_path(const char *name);

/* Creates the folders that lead to a path. */
int make_parent_folders(const char *path, struct error *err);

#endif
