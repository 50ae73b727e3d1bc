/*
 * Decides what follows when several jobs use one range of a file. Verify is exact or it refuses:
 * each pair of a job that checks and a job that writes must fit, whichever runs first.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "job/fit.h"
#include "job/io_extent.h"
#include "job/remote_jobs.h"
#include "sys/geometry.h"
#include "workload/zoned.h"

#define OWN_RANGES "give them ranges of their own, or put a stonewall between them"
#define SAME_OPTIONS "give them the same verify, pattern, compression and dedupe options"
/* The first two copies of a job meet all that the later ones do. */
#define COMPARED_COPIES 2

struct sharing {
	struct plan_set *set;
	VEC(const struct plan *) jobs; /* of all hosts, by stage */
	struct pool scratch;
	bool may_shrink_cells, has_shrunk_cells;
	bool has_readers; /* a job of this host has sources */
	struct error *err;
};

static struct verify_policy *policy_of(const struct sharing *s, struct access access)
{
	const size_t index = access.plan->index;

	return access.plan->remote ? &s->set->remote_plans.items[index - s->set->plans.count].verify
				   : &s->set->plans.items[index].verify;
}

static bool trims(const struct plan *plan)
{
	return workload_has(&plan->workload, DDIR_TRIM) || plan->verify.trim_percent;
}

static int refuse(const struct sharing *s, struct access job, const struct plan *writer,
		  const char *why)
{
	const char *when = plan_precedes(writer, job.plan)   ? "after job %s has written"
			   : plan_precedes(job.plan, writer) ? "once job %s has overwritten"
							     : "while job %s writes";
	struct pool pool = { 0 };

	error_format(s->err, EINVAL, "job %s cannot verify %s %s the same range: %s",
		     job.plan->name, job.plan->files[job.file].path,
		     text_replace(&pool, when, "%s", writer->name), why);
	pool_free(&pool);
	return -1;
}

static uint64_t common_cell(struct access a, struct access b)
{
	return gcd(gcd(common_grain(a, b), a.plan->verify.format.cell_bytes),
		   b.plan->verify.format.cell_bytes);
}

static bool has_room(const struct block_format *format, uint64_t cell_bytes)
{
	return format->cell_bytes && cell_bytes >= format->header_offset + HEADER_BYTES +
							   format->checksum->field_bytes +
							   SMALLEST_CELL_PAYLOAD;
}

/* "a" is the job that checks, or a second writer whose blocks it would meet. */
static int refuse_cells(struct sharing *s, struct access job, struct access a, struct access writer)
{
	const uint64_t cell_bytes =
		a.plan->verify.checks_reads
			? gcd(common_grain(a, writer), writer.plan->verify.format.cell_bytes)
			: common_cell(a, writer);

	if (!a.plan->verify.format.cell_bytes || !writer.plan->verify.format.cell_bytes)
		return refuse(
			s, job, writer.plan,
			"the sizes of bs_unaligned have no common factor; remove that option, or give the jobs ranges of their own");
	return refuse(s, job, writer.plan,
		      pool_printf(&s->scratch,
				  "its blocks and those of job %s cut into each other; %s",
				  a.plan->name,
				  has_room(&writer.plan->verify.format, cell_bytes)
					  ? pool_printf(&s->scratch,
							"write with verify_interval=%" PRIu64
							" in every job",
							cell_bytes)
					  : "align their sizes and offsets"));
}

static int fit_pattern(struct sharing *s, struct access job, struct access a, struct access writer)
{
	if (patterns_line_up(a, writer))
		return 0;
	return refuse(
		s, job, writer.plan,
		"the pattern starts afresh with each I/O, and the I/Os start at different places; give the jobs one bs and alignment, or use verify=crc32c");
}

/* Either may find the other's cells in place of its own. */
static int fit_writers(struct sharing *s, struct access a, struct access b, bool may_shrink)
{
	struct block_format *x = &policy_of(s, a)->format, *y = &policy_of(s, b)->format;
	uint64_t cell_bytes;

	if (!formats_match(x, y))
		return refuse(s, a, b.plan, "their blocks differ; " SAME_OPTIONS);
	if (!x->checksum)
		return fit_pattern(s, a, a, b);
	x->pattern_reach = y->pattern_reach = max_u64(x->pattern_reach, y->pattern_reach);
	if (cells_line_up(a, b))
		return 0;
	cell_bytes = common_cell(a, b);
	if (!may_shrink || !has_room(x, cell_bytes) || !has_room(y, cell_bytes))
		return refuse_cells(s, a, a, b);
	x->cell_bytes = y->cell_bytes = cell_bytes;
	s->has_shrunk_cells = true;
	return 0;
}

