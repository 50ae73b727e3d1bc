/*
 * Verify: stamps a write, and judges a read.
 *
 * Every byte that a write carries follows from its id, and each sector names that id. So a block
 * is checked by making it again, and no history is stored: each of its sectors must hold the
 * write that is expected there, or one that may have followed it.
 */
#ifndef BRIO_VERIFY_H
#define BRIO_VERIFY_H

#include "integrity/format.h"
#include "lib/pattern.h"
#include "lib/verdict.h"

/* A cell holds at least this many bytes after its header. */
#define SMALLEST_CELL_PAYLOAD 8

/* Which writes repeat the bytes of others. */
struct repetition {
	uint64_t percent;
	uint64_t working_set; /* how many first writes they choose from; 0 for the one before */
	uint64_t write_bytes; /* the largest; the cells within that span differ */
	uint64_t is_global;   /* all jobs have the same working set */
};

/* How a job's blocks are made. */
struct block_format {
	const struct checksum *checksum; /* NULL for a bare pattern, with no header */
	uint64_t cell_bytes; /* every write covers whole cells; 0 if each write is one */
	uint64_t header_offset;
	enum content content;
	struct filler filler; /* unless the content is exact */
	struct repetition repetition;
	struct pattern pattern;	   /* if it is exact; empty for the dedupe of state version 1 */
	uint64_t pattern_interval; /* 0 if the pattern runs through the whole write */
	uint64_t pattern_reach;	   /* how far before a cell an unknown write may have begun */
};

/* How much is known about the write that should be there. */
enum knowledge {
	KNOWN_ADDRESS,	/* not which it is: any whole block that was meant for this place will do */
	KNOWN_WORKLOAD, /* the order of the writes; their run is the latest that is met */
	KNOWN_STATE,	/* the run too, from a state file; a later run may have followed it */
	KNOWN_RUN,	/* this run wrote it */
};

/* Of another job that writes the same range, to the job whose write is expected. */
enum relation {
	UNRELATED,
	WROTE_EARLIER,
	MAY_FOLLOW, /* it ran later, or at the same time */
};

/* The writes of one job to one file. Each host numbers its jobs from 0, so a number may not do. */
struct known_stream {
	uint32_t stream;
	uint16_t job;
	enum relation relation;
};

/* How the blocks of a read turned out to be cut and summed. */
struct cut {
	uint64_t cell_bytes;
	const struct checksum *checksum;
};

struct reading;

struct expectation {
	enum knowledge knowledge;
	struct write_id write;	  /* its offset is that of the read; its nonce 0 if unknown */
	uint64_t write_start;	  /* which lies before the read if that is a part of it */
	const uint8_t *relations; /* an enum relation by job number; NULL if there is none */
	const struct known_stream *known_streams; /* the exceptions to those */
	size_t known_stream_count;
	uint16_t first_job, last_job; /* of the stage that the writer was in */
	unsigned known_jobs;	      /* those that the checking command has */
	bool shared;		      /* others of those wrote the same range */
	bool is_past;		      /* an earlier command wrote it, so later ones may have too */
	bool any_stream;	      /* the writer's seed is unknown */
	bool ignore_nonce, ignore_index;
	struct cut cut; /* for the rest of a read that was judged in part; else zeros */

	/* NULL, or whether a cell that is not whole is a mix of writes that may all stand. */
	bool (*is_legal_tear)(void *context, const struct block_format *format,
			      const struct reading *reading);
	void *context;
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
	uint64_t random_bytes;	    /* good, and in cells that cell_is_random() */
	uint64_t later_nonce; /* of the latest run of these jobs after the expected one, or 0 */
	struct verify_failure failure; /* comes last, and is not set for a good read */
};

/*
 * Stamps the write that id names. A pattern is put into a buffer once: *filled_bytes says how
 * much of this one holds it, and whoever else changes the buffer must set that to 0.
 */
void verify_stamp(const struct block_format *format, const struct write_id *id, char *buffer,
		  uint64_t bytes, uint64_t *filled_bytes);

/* Whole cells of a write that begins at write_start, from the id's offset on. */
void verify_render(const struct block_format *format, const struct write_id *id,
		   uint64_t write_start, char *buffer, uint64_t bytes);

static inline bool verify_can_render(const struct block_format *format)
{
	return format->content != CONTENT_EXACT || format->pattern.length;
}

/* Makes sure that no byte can pass which a read has not moved. */
void verify_poison(char *buffer, uint64_t bytes);

/* A read that is still at the start of its buffer, and all of which was judged as random_bytes. */
struct remnant {
	uint64_t offset, bytes, cell_bytes;
};

/*
 * As verify_poison(), for a read at this offset. Random bytes from another offset can pass no more
 * than poison can, so of such a remnant only the heads and tags are overwritten.
 */
void verify_poison_over(const struct remnant *remnant, char *buffer, uint64_t offset,
			uint64_t bytes);

/* The scratch space is as large as the read. */
void verify_judge(const struct block_format *format, const struct expectation *expected,
		  const char *data, uint64_t bytes, char *scratch, struct judgement *judgement);

/* The first byte of a prefilled buffer that no longer holds its pattern, or NEVER. */
uint64_t verify_audit(const struct block_format *format, const char *buffer, uint64_t filled_bytes,
		      char *scratch);

#endif
