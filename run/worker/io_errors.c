/* What happens when an I/O does not simply succeed: short transfers, retries and errors. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "run/worker/io_errors.h"
#include "run/worker/tree/calls.h"
#include "run/worker/zones.h"

void worker_fail(struct worker *w, const struct error *err)
{
	slot_fail(w->slot, err);
	worker_stop(w);
}

bool full_ends_job(struct worker *w, int code)
{
	if (!w->plan->file.until_full || (code != ENOSPC && code != EDQUOT))
		return false;
	/* Closing a file may meet it again, and reading back must then go on. */
	if (!w->full)
		worker_stop(w);
	w->full = true;
	return true;
}

static bool may_pass(const struct plan *plan, enum error_class kind, int code)
{
	const errno_list *listed = &plan->control.passed_errors[log2_floor(kind)];

	vec_for_each(passed, listed)
		if (*passed == code)
			return true;
	return !listed->count && (plan->tolerated_errors & kind) && (code == EIO || code == EILSEQ);
}

void worker_error(struct worker *w, enum error_class kind, const struct error *err)
{
	struct slot *slot = w->slot;

	if (!may_pass(w->plan, kind, err->code)) {
		worker_fail(w, err);
		return;
	}
	if (w->plan->control.dumps_errors)
		dprintf(STDERR_FILENO, "brio: job %s: %s\n", w->plan->name, err->text);
	if (!slot->total_errors++)
		slot->first_error = err->code;
	if (!slot->error.code)
		slot->error = *err;
}

/* Words for the error, or NULL. */
static const char *hint_for(const struct worker *w, int code)
{
	const struct plan *plan = w->plan;
	const char *hint =
		plan->engine->explain ? plan->engine->explain(plan->engine_config, code) : NULL;

	if (!hint && code == EINVAL && (plan->file.open_flags & O_DIRECT) &&
	    !(plan->engine->flags & ENGINE_PASSTHROUGH))
		return "direct=1 needs sizes and offsets aligned to the device's blocks";
	if (!hint && code == EPERM && plan->priority.per_command)
		return "the real-time class, which is cmdprio's default, needs root";
	return hint;
}

static void handle_failure(struct worker *w, const struct io_u *io_u)
{
	const struct op *op = &io_u->op;
	const char *path = w->plan->files[op->file].path;
	const enum error_class kind = op->kind == OP_READ ? ERRORS_READ : ERRORS_WRITE;
	const int code = (int)-io_u->result;
	const char *hint = hint_for(w, code);
	struct error err;

	if (io_was_cancelled(w, io_u))
		return;
	if (op->kind != OP_READ && full_ends_job(w, code)) {
		if (w->verifier && op->kind == OP_WRITE)
			w->slot->verify.written_bytes -= op->bytes + core_of(io_u)->done_bytes;
		return;
	}
	if (w->tree)
		tree_describe_failure(io_u, &err);
	else if (op_is(op->kind, OPS_SYNC))
		error_format_errno(&err, code, "%s: %s failed", path, op_name(op->kind));
	else if (op_is(op->kind, OPS_ZONE))
		error_format_errno(&err, code, "%s: %s at offset %" PRIu64 " failed", path,
				   op_name(op->kind), op->offset);
	else if (w->engine.flags & ENGINE_ON_PATHS)
		error_format_errno(&err, code, "%s: %s failed", path, w->engine.name);
	else if (!code && op->kind != OP_READ)
		error_format(&err, EIO, "%s: a %s at offset %" PRIu64 " moved no bytes", path,
			     ddir_name(op->kind), op->offset);
	else if (!code)
		error_format(&err, EIO,
			     "%s: the file ends at offset %" PRIu64 ", in the middle of a %s", path,
			     op->offset, ddir_name(op->kind));
	else
		error_format_errno(&err, code,
				   "%s: %s of %" PRIu64 " bytes at offset %" PRIu64 " failed%s%s%s",
				   path, ddir_name(op->kind), op->bytes, op->offset,
				   hint ? " (" : "", hint ? hint : "", hint ? ")" : "");
	error_add_cause(&err, io_u->cause);
	/* After a failed reset or finish, the zone is not as the source expects. */
	if (op_is(op->kind, OPS_ZONE)) {
		worker_fail(w, &err);
		return;
	}
	worker_error(w, kind, &err);
	if (!may_pass(w->plan, kind, err.code))
		return;
	if (op_is(op->kind, OPS_SYNC))
		w->slot->counters.sync_ios++;
	else
		w->slot->counters.failed_ios[op->kind]++;
	if (op->kind == OP_WRITE && w->plan->workload.zones && zones_recover(w->plan, io_u, &err))
		worker_fail(w, &err);
}

/* Moves the I/O's window forwards over what is done, or back again. */
static void shift(struct io_u *io_u, int64_t bytes)
{
	if (!bytes)
		return;
	io_u->buf = (char *)io_u->buf + bytes;
	io_u->op.offset += (uint64_t)bytes;
	io_u->op.bytes -= (uint64_t)bytes;
	core_of(io_u)->done_bytes += (uint64_t)bytes;
}

enum outcome io_settle(struct worker *w, struct io_u *io_u)
{
	bool succeeded;

	while (io_u->result == -EINTR ||
	       (io_u->result > 0 && (uint64_t)io_u->result < io_u->op.bytes)) {
		bool by_engine = w->engine.ops & OP_BIT(io_u->op.kind);

		if (io_u->result > 0) {
			w->slot->counters.ddir[io_u->op.kind].short_ios +=
				!core_of(io_u)->done_bytes;
			shift(io_u, io_u->result);
		}
		if (by_engine && w->policy.blocking)
			io_u->result = w->engine.execute(w->queue, io_u);
		else if (by_engine && w->engine.submit(w->queue, &io_u, 1) == 1)
			return IO_RESUBMITTED;
		else
			io_u->result = engine_target(w->plan->engine)->execute(NULL, io_u);
	}
	/* Where a write was acknowledged and the file has no bytes, verify is to say "lost". */
	if ((!io_u->result || io_u->result == -ENOENT ||
	     (io_u->result == -ENODATA && engine_is_remote(w->plan->engine))) &&
	    io_u->op.kind == OP_READ && w->verifier &&
	    (io_u->op.by_verify || w->plan->verify.checks_reads)) {
		if (io_u->result != -ENODATA)
			memset(io_u->buf, 0, io_u->op.bytes);
		io_u->result = (int64_t)io_u->op.bytes;
	}
	succeeded = io_u->result == (int64_t)io_u->op.bytes;
	if (!succeeded)
		handle_failure(w, io_u);
	io_u->cause = NULL;
	shift(io_u, -(int64_t)core_of(io_u)->done_bytes);
	return succeeded ? IO_COMPLETE : IO_FAILED;
}
