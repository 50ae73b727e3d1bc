/* Refuses changes to storage that is in use, and looks for what a write would destroy. */
#include "job/check/guard.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "job/check/ownership.h"
#include "job/io_extent.h"
#include "job/probe.h"
#include "sys/disks.h"
#include "sys/signatures.h"
#include "sys/usage.h"

/* A smaller file is not searched: mkfs and mkswap need more, and a job may have very many. */
#define SMALLEST_IMAGE_BYTES (36 * KIB)

/* What is known of one device or file, however many jobs use it. */
struct examination {
	const char *use; /* NULL if it is idle */
	bool is_searched;
	signature_list signatures;
};

struct guard {
	struct pool *pool;
	struct plan_set *set;
	enum signature_policy answer;
	struct table questions;
	struct error *err;
};

/* One job's change to one device or file. */
struct change {
	struct plan *plan;
	const char *path;
	const struct target *target;
	struct examination *known;
	struct io_extent overwritten; /* empty if it only adds to a file, or removes it */
	bool is_own;		      /* a file that brio made or named */
};

static void ask(struct guard *guard, char *question)
{
	if (table_add(&guard->questions, guard->pool, question))
		*vec_push(guard->pool, &guard->set->questions) = question;
}

static enum signature_policy policy_of(const struct guard *guard, const struct change *c)
{
	const enum signature_policy own = c->plan->guard.signatures;

	/* Whoever allows writes to storage in use knows that it holds something. */
	return own != SIGNATURES_ASK ? own : c->known->use ? SIGNATURES_ALWAYS : guard->answer;
}

#if HAVE_BLKID
/* Signatures lie within this much of either end, and a partition table claims all between. */
#define REMOTE_END_BYTES (5 * MIB)

/* libblkid needs a descriptor, so it gets a sparse file in memory with the target's two ends. */
static int search_remote(struct guard *guard, const struct change *c)
{
	const uint64_t size = c->target->bytes, bytes = min_u64(size, REMOTE_END_BYTES);
	const int fd = memfd_create("ends", MFD_CLOEXEC);
	const char *path = pool_printf(guard->pool, "/proc/self/fd/%d", fd);
	struct pool scratch = { 0 };
	char *data = pool_new(&scratch, char, bytes);
	struct target copy;
	int status = fd < 0 || ftruncate(fd, (off_t)size)
			     ? fail_errno(guard->err, errno, "no memory")
			     : 0;

	for (uint64_t end = 0; !status && end < 2; end++) {
		const struct region range = { end * (size - bytes), bytes };

		status = plan_peek(c->plan, c->path, data, range, guard->err);
		if (!status && pwrite(fd, data, bytes, (off_t)range.start) != (ssize_t)bytes)
			status = fail_errno(guard->err, errno, "no memory");
	}
	if (status)
		error_prepend(
			guard->err,
			"cannot look for signatures (overwrite_signature=always goes on without): ");
	else if (target_probe(path, &copy, guard->err) ||
		 signatures_find(guard->pool, path, &copy, &c->known->signatures, guard->err))
		status = -1;
	if (fd >= 0)
		close(fd);
	pool_free(&scratch);
	return status;
}

static int search(struct guard *guard, const struct change *c)
{
	if (c->known->is_searched)
		return 0;
	c->known->is_searched = true;
	if (!c->target->device || (c->plan->engine->flags & ENGINE_PASSTHROUGH))
		return search_remote(guard, c) && policy_of(guard, c) != SIGNATURES_ALWAYS ? -1 : 0;
	return signatures_find(guard->pool, c->path, c->target, &c->known->signatures, guard->err);
}
#else
/* Any device may then hold a file system. Most files are no images, so they pass. */
static int search(struct guard *guard, const struct change *c)
{
	if (policy_of(guard, c) == SIGNATURES_NEVER)
		return fail(
			guard->err, ENOTSUP,
			"overwrite_signature=never needs libblkid; install libblkid-dev and build again");
	if (policy_of(guard, c) == SIGNATURES_ASK && !c->target->inode)
		ask(guard,
		    pool_printf(guard->pool,
				"%s may hold a file system (this build has no libblkid to tell)",
				c->path));
	return 0;
}
#endif

