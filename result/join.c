/* What a study makes of the results of its runs. */
#include "result/join.h"

#include <inttypes.h>

#include "lib/random.h"
#include "lib/text.h"
#include "result/fields.h"
#include "stats/ranks.h"

static void add_jobs(struct pool *pool, struct result *whole, const struct part *part)
{
	const struct result *from = part->result;

	for (size_t i = 0; i < from->job_count; i++) {
		whole->jobs[whole->job_count] = from->jobs[i];
		whole->jobs[whole->job_count++].group += (unsigned)whole->group_count;
	}
	for (size_t i = 0; i < from->group_count; i++)
		whole->groups[whole->group_count++] = from->groups[i];
	merge_results(pool, whole, from, part->point, NULL);
}

/* The weight makes the load a mean over the time of the runs. */
static void add_disk(struct pool *pool, struct table *known, struct result *whole,
		     const struct disk_result *from, double weight)
{
	void **place = table_place(
		known, pool, pool_printf(pool, "%s/%s", from->host ? from->host : "", from->name));
	struct disk_result *disk = *place;

	if (!disk)
		disk = *place = &whole->disks[whole->disk_count++];
	merge_fields(pool, disk_fields, disk, from, weight);
	if (!from->members)
		return;
	if (!disk->members)
		disk->members = pool_new(pool, struct disk_result, 1);
	merge_fields(pool, disk_member_fields, disk->members, from->members, weight);
}

/* Lists that differ only in their numbers count as one. */
static void add_new_facts(struct pool *pool, struct table *known, facts_list *whole,
			  const facts_list *from)
{
	vec_for_each(facts, from) {
		uint64_t hash = facts->count;

		for (size_t i = 0; i < facts->count; i++)
			if (facts->items[i].kind == EVIDENCE_TEXT)
				hash = derive_seed(hash, text_hash(facts->items[i].text));
		if (table_add(known, pool, pool_printf(pool, "%" PRIx64, hash)))
			*vec_push(pool, whole) = *facts;
	}
}

void environment_unite(struct pool *pool, struct environment_union *all,
		       const struct environment *from)
{
	add_new_facts(pool, &all->known, &all->environment.storage, &from->storage);
	add_new_facts(pool, &all->known, &all->environment.engines, &from->engines);
}

struct result result_join(struct pool *pool, const struct part *parts, size_t count)
{
	struct environment_union *all = pool_new(pool, struct environment_union, 1);
	struct result room = { 0 }, whole;
	struct table disks = { 0 };

	for (const struct part *part = parts; part < parts + count; part++) {
		room.job_count += part->result->job_count;
		room.group_count += part->result->group_count;
		room.disk_count += part->result->disk_count;
		room.elapsed_ns += part->result->elapsed_ns;
	}
	whole = (struct result){
		.elapsed_ns = room.elapsed_ns,
		.global_options = parts->result->global_options,
		.jobs = pool_new(pool, struct job_result, room.job_count),
		.groups = pool_new(pool, struct group_result, room.group_count),
		.disks = pool_new(pool, struct disk_result, room.disk_count),
		.idleness = parts->result->idleness,
		.environment = &all->environment,
	};
	all->environment.host = parts->result->environment->host;
	for (const struct part *part = parts; part < parts + count; part++) {
		const struct result *from = part->result;

		add_jobs(pool, &whole, part);
		for (size_t i = 0; i < from->disk_count; i++)
			add_disk(pool, &disks, &whole, &from->disks[i],
				 (double)from->elapsed_ns / (double)whole.elapsed_ns);
		environment_unite(pool, all, from->environment);
	}
	return whole;
}

static double total_iops(const struct result *result)
{
	double iops = 0;

	for (size_t i = 0; i < result->job_count; i++)
		for_each_ddir(d)
			iops += per_second(result->jobs[i].ddir[d].ios,
					   result->jobs[i].ddir[d].runtime_ns);
	return iops;
}

/* Of an even number, the slower of the middle two. */
const struct result *result_median(const struct result *const *runs, size_t count)
{
	struct pool pool = { 0 };
	double *iops, median;
	size_t at = 0;

	for (size_t i = 0; i < count; i++)
		if (result_failure(runs[i]))
			return runs[i];
	/* A zero makes an even number odd, and puts the slower in the middle. */
	iops = pool_new(&pool, double, count | 1);
	for (size_t i = 0; i < count; i++)
		iops[i] = total_iops(runs[i]);
	median = median_of(iops, count | 1);
	while (iops[at] != median)
		at++;
	pool_free(&pool);
	return runs[at];
}

static void rename_facts(struct pool *pool, const struct facts *facts, const char *path,
			 const char *name)
{
	vec_for_each(fact, facts)
		if (fact->kind == EVIDENCE_TEXT)
			fact->text = text_replace(pool, fact->text, path, name);
}

void result_rename(struct pool *pool, struct result *result, const char *path, const char *name)
{
	for (struct job_result *job = result->jobs; job < result->jobs + result->job_count; job++) {
		struct option_text *options = (struct option_text *)job->options.items;

		for (size_t i = 0; i < job->options.count; i++)
			options[i].value = text_replace(pool, options[i].value, path, name);
		if (job->error)
			job->error_text = text_replace(pool, job->error_text, path, name);
	}
	vec_for_each(f, &result->findings) {
		f->message = text_replace(pool, f->message, path, name);
		rename_facts(pool, &f->evidence, path, name);
	}
	vec_for_each(slow, &result->slowest)
		slow->file = text_replace(pool, slow->file, path, name);
	vec_for_each(facts, &result->environment->storage)
		rename_facts(pool, facts, path, name);
}
