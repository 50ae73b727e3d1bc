/* Holds the false alarms of a whole comparison to one rate, however many figures it judges. */
#include "report/runs/judge.h"
#include "stats/max_t.h"

/* Figures with the same numbers of runs, which are tested together. Most comparisons have one. */
struct family {
	struct design design;
	VEC(struct change *) changes;
};

typedef VEC(struct family) family_list;

static struct family *family_of(struct pool *pool, family_list *families,
				const struct change *change)
{
	const struct design design = { change->paired, change->base.count, change->new.count };

	vec_for_each(family, families)
		if (family->design.paired == design.paired &&
		    family->design.base_count == design.base_count &&
		    family->design.new_count == design.new_count)
			return family;
	*vec_push(pool, families) = (struct family){ .design = design };
	return &families->items[families->count - 1];
}

static size_t fewest_runs(bool paired, double odds)
{
	size_t runs = 1;

	while (arrangement_count((struct design){ paired, runs, runs }) < odds)
		runs++;
	return runs;
}

static void test_family(struct pool *pool, const struct family *family, double odds)
{
	struct change *const *changes = family->changes.items;
	const size_t count = family->changes.count;
	struct tested_figure *figures = pool_new(pool, struct tested_figure, count);

	for (size_t i = 0; i < count; i++)
		figures[i] = (struct tested_figure){ .base = changes[i]->base.values,
						     .new = changes[i]->new.values,
						     .rises = changes[i]->rule->fails_above };
	max_t_test(family->design, figures, count);
	for (size_t i = 0; i < count; i++)
		if (changes[i]->verdict == GATE_REGRESSION && figures[i].p_value * odds > 1)
			changes[i]->verdict = GATE_INCONCLUSIVE;
}

static void check_family(struct judge *j, const struct family *family, double odds)
{
	const bool is_small = arrangement_count(family->design) < odds ||
			      !family->changes.items[0]->shift.bounded;
	bool has_regressed = false, passes = true;

	vec_for_each(change, &family->changes) {
		has_regressed |= (*change)->verdict == GATE_REGRESSION;
		passes &= (*change)->verdict == GATE_PASS && (*change)->shift.bounded;
	}
	if (is_small && !passes)
		j->runs_needed = max_u64(j->runs_needed, fewest_runs(family->design.paired, odds));
	if (has_regressed && !(is_small && j->request->trusts_few_runs))
		test_family(j->pool, family, odds);
}

void check_significance(struct judge *j)
{
	family_list families = { 0 };

	if (j->is_partial || j->is_unlike)
		return;
	vec_for_each(change, &j->c->changes) {
		if (change->rule && change->rule->is_relative) {
			struct family *family = family_of(j->pool, &families, change);

			*vec_push(j->pool, &family->changes) = change;
		}
	}
	/* The families share the rate equally, by Bonferroni's inequality. */
	vec_for_each(family, &families)
		check_family(j, family, (double)families.count * FALSE_ALARM_ODDS);
}
