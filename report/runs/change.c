/* How a change and its verdict are told, in every format. */
#include <stdio.h>

#include "report/runs/comparison.h"

const char *gate_name(enum gate gate)
{
	static const char *const names[] = { "", "pass", "inconclusive", "regression" };

	return names[gate];
}

struct label figure_name(const struct change *change)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%s.%.32s",
		 direction_name(change->subject->direction), metric_name(change->metric).text);
	return label;
}

enum gate gate_outcome(const struct comparison *comparison, enum gate verdict)
{
	const enum gate asked = comparison->request.inconclusive_is;

	return verdict == GATE_INCONCLUSIVE && asked ? asked : verdict;
}

double detectable_ratio(const struct change *change)
{
	const bool rises =
		change->rule ? change->rule->fails_above : change->metric.kind > METRIC_BANDWIDTH;

	return rises ? change->shift.detectable : 1 / change->shift.detectable;
}

const char *shift_words(struct pool *pool, const struct shift *shift)
{
	if (!shift->bounded)
		return pool_strdup(pool, label_change(shift->ratio).text);
	return pool_printf(pool, "%s (%s to %s)", label_change(shift->ratio).text,
			   label_change(shift->low).text, label_change(shift->high).text);
}

const char *change_words(struct pool *pool, const struct change *change)
{
	const char *what =
		pool_printf(pool, "%s %s", change->subject->label, figure_name(change).text);

	if (!change->rule->is_relative)
		return pool_printf(pool, "%s is %s", what,
				   label_metric(change->metric.kind, change->new.median).text);
	return pool_printf(pool, "%s changed by %s", what, shift_words(pool, &change->shift));
}
