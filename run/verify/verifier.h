/*
 * Verify, as a stage of the worker's loop. Its parts:
 *
 *   verifier.c       stamps writes, and reads them back from a second source that trails the first
 *   judging.c        judges what was read, and records the failures
 *   overlaps.c       finds the I/O in flight that an operation must wait for
 *   failed_writes.c  remembers the places that a failed write has left unknown
 *   trims.c          trims a share of the writes, and expects zeros there
 *   offload.c        threads that take the judging off the worker (verify_async)
 *   checkpoint.c     which writes have been flushed, and the state file that says so
 */
#ifndef BRIO_RUN_VERIFY_VERIFIER_H
#define BRIO_RUN_VERIFY_VERIFIER_H

#include <pthread.h>
#include <sys/queue.h>

#include "job/plan.h"
#include "lib/minima.h"
#include "run/verify/failed_writes.h"
#include "run/verify/overlaps.h"
#include "workload/source.h"

struct worker;

/* One read on its way to a judgement. */
struct check {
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

struct checkpoint {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct verify_state state; /* under the lock */
	bool pending, resting, closing;
	bool running;
	uint64_t limit; /* after a write or a flush has failed, nothing from here on is certain */
};

/* A source that replays the job's own, some way behind it. */
struct trail {
	struct source source;
	uint64_t writes;
};

struct write_link {
	TAILQ_ENTRY(write_link) link;
	bool is_suspect;
};

struct verifier {
	const struct verify_policy *policy;
	struct verified_file *files;
	struct minima first_unflushed; /* by file: the index of a write, or NEVER */
	char *scratch;

	uint64_t writes_made; /* by the job's source */
	uint64_t writes_issued;
	struct write_link *write_links;		   /* one for each io_u */
	TAILQ_HEAD(, write_link) writes_in_flight; /* oldest first */

	uint64_t checks_issued;
	uint64_t trail_until; /* reading back is under way while the trail is below this */
	uint64_t next_backlog;
	uint64_t ramp_ios;
	struct trail trail, trim_trail;
	uint64_t next_trim_backlog, trims_owed;
	bool reading_back;
	bool pass_ended; /* and has not been read back yet */
	uint64_t read_back_since_ns;

	struct failed_writes failed_writes;
	/* The io_us whose prefilled buffers have been written out since a bad block had them
	 * checked. */
	unsigned *suspects, suspect_count;
	VEC(uint64_t) damaged_places; /* in prefilled buffers */
	uint64_t nonce;
	struct verify_failure first_sequenced; /* the first good block, in case it proves stale */
	struct error first_failure; /* it ends the job once this round of reads is over */
	unsigned dumps;

	struct offload *offload;
	struct checkpoint checkpoint;
};

int verifier_create(struct worker *w, struct error *err);
/* After the measured time: the last flush, the state, and the job's error. */
void verifier_finish(struct worker *w);
void verifier_destroy(struct worker *w);

/* Fills the worker's block of operations: the job's own, or reads of what it has written. */
void verifier_refill(struct worker *w, unsigned max_ios);
void verifier_end_pass(struct worker *w);
void verifier_end_ramp(struct worker *w);

/* Before an operation is timed, and after it has completed. */
void verifier_prepare(struct worker *w, struct io_u *io_u);
void verifier_complete(struct worker *w, struct io_u *io_u, bool succeeded);

/* Waits until nothing in flight overlaps the operation, where one of the two writes. */
void verifier_await_overlaps(struct worker *w, const struct op *op);

/* Puts the trail's next operations in the worker's block. Returns false if it has no more. */
bool trail_fill(struct worker *w, struct trail *trail, uint64_t max_writes);

/* Whether the block of this write is one that is trimmed. */
bool trims_choose(const struct verifier *v, const struct op *op);
/* Fills the worker's block with trims, if any are due. */
bool trims_fill(struct worker *w, bool catch_up);
/* For a read of a chosen block. Returns false if it is to be judged as a written one. */
bool trims_judge(struct worker *w, const struct io_u *io_u);

void judge_read(struct worker *w, const struct io_u *io_u);
/* Acts on a judgement that has been made. */
void judge_conclude(struct worker *w, struct check *check);
/* Looks for damage in a buffer that should hold the pattern. */
void judge_buffer(struct worker *w, const struct io_u *io_u);

int offload_create(struct worker *w, uint64_t buffer_bytes, struct error *err);
/* Copies the data, so the io_u is free at once. */
void offload_submit(struct worker *w, const struct check *check);
void offload_drain(struct worker *w);
void offload_destroy(struct worker *w);

int checkpoint_start(struct worker *w, struct error *err);
/* All writes below this index have completed. */
uint64_t checkpoint_completed_writes(const struct worker *w);
/* A flush of this file that began when "completed" writes were done has ended. */
void checkpoint_flushed(struct worker *w, uint32_t file, uint64_t completed, bool succeeded);
/* Passes on what the flushes so far prove. */
void checkpoint_update(struct worker *w);
void checkpoint_finish(struct worker *w);

#endif
