/* What follows when jobs that run at the same time use one file: for verify, and for removing it.
 */
#include <stdlib.h>

#include "job/common_cells.h"
#include "job/planner.h"

/* Twins are alike in all that decides their cells, and run beside the same jobs and each other. */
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
	const bool flags[] = { plan_has_writes(plan), plan_looks(plan), plan_maps(plan), v->enabled,
			       v->has_format,	      v->pretends,	v->stamps,	 v->replays,
			       v->state.shared };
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

static int relate_verifiers(struct pool *pool, struct plan_set *set, struct error *err)
{
	const struct twin *const twins = find_twins(pool, set), *const end =
									twins + set->plans.count;
	claim_list claims = { 0 };

	for (const struct twin *twin = twins; twin < end; twin++) {
		struct plan *plan = twin->plan;

		if (twin->model || (!plan->verify.enabled && !plan_has_writes(plan)))
			continue;
		for (uint32_t i = 0; i < plan->workload.file_count; i++)
			if (plan->files[i].uses->is_verified &&
			    plan->files[i].uses->list.count > 1 && plan->workload.regions[i].bytes)
				*vec_push(pool, &claims) =
					(struct claim){ plan, i, plan->workload.regions[i], 0 };
	}
	claims_sort(&claims);
	if (cells_make_common(pool, set, &claims, err))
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