static int check_concurrent(struct sharing *s, struct access job, struct access writer)
{
	const struct plan *a = job.plan, *b = writer.plan;
	const char *obstacle = NULL;

	if (a->index == b->index)
		return refuse(s, job, b, "its list of files has that file twice");
	if (b->verify.replays && !(a->verify.replays && plan_is_writer(a)))
		return 0;
	if (!plan_writes_blocks(b))
		obstacle = "that job writes no blocks to check; " OWN_RANGES;
	else if (!plan_is_writer(a) || a->verify.replays != b->verify.replays)
		obstacle = "it could read a block before that is written; " OWN_RANGES;
	else if (trims(a) || trims(b))
		obstacle = "a trim could remove the other's block; " OWN_RANGES;
	else if (a->workload.zones || b->workload.zones)
		obstacle = "a zone reset could remove the other's blocks; " OWN_RANGES;
	if (obstacle)
		return plan_checks(a) ? refuse(s, job, b, obstacle) : 0;
	/* No lock orders stores to a mapping, so two writes can mix within a sector. */
	if (a->verify.stamps && ((a->engine->flags | b->engine->flags) & ENGINE_MAPS))
		return refuse(s, job, b,
			      "writes by ioengine=mmap can mix with others; " OWN_RANGES);
	policy_of(s, job)->state.shared = policy_of(s, writer)->state.shared = true;
	return fit_writers(s, job, writer, s->may_shrink_cells);
}

/* For verify_only. A crash can part a trim from its write. */
static int check_overwritten(struct sharing *s, struct access job, struct access writer)
{
	const struct verify_policy *later = &writer.plan->verify;

	if (job.plan->verify.trim_percent || later->trim_percent ||
	    (trims(writer.plan) && !later->state.complete))
		return refuse(s, job, writer.plan,
			      "trims have removed blocks there; check each job in its own run");
	if (writer.plan->workload.zones)
		return refuse(s, job, writer.plan,
			      "that job resets zones; check each job in its own run");
	return fit_writers(s, job, writer, false);
}

/* Whether the job could look for a block that one of the writer's zone resets has removed. */
static bool meets_resets(const struct plan *job, const struct plan *writer,
			 const struct plan *first)
{
	const struct zone_map *own = job->workload.zones;

	if (!writer->workload.zones || (!job->verify.replays && own && !own->reads_unwritten))
		return false;
	return plan_precedes(first, writer) ||
	       (!job->verify.replays &&
		(zones_may_be_reused(&writer->workload) || writer->ramp_ns));
}

/* This host has only the outline of a remote writer. */
static int check_outline(struct sharing *s, struct access job, const struct plan *writer)
{
	const struct verify_policy *own = &job.plan->verify;
	const struct block_format *its = &writer->verify.format;

	if (!plan_has_known_writes(writer) && !(own->checks_reads && own->state.nonce))
		return refuse(
			s, job, writer,
			"only that host has its trace; check there or, if the trace writes all that is read, read with verify_this_run=1");
	if (its->filler.pattern.length && !its->filler.pattern.bytes)
		return refuse(s, job, writer, "the blocks differ; " SAME_OPTIONS);
	if (its->checksum && its->checksum->missing_package)
		return refuse(s, job, writer,
			      pool_printf(&s->scratch,
					  "this build lacks verify=%s; install %s and build again",
					  its->checksum->name, its->checksum->missing_package));
	return 0;
}

static int check_source(struct sharing *s, struct access job, struct access writer,
			struct access first)
{
	const struct plan *plan = job.plan;
	const struct plan_file *file = &plan->files[job.file];
	const struct block_format *own = &plan->verify.format, *its = &writer.plan->verify.format;
	struct block_format alike = *its;

	/* It learns all but these from the writer. */
	alike.header_offset = own->header_offset;
	alike.pattern = own->pattern;
	alike.pattern_interval = own->pattern_interval;
	if (!formats_match(&alike, its) || !own->checksum != !its->checksum ||
	    !formats_match(its, &first.plan->verify.format))
		return refuse(s, job, writer.plan, "the blocks differ; " SAME_OPTIONS);
	if (writer.plan->verify.trim_percent || writer.plan->file.renews)
		return refuse(
			s, job, writer.plan,
			"that job removes blocks by trim_percentage or unlink_each_loop, so only it can check them");
	if (meets_resets(plan, writer.plan, first.plan))
		return refuse(
			s, job, writer.plan,
			"that job resets zones; read with zonemode=zbd, and without read_beyond_wp or verify_only");
	if ((plan->file.open_flags & O_DIRECT) &&
	    gcd(common_grain(job, writer), its->cell_bytes) %
		    direct_io_alignment(&s->scratch, &file->target).read_offset &&
	    (its->checksum || plan->verify.replays))
		return refuse(s, job, writer.plan,
			      "that job's blocks are not aligned for direct=1; remove that option");
	if (!its->checksum)
		return (writer.plan != first.plan && fit_pattern(s, job, first, writer)) ||
				       (!plan->verify.replays && fit_pattern(s, job, job, writer))
			       ? -1
			       : 0;
	if (writer.plan != first.plan && !cells_line_up(writer, first))
		return refuse_cells(s, job, first, writer);
	if (plan->verify.replays
		    ? workload_buffer_bytes(&plan->workload) >=
			      (its->cell_bytes ?: workload_largest_io(&writer.plan->workload))
		    : reads_line_up(job, writer))
		return 0;
	return refuse_cells(s, job, job, writer);
}

