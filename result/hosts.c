/* Merges the hosts' jobs as a group's are merged, and says which host all else came from. */
#include "result/hosts.h"

#include "lib/table.h"
#include "result/fields.h"
#include "result/join.h"
#include "result/merge.h"

#define for_each_part(part, m)                                                                     \
	for (const struct host_part *part = (m)->parts; (part) < (m)->parts + (m)->count; (part)++)

struct merger {
	struct pool *pool;
	const struct host_part *parts;
	size_t count;
	const struct result *model; /* of the first host that sent a result */
	struct result room;	    /* only its counts */
	struct result whole;
};

/* A finding that several hosts have. */
struct shared_finding {
	size_t index;
	const struct host_part *first, *last;
	size_t others;
};

static void count_room(struct merger *m)
{
	for_each_part(part, m) {
		m->room.job_count += part->result.job_count;
		m->room.disk_count += part->result.disk_count;
		m->room.group_count = max_u64(m->room.group_count, part->result.group_count);
		m->room.stage_starts_ns.count =
			max_u64(m->room.stage_starts_ns.count, part->result.stage_starts_ns.count);
	}
}

static const struct result *choose_model(const struct host_part *parts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (parts[i].result.job_count && !is_stand_in(parts[i].result.jobs))
			return &parts[i].result;
	return &parts->result;
}

/* By group, and within one by host. */
static struct member *list_members(const struct merger *m)
{
	struct member *members = pool_new(m->pool, struct member, m->room.job_count);
	size_t *next = pool_new(m->pool, size_t, m->room.group_count + 1);

	for_each_part(part, m)
		for (size_t i = 0; i < part->result.job_count; i++)
			next[part->result.jobs[i].group + 1]++;
	for (size_t group = 1; group < m->room.group_count; group++)
		next[group] += next[group - 1];
	for_each_part(part, m) {
		for (size_t i = 0; i < part->result.job_count; i++) {
			struct job_result *job =
				&members[next[part->result.jobs[i].group]++].result;

			*job = part->result.jobs[i];
			job->host = part->name;
			if (is_stand_in(job) && m->model->job_count)
				job->style = m->model->jobs->style;
			if (job->error)
				job->error_text = pool_printf(m->pool, "host %s: %s", part->name,
							      job->error_text);
		}
	}
	return members;
}

static void add_jobs(struct merger *m)
{
	struct job_result all;

	merge_members(m->pool, list_members(m), m->room.job_count, &m->whole);
	if (!m->whole.job_count)
		return;
	all = merge_entries(m->pool, m->whole.jobs, m->whole.job_count);
	all.name = ALL_CLIENTS;
	all.host = "";
	all.description = NULL;
	all.options.count = 0;
	all.steady = NULL;
	all.pid = 0;
	if (m->model->job_count) {
		all.iodepth = m->model->jobs->iodepth;
		all.goal = m->model->jobs->goal;
	}
	m->whole.all_clients = pool_copy(m->pool, &all, sizeof(all));
}

static void add_disks(struct merger *m)
{
	struct result *whole = &m->whole;

	whole->disks = pool_new(m->pool, struct disk_result, m->room.disk_count);
	for_each_part(part, m) {
		for (size_t i = 0; i < part->result.disk_count; i++) {
			whole->disks[whole->disk_count] = part->result.disks[i];
			whole->disks[whole->disk_count++].host = part->name;
		}
	}
}

