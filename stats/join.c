/* What a study makes of the results of its runs. */
#include "stats/join.h"

#include "lib/text.h"

static const char *at_point(struct pool *pool, const char *job, const struct part *part)
{
	return part->point ? pool_printf(pool, "%s (%s)", job, part->point) : job;
}

static void add_jobs(struct pool *pool, struct result *whole, const struct part *part)
{
	const struct result *from = part->result;

	for (size_t i = 0; i < from->job_count; i++) {
		whole->jobs[whole->job_count] = from->jobs[i];
		whole->jobs[whole->job_count++].group += (unsigned)whole->group_count;
	}
	for (size_t i = 0; i < from->group_count; i++)
		whole->groups[whole->group_count++] = from->groups[i];
	for (size_t i = 0; i < from->verify_count; i++) {
		whole->verifies[whole->verify_count] = from->verifies[i];
		whole->verifies[whole->verify_count++].job =
			at_point(pool, from->verifies[i].job, part);
	}
	for (size_t i = 0; i < from->finding_count; i++) {
		whole->findings[whole->finding_count] = from->findings[i];
		whole->findings[whole->finding_count++].job =
			at_point(pool, from->findings[i].job, part);
	}
	vec_for_each(facts, &from->raw)
		*vec_push(pool, &whole->raw) = *facts;
}

/* The load is the mean over the time of the runs. */
static void add_disk(struct result *whole, const struct disk_result *from, double weight)
{
	struct disk_result *disk = whole->disks;

	while (disk < whole->disks + whole->disk_count && strcmp(disk->name, from->name) != 0)
		disk++;
	if (disk == whole->disks + whole->disk_count)
		whole->disks[whole->disk_count++] =
			(struct disk_result){ .name = from->name,
					      .member_count = from->member_count,
					      .is_member = from->is_member };
	for (unsigned d = DDIR_READ; d <= DDIR_WRITE; d++) {
		disk->ios[d] += from->ios[d];
		disk->merges[d] += from->merges[d];
		disk->sectors[d] += from->sectors[d];
		disk->ticks_ms[d] += from->ticks_ms[d];
	}
	disk->in_queue_ms += from->in_queue_ms;
	disk->busy_percent += from->busy_percent * weight;
}

static bool is_same_facts(const struct facts *a, const struct facts *b)
{
	for (size_t i = 0; i < a->count && a->count == b->count; i++)
		if (a->items[i].kind == EVIDENCE_TEXT &&
		    (b->items[i].kind != EVIDENCE_TEXT ||
		     strcmp(a->items[i].text, b->items[i].text) != 0))
			return false;
	return a->count == b->count;
}

static void add_new_facts(struct pool *pool, facts_list *whole, const facts_list *from)
{
	vec_for_each(facts, from) {
		bool is_known = false;

		vec_for_each(known, whole)
			is_known |= is_same_facts(known, facts);
		if (!is_known)
			*vec_push(pool, whole) = *facts;
	}
}

struct result result_join(struct pool *pool, const struct part *parts, size_t count)
{
	struct environment *environment = pool_new(pool, struct environment, 1);
	struct result room = { 0 }, whole;

	for (const struct part *part = parts; part < parts + count; part++) {
		room.job_count += part->result->job_count;
		room.group_count += part->result->group_count;
		room.disk_count += part->result->disk_count;
		room.verify_count += part->result->verify_count;
		room.finding_count += part->result->finding_count;
		room.elapsed_ns += part->result->elapsed_ns;
		room.epoch_ms = max_u64(room.epoch_ms, part->result->epoch_ms);
	}
	whole = (struct result){
		.epoch_ms = room.epoch_ms,
		.elapsed_ns = room.elapsed_ns,
		.global_options = parts->result->global_options,
		.jobs = pool_new(pool, struct job_result, room.job_count),
		.groups = pool_new(pool, struct group_result, room.group_count),
		.disks = pool_new(pool, struct disk_result, room.disk_count),
		.verifies = pool_new(pool, struct verify_result, room.verify_count),
		.findings = pool_new(pool, struct finding, room.finding_count),
		.idleness = parts->result->idleness,
		.environment = environment,
	};
	environment->host = parts->result->environment->host;
	for (const struct part *part = parts; part < parts + count; part++) {
		const struct result *from = part->result;

		add_jobs(pool, &whole, part);
		for (size_t i = 0; i < from->disk_count; i++)
			add_disk(&whole, &from->disks[i],
				 (double)from->elapsed_ns / (double)whole.elapsed_ns);
		add_new_facts(pool, &environment->storage, &from->environment->storage);
		add_new_facts(pool, &environment->engines, &from->environment->engines);
		whole.signal = whole.signal ? whole.signal : from->signal;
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
	const struct result *median = NULL;

	for (size_t i = 0; i < count; i++) {
		const double iops = total_iops(runs[i]);
		size_t no_faster = 0;

		if (result_failure(runs[i]))
			return runs[i];
		for (size_t k = 0; k < count; k++)
			no_faster += total_iops(runs[k]) <= iops;
		if (2 * no_faster >= count && (!median || iops < total_iops(median)))
			median = runs[i];
	}
	return median;
}

static void rename_facts(struct pool *pool, struct evidence *facts, size_t count, const char *path,
			 const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (facts[i].kind == EVIDENCE_TEXT)
			facts[i].text = text_replace(pool, facts[i].text, path, name);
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
	for (size_t i = 0; i < result->finding_count; i++) {
		struct finding *f = &result->findings[i];

		f->message = text_replace(pool, f->message, path, name);
		rename_facts(pool, f->evidence, f->evidence_count, path, name);
	}
	vec_for_each(facts, &result->environment->storage)
		rename_facts(pool, (struct evidence *)facts->items, facts->count, path, name);
}
