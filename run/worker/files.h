/* A worker's files. Each is opened when it is first needed, and closed after its last I/O. */
#ifndef BRIO_RUN_WORKER_FILES_H
#define BRIO_RUN_WORKER_FILES_H

#include "run/worker/loop.h"

struct worker_file {
	int fd;
	uint32_t users;	  /* the worker while it holds the file, and each I/O in flight */
	uint32_t held_at; /* its place in the list of held files */
	bool held;
	bool has_fd; /* never under ENGINE_NO_FILES */
	bool used;   /* in this pass */
};

void files_init(struct worker *w);
/* Returns false, with the job failed, if the file cannot be opened. */
bool file_hold(struct worker *w, uint32_t file);
/* It is closed when its last I/O is done. */
void file_release(struct worker *w, uint32_t file);
void file_close(struct worker *w, uint32_t file);
void file_invalidate(struct worker *w, uint32_t file);
/* Writes the file back and empties the cache of it, so that reads must go to the device. */
void file_evict(struct worker *w, uint32_t file);
/* An fsync that is not one of the measured operations. */
void file_flush(struct worker *w, uint32_t file);
/* The flushes that end a pass. */
void files_flush(struct worker *w);
void files_release_all(struct worker *w);
/* For unlink_each_loop: removes the files, unless the last pass is still being read back. */
void files_renew(struct worker *w);

#endif
