/* Verify, as a hook of the worker's loop. */
#ifndef BRIO_RUN_WORKER_VERIFY_VERIFIER_H
#define BRIO_RUN_WORKER_VERIFY_VERIFIER_H

#include <sys/queue.h>

#include "lib/minima.h"
#include "run/worker/verify/failed_writes.h"
#include "run/worker/verify/history.h"
#include "workload/last_writes.h"

/* One read on its way to a judgement. */
struct check {
	const struct block_format *format; /* NULL where a trim should have left zeros */
	struct expectation expected;
	uint32_t file;
	const char *data;
	uint64_t bytes;
	struct judgement judgement;
};

struct verified_file {
	uint32_t stream;
	bool may_be_cached;
	uint64_t last_write;
};

struct write_link {
	TAILQ_ENTRY(write_link) link;
	bool is_suspect;
};

/* An operation that verify makes, and the write that it is for. */
struct own_op {
	struct op op;
	uint64_t write_start, write_index;
	uint32_t stream;
};

struct read_back {
	struct writer *writer; /* whose writes are being read; NULL before the first */
	struct expectation expected;
	struct last_writes last;
	size_t next_found;
	uint64_t until;	      /* reading is due while the stream is below this index */
	size_t next_source;   /* in the history */
	uint64_t later_nonce; /* of a run that shows the state to be old; the check begins again */
	bool is_reading;
	uint64_t since_ns;
	struct own_op *in_flight; /* by io_u */
};

struct verifier {
	const struct verify_policy *policy;
	struct verify_counters *counters;
	struct verify_state *state; /* among the counters */
	struct verified_file *files;
	struct minima first_unflushed; /* by file: the index of a write, or NEVER */
	char *scratch;
	struct remnant *remnants; /* by io_u, under has_remnant */

	uint64_t writes_made; /* by the job's source */
	uint64_t writes_issued;
	uint64_t write_limit; /* the first write that failed; no later one counts as completed */
	uint64_t flush_limit; /* the first that a failed flush covered; no later one is durable */
	struct write_link *write_links;		   /* one for each io_u */
	TAILQ_HEAD(, write_link) writes_in_flight; /* oldest first */

	/* The worker's block of operations, if verify made it. A stop leaves some unissued. */
	struct own_op own_ops[SOURCE_BLOCK_IOS];
	unsigned own_op_count, own_ops_issued;

	struct history history;
	struct read_back read_back;
	struct reader *reader;	       /* NULL unless it only reads, and has sources */
	struct expectation by_address; /* for reads of which no write is known */
	uint64_t next_backlog;
	uint64_t loops_read_back;
	struct write_stream trimmed;
	uint64_t next_trim_backlog, trims_owed;
	bool pass_ended; /* and has not been read back yet */
	bool reads_rest; /* the job's own operations are over */

	/* A read job with verify_only makes one whole pass, if need be after its measured time. */
	bool owes_pass, finishes_pass;
	uint64_t reads_issued;

	struct failed_writes failed_writes;
	/* The io_us that have written since their prefilled buffers were last checked. */
	unsigned *suspects, suspect_count;
	VEC(uint64_t) damaged_places; /* in prefilled buffers */
	struct error first_failure;   /* it ends the job once this round of reads is over */
	unsigned dumps, vain_searches;
	bool *explained_sectors; /* for struct tear */

	struct offload *offload;
	struct checkpoint *checkpoint; /* NULL unless the state is being saved */
};

int verifier_create(struct worker *w, struct error *err);
/* After the measured time: the last flush, the state, and the job's error. */
void verifier_finish(struct worker *w);
void verifier_destroy(struct worker *w);

/* Fills the worker's block of operations: the job's own, or reads of what has been written. */
void verifier_refill(struct worker *w, unsigned max_ios);
void verifier_end_pass(struct worker *w);
void verifier_end_ramp(struct worker *w);
void verifier_end_measuring(struct worker *w);

/* Once the loop has stopped: whether anything is left to check, and the loop that does it. */
bool verifier_has_rest(const struct worker *w);
void verifier_read_rest(struct worker *w);

/* Before an operation is timed, and after it has completed. */
void verifier_prepare(struct worker *w, struct io_u *io_u);
void verifier_complete(struct worker *w, struct io_u *io_u, bool succeeded);

void read_back_init(struct worker *w);
bool read_back_is_due(const struct worker *w);
/* Adds the next reads to own_ops, if any are ready. Returns false when none is due. */
bool read_back_fill(struct worker *w);
/* The job's writes are from a later run than was thought. Returns false if the check goes on. */
bool read_back_restart(struct worker *w, uint64_t nonce);
void read_back_judge(struct worker *w, const struct io_u *io_u);

void reader_create(struct worker *w);
void reader_judge(struct worker *w, const struct io_u *io_u);
/* How many bytes from the start of the range the job's own reads have all met, or all missed. */
uint64_t reader_run(const struct reader *reader, uint32_t file, struct region range,
		    bool *was_read);

/* Whether the block of this write is one that is trimmed. */
bool trims_choose(const struct verifier *v, const struct op *op);
/* Adds trims to own_ops. Returns false when none is due. */
bool trims_fill(struct worker *w, bool catch_up);
/* For a read of a chosen block. Returns false if it is to be judged as a written one. */
bool trims_judge(struct worker *w, const struct io_u *io_u);

/* Judges a part of a read, now or in a thread. It should be of a write from write_start on. */
void judge_part(struct worker *w, const struct io_u *io_u, struct region part, uint64_t write_start,
		const struct block_format *format, const struct expectation *expected);
/* Acts on a judgement that has been made. */
void judge_conclude(struct worker *w, struct check *check);
/* Waits for the reads in flight and their judgements. */
void judge_drain(struct worker *w);
/* Ends the job if a block was bad. */
void judge_raise(struct worker *w);
/* Looks for damage in a buffer that should hold the pattern. */
void judge_buffer(struct worker *w, const struct io_u *io_u);

/* Judges again, and lets cells pass that are a mix of writes which may stand. */
void tears_judge(struct worker *w, struct check *check, bool searches);

int offload_create(struct worker *w, struct error *err);
/* Copies the data, so the io_u is free at once. */
void offload_submit(struct worker *w, const struct check *check);
/* Concludes the judgements that are ready, and waits until no more than "left" are out. */
void offload_collect(struct worker *w, unsigned left);
void offload_destroy(struct worker *w);

int checkpoint_start(struct worker *w, struct error *err);
/* All writes below this index have completed. */
uint64_t checkpoint_completed_writes(const struct worker *w);
/* The same, and none of them has failed. */
uint64_t checkpoint_sound_writes(const struct worker *w);
/* A flush of this file that began when "completed" writes were done has ended. */
void checkpoint_flushed(struct worker *w, uint32_t file, uint64_t completed, bool succeeded);
/* Passes on what the flushes so far prove. */
void checkpoint_update(struct worker *w);
/* Outside the measured time, so that the state covers every write. */
void checkpoint_flush_all(struct worker *w);
void checkpoint_finish(struct worker *w);

#endif
