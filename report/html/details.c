/* Chooses the subjects that get charts of time and of the distribution, and shares them out. */
#include "report/html/sections.h"
#include "report/html/subjects.h"
#include "report/runs/formats.h"

#define FEWEST_TIMELINE_POINTS 3
#define MOST_FAMILIES 6
/* Jobs whose sizes or rates differ by these factors get charts of their own. */
#define UNLIKE_SIZES 8
#define UNLIKE_RATES 30

typedef VEC(struct family) family_list;

static bool is_within(double a, double b, double factor)
{
	return a <= b * factor && b <= a * factor;
}

static bool are_alike(const struct subject *a, const struct subject *b)
{
	const double size = mean_block_bytes(a), other = mean_block_bytes(b);

	return (size >= LARGE_BLOCK_BYTES) == (other >= LARGE_BLOCK_BYTES) &&
	       is_within(size, other, UNLIKE_SIZES) &&
	       is_within(a->readings.items->ios_per_sec, b->readings.items->ios_per_sec,
			 UNLIKE_RATES);
}

static unsigned charted_direction(const struct subject *subject)
{
	return subject->direction == DIRECTION_SYNC ? DDIR_WRITE
						    : fio_direction(subject->direction);
}

/* A job's directions and syncs stay together, unless the directions are apart. */
static bool belongs(const struct family *family, const struct subject *subject, bool by_direction)
{
	const struct subject *first = family->subjects.items[0];

	if (by_direction && charted_direction(first) != charted_direction(subject))
		return false;
	vec_for_each(member, &family->subjects)
		if (!strcmp((*member)->label, subject->label))
			return true;
	return are_alike(first, subject);
}

static bool has_look(struct document *doc, const struct family *family, unsigned look)
{
	vec_for_each(member, &family->subjects)
		if (subject_look(doc, *member) == look)
			return true;
	return false;
}

/* NULL if the charts of its kind are full, or there are enough charts. */
static struct family *family_for(struct document *doc, family_list *families,
				 const struct subject *subject, bool by_direction)
{
	vec_for_each(family, families) {
		if (!belongs(family, subject, by_direction))
			continue;
		if (family->subjects.count == MOST_SERIES)
			return NULL;
		if (!has_look(doc, family, subject_look(doc, subject)))
			return family;
	}
	return families->count < MOST_FAMILIES ? vec_push(doc->pool, families) : NULL;
}

static const char *name_of(struct pool *pool, const struct family *family, bool by_direction)
{
	struct text_set jobs = { 0 };
	const char *names;

	vec_for_each(subject, &family->subjects)
		text_set_add(pool, &jobs, (*subject)->label);
	names = some_names(pool, jobs.list, 2);
	if (!by_direction)
		return names;
	return pool_printf(pool, "%s (%s)", names,
			   direction_name(charted_direction(family->subjects.items[0])));
}

/* Like jobs share charts. If one chart could not hold them all, each direction has its own. */
static family_list families_of(struct document *doc, const struct summary *summary)
{
	const bool by_direction = summary->subjects.count > MOST_SERIES;
	family_list families = { 0 };

	vec_for_each(subject, &summary->subjects) {
		struct family *family = family_for(doc, &families, subject, by_direction);

		if (family)
			*vec_push(doc->pool, &family->subjects) = subject;
	}
	for (size_t i = 0; families.count > 1 && i < families.count; i++)
		families.items[i].name = name_of(doc->pool, &families.items[i], by_direction);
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
	begin_section(doc, "Throughput and mean latency over time");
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
			"%sCompletion latency, or total latency under lat_percentiles; for a sync, the whole call. A tail ends where too few samples are left.",
			summary->run_count > 1 ? "All runs together. " : ""));
	begin_charts(doc, summary, families);
	vec_for_each(family, &families)
		put_distribution_charts(doc, family);
	fputs("</div>\n", doc->out);
	end_section(doc);
}

void put_details(struct document *doc, const struct result *result, const struct summary *summary)
{
	family_list families = families_of(doc, summary);

	if (!families.count)
		return;
	if (summary->swept.count && summary->subjects.count > MOST_SERIES) {
		put_note(doc, "A sweep of this size has no charts of single points.");
		return;
	}
	put_over_time(doc, result, summary, families);
	put_distributions(doc, summary, families);
}
