/* What a saved report holds under "brio" that no table of fields gives. */
#include "result/fields.h"
#include "result/figures.h"
#include "result/import/import.h"

#define HTTP_STATUSES 1000

static const struct environment *read_environment(struct reader *r, const struct node *node)
{
	struct environment environment = { .host = read_facts(r, node) };

	read_fields(r, node, environment_fields, SAVED, &environment);
	return node ? pool_copy(r->pool, &environment, sizeof(environment)) : NULL;
}

/* Names may repeat, but the list is in the order of the jobs. */
static void read_errors(struct reader *r, const struct node *array, struct result *result)
{
	struct job_result *job = result->jobs, *const end = job + result->job_count;

	for_each_node(item, array) {
		const char *name = get_text(r, as_kind(r, item, NODE_OBJECT), "job");
		struct job_result *failed = job;

		while (failed < end && (!failed->error || strcmp(failed->name, name) != 0))
			failed++;
		if (failed == end)
			return;
		failed->error_text = get_text(r, item, "message");
		job = failed + 1;
	}
}

/* The same holds here, for the jobs and their directions. */
static void read_scheduled(struct reader *r, const struct node *brio, struct result *result)
{
	const struct node *array = get_array(r, brio, "scheduled");
	const struct node *entries = get_array(r, brio, "entries");
	size_t used = 0;

	for (size_t i = 0; i < result->job_count * DDIR_COUNT && used < count_of(array); i++) {
		const struct node *item = as_kind(r, item_at(array, used), NODE_OBJECT);
		const struct node *name = as_kind(r, member(item, "job"), NODE_TEXT);
		const struct node *direction = as_kind(r, member(item, "direction"), NODE_TEXT);
		const struct node *host = as_kind(r, member(item, "host"), NODE_TEXT);
		struct job_result *job = &result->jobs[i / DDIR_COUNT];
		const unsigned d = i % DDIR_COUNT;
		const struct node *histogram =
			member(direction_in(r, item_at(entries, i / DDIR_COUNT), d),
			       "scheduled_histogram");

		/* Of two jobs with one name, only the second may be paced. */
		if ((entries && !histogram && shows_ddir(&job->style, d)) || !name || !direction ||
		    strcmp(name->text, job->name) != 0 ||
		    strcmp(direction->text, ddir_name(d)) != 0 ||
		    (host && job->host && strcmp(host->text, job->host) != 0))
			continue;
		job->ddir[d].scheduled =
			read_latency(r, get_object(r, item, "sched_ns"), histogram, 0, &job->style);
		used++;
	}
}

static void read_file_ops(struct reader *r, const struct node *array, struct result *result)
{
	for_each_node(item, array) {
		const uint64_t entry = get_count(r, as_kind(r, item, NODE_OBJECT), "entry");
		const char *name = get_text(r, item, "op");
		struct job_result *job;
		unsigned op = 0;

		while (op < FILE_OP_COUNT && strcmp(name, file_op_name(op)) != 0)
			op++;
		if (op == FILE_OP_COUNT || entry >= result->job_count) {
			reject(r, "\"file_ops\" has an operation or an entry that does not exist");
			return;
		}
		job = &result->jobs[entry];
		job->named_file_ops |= 1U << op;
		read_fields(r, item, file_op_fields, SAVED, &job->file_ops[op]);
		job->file_ops[op].lat = read_latency(r, get_object(r, item, "lat_ns"),
						     member(item, "histogram"), 0, &job->style);
		if (member(item, "sched_ns"))
			job->file_ops[op].scheduled =
				read_latency(r, get_object(r, item, "sched_ns"),
					     member(item, "scheduled_histogram"), 0, &job->style);
	}
}

static void read_replies(struct reader *r, const struct node *array, struct result *result)
{
	for_each_node(item, array) {
		const uint64_t entry = get_count(r, as_kind(r, item, NODE_OBJECT), "entry");
		struct job_result *job;

		if (entry >= entry_count(result) ||
		    count_of(get_object(r, item, "status")) > HTTP_STATUSES)
			reject(r, "\"http\" has an entry or a status that does not exist");
		if (r->failed)
			return;
		job = (struct job_result *)entry_at(result, entry);
		read_fields(r, item, reply_fields, SAVED, &job->replies);
		job->replies.first_byte = read_latency(r, get_object(r, item, "first_byte_ns"),
						       member(item, "histogram"), 0, &job->style);
	}
}

static void read_zones(struct reader *r, const struct node *array, struct result *result)
{
	for_each_node(item, array) {
		const uint64_t entry = get_count(r, as_kind(r, item, NODE_OBJECT), "entry");
		struct job_result *job;

		if (entry >= entry_count(result))
			reject(r, "\"zones\" has an entry that does not exist");
		if (r->failed)
			return;
		job = (struct job_result *)entry_at(result, entry);
		read_fields(r, item, zone_fields, SAVED, &job->zones);
		job->zones.reset = read_latency(r, get_object(r, item, "reset_ns"),
						member(item, "reset_histogram"), 0, &job->style);
		job->zones.finish = read_latency(r, get_object(r, item, "finish_ns"),
						 member(item, "finish_histogram"), 0, &job->style);
	}
}

/* A client lists them for each host, after its name and port. */
struct option_texts globals_of_host(struct reader *r, const struct node *report, size_t rank)
{
	const struct node *globals = member(report, "global options");
	struct option_texts options;

	if (!globals || globals->kind != NODE_ARRAY)
		return as_options(r, rank ? NULL : globals);
	options = as_options(r, item_at(globals, rank));
	while (options.count && text_has_word("hostname port", options.items->name))
		options = (struct option_texts){ options.items + 1, options.count - 1 };
	return options;
}

void read_additions(struct reader *r, const struct node *brio, struct result *result)
{
	result->signal = get_int(r, brio, "signal");
	read_errors(r, get_array(r, brio, "errors"), result);
	read_scheduled(r, brio, result);
	read_file_ops(r, get_array(r, brio, "file_ops"), result);
	read_replies(r, get_array(r, brio, "http"), result);
	read_zones(r, get_array(r, brio, "zones"), result);
	result->environment = read_environment(r, get_object(r, brio, "environment"));
}
