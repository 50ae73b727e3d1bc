/*
 * Joins the results of single jobs. Latencies merge by histogram, and rates are taken over the
 * time in which any of the jobs ran, so jobs that take turns do not add up as if they overlapped.
 */
#include "result/merge.h"

#include <math.h>
#include <stdlib.h>

#include "result/fields.h"
#include "result/timeline.h"

struct span {
	uint64_t start_ns, end_ns;
};

static int by_start(const void *a, const void *b)
{
	const struct span *x = a, *y = b;

	return (x->start_ns > y->start_ns) - (x->start_ns < y->start_ns);
}

/* A direction may fill only a part of its job's time; that part is kept in proportion. */
static uint64_t joint_runtime_ns(struct pool *pool, const struct member *members, size_t count,
				 unsigned ddir)
{
	struct span *spans = pool_new(pool, struct span, count);
	uint64_t covered = 0, reached = 0, longest_job = 0, longest_ddir = 0;
	size_t used = 0;

	for (const struct member *m = members; m < members + count; m++) {
		if (!m->result.ddir[ddir].runtime_ns)
			continue;
		spans[used++] = (struct span){ m->result.start_ns, m->result.end_ns };
		longest_job = max_u64(longest_job, m->result.end_ns - m->result.start_ns);
		longest_ddir = max_u64(longest_ddir, m->result.ddir[ddir].runtime_ns);
	}
	qsort(spans, used, sizeof(*spans), by_start);
	for (size_t i = 0; i < used; i++) {
		covered += sub_saturating(spans[i].end_ns, max_u64(spans[i].start_ns, reached));
		reached = max_u64(reached, spans[i].end_ns);
	}
	if (!longest_job)
		return 0;
	/* A host may claim more time for a direction than for its job. */
	return min_u64(mul_div(covered, longest_ddir, longest_job), max_u64(covered, longest_ddir));
}

struct merging {
	struct pool *pool;
	bool is_first;
	double weight; /* the share of the joint time that the part covers */
	const char *point, *host;
};

/* NOLINTBEGIN(misc-no-recursion): the tables limit the depth */
static void add_fields(struct merging m, const struct field *table, void *into, const void *from);

static void add_latency(struct pool *pool, struct latency_result *into,
			const struct latency_result *from)
{
	latency_merge(&into->sums, &from->sums);
	if (!from->histogram)
		return;
	if (!into->histogram)
		into->histogram = pool_new(pool, struct histogram, 1);
	histogram_merge((struct histogram *)into->histogram, from->histogram);
}

/* The first job decides whether priorities hold lat or clat. A job that has the other adds none. */
static void add_priorities(struct merging m, const struct field *table, struct ddir_result *into,
			   const struct ddir_result *from)
{
	if (!into->priorities.count)
		into->priorities_of_lat = from->priorities_of_lat;
	if (into->priorities_of_lat != from->priorities_of_lat)
		return;
	vec_for_each(priority, &from->priorities) {
		struct priority_result *same = NULL;

		vec_for_each(known, &into->priorities)
			if (known->ioprio == priority->ioprio)
				same = known;
		add_fields(m, table, same ? same : vec_push(m.pool, &into->priorities), priority);
	}
}

static void add_direction(struct pool *pool, struct ddir_result *into,
			  const struct ddir_result *from)
{
	merge_fields(pool, direction_fields, into, from,
		     into->runtime_ns ? (double)from->runtime_ns / (double)into->runtime_ns : 0);
}

void facts_add_count(struct pool *pool, struct facts *facts, const char *name, uint64_t count)
{
	size_t at = 0;

	while (at < facts->count && strcmp(facts->items[at].name, name) < 0)
		at++;
	if (at == facts->count || strcmp(facts->items[at].name, name) != 0) {
		(void)vec_push(pool, facts);
		memmove(facts->items + at + 1, facts->items + at,
			(facts->count - 1 - at) * sizeof(*facts->items));
		facts->items[at] = (struct evidence){ name, EVIDENCE_COUNT, .count = 0 };
	}
	facts->items[at].count = add_saturating(facts->items[at].count, count);
}

