/*
 * The files that a recorded program uses: which one each path leads to, and where each one ends.
 * The program runs ahead of its record, so a size is learnt from its calls, or once it has ended.
 */
#ifndef BRIO_RECORD_FILES_H
#define BRIO_RECORD_FILES_H

#include "lib/table.h"

/* The size that a file had at the first append to it. Until it is known, the least it can be. */
struct old_size {
	uint64_t bytes;
	bool is_known;
};

/* An offset, counted from an old size if there is one. */
struct position {
	struct old_size *from;
	uint64_t bytes;
};

/* Once it is deleted and closed, the next file to be made at its first path takes it over. */
struct recorded_file {
	struct path *home; /* the path that it is named after */
	struct recorded_file *next_spare;
	unsigned links, opens;
	struct position end;
	bool has_known_end; /* if not, and "end" is not from an old size, it is at least there */
	bool is_inside;	    /* under --under, at some time */
	bool has_io, is_written, is_mapped, is_library;

	/* For writing the trace. */
	const char *trace_name; /* NULL if it is left out */
	bool is_added, is_open;
	uint64_t extent, next_offset[DDIR_COUNT];
};

struct path {
	const char *text;
	struct recorded_file *file, *spares;
	bool is_absent, is_special;
	uint64_t seen_at, renamed_at; /* counts of renames */
};

struct files {
	struct pool *pool;
	const char *under; /* a real path with a slash at its end, or NULL */
	struct table paths;
	VEC(struct recorded_file *) all;
	VEC(struct path *) all_paths;
	uint64_t renames;
};

/* Paths are absolute, and hold no symbolic link. This gives NULL for what is no regular file. */
struct recorded_file *files_open(struct files *files, const char *text);
void file_drop_open(struct recorded_file *file);

void files_unlink(struct files *files, const char *text);
void files_link(struct files *files, const char *from, const char *to);
void files_rename(struct files *files, const char *from, const char *to, bool exchanges);
void files_make_special(struct files *files, const char *text);

void file_truncate(struct recorded_file *file, uint64_t bytes);
/* The file is at least this long. */
void file_reach(struct recorded_file *file, uint64_t bytes);
/* The program has been told the size. */
void file_learn_size(struct recorded_file *file, uint64_t bytes);
void file_forget_size(struct recorded_file *file);
/* Gives where these bytes went. */
struct position file_append(struct files *files, struct recorded_file *file, uint64_t bytes);

/* Once the program has ended, finds the old sizes from the sizes that the files have now. */
void files_settle(struct files *files);

/* Whether it belongs in the trace: it is inside, and is no library or system file that was only
 * read. */
bool file_is_wanted(const struct files *files, const struct recorded_file *file);

#endif
