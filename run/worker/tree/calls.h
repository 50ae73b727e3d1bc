/*
 * The loop's hook for file_ops: it gives each operation its paths and its data, and counts it by
 * its kind. The plan's one "file" is the tree's directory.
 */
#ifndef BRIO_RUN_WORKER_TREE_CALLS_H
#define BRIO_RUN_WORKER_TREE_CALLS_H

#include "integrity/file_content.h"
#include "run/worker/loop.h"
#include "workload/tree_source.h"

struct tree_call {
	struct file_call call;
	struct tree_path path, new_path;
	const struct payload_params *payload;
	uint64_t stamp;		    /* for the payload */
	struct content_check check; /* under verify; a write uses only its content */
	uint64_t expected_bytes; /* of the file that is read; NEVER if only its content can say */
	const struct op *busy_with; /* NULL unless it is in flight, in a job that must know */
};

struct tree_job {
	const struct tree *tree;
	struct population populations[POPULATIONS];
	VEC(uint64_t) doubled;	 /* the slots that the last scan found under both names */
	struct tree_call *calls; /* by io_u.index, of the queue and then of plain_io_us */
	bool may_conflict;	 /* two operations in flight could be on one entry, and change it */
	bool reads_to_end;	 /* a file may be longer than the tree says */
	struct tree_verifier *verifier; /* NULL without verify */
	struct file_access plain_access;
	struct io_u *plain_io_us; /* one, or as many as a batch takes */
};

void tree_job_create(struct worker *w);

/* Whether the operation must wait for one in flight. */
bool tree_conflicts(const struct worker *w, const struct op *op);
void tree_prepare_rest(struct worker *w, struct io_u *io_u);

static ALWAYS_INLINE void tree_prepare(struct worker *w, struct io_u *io_u)
{
	const struct tree_job *job = w->tree;
	struct tree_call *own = &job->calls[io_u->index];

	io_u->call = &own->call;
	own->call.path = tree_path_of(job->tree, entry_of(&io_u->op), &own->path);
	own->call.failed = NULL;
	if (io_u->op.file_op != FILE_STAT || job->may_conflict || job->verifier)
		tree_prepare_rest(w, io_u);
}

/* For all but the usual case, which is an operation that succeeded and that nothing else needs. */
void tree_settle(struct worker *w, const struct io_u *io_u, bool succeeded);

static ALWAYS_INLINE void tree_complete(struct worker *w, const struct io_u *io_u, bool succeeded)
{
	struct file_op_counters *counters = &w->slot->counters.file_ops[io_u->op.file_op];

	counters->count += succeeded;
	counters->bytes += succeeded ? io_u->op.bytes : 0;
	if (unlikely(!succeeded || w->tree->verifier || w->tree->may_conflict))
		tree_settle(w, io_u, succeeded);
}

static ALWAYS_INLINE void tree_account_time(struct worker *w, const struct io_u *io_u, uint64_t ns)
{
	latency_add(&w->slot->counters.file_ops[io_u->op.file_op].lat, ns);
	histogram_add(&w->slot->counters.file_op_histograms[io_u->op.file_op], ns);
}

/* "PATH: create: write failed", with the code. */
void tree_describe_failure(const struct io_u *io_u, struct error *err);

/* Makes an operation at once, unmeasured and buffered. Verify sees it as it does any other. */
int tree_call_plainly(struct worker *w, unsigned file_op, struct entry entry, struct error *err);
/* Its second half, for a plain io_u that has its result. */
int tree_end_plainly(struct worker *w, struct io_u *io_u, struct error *err);

static inline struct entry entry_in(const struct tree_job *job, unsigned population, uint64_t slot)
{
	return (struct entry){ tree_index_of(job->tree, slot),
			       population == POPULATION_FOLDERS
				       ? ENTRY_FOLDER
				       : population_is_renamed(&job->populations[population],
							       slot) };
}

#endif
