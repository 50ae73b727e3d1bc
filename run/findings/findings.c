/* Builds findings. */
#include "run/findings/findings.h"

#include <stdarg.h>

void finding_add(struct finder *finder, const char *id, const char *format, ...)
{
	char message[1024];
	va_list args;

	/* The copies that numjobs makes would all say the same. */
	finder->current = NULL;
	for (size_t i = finder->findings.count;
	     i-- && finder->findings.items[i].job == finder->plan->name;)
		if (finder->plan->clone && !strcmp(finder->findings.items[i].id, id))
			return;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	finder->current = vec_push(finder->pool, &finder->findings);
	*finder->current =
		(struct finding){ id, finder->plan->name, pool_strdup(finder->pool, message),
				  .evidence_count = 0 };
}

static void add_evidence(struct finder *finder, struct evidence evidence)
{
	struct finding *finding = finder->current;

	if (finding && finding->evidence_count < MOST_EVIDENCE)
		finding->evidence[finding->evidence_count++] = evidence;
}

void finding_count(struct finder *finder, const char *name, uint64_t count)
{
	add_evidence(finder, (struct evidence){ name, EVIDENCE_COUNT, .count = count });
}

void finding_ratio(struct finder *finder, const char *name, double ratio)
{
	add_evidence(finder, (struct evidence){ name, EVIDENCE_RATIO, .ratio = ratio });
}

void finding_text(struct finder *finder, const char *name, const char *text)
{
	add_evidence(finder, (struct evidence){ name, EVIDENCE_TEXT,
						.text = pool_strdup(finder->pool, text) });
}

void skip_check(struct finder *finder, const char *id, const char *reason)
{
	skipped_check_list *list = &finder->skipped_checks;

	for (size_t i = list->count; i-- && list->items[i].job == finder->plan->name;)
		if (!strcmp(list->items[i].id, id))
			return;
	*vec_push(finder->pool, list) = (struct skipped_check){ id, finder->plan->name, reason };
}

const char *size_in_words(struct pool *pool, uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB", "PiB" };
	unsigned power = (unsigned)min_u64(log2_floor(bytes | 1) / 10, ARRAY_SIZE(units) - 1);

	return pool_printf(pool, "%.4g %s", (double)bytes / (double)(UINT64_C(1) << 10 * power),
			   units[power]);
}
