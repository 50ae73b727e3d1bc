/*
 * Verify: stamps a write, and judges a read.
 *
 * Every byte that a write carries follows from its id, and each sector names that id. So a block
 * is checked by making it again, and no history is stored: when write N is read back, each of its
 * sectors must hold write N or a later one, whose tag proves that it was meant for this place.
 */
#ifndef BRIO_VERIFY_H
#define BRIO_VERIFY_H

#include "integrity/format.h"
#include "lib/filler.h"
#include "lib/verdict.h"

/* How a job's blocks are made. */
struct block_format {
	const struct checksum *checksum; /* NULL for a bare pattern, with no header */
	uint64_t cell_bytes; /* every write covers whole cells; 0 if each write is one */
	uint64_t header_offset;
	enum content content;
	struct filler filler;	   /* unless the content is exact */
	struct pattern pattern;	   /* if it is; empty when the caller supplies the bytes */
	uint64_t pattern_interval; /* 0 if the pattern runs through the whole write */
	uint64_t pattern_reach;	   /* how far before a cell an overlapping write may have begun */
};

/* How much is known about the write that should be there. */
enum knowledge {
	KNOWN_ADDRESS,	/* nothing: any whole block that was meant for this place will do */
	KNOWN_WORKLOAD, /* the order of the writes, but not which run made them */
	KNOWN_STATE,	/* the run too, from a state file; a later run may have followed it */
	KNOWN_RUN,	/* this run wrote it */
};

/* How the blocks of a read turned out to be cut and summed. */
struct cut {
	uint64_t cell_bytes;
	const struct checksum *checksum;
};

struct expectation {
	enum knowledge knowledge;
	struct write_id write;	      /* its offset is that of the read */
	uint16_t first_job, last_job; /* of the stage that the writer was in */
	bool shared;		      /* other jobs wrote the same range, in no known order */
	bool may_be_torn;	      /* a later write may have been cut short */
	bool ignore_nonce, ignore_index;
	bool wants_this_run; /* under KNOWN_ADDRESS: the nonce at least must fit */
	struct cut cut;	     /* for the rest of a read that was judged in part; else zeros */
};

enum judgement_kind {
	JUDGED_GOOD,
	JUDGED_BAD,
	JUDGED_UNREADABLE, /* whole, perhaps, but not in a form that this job can check */
};

struct judgement {
	enum judgement_kind kind;
	uint64_t judged_bytes; /* with no write known, judging stops after a bad cell */
	struct cut cut;
	uint64_t unsequenced_bytes; /* good, but from a write that cannot be put in order */
	uint64_t undigested_bytes;  /* under a digest that only fio computes */
	uint64_t oldest_nonce, newest_nonce; /* of the good cells that are this workload's */
	struct verify_failure failure;
};

/*
 * Stamps the write that id names. A pattern is put into a buffer once: *filled_bytes says how
 * much of this one holds it, and whoever else changes the buffer must set that to 0.
 */
void verify_stamp(const struct block_format *format, const struct write_id *id, char *buffer,
		  uint64_t bytes, uint64_t *filled_bytes);

/* Makes sure that a read which moves nothing cannot pass. */
void verify_poison(char *buffer, uint64_t bytes);

/* The scratch space is as large as the read. */
void verify_judge(const struct block_format *format, const struct expectation *expected,
		  const char *data, uint64_t bytes, char *scratch, struct judgement *judgement);

/* The first byte of a prefilled buffer that no longer holds its pattern, or NEVER. */
uint64_t verify_audit(const struct block_format *format, const char *buffer, uint64_t filled_bytes,
		      char *scratch);

#endif
