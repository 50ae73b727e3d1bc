/* Gathers the runs of a study into results. */
#include "report/runs/noise.h"
#include "result/join.h"
#include "study/study.h"

static size_t place_count(const struct study *study)
{
	return study->variant_count / study->side_count;
}

/* In the order of the report: what ran before a swept section, the points, and what ran after. */
static const struct variant *sides_at(const struct study *study, size_t place)
{
	if (study->command->sweep.section && place <= study->point_count)
		place = place ? place - 1 : study->point_count;
	return &study->variants[place * study->side_count];
}

/* A comparison leaves out a pass in which only one of the two sides ran. */
static size_t passes_of(const struct study *study, const struct variant *sides)
{
	return min_u64(sides[0].runs.count, sides[study->side_count - 1].runs.count);
}

static struct result join(const struct study *study, const struct part *parts, size_t count)
{
	struct result result =
		study_is_sweep(study) ? result_join(study->pool, parts, count) : *parts->result;

	vec_for_each(axis, &study->command->sweep.axes)
		*vec_push(study->pool, &result.swept) = axis->items->row->name;
	result.swept_section = study->command->sweep.section;
	result.warnings = study->warnings;
	return result;
}

result_list study_passes(const struct study *study, size_t side)
{
	struct part *parts = pool_new(study->pool, struct part, place_count(study));
	result_list passes = { 0 };

	for (size_t pass = 0;; pass++) {
		size_t count = 0;

		for (size_t place = 0; place < place_count(study); place++) {
			const struct variant *sides = sides_at(study, place), *v = &sides[side];

			if (pass < passes_of(study, sides))
				parts[count++] = (struct part){ v->runs.items[pass], v->point };
		}
		if (!count)
			return passes;
		*vec_push(study->pool, &passes) = join(study, parts, count);
	}
}

struct result study_result(const struct study *study)
{
	struct part *parts = pool_new(study->pool, struct part, study->variant_count);
	result_list passes = study_passes(study, 0);
	struct result result;
	size_t count = 0;

	for (size_t place = 0; place < place_count(study); place++) {
		const struct variant *v = sides_at(study, place);

		if (v->runs.count)
			parts[count++] = (struct part){ result_median(v->runs.items, v->runs.count),
							v->point };
	}
	result = join(study, parts, count);
	result.signal = study->last.result.signal;
	for (size_t i = 0; study->variants->pass_count > 1 && i < passes.count; i++)
		*vec_push(study->pool, &result.repetitions) = passes.items[i];
	if (result.repetitions.count && !result_failure(&result))
		find_noisy_repetitions(study->pool, &result);
	return result;
}