static void add_counts(struct pool *pool, struct facts *into, const struct facts *from)
{
	vec_for_each(fact, from)
		if (fact->kind == EVIDENCE_COUNT)
			facts_add_count(pool, into, fact->name, fact->count);
}

static void add_item(struct merging m, const struct field *field, void *into, const void *from)
{
	const enum merge_rule rule = field->merge;

	if (rule == MERGE_SUM)
		field_store(field, into, field_load(field, into) + field_load(field, from));
	else if (rule == MERGE_SUM_BY_NAME)
		add_counts(m.pool, into, from);
	else if (rule == MERGE_UNION)
		field_store(field, into, field_load(field, into) | field_load(field, from));
	else if (rule == MERGE_WEIGHTED_SUM)
		*(double *)into += *(const double *)from * m.weight;
	else if (rule == MERGE_WEIGHTED_DEVIATION)
		*(double *)into = hypot(*(double *)into, *(const double *)from * m.weight);
	else if ((rule == MERGE_JOB || rule == MERGE_JOB_ON_HOST) && m.point)
		*(char **)into = pool_printf(m.pool, "%s (%s)", *(char *const *)from, m.point);
	else if (rule == MERGE_JOB_ON_HOST && m.host)
		*(char **)into = pool_printf(m.pool, "%s on %s", *(char *const *)from, m.host);
	else if (rule == MERGE_HOST && m.host)
		*(const char **)into = m.host;
	else if (rule == MERGE_DIRECTION)
		add_direction(m.pool, into, from);
	else if (rule == MERGE_LAST || (rule == MERGE_FIRST && m.is_first) ||
		 (rule == MERGE_FIRST_SET && is_zero(into, field->item_bytes)) ||
		 (rule == MERGE_MAX && field_load(field, from) > field_load(field, into)))
		memcpy(into, from, field->item_bytes);
	else if (rule == MERGE_FIELDS || rule == MERGE_LATENCY)
		add_fields(m, field->fields, into, from);
	if (rule == MERGE_LATENCY)
		add_latency(m.pool, into, from);
}

static void add_list(struct merging m, const struct field *field, void *into, const void *from)
{
	const any_list list = field_items(field, from);

	for (size_t i = 0; i < list.count; i++) {
		const any_list have = field_items(field, into);
		const char *item = list.items + i * field->item_bytes;
		char *same =
			field->merge == MERGE_BY_INDEX && i < have.count
				? have.items + i * field->item_bytes
				: memcpy(field_push(m.pool, field, into), item, field->item_bytes);

		if (field->fields)
			add_fields(m, field->fields, same, item);
	}
}

static void add_fields(struct merging m, const struct field *table, void *into, const void *from)
{
	for_each_field(field, table)
	{
		if (field->merge == MERGE_PRIORITIES)
			add_priorities(m, field->fields, into, from);
		else if (field->merge == MERGE_APPEND || field->merge == MERGE_BY_INDEX)
			add_list(m, field, into, from);
		for (size_t i = 0, at = field->offset; i < field->items;
		     i++, at += field->item_bytes)
			add_item(m, field, (char *)into + at, (const char *)from + at);
	}
}

void merge_fields(struct pool *pool, const struct field *table, void *into, const void *from,
		  double weight)
{
	add_fields((struct merging){ pool, .weight = weight }, table, into, from);
}

void merge_results(struct pool *pool, struct result *into, const struct result *from,
		   const char *point, const char *host)
{
	add_fields((struct merging){ pool, false, 0, point, host }, result_fields, into, from);
}
/* NOLINTEND(misc-no-recursion) */

static timeline joint_timeline(struct pool *pool, const struct member *members, size_t count,
			       unsigned ddir, uint64_t origin_ns)
{
	struct timeline_part *parts = pool_new(pool, struct timeline_part, count);

	for (size_t i = 0; i < count; i++)
		parts[i] = (struct timeline_part){ members[i].result.ddir[ddir].timeline,
						   sub_saturating(members[i].result.start_ns,
								  origin_ns) };
	return timeline_sum(pool, parts, count);
}

