/* Chooses the subjects that get charts of time and of the distribution, and shares them out. */
#include "report/html/sections.h"
#include "report/html/subjects.h"

#define FEWEST_TIMELINE_POINTS 3

typedef VEC(struct family) family_list;

/* One family if they fit in a chart; otherwise reads, writes with their flushes, and the rest. */
static family_list families_of(struct pool *pool, const struct summary *summary)
{
	struct family by_direction[DIRECTION_COUNT] = {
		{ .name = "reads" }, { .name = "writes" }, { .name = "trims" }, { .name = "mixed" }
	};
	family_list families = { 0 };

	vec_for_each(subject, &summary->subjects) {
		unsigned direction =
			subject->direction == DIRECTION_SYNC ? DDIR_WRITE : subject->direction;
		struct family *family =
			&by_direction[summary->subjects.count > MOST_SERIES ? direction : 0];

		if (family->subjects.count < MOST_SERIES)
			*vec_push(pool, &family->subjects) = subject;
	}
	for (unsigned d = 0; d < DIRECTION_COUNT; d++) {
		if (by_direction[d].subjects.count)
			*vec_push(pool, &families) = by_direction[d];
	}
	if (families.count == 1)
		families.items[0].name = NULL;
	return families;
}

static void begin_charts(struct document *doc, const struct summary *summary, family_list families)
{
	size_t shown = 0;

	vec_for_each(family, &families)
		shown += family->subjects.count;
	put_left_out(doc, summary->subjects.count, shown,
		     pool_printf(doc->pool, "series; a chart holds the first %d", MOST_SERIES));
	fputs("<div class=\"columns\">\n", doc->out);
}

static void put_over_time(struct document *doc, const struct result *result,
			  const struct summary *summary, family_list families)
{
	size_t points = 0;

	for (size_t i = 0; i < result->job_count; i++)
		for (unsigned d = 0; d < RESULT_DDIRS; d++)
			points = max_u64(points, result->jobs[i].ddir[d].timeline.count);
	if (points < FEWEST_TIMELINE_POINTS) {
		put_note(doc,
			 points ? "The jobs were too short to chart over time."
				: "This result has no timelines, so nothing is charted over time.");
		return;
	}
	begin_section(doc, "Over time");
	if (summary->run_count > 1)
		put_note(doc, "Each job's median run.");
	begin_charts(doc, summary, families);
	vec_for_each(family, &families)
		put_time_charts(doc, result, family);
	fputs("</div>\n", doc->out);
	end_section(doc);
}

static void put_distributions(struct document *doc, const struct summary *summary,
			      family_list families)
{
	bool has_any = false;

	vec_for_each(family, &families) {
		vec_for_each(subject, &family->subjects)
			has_any |= has_distribution(*subject);
	}
	if (!has_any)
		return;
	begin_section(doc, "Latency distribution");
	put_note(
		doc,
		pool_printf(
			doc->pool,
			"%sCompletion latency, or total latency under lat_percentiles. A tail ends where too few samples are left.",
			summary->run_count > 1 ? "All runs together. " : ""));
	begin_charts(doc, summary, families);
	vec_for_each(family, &families)
		put_distribution_charts(doc, family);
	fputs("</div>\n", doc->out);
	end_section(doc);
}

void put_details(struct document *doc, const struct result *result, const struct summary *summary)
{
	family_list families = families_of(doc->pool, summary);

	if (!families.count)
		return;
	if (summary->swept.count && summary->subjects.count > MOST_SERIES) {
		put_note(doc, "A sweep of this size has no charts of single points.");
		return;
	}
	put_over_time(doc, result, summary, families);
	put_distributions(doc, summary, families);
}
