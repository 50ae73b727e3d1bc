/* Finds the writers of a range among the jobs that use its file. */
#include "job/writers.h"

#include "job/io_extent.h"

static bool ranges_overlap(struct region a, struct region b)
{
	return a.start < b.start + b.bytes && b.start < a.start + a.bytes;
}

static bool share_a_host(const struct plan *a, const struct plan *b)
{
	return a->remote && b->remote ? a->remote->rank == b->remote->rank : a->remote == b->remote;
}

bool plan_precedes(const struct plan *first, const struct plan *second)
{
	return first->stage != second->stage
		       ? first->stage < second->stage
		       : share_a_host(first, second) && plan_waits_for(second, first);
}

bool plan_is_writer(const struct plan *plan)
{
	const struct verify_policy *v = &plan->verify;

	if (plan->layout.only && !plan->is_finished)
		return false;
	return v->replays ? !v->has_sources && !v->never_ran : plan_writes(plan);
}

bool access_repeats_copies(struct access access, unsigned copies)
{
	const struct plan *plan = access.plan;
	const uint32_t file = access.file;

	if (plan->clone < copies)
		return false;
	for (const struct plan *copy = plan - copies; copy < plan; copy++)
		if (copy->workload.file_count <= file ||
		    copy->files[file].uses != plan->files[file].uses ||
		    memcmp(&copy->workload.regions[file], &plan->workload.regions[file],
			   sizeof(struct region)) != 0)
			return false;
	return true;
}

access_list accesses_of_file(struct pool *pool, struct access access)
{
	const struct target_uses *uses = access.plan->files[access.file].uses;
	const size_t count = uses->list.count + uses->remote.count;
	access_list all = { pool_new(pool, struct access, count), 0, count };
	size_t next = 0;

	vec_for_each(use, &uses->list) {
		const struct plan *plan = &access.plan->all_plans[use->plan];

		while (next < uses->remote.count &&
		       uses->remote.items[next].plan->stage < plan->stage)
			all.items[all.count++] = uses->remote.items[next++];
		all.items[all.count++] = (struct access){ plan, use->file };
	}
	while (next < uses->remote.count)
		all.items[all.count++] = uses->remote.items[next++];
	return all;
}

access_list writers_around(struct pool *pool, struct access access)
{
	const struct region range = access_range(access);
	access_list writers = accesses_of_file(pool, access);
	size_t kept = 0;

	vec_for_each(other, &writers)
		if ((other->plan != access.plan || other->file != access.file) &&
		    ranges_overlap(range, access_range(*other)) && plan_is_writer(other->plan))
			writers.items[kept++] = *other;
	writers.count = kept;
	return writers;
}

/* The first stage whose writes are still there when the job begins. */
static unsigned first_lasting_stage(struct pool *pool, struct access reader)
{
	const access_list all = accesses_of_file(pool, reader);
	unsigned stage = 0;

	vec_for_each(use, &all) {
		const struct plan *plan = use->plan;

		if (plan->file.unlink && plan->stage < reader.plan->stage &&
		    target_is_regular(&plan->files[use->file].target))
			stage = plan->stage + 1;
	}
	return stage;
}

struct region hull_of(const access_list *writers, struct region bounds)
{
	uint64_t start = NEVER, end = 0;

	vec_for_each(writer, writers) {
		const struct region range = access_range(*writer);

		start = min_u64(start, max_u64(range.start, bounds.start));
		end = max_u64(end, min_u64(range.start + range.bytes, bounds.start + bounds.bytes));
	}
	return (struct region){ start, sub_saturating(end, start) };
}

static bool surely_covers(struct access writer, struct region range)
{
	struct io_extent extent;

	if (writer.plan->runtime_ns != NEVER || !plan_covers_extent(writer.plan))
		return false;
	extent = plan_io_extent(writer.plan, writer.file);
	return extent.start <= range.start && range.start + range.bytes <= extent.end;
}

static void drop_overwritten(struct sources *sources)
{
	access_list *writers = &sources->writers;
	const struct plan *cover = NULL;
	size_t kept = 0;

	vec_for_each(writer, writers)
		cover = surely_covers(*writer, sources->hull) ? writer->plan : cover;
	vec_for_each(writer, writers)
		if (!cover || !plan_precedes(writer->plan, cover))
			writers->items[kept++] = *writer;
	sources->has_other_data = kept < writers->count;
	writers->count = kept;
}

static bool may_spoil_blocks(struct access other, const access_list *writers)
{
	vec_for_each(writer, writers)
		if (plan_writes_blocks(writer->plan) && !plan_precedes(other.plan, writer->plan) &&
		    ranges_overlap(access_range(other), access_range(*writer)))
			return true;
	return false;
}

static void drop_other_data(struct pool *pool, struct sources *sources)
{
	const access_list all = sources->writers;
	const struct plan *other = NULL;

	sources->writers = (access_list){ 0 };
	vec_for_each(writer, &all) {
		if (plan_writes_blocks(writer->plan)) {
			*vec_push(pool, &sources->writers) = *writer;
			continue;
		}
		other = writer->plan;
		sources->has_other_data = true;
		sources->obstacle = may_spoil_blocks(*writer, &all) ? other : sources->obstacle;
	}
	sources->obstacle = sources->writers.count ? sources->obstacle : other;
}

struct sources sources_of(struct pool *pool, struct access reader)
{
	const struct verify_policy *v = &reader.plan->verify;
	const access_list around = writers_around(pool, reader);
	const unsigned first_stage = first_lasting_stage(pool, reader);
	struct sources sources = { 0 };

	vec_for_each(writer, &around)
		if (plan_precedes(writer->plan, reader.plan) &&
		    writer->plan->stage >= first_stage &&
		    (!v->replays || v->never_writes || !writer->plan->verify.replays))
			*vec_push(pool, &sources.writers) = *writer;
	sources.hull = hull_of(&sources.writers, access_range(reader));
	drop_overwritten(&sources);
	drop_other_data(pool, &sources);
	/* A job without verify can write a bare pattern too, and a trim can leave zeros. */
	if (!v->format.checksum && sources.has_other_data &&
	    (!sources.writers.count || sources.obstacle ||
	     !surely_covers(*sources.writers.items, sources.hull)))
		return (struct sources){ 0 };
	return sources;
}
