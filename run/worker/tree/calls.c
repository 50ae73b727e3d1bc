/* Readies the operations on a tree for its engine. Their callbacks may run in other threads. */
#include "run/worker/tree/calls.h"

#include <fcntl.h>
#include <inttypes.h>

#include "run/worker/io_errors.h"
#include "run/worker/tree/verifier.h"

#define PLAIN_PIECE_BYTES MIB

static void keep_payload(struct file_call *call, char *buffer, uint64_t offset, uint64_t bytes)
{
	(void)call;
	(void)buffer;
	(void)offset;
	(void)bytes;
}

static void scramble_payload(struct file_call *call, char *buffer, uint64_t offset, uint64_t bytes)
{
	io_u_scramble(buffer, bytes, offset, ((struct tree_call *)call)->stamp);
}

static void refill_payload(struct file_call *call, char *buffer, uint64_t offset, uint64_t bytes)
{
	const struct tree_call *own = (struct tree_call *)call;

	filler_fill(&own->payload->filler, buffer, bytes, derive_seed(own->stamp, offset));
}

void tree_job_create(struct worker *w)
{
	static void (*const fillers[])(struct file_call *, char *, uint64_t, uint64_t) = {
		[PAYLOAD_UNCHANGED] = keep_payload,
		[PAYLOAD_SCRAMBLED] = scramble_payload,
		[PAYLOAD_REFILLED] = refill_payload,
	};
	const struct plan *plan = w->plan;
	const struct tree *tree = plan->workload.tree;
	const unsigned depth = plan->queue.depth;
	const unsigned plain_count =
		engine_target(plan->engine)->execute_all ? MOST_SIDE_BY_SIDE : 1;
	struct tree_job *job = w->tree = pool_new(&w->pool, struct tree_job, 1);
	const bool repeats =
		tree->order == TREE_DRAWN || plan->workload.endless || plan->workload.loops > 1;

	*job = (struct tree_job){
		.tree = tree,
		.calls = pool_new(&w->pool, struct tree_call, depth + plain_count),
		.may_conflict = depth > 1 && repeats && (tree->ops & ~FILE_OPS_READING),
		.plain_access = { min_u64(tree->sizes.max + 1, PLAIN_PIECE_BYTES),
				  .open_flags = 0 },
		.plain_io_us = pool_new(&w->pool, struct io_u, plain_count),
	};
	for (unsigned i = 0; i < plain_count; i++)
		job->plain_io_us[i] = (struct io_u){ .buf = pool_new(&w->pool, char,
								     job->plain_access.piece_bytes),
						     .index = depth + i };
	for (unsigned i = 0; i < depth + plain_count; i++)
		job->calls[i] = (struct tree_call){
			{ i < depth ? &plan->tree.access : &job->plain_access,
			  .needs_all = !plan->tree.verifies && !tree_is_real(tree),
			  .fill = i < depth ? fillers[plan->payload.change] : refill_payload,
			  .stop = &w->slot->stop },
			tree_path_new(tree, &w->pool),
			tree_path_new(tree, &w->pool),
			.payload = &plan->payload,
		};
	tree_source_attach(w->source, job->populations);
}

bool tree_conflicts(const struct worker *w, const struct op *op)
{
	for (unsigned i = 0; i < w->policy.depth && op->entry_kind != ENTRY_LEAF; i++) {
		const struct op *other = w->tree->calls[i].busy_with;

		if (other && other->offset == op->offset && other->entry_kind != ENTRY_LEAF &&
		    (op->kind == OP_WRITE || other->kind == OP_WRITE))
			return true;
	}
	return false;
}

void tree_prepare_rest(struct worker *w, struct io_u *io_u)
{
	const struct tree_job *job = w->tree;
	struct tree_call *own = &job->calls[io_u->index];
	const struct entry entry = entry_of(&io_u->op);

	own->call.reads_to_end = io_u->op.file_op == FILE_READ && job->reads_to_end;
	own->stamp = w->io_us.stamp += GOLDEN_STEP;
	if (io_u->op.file_op == FILE_RENAME)
		own->call.new_path = tree_path_of(
			job->tree,
			(struct entry){ entry.index,
					entry.kind == ENTRY_FILE ? ENTRY_RENAMED : ENTRY_FILE },
			&own->new_path);
	if (job->may_conflict)
		own->busy_with = &io_u->op;
	if (job->verifier)
		tree_verifier_prepare(w, own, &io_u->op);
}

/* The next job would take a part of a file for the whole. */
static void remove_partial_file(struct worker *w, const struct io_u *io_u)
{
	const char *failed = io_u->call->failed;
	struct error ignored;

	if (io_u->op.file_op == FILE_CREATE && failed && strcmp(failed, "open") != 0)
		tree_call_plainly(w, FILE_DELETE, entry_of(&io_u->op), &ignored);
}

void tree_settle(struct worker *w, const struct io_u *io_u, bool succeeded)
{
	struct tree_call *own = &w->tree->calls[io_u->index];

	own->busy_with = NULL;
	if (w->tree->verifier)
		tree_verifier_complete(w, own, &io_u->op, succeeded);
	if (succeeded || io_u->index >= w->tree->plain_io_us->index)
		return;
	w->slot->counters.file_ops[io_u->op.file_op].errors += !io_was_cancelled(w, io_u);
	remove_partial_file(w, io_u);
}

void tree_describe_failure(const struct io_u *io_u, struct error *err)
{
	const struct file_call *call = io_u->call;
	const char *op = file_op_name(io_u->op.file_op);
	const int code = (int)-io_u->result;

	if (code == ENODATA && io_u->op.file_op == FILE_READ && !call->failed)
		error_format(err, EIO,
			     "%s: the file is too short, at %" PRIu64
			     " bytes; file_ops=create makes the tree anew",
			     call->path, io_u->op.bytes);
	else if (!call->failed || !strcmp(call->failed, op))
		error_format_errno(err, code, "%s: %s failed", call->path, op);
	else
		error_format_errno(err, code, "%s: %s failed in %s()%s", call->path, op,
				   call->failed,
				   code == EINVAL && (call->access->open_flags & O_DIRECT)
					   ? " (direct=1 needs a file system that has direct I/O)"
					   : "");
}

int tree_call_plainly(struct worker *w, unsigned file_op, struct entry entry, struct error *err)
{
	struct io_u *io_u = w->tree->plain_io_us;

	io_u->op = tree_op(w->tree->tree, file_op, entry);
	tree_prepare(w, io_u);
	in_flight_add_op(w->slot->in_flight, &io_u->op);
	io_u->result = engine_without_queue(w->plan->engine)->execute(NULL, io_u);
	in_flight_remove_call(w->slot->in_flight);
	return tree_end_plainly(w, io_u, err);
}

int tree_end_plainly(struct worker *w, struct io_u *io_u, struct error *err)
{
	tree_settle(w, io_u, io_u->result >= 0);
	if (io_u->result >= 0)
		return 0;
	tree_describe_failure(io_u, err);
	error_add_cause(err, io_u->cause);
	io_u->cause = NULL;
	remove_partial_file(w, io_u);
	return -1;
}
