/* Reads, writes and trims of blocks, each of which is an object or a range of one. */
#ifndef BRIO_ENGINES_HTTP_BLOCKS_H
#define BRIO_ENGINES_HTTP_BLOCKS_H

#include "engines/http/queue.h"

/* A handle only stands for a path: neither call makes a request. */
int blocks_open(const void *config, const char *path, const struct open_request *request,
		struct error *err);
int blocks_close(int handle);

/* Turns the encoded path of a target into that of one of its blocks. */
void block_name(struct buffer *path, uint64_t offset, uint64_t bytes);

void block_start(struct operation *operation);
/* The same, but a read of any other size than a block's gets the bytes that lie in one block. */
void block_start_any(struct operation *operation);

#endif