static int check_signature(struct guard *guard, const struct change *c,
			   const struct signature *signature)
{
	struct pool *pool = guard->pool;
	const char *what = pool_printf(pool, "the signature %s (%s) at offset %" PRIu64 "%s%s",
				       signature->type, signature->usage, signature->offset,
				       signature->behind ? " of " : "",
				       signature->behind ? signature->behind : "");

	if (policy_of(guard, c) == SIGNATURES_NEVER)
		return fail(guard->err, EPERM,
			    "%s holds %s, and overwrite_signature=never protects it", c->path,
			    what);
	if (c->known->use)
		return 0;
	if (policy_of(guard, c) == SIGNATURES_ASK)
		ask(guard, pool_printf(pool, "%s holds %s", c->path, what));
	*vec_push(pool, &c->plan->findings) = (struct finding){
		.id = "overwrote-signature",
		.message = pool_printf(pool,
				       "%s held %s, and this job writes inside its area. "
				       "Set overwrite_signature=never to refuse such a target.",
				       c->path, what),
		.evidence = FACTS(pool, { "device", EVIDENCE_TEXT, .text = c->path },
				  { "type", EVIDENCE_TEXT, .text = signature->type },
				  { "usage", EVIDENCE_TEXT, .text = signature->usage },
				  { "offset", EVIDENCE_COUNT, .count = signature->offset }),
	};
	return 0;
}

static int check_change(struct guard *guard, const struct change *c)
{
	if (c->known->use && !c->plan->guard.allows_use)
		return fail(guard->err, EBUSY,
			    "refusing to write to %s: %s (allow_mounted_write=1 overrides this)",
			    c->path, c->known->use);
	if (c->overwritten.start >= min_u64(c->overwritten.end, c->target->bytes) ||
	    (c->target->inode && c->target->bytes < SMALLEST_IMAGE_BYTES) ||
	    (c->is_own && policy_of(guard, c) != SIGNATURES_NEVER))
		return 0;
	if (search(guard, c))
		return -1;
	vec_for_each(signature, &c->known->signatures)
		if (signature->start < c->overwritten.end && c->overwritten.start < signature->end)
			return check_signature(guard, c, signature);
	return 0;
}

/* A write of ftruncate cuts off all that lies beyond it. */
static struct io_extent overwritten_by(const struct plan *plan, uint32_t index)
{
	const unsigned flags = plan->engine->flags;
	struct io_extent extent = { 0 };

	if (!plan_writes(plan) || plan->layout.only || (flags & ENGINE_NO_FILES))
		return extent;
	extent = plan_io_extent(plan, index);
	extent.end = flags & ENGINE_NO_DATA ? NEVER : extent.end;
	return extent;
}

static int check_file(struct guard *guard, struct plan *plan, uint32_t index)
{
	const struct plan_file *file = &plan->files[index];
	struct target_uses *uses = file->uses;
	const char *path = file->path, *node = path, *folder;

	if ((!file->target.device && file->target.kind != TARGET_BLOCK_DEVICE) ||
	    !target_exists(&file->target) || !plan_changes(plan, index))
		return 0;
	/* Whatever an engine calls a device, the kernel is asked about it under its own name. */
	if (plan->engine->target && file->target.kind == TARGET_BLOCK_DEVICE &&
	    (folder = device_folder(guard->pool, file->target.device)))
		node = block_device_node(guard->pool, folder);
	if (!file->target.is_local && node)
		path = node;
	if (!uses->examination) {
		uses->examination = pool_new(guard->pool, struct examination, 1);
		uses->examination->use =
			file->target.other_users ? "another client has it open"
			: file->target.device ? storage_use(guard->set->usage, node, &file->target)
					      : NULL;
	}
	return check_change(guard, &(struct change){ plan, path, &file->target, uses->examination,
						     overwritten_by(plan, index),
						     uses->owner == OWNER_BRIO });
}

/* The file behind mem= is overwritten too. The copies of a job share it. */
static int check_buffer_file(struct guard *guard, struct plan *plan)
{
	const char *path = plan->memory.buffers.path;
	struct examination known = { 0 };
	struct target target;

	if (!path || plan->clone)
		return 0;
	if (target_probe(path, &target, guard->err))
		return -1;
	if (!target.inode)
		return 0;
	known.use = storage_use(guard->set->usage, path, &target);
	return check_change(guard,
			    &(struct change){ plan, path, &target, &known, { 0, NEVER }, false });
}

int guard_plans(struct pool *pool, struct plan_set *set, enum signature_policy answer,
		struct error *err)
{
	struct guard guard = { pool, set, answer, .err = err };

	ownership_find(set);
	vec_for_each(plan, &set->plans) {
		int status = check_buffer_file(&guard, plan);

		for (uint32_t i = 0; !status && i < plan->workload.file_count; i++)
			status = check_file(&guard, plan, i);
		probes_end();
		if (status)
			return fail_within(err, "job %s: ", plan->name);
	}
	return 0;
}
