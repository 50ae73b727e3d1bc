/* Applies the tables of rules to a job, and builds the findings. */
#include "run/findings/findings.h"

#include <stdarg.h>

void apply_rules(struct finder *finder, const struct job_evidence *e)
{
	const struct finding_rule *tables[] = { storage_rules, workload_rules, timing_rules,
						verify_rules };
	const bool ended = e->at_rest && !e->plan->reporting.hidden;
	const bool observed = ended && e->observed.complete && e->result->busy_ns;
	const bool applies[] = {
		[ALWAYS] = true,
		[ENDED] = ended,
		[OBSERVED] = observed,
		[MOVED_DATA] = observed && !e->result->moves_no_data,
		[IN_BLOCKS] = observed && !e->result->moves_no_data && !e->plan->workload.tree,
		[AT_WORK] = observed && (!e->result->moves_no_data || e->plan->workload.tree),
		[VERIFIED] = e->at_rest && e->has_measured && plan_verifies(e->plan),
	};

	finder->job = e->plan->name;
	finder->is_clone = e->plan->clone;
	vec_for_each(finding, &e->plan->findings) {
		*vec_push(finder->pool, &finder->findings) = *finding;
		finder->findings.items[finder->findings.count - 1].job = finder->job;
	}
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct finding_rule *rule = tables[i]; (finder->id = rule->id); rule++)
			if (applies[rule->condition])
				rule->find(finder, e);
}

void finding_add(struct finder *finder, const char *format, ...)
{
	char message[1024];
	va_list args;

	/* The copies that numjobs makes would all say the same. */
	finder->current = NULL;
	for (size_t i = finder->findings.count;
	     i-- && finder->findings.items[i].job == finder->job;)
		if (finder->is_clone && !strcmp(finder->findings.items[i].id, finder->id))
			return;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	finder->current = vec_push(finder->pool, &finder->findings);
	*finder->current = (struct finding){ finder->id, finder->job,
					     .message = pool_strdup(finder->pool, message) };
}

void finding_evidence(struct finder *finder, struct evidence evidence)
{
	if (finder->current)
		*vec_push(finder->pool, &finder->current->evidence) = evidence;
}

void finding_count(struct finder *finder, const char *name, uint64_t count)
{
	finding_evidence(finder, (struct evidence){ name, EVIDENCE_COUNT, .count = count });
}

void finding_ratio(struct finder *finder, const char *name, double ratio)
{
	finding_evidence(finder, (struct evidence){ name, EVIDENCE_RATIO, .ratio = ratio });
}

void finding_text(struct finder *finder, const char *name, const char *text)
{
	finding_evidence(finder, (struct evidence){ name, EVIDENCE_TEXT,
						    .text = pool_strdup(finder->pool, text) });
}

void skip_check(struct finder *finder, const char *reason)
{
	skipped_check_list *list = &finder->skipped_checks;

	for (size_t i = list->count; i-- && list->items[i].job == finder->job;)
		if (!strcmp(list->items[i].id, finder->id))
			return;
	*vec_push(finder->pool, list) = (struct skipped_check){ finder->id, finder->job, reason };
}

const char *size_in_words(struct pool *pool, uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB", "PiB" };
	unsigned power = (unsigned)min_u64(log2_floor(bytes | 1) / 10, ARRAY_SIZE(units) - 1);

	return pool_printf(pool, "%.4g %s", (double)bytes / (double)(UINT64_C(1) << 10 * power),
			   units[power]);
}

const char *time_in_words(struct pool *pool, uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	return pool_printf(pool, value < 999.5 ? "%.3g %s" : "%.0f %s", value, units[unit]);
}
