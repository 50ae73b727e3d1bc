/* Refuses writes to devices that are in use, and looks for what a write would destroy. */
#include "job/guard.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "sys/usage.h"

struct device {
	const struct target_uses *uses;
	const char *use; /* NULL if it is idle */
	signature_list signatures;
	bool agreed; /* a person has said yes */
};

struct guard {
	struct pool *pool;
	VEC(struct device) devices;
	bool asks;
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
	if (!(*found)->use)
		return device_signatures(guard->pool, file->path, &(*found)->signatures,
					 guard->err);
#endif
	return 0;
}

static bool person_agrees(const char *path, const char *what)
{
	char answer[16];

	fprintf(stderr, "brio: %s holds %s, which this run would destroy.\nProceed anyway? (y,N) ",
		path, what);
	return fgets(answer, sizeof(answer), stdin) && (*answer == 'y' || *answer == 'Y');
}

static int consider(struct guard *guard, struct plan *plan, const char *path, struct device *device,
		    const struct signature *signature)
{
	const char *what = pool_printf(guard->pool, "the signature %s (%s)", signature->type,
				       signature->usage);

	if (plan->guard.signatures == SIGNATURES_NEVER)
		return fail(guard->err, EPERM,
			    "%s holds %s, and overwrite_signature=never protects it", path, what);
	if (plan->guard.signatures == SIGNATURES_ASK && guard->asks && !device->agreed &&
	    !person_agrees(path, what))
		return fail(guard->err, ECANCELED, "%s was left alone", path);
	device->agreed = true;
	*vec_push(guard->pool, &plan->findings) = (struct finding){
		.id = "overwrote-signature",
		.message = pool_printf(guard->pool,
				       "%s held %s at offset %" PRIu64
				       ", in the range that this job writes. "
				       "Set overwrite_signature=never to refuse such a device.",
				       path, what, signature->offset),
		.evidence = { { "device", EVIDENCE_TEXT, .text = path },
			      { "type", EVIDENCE_TEXT, .text = signature->type },
			      { "usage", EVIDENCE_TEXT, .text = signature->usage },
			      { "offset", EVIDENCE_COUNT, .count = signature->offset } },
		.evidence_count = 4,
	};
	return 0;
}

static int check_use(struct guard *guard, struct plan *plan, uint32_t index)
{
	const struct plan_file *file = &plan->files[index];
	struct device *device;

	if (find_device(guard, file, &device))
		return -1;
	if (device->use && !plan->guard.allows_use)
		return fail(guard->err, EBUSY,
			    "refusing to write to %s: %s (allow_mounted_write=1 overrides this)",
			    file->path, device->use);
	if (!HAVE_BLKID && plan->guard.signatures == SIGNATURES_NEVER)
		return fail(
			guard->err, ENOTSUP,
			"overwrite_signature=never needs libblkid; install libblkid-dev and build again");
	return 0;
}

static int check_signatures(struct guard *guard, struct plan *plan, uint32_t index)
{
	const struct region *region = &plan->workload.regions[index];
	struct device *device;

	if (find_device(guard, &plan->files[index], &device))
		return -1;
	vec_for_each(signature, &device->signatures)
		if (signature->offset < region->start + region->bytes &&
		    region->start < signature->offset + signature->bytes)
			return consider(guard, plan, plan->files[index].path, device, signature);
	return 0;
}

static int check_all(struct guard *guard, struct plan_set *set,
		     int (*check)(struct guard *, struct plan *, uint32_t))
{
	vec_for_each(plan, &set->plans) {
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
int guard_plans(struct pool *pool, struct plan_set *set, bool may_ask, struct error *err)
{
	struct guard guard = { .pool = pool,
			       .asks = may_ask && isatty(STDIN_FILENO) && isatty(STDERR_FILENO),
			       .err = err };

	return check_all(&guard, set, check_use) || check_all(&guard, set, check_signatures) ? -1
											     : 0;
}