/* Each is reported once, with the figures of the first host that has it. */
static void add_findings(struct merger *m)
{
	VEC(struct shared_finding *) all = { 0 };
	finding_list findings = { 0 };
	struct table known = { 0 };

	for_each_part(part, m) {
		vec_for_each(f, &part->result.findings) {
			void **place = table_place(&known, m->pool,
						   pool_printf(m->pool, "%s %s", f->id, f->job));
			struct shared_finding *shared = *place;

			if (shared && shared->first != part) {
				shared->others += shared->last != part;
				shared->last = part;
				continue;
			}
			shared = pool_new(m->pool, struct shared_finding, 1);
			*shared = (struct shared_finding){ findings.count, part, part, 0 };
			*place = *vec_push(m->pool, &all) = shared;
			*vec_push(m->pool, &findings) = *f;
		}
	}
	for (size_t i = 0; i < all.count; i++) {
		const struct shared_finding *shared = all.items[i];
		struct finding *f = &findings.items[shared->index];

		f->message = pool_printf(
			m->pool, "On %s%s: %s", shared->first->name,
			shared->others
				? pool_printf(m->pool, ", and likewise on %zu more", shared->others)
				: "",
			f->message);
	}
	find_stragglers(m->pool, &m->whole, &findings);
	m->whole.findings = findings;
}

/* Hosts that skipped a check for the same reason share one entry. */
static void add_skipped_checks(struct merger *m)
{
	struct table known = { 0 };

	m->whole.skipped_checks = (skipped_check_list){ 0 };
	for_each_part(part, m)
		vec_for_each(check, &part->result.skipped_checks)
			if (table_add(&known, m->pool,
				      pool_printf(m->pool, "%s %s %s", check->id, check->job,
						  check->reason)))
				*vec_push(m->pool, &m->whole.skipped_checks) = *check;
}

/* That of the first host stands for the machines, as each host's own is listed with it. */
static void add_environment(struct merger *m)
{
	struct environment_union all = { 0 };
	struct facts *facts = &all.environment.host;

	for_each_part(part, m) {
		const struct environment *environment = part->result.environment;

		if (!environment)
			continue;
		environment_unite(m->pool, &all, environment);
		if (facts->count)
			continue;
		*facts = environment->host;
		vec_unshare(m->pool, facts);
		*vec_push(m->pool, facts) =
			(struct evidence){ "hosts", EVIDENCE_COUNT, .count = m->count };
	}
	m->whole.environment = pool_copy(m->pool, &all.environment, sizeof(all.environment));
}

/* For each stage; NEVER if no host began it. */
static const uint64_t *earliest_starts_ns(const struct merger *m)
{
	uint64_t *earliest_ns = pool_new(m->pool, uint64_t, m->room.stage_starts_ns.count);

	for (size_t stage = 0; stage < m->room.stage_starts_ns.count; stage++)
		earliest_ns[stage] = NEVER;
	for_each_part(part, m) {
		for (size_t stage = 0; stage < part->result.stage_starts_ns.count; stage++) {
			const uint64_t start_ns = part->result.stage_starts_ns.items[stage];

			if (start_ns)
				earliest_ns[stage] = min_u64(earliest_ns[stage], start_ns);
		}
	}
	return earliest_ns;
}

static void add_hosts(struct merger *m)
{
	const uint64_t *earliest_ns = earliest_starts_ns(m);

	m->whole.hosts.count = 0;
	for_each_part(part, m) {
		struct host_result *host = vec_push(m->pool, &m->whole.hosts);

		*host = (struct host_result){
			.name = part->name,
			.rank = (unsigned)(part - m->parts),
			.release = part->release,
			.is_lost = part->is_lost,
			.clock_error_ns = part->clock_error_ns,
			.global_options = part->result.global_options,
		};
		if (part->result.environment)
			host->facts = part->result.environment->host;
		for (size_t stage = 0; stage < part->result.stage_starts_ns.count; stage++)
			host->start_lag_ns =
				max_u64(host->start_lag_ns,
					sub_saturating(part->result.stage_starts_ns.items[stage],
						       earliest_ns[stage]));
	}
}

struct result result_of_hosts(struct pool *pool, const struct host_part *parts, size_t count)
{
	const struct result *model = choose_model(parts, count);
	struct merger m = { pool, parts, count, model,
			    .whole.global_options = model->global_options };

	count_room(&m);
	add_jobs(&m);
	add_disks(&m);
	for_each_part(part, &m)
		merge_results(pool, &m.whole, &part->result, NULL, part->name);
	add_findings(&m);
	add_skipped_checks(&m);
	add_environment(&m);
	add_hosts(&m);
	return m.whole;
}
