/* What follows when jobs that run at the same time use one file: for verify, and for removing it.
 */
#include <stdlib.h>

#include "job/claims.h"
#include "job/planner.h"

static bool writes(const struct plan *plan)
{
	return workload_has(&plan->workload, DDIR_WRITE);
}

static bool looks(const struct plan *plan)
{
	return plan->verify.reads_back || plan->verify.checks_reads || plan->verify.replays;
}

static bool maps(const struct plan *plan)
{
	return plan->engine->flags & ENGINE_MAPS;
}

/*
 * Another job of the stage, or this one under another name, may write where this one looks. Each
 * of its writes must then cover whole cells of this job's, and make them in the same way.
 */
static int share_cells(const struct claim *claim, const struct claim *rival, bool *changed,
		       struct error *err)
{
	struct plan *plan = claim->plan;
	const struct plan *other = rival->plan;
	struct block_format *own = &plan->verify.format;
	const struct block_format *theirs = &other->verify.format;
	const uint64_t start = claim->range.start, other_start = rival->range.start;
	uint64_t cell_bytes;

	if (!plan->verify.enabled || !writes(other))
		return 0;
	plan->verify.state.shared = true;
	if (!plan->verify.has_format || plan->verify.pretends)
		return 0;
	/* No lock orders stores to a mapping, so two writes can mix within a sector. */
	if (other != plan && plan->verify.stamps && !other->verify.replays &&
	    (maps(plan) || maps(other)))
		return fail(
			err, EINVAL,
			"job %s cannot verify %s while job %s writes the same range, since writes by ioengine=mmap can mix with others; give them ranges of their own",
			plan->name, plan->files[claim->file].path, other->name);
	cell_bytes = gcd(gcd(own->cell_bytes, theirs->cell_bytes),
			 max_u64(start, other_start) - min_u64(start, other_start));
	if (other->verify.has_format && own->checksum == theirs->checksum &&
	    own->header_offset == theirs->header_offset &&
	    (!own->checksum || cell_bytes >= own->header_offset + HEADER_BYTES +
						     own->checksum->field_bytes +
						     SMALLEST_CELL_PAYLOAD)) {
		*changed |=
			cell_bytes != own->cell_bytes || theirs->pattern_reach > own->pattern_reach;
		own->cell_bytes = cell_bytes;
		own->pattern_reach = max_u64(own->pattern_reach, theirs->pattern_reach);
		return 0;
	}
	if (!looks(plan))
		return 0;
	return fail(
		err, EINVAL,
		"job %s cannot verify %s while job %s writes the same range with other verify options or alignment; give them the same, or ranges of their own",
		plan->name, plan->files[claim->file].path, other->name);
}

/* Twins are alike in all that share_cells() reads, and run beside the same jobs and each other. */
struct twin {
	struct plan *plan;
	struct traits {
		uint64_t stage, waitee, turn, file_count, flags;
		uint64_t checksum, header_offset, cell_bytes, pattern_reach;
	} traits;
	const struct plan *model; /* NULL for the first two, which stand for the rest */
};

static struct traits traits_of(const struct plan *plan)
{
	const struct verify_policy *v = &plan->verify;
	const struct control_policy *c = &plan->control;
	const bool flags[] = { writes(plan), looks(plan), maps(plan), v->enabled,     v->has_format,
			       v->pretends,  v->stamps,	  v->replays, v->state.shared };
	struct traits traits = {
		.stage = plan->stage,
		.waitee = c->waits ? c->waitee : NEVER,
		.turn = c->last_turn > c->turn ? c->turn : NEVER,
		.file_count = plan->workload.file_count,
		.checksum = v->format.checksum ? v->format.checksum->type : NEVER,
		.header_offset = v->format.header_offset,
		.cell_bytes = v->format.cell_bytes,
		.pattern_reach = v->format.pattern_reach,
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		traits.flags = traits.flags << 1 | flags[i];
	return traits;
}

/*
 * Whether a rival meets all the later ones that the claim does, and to the same effect. What they
 * do to its cells then reaches the claim through it. So overlapping copies are not taken in pairs.
 */
static bool stands_in_for(const struct claim *rival, const struct claim *claim)
{
	const struct region own = claim->range, theirs = rival->range;
	const struct traits a = traits_of(claim->plan), b = traits_of(rival->plan);

	return writes(rival->plan) && !memcmp(&a, &b, sizeof(a)) &&
	       theirs.start + theirs.bytes >= own.start + own.bytes &&
	       (!a.cell_bytes || (theirs.start - own.start) % a.cell_bytes == 0);
}

static int meet_rivals(const claim_list *claims, const struct claim *claim, bool *changed,
		       struct error *err)
{
	for (const struct claim *rival = claim;
	     (rival = claims_next_rival(claims, claim, rival));) {
		if (share_cells(claim, rival, changed, err) ||
		    share_cells(rival, claim, changed, err))
			return -1;
		if (stands_in_for(rival, claim))
			break;
		/* Two jobs that only read are nothing to each other. */
		if (!writes(claim->plan))
			rival += rival->readers_after;
	}
	return 0;
}

/*
 * A cell that shrinks for one neighbour must shrink for that job's other neighbours too. The sweeps
 * go each way in turn, so that this runs along a file in one of them.
 */
static int settle_cells(const claim_list *claims, struct error *err)
{
	for (bool changed = true, backwards = false; changed; backwards = !backwards) {
		changed = false;
		for (size_t i = 0; i < claims->count; i++)
			if (meet_rivals(claims,
					&claims->items[backwards ? claims->count - 1 - i : i],
					&changed, err))
				return -1;
	}
	return 0;
}

static int compare_likeness(const struct twin *a, const struct twin *b)
{
	const uint32_t file_count = a->plan->workload.file_count;
	int order = memcmp(&a->traits, &b->traits, sizeof(a->traits));

	for (uint32_t i = 0; !order && i < file_count; i++)
		order = memcmp(a->plan->files[i].uses->list.items,
			       b->plan->files[i].uses->list.items, sizeof(struct target_use));
	return order ? order
		     : memcmp(a->plan->workload.regions, b->plan->workload.regions,
			      file_count * sizeof(struct region));
}

static int compare_twins(const void *first, const void *second)
{
	const struct twin *a = first, *b = second;
	const int order = compare_likeness(a, b);

	return order ? order : (int)a->plan->index - (int)b->plan->index;
}

static struct twin *find_twins(struct pool *pool, const struct plan_set *set)
{
	struct twin *twins = pool_new(pool, struct twin, set->plans.count);

