/* The report of one run: its jobs, disks and sweep. */
#include <string.h>

#include "lib/table.h"
#include "lib/text.h"
#include "result/fields.h"
#include "result/figures.h"
#include "result/import/import.h"

/* Groups beyond the number of jobs: those whose jobs have stats=0, or were filtered out. */
#define MOST_EMPTY_GROUPS 4096
#define MOST_SWEPT 64
#define ENGINES_WITHOUT_DATA                                                                       \
	"filecreate filestat filedelete dircreate dirstat dirdelete falloc ftruncate cpuio"

const struct node *jobs_of(const struct node *report)
{
	const struct node *jobs = member(report, "jobs");

	return jobs ? jobs : member(report, "client_stats");
}

void check_version(struct reader *r, const struct node *report)
{
	const int version = get_int(r, get_object(r, report, "brio"), "format_version");
	const char *program = get_text(r, report, "fio version");

	if (version > JSON_FORMAT_VERSION)
		reject(r, "its format_version is %d, and this brio reads %d; use a newer brio",
		       version, JSON_FORMAT_VERSION);
	if (!strncmp(program, "fio-2.", strlen("fio-2.")))
		reject(r, "%s wrote it, in other units than fio 3 and brio use", program);
}

/* A client adds the sum of all its hosts' jobs, which would count each of them twice. */
static bool is_sum_of_clients(const struct node *report, const struct job_result *job)
{
	/* Where brio has named the hosts, a job of this name can be told from the sum. */
	return !member(report, "jobs") && count_of(jobs_of(report)) > 1 &&
	       !strcmp(job->name, ALL_CLIENTS) && !(job->host && *job->host);
}

static void read_jobs(struct reader *r, const struct node *report, struct result *result)
{
	const struct node *jobs = as_kind(r, jobs_of(report), NODE_ARRAY);
	const struct node *entries = get_array(r, member(report, "brio"), "entries");
	const bool has_hosts = result->hosts.count;
	VEC(struct job_result) list = { 0 };

	if (!jobs)
		reject(r, "it has no \"jobs\"");
	if (entries && entries->count != count_of(jobs))
		reject(r,
		       "\"jobs\" has %zu items, but brio.entries has %zu; filter both or delete "
		       "brio.entries",
		       count_of(jobs), entries->count);
	for (size_t i = 0; i < count_of(jobs) && !r->failed; i++) {
		struct job_result job;

		read_job(r, item_at(jobs, i), as_kind(r, item_at(entries, i), NODE_OBJECT), &job);
		if (job.group > count_of(jobs) + MOST_EMPTY_GROUPS)
			reject(r, "\"groupid\" has %u, which is out of range", job.group);
		if (r->failed) {
			error_prepend(r->err, "job %zu: ", i + 1);
			break;
		}
		if (has_hosts)
			job.host =
				text_printable(r->pool, get_text(r, item_at(jobs, i), "hostname"));
		if (is_sum_of_clients(report, &job)) {
			result->all_clients = has_hosts && list.count
						      ? pool_copy(r->pool, &job, sizeof(job))
						      : NULL;
			continue;
		}
		*vec_push(r->pool, &list) = job;
		result->group_count = max_u64(result->group_count, job.group + 1);
		result->elapsed_ns = NS_PER_SEC * (uint64_t)get_int(r, item_at(jobs, i), "elapsed");
	}
	result->jobs = list.count ? list.items : pool_new(r->pool, struct job_result, 0);
	result->job_count = list.count;
	if (result->all_clients && result->all_clients->group >= result->group_count)
		reject(r, "\"" ALL_CLIENTS "\" is in no group");
}

/* The file does not say how a group's jobs overlapped, so the longest stands for them all. */
static void make_groups(struct pool *pool, struct result *result)
{
	result->groups = pool_new(pool, struct group_result, result->group_count);
	for (size_t i = result->job_count; i--;) {
		const struct job_result *job = &result->jobs[i];
		struct group_result *group = &result->groups[job->group];

		group->style = job->style;
		for (unsigned d = 0; d < RESULT_DDIRS; d++) {
			add_to_group(&group->ddir[d], &job->ddir[d]);
			group->ddir[d].runtime_ns = group->ddir[d].max_runtime_ns;
		}
	}
}

static void read_disks(struct reader *r, const struct node *array, struct result *result)
{
	result->disks = pool_new(r->pool, struct disk_result, count_of(array));
	for_each_node(item, array) {
		struct disk_result *disk = &result->disks[result->disk_count++];

		read_fields(r, item, disk_fields, SAVED, disk);
		if (result->hosts.count)
			disk->host = text_printable(r->pool, get_text(r, item, "hostname"));
		if (!member(item, "aggr_util"))
			continue;
		disk->members = pool_new(r->pool, struct disk_result, 1);
		read_fields(r, item, disk_member_fields, SAVED, disk->members);
	}
}

static void read_sweep(struct reader *r, const struct node *sweep, struct result *result)
{
	const struct node *names = get_array(r, sweep, "options");

	if (count_of(names) > MOST_SWEPT)
		reject(r, "its sweep has more than %d options", MOST_SWEPT);
	if (member(sweep, "section"))
		result->swept_section = get_text(r, sweep, "section");
	for (size_t i = 0; i < count_of(names) && !r->failed; i++) {
		const char *name = as_text(r, item_at(names, i));

		*vec_push(r->pool, &result->swept) = name;
		for (size_t j = 0; j < result->job_count; j++)
			if (!option_text_of(&result->jobs[j].options, name) &&
			    !is_stand_in(&result->jobs[j]) && !runs_once(result, &result->jobs[j]))
				reject(r, "job %zu has no value of the swept option \"%s\"", j + 1,
				       name);
	}
}

/* From each job's name to its engine's, as the environment records them. */
static struct table engines_by_job(struct reader *r, const struct node *brio)
{
	const struct node *list = get_array(r, get_object(r, brio, "environment"), "engines");
	struct table engines = { 0 };

	for_each_node(item, list)
		*table_place(&engines, r->pool, get_text(r, item, "job")) =
			(void *)get_text(r, item, "engine");
	return engines;
}

/* fio and earlier releases do not say whether a job moves data, but they name its engine. */
static void infer_jobs_without_data(struct reader *r, const struct node *brio,
				    struct result *result)
{
	const struct table engines = engines_by_job(r, brio);

	for (struct job_result *job = result->jobs; job < result->jobs + result->job_count; job++) {
		const char *name = option_text_of(&job->options, "ioengine");

		name = name ? name : table_find(&engines, job->name);
		name = name ? name : option_text_of(&result->global_options, "ioengine");
		job->moves_no_data |= name && text_has_word(ENGINES_WITHOUT_DATA, name);
	}
}

void read_run(struct reader *r, const struct node *report, struct result *result)
{
	const struct node *brio = get_object(r, report, "brio");

	check_version(r, report);
	result->program = get_text(r, report, "fio version");
	result->epoch_ms = member(report, "timestamp_ms")
				   ? get_count(r, report, "timestamp_ms")
				   : mul_div(get_count(r, report, "timestamp"), 1000, 1);
	result->global_options = globals_of_host(r, report, 0);
	read_fields(r, brio, result_fields, SAVED, result);
	for (size_t i = 0; i < result->hosts.count; i++)
		result->hosts.items[i].global_options = globals_of_host(r, report, i);
	read_jobs(r, report, result);
	make_groups(r->pool, result);
	read_disks(r, get_array(r, report, "disk_util"), result);
	read_additions(r, brio, result);
	infer_jobs_without_data(r, brio, result);
	read_sweep(r, get_object(r, brio, "sweep"), result);
}
