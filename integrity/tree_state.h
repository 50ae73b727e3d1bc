/* What a verifying job knows of each entry of its tree, and the file that keeps it for later jobs.
 */
#ifndef BRIO_INTEGRITY_TREE_STATE_H
#define BRIO_INTEGRITY_TREE_STATE_H

#include "lib/error.h"
#include "lib/pool.h"

#define TREE_STATE_VERSION 1

enum record_state {
	RECORD_ABSENT,
	RECORD_PRESENT,
	RECORD_RENAMED,
	RECORD_UNKNOWN, /* an operation on it failed, or nothing says what it holds */
};

struct entry_record {
	uint32_t state : 2;
	uint32_t writes : 28;			  /* creates and overwrites */
	uint32_t is_checked : 1, is_reported : 1; /* by this job; not saved */
	uint32_t appends;
};

typedef VEC(struct entry_record) record_list;

struct tree_state {
	uint64_t written_ms;	/* the time in its stamps */
	bool is_complete;	/* its job has ended; otherwise it has no records */
	record_list records[2]; /* of files and of folders, by slot */
};

/* Replaces the file in one step. */
int tree_state_save(const char *path, const struct tree_state *state, struct error *err);
/* Fails with ENOENT if there is none. */
int tree_state_load(struct pool *pool, const char *path, struct tree_state *state,
		    struct error *err);

#endif