	vec_for_each(plan, &set->plans)
		twins[plan->index] = (struct twin){ plan, traits_of(plan), NULL };
	qsort(twins, set->plans.count, sizeof(*twins), compare_twins);
	for (size_t i = 2; i < set->plans.count; i++)
		if (!compare_likeness(&twins[i], &twins[i - 2]))
			twins[i].model = twins[i - 1].plan;
	return twins;
}

static int relate_verifiers(struct pool *pool, const struct plan_set *set, struct error *err)
{
	const struct twin *const twins = find_twins(pool, set), *const end =
									twins + set->plans.count;
	claim_list claims = { 0 };

	for (const struct twin *twin = twins; twin < end; twin++) {
		struct plan *plan = twin->plan;

		if (twin->model || (!plan->verify.enabled && !writes(plan)))
			continue;
		for (uint32_t i = 0; i < plan->workload.file_count; i++)
			if (plan->files[i].uses->is_verified && plan->files[i].uses->list.count > 1)
				*vec_push(pool, &claims) =
					(struct claim){ plan, i, plan->workload.regions[i], 0 };
	}
	claims_sort(&claims);
	for (size_t i = claims.count; i-- > 1;)
		if (!writes(claims.items[i].plan))
			claims.items[i - 1].readers_after = claims.items[i].readers_after + 1;
	if (settle_cells(&claims, err))
		return -1;
	for (const struct twin *twin = twins; twin < end; twin++) {
		struct verify_policy *v = &twin->plan->verify;

		if (!twin->model)
			continue;
		v->format.cell_bytes = twin->model->verify.format.cell_bytes;
		v->format.pattern_reach = twin->model->verify.format.pattern_reach;
		v->state.shared = twin->model->verify.state.shared;
	}
	return 0;
}

static bool reads_files(const struct plan *plan)
{
	return workload_has(&plan->workload, DDIR_READ) || plan->verify.enabled;
}

/* For claims in the order of their turns. */
static bool runs_beside(const struct claim *claim, const struct claim *earlier)
{
	return earlier && earlier->plan != claim->plan && claims_meet(claim, earlier) &&
	       !plan_waits_for(claim->plan, earlier->plan);
}

/* Of the claims so far, the one whose waiters end first: a later job that waits for it waits for
 * all. */
static const struct claim *least_waited_for(const struct claim *kept, const struct claim *claim)
{
	return kept && claims_meet(kept, claim) &&
			       kept->plan->control.last_turn < claim->plan->control.last_turn
		       ? kept
		       : claim;
}

static int check_renewals(struct pool *pool, const struct plan_set *set, struct error *err)
{
	const struct claim *reader = NULL, *renewer = NULL;
	claim_list claims = { 0 };

	vec_for_each(plan, &set->plans)
		for (uint32_t i = 0; i < plan->workload.file_count; i++)
			if (plan->files[i].uses->is_renewed && plan->files[i].uses->list.count > 1)
				*vec_push(pool, &claims) =
					(struct claim){ .plan = plan, .file = i };
	claims_sort(&claims);
	vec_for_each(claim, &claims) {
		const struct plan *plan = claim->plan;

		if ((plan->file.renews && runs_beside(claim, reader)) ||
		    (reads_files(plan) && runs_beside(claim, renewer)))
			return fail(
				err, EINVAL,
				"job %s: unlink_each_loop would remove %s while another job reads it; give each job its own files",
				plan->name, plan->files[claim->file].path);
		reader = reads_files(plan) ? least_waited_for(reader, claim) : reader;
		renewer = plan->file.renews ? least_waited_for(renewer, claim) : renewer;
	}
	return 0;
}

/* A verify state names the jobs of its stage. */
static void note_stages(const struct plan_set *set)
{
	const struct plan *const end = set->plans.items + set->plans.count;
	const struct plan *first = set->plans.items, *last = first;

	vec_for_each(plan, &set->plans) {
		first = plan->stage == first->stage ? first : plan;
		while (last + 1 < end && last[1].stage <= plan->stage)
			last++;
		if (plan->verify.knowledge == KNOWN_STATE)
			continue;
		plan->verify.state.first_job = first->index;
		plan->verify.state.last_job = last->index;
	}
}

int plans_relate(struct plan_set *set, struct error *err)
{
	struct pool scratch = { 0 };
	int status;

	note_stages(set);
	plans_number_turns(&scratch, set);
	status = check_renewals(&scratch, set, err) ? -1 : relate_verifiers(&scratch, set, err);
	pool_free(&scratch);
	return status;
}
