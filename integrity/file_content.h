/*
 * The bytes of a tree's file under verify. Each sector begins with its address and a stamp, and the
 * rest follows from those two, so a file of any size, in pieces of any size, is compared byte by
 * byte. doc/verify-formats.md has the format.
 */
#ifndef BRIO_INTEGRITY_FILE_CONTENT_H
#define BRIO_INTEGRITY_FILE_CONTENT_H

#include "lib/verdict.h"

/* A stamp is the time at which the tree was first written, and then a count of the file's writes.
 */
#define STAMP_COUNT_BITS 20

struct file_content {
	uint64_t tree_id;
	uint32_t index;
	uint64_t stamp;
	uint64_t base_bytes; /* what follows was appended, and has a count of 0 */
};

static inline uint64_t stamp_of(uint64_t written_ms, uint32_t writes)
{
	return written_ms << STAMP_COUNT_BITS | (writes & ((1U << STAMP_COUNT_BITS) - 1));
}

void file_content_fill(const struct file_content *content, char *buffer, uint64_t offset,
		       uint64_t bytes);

/* Of one file, as its pieces arrive in order. It starts zeroed but for the first two fields. */
struct content_check {
	struct file_content content;
	bool learns_stamp; /* from the first sector */
	uint64_t good_bytes;
	struct verify_failure
		failure; /* one range for all that is bad; of no blocks if nothing is */
};

void content_check_add(struct content_check *check, const char *data, uint64_t offset,
		       uint64_t bytes);
/* Judges the file's size too. With an expected size of NEVER, any number of appends may stand. */
void content_check_end(struct content_check *check, uint64_t found_bytes, uint64_t expected_bytes);

#endif
