/* Questions about finished plans. */
#include "job/plan.h"

#include "workload/trace.h"
#include "workload/tree.h"

uint64_t plan_layout_bytes(const struct plan *plan, size_t *files)
{
	uint64_t bytes = 0;

	*files = 0;
	for (uint32_t i = 0; i < plan->workload.file_count; i++) {
		const struct plan_file *file = &plan->files[i];

		*files += file->needs_layout;
		bytes += file->needs_layout ? file->laid_out_bytes - planned_layout_start(file) : 0;
	}
	return bytes;
}

void plans_number_turns(struct pool *scratch, struct plan_set *set)
{
	struct plan *const plans = set->plans.items;
	unsigned *waiters = pool_new(scratch, unsigned, set->plans.count), taken = 0;

	for (size_t i = set->plans.count; i--;)
		if (!plans[i].clone && plans[i].control.waits)
			waiters[plans[i].control.waitee] += 1 + waiters[i];
	/* A job's last turn starts at its own, and grows as its waiters take theirs. */
	vec_for_each(plan, &set->plans) {
		struct control_policy *c = &plan->control;
		unsigned *last = c->waits ? &plans[c->waitee].control.last_turn : &taken;

		if (plan->clone)
			continue;
		c->last_turn = c->turn = *last + 1;
		*last += 1 + waiters[plan->index];
	}
	vec_for_each(plan, &set->plans) {
		plan->control.turn = (plan - plan->clone)->control.turn;
		plan->control.last_turn = (plan - plan->clone)->control.last_turn;
	}
}

bool plan_waits_for(const struct plan *plan, const struct plan *other)
{
	return plan->control.turn > other->control.turn &&
	       plan->control.turn <= other->control.last_turn;
}

const char *plan_op_name(const struct plan *plan, const struct op *op)
{
	return plan->workload.tree ? file_op_name(op->file_op) : op_name(op->kind);
}

const char *plan_op_path(const struct plan *plan, const struct op *op, struct pool *pool)
{
	return plan->workload.tree ? tree_path_text(plan->workload.tree, entry_of(op), pool)
				   : plan->files[op->file].path;
}

bool plan_moves_no_data(const struct plan *plan)
{
	const struct tree *tree = plan->workload.tree;

	return tree ? !(tree->ops & FILE_OPS_WITH_DATA) || (!tree->sizes.max && !tree_is_real(tree))
		    : plan->engine->flags & ENGINE_NO_DATA;
}

bool plan_writes_file(const struct plan *plan, uint32_t file)
{
	const struct trace *trace = plan->workload.trace;
	const struct extent *extents = trace ? trace->files.items[file]->extents : NULL;

	return plan_writes(plan) && !(plan->engine->flags & ENGINE_NO_FILES) &&
	       (!extents || extents[DDIR_WRITE].end || extents[DDIR_TRIM].end);
}

bool plan_changes(const struct plan *plan, uint32_t file)
{
	const struct plan_file *f = &plan->files[file];

	if (!engine_has_targets(plan->engine))
		return false;
	return (plan_writes_file(plan, file) && !plan->layout.only) ||
	       (target_is_regular(&f->target) && (layout_extends(f) || plan_removes_files(plan) ||
						  (plan->engine->flags & ENGINE_ALTERS)));
}