static int check_sources(struct sharing *s, struct access job)
{
	struct io_extent extent;
	struct sources sources;

	if (!job.plan->verify.has_sources || job.plan->remote)
		return 0;
	sources = sources_of(&s->scratch, job);
	extent = plan_io_extent(job.plan, job.file);
	if (sources.obstacle)
		return refuse(s, job, sources.obstacle,
			      "that job leaves no blocks to check; give it the same verify");
	if (job.plan->verify.replays && sources.hull.bytes < extent.end - extent.start)
		return fail(
			s->err, EINVAL,
			"job %s: verify_only checks what earlier jobs of this run write, and they write only some of its range in %s; give it their size and offset",
			job.plan->name, job.plan->files[job.file].path);
	vec_for_each(writer, &sources.writers)
		if ((writer->plan->remote && check_outline(s, job, writer->plan)) ||
		    check_source(s, job, *writer, *sources.writers.items))
			return -1;
	return 0;
}

/* Between two writers that both check, it makes no difference which of them is asked. */
static bool has_been_compared(const struct plan *job, const struct plan *writer)
{
	return writer->index < job->index && job->verify.reads_back && plan_checks(job) &&
	       writer->verify.reads_back && plan_checks(writer);
}

/* A remote job's own host judges it. Here only a reader needs to know that its blocks may be torn.
 */
static int check_writers(struct sharing *s, struct access job)
{
	access_list writers = { 0 };

	if (!job.plan->remote || s->has_readers)
		writers = writers_around(&s->scratch, job);
	vec_for_each(writer, &writers) {
		if (plan_precedes(writer->plan, job.plan) ||
		    has_been_compared(job.plan, writer->plan))
			continue;
		if (!plan_precedes(job.plan, writer->plan)
			    ? check_concurrent(s, job, *writer)
			    : job.plan->verify.replays && plan_is_writer(job.plan) &&
				      writer->plan->verify.replays &&
				      check_overwritten(s, job, *writer))
			return -1;
	}
	return 0;
}

/* A job with no state, or an older one, than a job that it overwrites did not run after that job.
 */
static int find_role(struct sharing *s, struct access job)
{
	struct verify_policy *v = policy_of(s, job);
	access_list writers = { 0 };
	struct sources sources;

	if (v->stamps)
		return 0;
	sources = sources_of(&s->scratch, job);
	v->has_sources |= sources.writers.count || sources.obstacle;
	if (v->replays && v->expects_state)
		writers = writers_around(&s->scratch, job);
	vec_for_each(writer, &writers)
		v->never_ran |= writer->plan->verify.replays &&
				plan_precedes(writer->plan, job.plan) &&
				writer->plan->verify.state.nonce > v->state.nonce;
	v->never_ran &= !v->has_sources;
	return 0;
}

static int for_each_access(struct sharing *s, int (*check)(struct sharing *, struct access))
{
	vec_for_each(item, &s->jobs) {
		const struct plan *plan = *item;

		for (uint32_t i = 0; plan_must_fit(plan) && i < plan->workload.file_count; i++) {
			const struct target_uses *uses = plan->files[i].uses;
			const struct access access = { plan, i };
			int status;

			if (!uses || (uses->list.count + uses->remote.count == 1 &&
				      !plan->verify.has_sources))
				continue;
			if (check != find_role && access_repeats_copies(access, COMPARED_COPIES))
				continue;
			status = check(s, access);
			pool_free(&s->scratch);
			if (status)
				return -1;
		}
	}
	return 0;
}

