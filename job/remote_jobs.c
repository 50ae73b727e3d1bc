/* Lists the ranges that this host writes and checks, and links other hosts' jobs to its files. */
#include "job/remote_jobs.h"

#include "job/writers.h"

struct listing {
	struct pool *pool;
	const struct plan_set *set;
	mount_list mounts;
	struct host_ranges ranges;
};

/* No host puts its name before those in a trace. */
static bool may_be_shared(struct access access)
{
	const struct plan *plan = access.plan;

	return (plan->files[access.file].may_be_shared || plan->workload.trace) &&
	       !(plan->engine->flags & ENGINE_NO_FILES);
}

bool plans_need_remote_jobs(const struct plan_set *set)
{
	vec_for_each(plan, &set->plans)
		for (uint32_t i = 0; plan_must_fit(plan) && i < plan->workload.file_count; i++)
			if (may_be_shared((struct access){ plan, i }))
				return true;
	return false;
}

static struct storage_key key_of(const struct listing *l, struct access access)
{
	const struct plan_file *file = &access.plan->files[access.file];

	if (!file->uses->key.certain)
		file->uses->key = storage_key_of(&l->mounts, file->path, &file->target);
	return file->uses->key;
}

static void add(struct listing *l, range_list *list, uint64_t key, struct access access,
		struct region range)
{
	if (range.bytes)
		*vec_push(l->pool, list) = (struct keyed_range){
			key,
			key_of(l, access).certain,
			range.start,
			range.start + range.bytes,
			access.plan->index,
			access.file,
			access.plan->stage,
		};
}

static uint64_t uncertain_key(struct storage_key key, unsigned stage, bool is_local)
{
	return derive_seed(key.possible, 2 * (uint64_t)stage + is_local);
}

static void add_write(struct listing *l, struct access access)
{
	const struct storage_key key = key_of(l, access);
	const struct region range =
		access.plan->file.renews ? (struct region){ 0, NEVER } : access_range(access);

	add(l, &l->ranges.writes, key.certain, access, range);
	add(l, &l->ranges.writes, uncertain_key(key, access.plan->stage, key.is_local), access,
	    range);
}

/* For the writes of one stage. Two files on local file systems are never in doubt. */
static void add_uncertain(struct listing *l, range_list *list, struct access access, unsigned stage,
			  struct region range)
{
	const struct storage_key key = key_of(l, access);

	add(l, list, uncertain_key(key, stage, false), access, range);
	if (!key.is_local)
		add(l, list, uncertain_key(key, stage, true), access, range);
}

static void add_checks_of_stage(struct listing *l, struct access access, unsigned stage,
				const access_list *writers)
{
	const struct region range = access_range(access);
	struct pool scratch = { 0 };
	access_list of_stage = { 0 };
	struct region own;

	vec_for_each(writer, writers)
		if (writer->plan->stage == stage)
			*vec_push(&scratch, &of_stage) = *writer;
	own = of_stage.count ? hull_of(&of_stage, range) : (struct region){ range.start, 0 };
	pool_free(&scratch);
	add_uncertain(l, &l->ranges.doubts, access, stage, own);
	add_uncertain(l, &l->ranges.checks, access, stage,
		      (struct region){ range.start, own.start - range.start });
	add_uncertain(l, &l->ranges.checks, access, stage,
		      (struct region){ own.start + own.bytes,
				       range.start + range.bytes - own.start - own.bytes });
}

/* Only verify_only can meet the writes of later stages. */
static void add_checks(struct listing *l, struct access access)
{
	const struct plan *plan = access.plan;
	const unsigned stages = plan->verify.replays ? l->set->stage_count : plan->stage + 1;
	struct pool scratch = { 0 };
	access_list writers = writers_around(&scratch, access);

	if (plan_is_writer(plan))
		*vec_push(&scratch, &writers) = access;
	add(l, &l->ranges.checks, key_of(l, access).certain, access, access_range(access));
	for (unsigned stage = 0; stage < stages; stage++)
		add_checks_of_stage(l, access, stage, &writers);
	pool_free(&scratch);
}

struct host_ranges plans_list_ranges(struct pool *pool, const struct plan_set *set)
{
	struct listing l = { pool, set, .mounts = mounts_read(pool) };

	vec_for_each(plan, &set->plans) {
		for (uint32_t i = 0; i < plan->workload.file_count; i++) {
			const struct access access = { plan, i };

			if (!may_be_shared(access))
				continue;
			if (plan_is_writer(plan) || plan->file.renews)
				add_write(&l, access);
			if (plan_must_fit(plan) && !access_repeats_copies(access, 1))
				add_checks(&l, access);
		}
	}
	return l.ranges;
}

static const struct plan_file *own_file(const struct plan_set *set, uint64_t job, uint64_t file)
{
	return job < set->plans.count && file < set->plans.items[job].workload.file_count
		       ? &set->plans.items[job].files[file]
		       : NULL;
}

static int fail_for_no_file(struct error *err)
{
	return fail(err, EPROTO, "the controller named a file that the jobs lack");
}

int plans_link_file(struct plan_set *set, struct plan *remote, uint64_t remote_file, uint64_t job,
		    uint64_t file, struct error *err)
{
	const struct plan_file *own = own_file(set, job, file);

	if (!own || remote_file >= remote->workload.file_count)
		return fail_for_no_file(err);
	remote->files[remote_file].path = own->path;
	remote->files[remote_file].target = own->target;
	remote->files[remote_file].uses = own->uses;
	return 0;
}

int plans_note_unknown_writer(struct plan_set *set, uint64_t job, uint64_t file, struct error *err)
{
	const struct plan_file *own = own_file(set, job, file);

	if (!own)
		return fail_for_no_file(err);
	own->uses->has_unknown_writers = true;
	return 0;
}