static struct job_result merge_jobs(struct pool *pool, const struct member *members, size_t count)
{
	struct job_result job = { .start_ns = NEVER };

	if (count == 1)
		return members->result;
	for (const struct member *m = members; m < members + count; m++)
		if (m->result.end_ns)
			job.start_ns = min_u64(job.start_ns, m->result.start_ns);
	job.start_ns = job.start_ns == NEVER ? 0 : job.start_ns;
	for (unsigned d = 0; d < RESULT_DDIRS; d++) {
		job.ddir[d].runtime_ns = joint_runtime_ns(pool, members, count, d);
		job.ddir[d].timeline = joint_timeline(pool, members, count, d, job.start_ns);
	}
	for (size_t i = 0; i < count; i++)
		add_fields((struct merging){ pool, .is_first = i == 0 }, job_fields, &job,
			   &members[i].result);
	return job;
}

struct job_result merge_entries(struct pool *pool, const struct job_result *entries, size_t count)
{
	struct member *members = pool_new(pool, struct member, count);

	for (size_t i = 0; i < count; i++)
		members[i].result = entries[i];
	return merge_jobs(pool, members, count);
}

/* A job with group_reporting joins the entry before it, if that is of its group. */
static void merge_group(struct pool *pool, const struct member *members, size_t count,
			struct result *result)
{
	struct group_result *group = &result->groups[members->result.group];

	group->style = members->result.style;
	for (unsigned d = 0; d < RESULT_DDIRS; d++)
		group->ddir[d].runtime_ns = joint_runtime_ns(pool, members, count, d);
	for (size_t first = 0, end; first < count; first = end) {
		struct job_result *job = &result->jobs[result->job_count++];

		for (end = first + 1; end < count && members[end].group_reporting;)
			end++;
		*job = merge_jobs(pool, members + first, end - first);
		for (unsigned d = 0; d < RESULT_DDIRS; d++)
			add_to_group(&group->ddir[d], &job->ddir[d]);
	}
}

/* The directions take turns or overlap, but together they fill the job's time. */
static void add_mixed(struct pool *pool, struct job_result *job)
{
	struct ddir_result *mixed = &job->ddir[DDIR_MIXED];
	struct timeline_part parts[DDIR_COUNT];

	for_each_ddir(d)
		if (job->ddir[d].runtime_ns)
			mixed->runtime_ns = max_u64(job->end_ns - job->start_ns, 1);
	for_each_ddir(d) {
		add_direction(pool, mixed, &job->ddir[d]);
		parts[d] = (struct timeline_part){ job->ddir[d].timeline, 0 };
	}
	mixed->timeline = timeline_sum(pool, parts, DDIR_COUNT);
}

/* Copies the members that are reported, and returns how many they are. */
static size_t select_members(struct pool *pool, const struct member *members, size_t count,
			     struct member *shown)
{
	bool needs_mixed = false;
	size_t used = 0;

	for (size_t i = 0; i < count; i++) {
		needs_mixed |= members[i].result.style.directions != DIRECTIONS_APART;
		if (!members[i].hidden)
			shown[used++] = members[i];
	}
	for (size_t i = 0; needs_mixed && i < used; i++)
		if (!shown[i].result.ddir[DDIR_MIXED].runtime_ns)
			add_mixed(pool, &shown[i].result);
	return used;
}

void merge_members(struct pool *pool, const struct member *members, size_t count,
		   struct result *result)
{
	struct member *shown = pool_new(pool, struct member, count);

	result->jobs = pool_new(pool, struct job_result, count);
	result->job_count = 0;
	result->group_count = count ? members[count - 1].result.group + 1 : 0;
	result->groups = pool_new(pool, struct group_result, result->group_count);
	count = select_members(pool, members, count, shown);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1;
		     end < count && shown[end].result.group == shown[first].result.group;)
			end++;
		merge_group(pool, shown + first, end - first, result);
	}
}