static int check_renewal(struct sharing *s, struct access job)
{
	const struct plan *plan = job.plan;
	const access_list all = accesses_of_file(&s->scratch, job);

	vec_for_each(use, &all) {
		const struct plan *other = use->plan;

		if (other != plan &&
		    (workload_has(&other->workload, DDIR_READ) || other->verify.enabled) &&
		    !plan_precedes(plan, other) && !plan_precedes(other, plan))
			return fail(
				s->err, EINVAL,
				"job %s: unlink_each_loop would remove %s while another job (%s) reads it; give each job its own files",
				plan->name, plan->files[job.file].path, other->name);
	}
	return 0;
}

static int check_renewals(struct sharing *s)
{
	int status = 0;

	vec_for_each(item, &s->jobs) {
		const struct plan *plan = *item;

		for (uint32_t i = 0; !status && plan->file.renews && i < plan->workload.file_count;
		     i++) {
			const struct access access = { plan, i };

			if (plan->files[i].uses && target_is_regular(&plan->files[i].target) &&
			    !access_repeats_copies(access, COMPARED_COPIES))
				status = check_renewal(s, access);
			pool_free(&s->scratch);
		}
	}
	return status;
}

/* A verify state names the jobs of its stage. */
static void note_stages(const struct plan_set *set)
{
	const struct plan *const end = set->plans.items + set->plans.count;
	const struct plan *first = set->plans.items, *last = first;

	vec_for_each(plan, &set->plans) {
		plan->all_plans = set->plans.items;
		plan->job_count = (unsigned)set->plans.count;
		first = plan->stage == first->stage ? first : plan;
		while (last + 1 < end && last[1].stage <= plan->stage)
			last++;
		if (plan->verify.knowledge == KNOWN_STATE)
			continue;
		plan->verify.state.first_job = first->index;
		plan->verify.state.last_job = last->index;
	}
}

static int check_blind_replays(const struct plan_set *set, struct error *err)
{
	vec_for_each(plan, &set->plans) {
		const struct verify_policy *v = &plan->verify;

		if (v->knowledge == KNOWN_WORKLOAD && v->why_state_is_needed &&
		    plan_is_writer(plan) && !v->pretends)
			return fail(err, EINVAL, "job %s: verify_only: %s; and %s", plan->name,
				    v->why_state_is_needed, v->why_no_state);
	}
	return 0;
}

static int by_stage(const void *a, const void *b)
{
	const struct plan *x = *(const struct plan *const *)a, *y = *(const struct plan *const *)b;

	return x->stage != y->stage ? (x->stage > y->stage ? 1 : -1)
				    : (x->index > y->index) - (x->index < y->index);
}

static void list_jobs(struct pool *pool, struct sharing *s)
{
	vec_for_each(plan, &s->set->plans)
		*vec_push(pool, &s->jobs) = plan;
	vec_for_each(plan, &s->set->remote_plans) {
		plan->index = (unsigned)s->jobs.count;
		plan->all_plans = s->set->plans.items;
		*vec_push(pool, &s->jobs) = plan;
	}
	if (s->jobs.count)
		qsort(s->jobs.items, s->jobs.count, sizeof(const struct plan *), by_stage);
}

/* What a job is to check may depend on remote jobs, so that is judged only once they are known. */
static int relate(struct sharing *s)
{
	const bool knows_all = !s->set->needs_remote_jobs;

	if (check_renewals(s) || for_each_access(s, find_role) ||
	    (knows_all && check_blind_replays(s->set, s->err)))
		return -1;
	vec_for_each(plan, &s->set->plans)
		s->has_readers |= plan->verify.has_sources;
	do {
		s->has_shrunk_cells = false;
		if (for_each_access(s, check_writers))
			return -1;
	} while (s->has_shrunk_cells);
	return knows_all ? for_each_access(s, check_sources) : 0;
}

int plans_relate(struct plan_set *set, struct error *err)
{
	struct sharing s = { set, .may_shrink_cells = true, .err = err };
	struct pool pool = { 0 };
	int status;

	note_stages(set);
	plans_number_turns(&pool, set);
	list_jobs(&pool, &s);
	status = relate(&s);
	pool_free(&pool);
	return status;
}

/* The other hosts have this one's outlines by now, so its cells must stay as they are. */
int plans_relate_hosts(struct pool *pool, struct plan_set *set, struct error *err)
{
	struct sharing s = { set, .err = err };

	list_jobs(pool, &s);
	vec_for_each(item, &s.jobs) {
		const struct plan *plan = *item;

		for (uint32_t i = 0; plan->remote && i < plan->workload.file_count; i++)
			if (plan->files[i].uses)
				*vec_push(pool, &plan->files[i].uses->remote) =
					(struct access){ plan, i };
	}
	vec_for_each(plan, &set->plans)
		plan->verify.has_sources &= plan->verify.replays;
	set->needs_remote_jobs = false;
	return relate(&s);
}
