/* Refuses writes to devices that are in use, and looks for what a write would destroy. */
#include "job/guard.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/reach.h"
#include "sys/usage.h"

struct device {
	const struct target_uses *uses;
	const char *use; /* NULL if it is idle */
	signature_list signatures;
};

struct guard {
	struct pool *pool;
	struct plan_set *set;
	VEC(struct device) devices;
	device_list *agreed; /* NULL if there is nobody to ask */
	struct error *err;
};

static int find_device(struct guard *guard, const struct plan_file *file, struct device **found)
{
	vec_for_each(device, &guard->devices) {
		*found = device;
		if (device->uses == file->uses)
			return 0;
	}
	*found = vec_push(guard->pool, &guard->devices);
	(*found)->uses = file->uses;
	(*found)->use = device_use(guard->pool, file->path, file->target.device);
#if HAVE_BLKID
	return device_signatures(guard->pool, file->path, &(*found)->signatures, guard->err);
#else
	return 0;
#endif
}

/* The first signature that the job can reach, or NULL. */
static const struct signature *endangered(const struct device *device, const struct plan *plan,
					  uint32_t index)
{
	const struct reach reach = plan_reach(plan, index);

	vec_for_each(signature, &device->signatures)
		if (signature->offset < reach.end &&
		    reach.start < signature->offset + signature->bytes)
			return signature;
	return NULL;
}

static const char *describe(struct pool *pool, const struct signature *signature)
{
	return pool_printf(pool, "the signature %s (%s) at offset %" PRIu64, signature->type,
			   signature->usage, signature->offset);
}

static int check_refusals(struct guard *guard, struct plan *plan, uint32_t index)
{
	const struct plan_file *file = &plan->files[index];
	const struct signature *signature;
	struct device *device;

	if (find_device(guard, file, &device))
		return -1;
	if (device->use && !plan->guard.allows_use)
		return fail(guard->err, EBUSY,
			    "refusing to write to %s: %s (allow_mounted_write=1 overrides this)",
			    file->path, device->use);
	if (plan->guard.signatures != SIGNATURES_NEVER)
		return 0;
	if (!HAVE_BLKID)
		return fail(
			guard->err, ENOTSUP,
			"overwrite_signature=never needs libblkid; install libblkid-dev and build again");
	signature = endangered(device, plan, index);
	return signature ? fail(guard->err, EPERM,
				"%s holds %s, and overwrite_signature=never protects it",
				file->path, describe(guard->pool, signature))
			 : 0;
}

bool guard_can_ask(void)
{
	return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

/* The whole line is taken, so that no part of it answers the next question. */
bool guard_person_agrees(const char *question)
{
	char *answer = NULL;
	size_t size = 0;
	bool agrees;

	fprintf(stderr, "brio: %s, which this run would destroy.\nProceed anyway? (y,N) ",
		question);
	agrees = getline(&answer, &size, stdin) > 0 && (*answer == 'y' || *answer == 'Y');
	free(answer);
	return agrees;
}

static int check_signatures(struct guard *guard, struct plan *plan, uint32_t index)
{
	const char *path = plan->files[index].path, *what;
	char *question;
	const struct signature *signature;
	struct device *device;

	if (find_device(guard, &plan->files[index], &device))
		return -1;
	signature = endangered(device, plan, index);
	/* Whoever allows writes to a device in use knows that it holds something. */
	if (!signature || device->use)
		return 0;
	what = describe(guard->pool, signature);
	question = pool_printf(guard->pool, "%s holds %s", path, what);
	if (plan->guard.signatures == SIGNATURES_ASK)
		text_list_add(guard->pool, &guard->set->questions, question);
	if (plan->guard.signatures == SIGNATURES_ASK && guard->agreed &&
	    device_list_add(guard->agreed, guard->pool, plan->files[index].target.device) &&
	    !guard_person_agrees(question))
		return fail(guard->err, ECANCELED, "%s was left alone", path);
	*vec_push(guard->pool, &plan->findings) = (struct finding){
		.id = "overwrote-signature",
		.message = pool_printf(guard->pool,
				       "%s held %s, in the range that this job writes. "
				       "Set overwrite_signature=never to refuse such a device.",
				       path, what),
		.evidence = { { "device", EVIDENCE_TEXT, .text = path },
			      { "type", EVIDENCE_TEXT, .text = signature->type },
			      { "usage", EVIDENCE_TEXT, .text = signature->usage },
			      { "offset", EVIDENCE_COUNT, .count = signature->offset } },
		.evidence_count = 4,
	};
	return 0;
}

static int check_all(struct guard *guard, int (*check)(struct guard *, struct plan *, uint32_t))
{
	vec_for_each(plan, &guard->set->plans) {
		if (!plan_writes(plan) || plan->layout.only ||
		    (plan->engine->flags & ENGINE_NO_FILES))
			continue;
		for (uint32_t i = 0; i < plan->workload.file_count; i++)
			if (plan->files[i].target.kind == TARGET_BLOCK_DEVICE &&
			    check(guard, plan, i))
				return fail_within(guard->err, "job %s: ", plan->name);
	}
	return 0;
}

/* Nobody is asked about one device only to hear that another is refused. */
int guard_plans(struct pool *pool, struct plan_set *set, device_list *agreed, struct error *err)
{
	struct guard guard = {
		.pool = pool, .set = set, .agreed = guard_can_ask() ? agreed : NULL, .err = err
	};

	if (check_all(&guard, check_refusals))
		return -1;
	return check_all(&guard, check_signatures);
}
