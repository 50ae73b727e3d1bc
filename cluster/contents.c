/* The command, progress and the result, to and from JSON. Whatever is read is checked. */
#include <inttypes.h>
#include <stdlib.h>

#include "cluster/message.h"
#include "result/fields.h"
#include "result/import/import.h"

#define MOST_FIGURES 10

static void put_notes(struct json_writer *json, const char *key, const struct notes *notes)
{
	json_begin_array(json, key);
	vec_for_each(note, &notes->list) {
		json_begin_object(json, NULL);
		put_exact_text(json, "name", note->name);
		put_exact_text(json, "text", note->text);
		json_end_object(json);
	}
	json_end_array(json);
}

static void read_notes(struct reader *r, const struct node *array, struct notes *notes)
{
	for_each_node(item, array)
		note_add(r->pool, notes, as_exact_text(r, member(item, "name")),
			 as_exact_text(r, member(item, "text")));
}

void put_command(struct json_writer *json, const struct command *command,
		 const struct host_group *host_group, const struct host_identity *host)
{
	json_put_string(json, "host", host->name);
	json_put_uint(json, "rank", host->rank);
	json_put_uint(json, "ranks", host->ranks);
	json_begin_array(json, "arguments");
	vec_for_each(word, &command->clients.forwarded)
		put_exact_text(json, NULL, *word);
	json_put_string(json, NULL, "--");
	vec_for_each(word, &host_group->operands)
		put_exact_text(json, NULL, *word);
	json_end_array(json);
	put_notes(json, "files", &host_group->files);
	put_notes(json, "variables", &command->script.expansion->variables);
}

void read_command(struct reader *r, const struct node *node, struct expansion *expansion,
		  text_list *arguments)
{
	const struct node *words = get_array(r, node, "arguments");

	expansion->host = (struct host_identity){ get_text(r, node, "host"),
						  (unsigned)get_int(r, node, "rank"),
						  (unsigned)get_int(r, node, "ranks") };
	if (expansion->host.rank >= expansion->host.ranks)
		reject(r, "the rank is out of range");
	*vec_push(r->pool, arguments) = pool_strdup(r->pool, "brio");
	for_each_node(word, words)
		*vec_push(r->pool, arguments) = as_exact_text(r, word);
	*vec_push(r->pool, arguments) = NULL;
	arguments->count--;
	read_notes(r, get_array(r, node, "files"), &expansion->files);
	read_notes(r, get_array(r, node, "variables"), &expansion->variables);
}

void put_nonce(struct json_writer *json, uint64_t nonce)
{
	char text[20];

	sprintf(text, "%" PRIx64, nonce);
	json_put_string(json, "nonce", text);
}

uint64_t get_nonce(struct reader *r, const struct node *node)
{
	return strtoull(get_text(r, node, "nonce"), NULL, 16);
}

void put_resume_point(struct json_writer *json, struct resume_point point)
{
	put_nonce(json, point.nonce);
	json_put_uint(json, "stage", point.stage);
}

struct resume_point read_resume_point(struct reader *r, const struct node *node)
{
	return (struct resume_point){ get_nonce(r, node), (unsigned)get_int(r, node, "stage") };
}

/* The list of percentiles is sent up to its last that is not 0. */
static struct report_style style_to_send(struct report_style style)
{
	for (unsigned i = style.percentile_count; i < MAX_PERCENTILES; i++)
		style.percentiles[i] = 0;
	return style;
}

/* Keeps a host's style within what the options allow, and counts its percentiles. */
static void check_style(struct reader *r, struct report_style *style)
{
	double least = 0;

	style->kb_base = style->kb_base == 1000 ? 1000 : KIB;
	style->significant_figures =
		(unsigned)max_u64(min_u64(style->significant_figures, MOST_FIGURES), 1);
	style->directions = min_u64(style->directions, DIRECTIONS_BOTH);
	style->percentile_count = 0;
	for (unsigned i = 0; i < MAX_PERCENTILES && style->percentiles[i] > 0; i++) {
		if (style->percentiles[i] < least || style->percentiles[i] > 100)
			reject(r, "\"percentiles\" is not a rising list of percentages");
		least = style->percentiles[style->percentile_count++];
	}
}

void put_progress(struct json_writer *json, const struct progress *progress)
{
	const struct report_style style = style_to_send(progress->style);

	json_put_string(json, "states", progress->states);
	put_progress_details(json, progress);
	json_put_uint(json, "running", progress->running_jobs);
	json_put_uint(json, "open_files", progress->open_files);
	if (progress->laid_out_files)
		json_put_uint(json, "laid_out_files", progress->laid_out_files);
	if (progress->left_ns != NEVER)
		json_put_uint(json, "left_ns", progress->left_ns);
	for_each_ddir(d) {
		json_begin_object(json, ddir_name(d));
		json_put_bool(json, "active", progress->active[d]);
		json_put_float(json, "bytes_per_sec", progress->bytes_per_sec[d]);
		json_put_float(json, "ios_per_sec", progress->ios_per_sec[d]);
		json_end_object(json);
	}
	json_begin_object(json, "style");
	put_fields(json, style_fields, SENT, &style);
	json_end_object(json);
}

void read_progress(struct reader *r, const struct node *node, struct progress *progress)
{
	*progress = (struct progress){
		.states = text_printable(r->pool, get_text(r, node, "states")),
		.running_jobs = (unsigned)get_int(r, node, "running"),
		.open_files = (unsigned)get_int(r, node, "open_files"),
		.laid_out_files =
			member(node, "laid_out_files") ? get_count(r, node, "laid_out_files") : 0,
		.left_ns = member(node, "left_ns") ? get_count(r, node, "left_ns") : NEVER,
	};
	read_fields(r, member(node, "style"), style_fields, SENT, &progress->style);
	check_style(r, &progress->style);
	read_progress_details(r, node, progress);
	for_each_ddir(d) {
		const struct node *rates = get_object(r, node, ddir_name(d));

		progress->active[d] = get_bool(r, rates, "active");
		progress->bytes_per_sec[d] = get_figure(r, rates, "bytes_per_sec");
		progress->ios_per_sec[d] = get_figure(r, rates, "ios_per_sec");
	}
}

/* A report shows only the directions that the job asks to see, and the merge needs them all. */
static void put_whole_report(struct json_writer *json, const struct result *result)
{
	struct pool pool = { 0 };
	struct result whole = *result;

	whole.jobs = pool_copy(&pool, result->jobs, result->job_count * sizeof(*result->jobs));
	for (size_t i = 0; i < whole.job_count; i++)
		if (whole.jobs[i].style.directions == DIRECTIONS_MIXED)
			whole.jobs[i].style.directions = DIRECTIONS_BOTH;
	report_put_json(json, "report", &whole);
	pool_free(&pool);
}

/* A report leaves a priority out if it is the only one, but other hosts may have others. */
static void put_lone_priorities(struct json_writer *json, const struct job_result *job)
{
	json_begin_array(json, "lone_priorities");
	for (unsigned d = 0; d < RESULT_DDIRS; d++) {
		if (job->ddir[d].priorities.count != 1)
			continue;
		json_begin_object(json, NULL);
		json_put_uint(json, "direction", d);
		json_put_uint(json, "ioprio", job->ddir[d].priorities.items->ioprio);
		json_put_bool(json, "of_lat", job->ddir[d].priorities_of_lat);
		json_end_object(json);
	}
	json_end_array(json);
}

static void read_lone_priorities(struct reader *r, const struct node *array, struct job_result *job)
{
	for_each_node(lone, array) {
		const uint64_t d = get_count(r, lone, "direction");
		struct ddir_result *io = d < RESULT_DDIRS ? &job->ddir[d] : NULL;

		if (!io || io->priorities.count)
			continue;
		io->priorities_of_lat = get_bool(r, lone, "of_lat");
		*vec_push(r->pool, &io->priorities) =
			(struct priority_result){ (uint16_t)get_int(r, lone, "ioprio"),
						  io->priorities_of_lat ? io->lat : io->clat };
	}
}

void put_result(struct json_writer *json, const struct result *result)
{
	put_whole_report(json, result);
	json_begin_array(json, "jobs");
	for (const struct job_result *job = result->jobs; job < result->jobs + result->job_count;
	     job++) {
		struct job_result sent = *job;

		sent.style = style_to_send(job->style);
		/* The report lacks these, so there is nothing for their exact figures to go with.
		 */
		sent.ddir[DDIR_MIXED].scheduled = (struct latency_result){ 0 };
		if (sent.style.directions == DIRECTIONS_APART)
			sent.ddir[DDIR_MIXED] = (struct ddir_result){ 0 };
		json_begin_object(json, NULL);
		put_fields(json, job_fields, SENT, &sent);
		put_lone_priorities(json, &sent);
		json_end_object(json);
	}
	json_end_array(json);
	put_fields(json, result_fields, SENT, result);
}

void read_result(struct reader *r, const struct node *node, struct result *result)
{
	const struct node *jobs = get_array(r, node, "jobs");

	*result = (struct result){ 0 };
	r->is_from_a_host = true;
	read_run(r, get_object(r, node, "report"), result);
	if (count_of(jobs) != result->job_count)
		reject(r, "\"jobs\" is not in step with the report");
	for (size_t i = 0; i < result->job_count && !r->failed; i++) {
		const struct node *extra = item_at(jobs, i);
		struct job_result *job = &result->jobs[i];

		read_lone_priorities(r, get_array(r, extra, "lone_priorities"), job);
		read_fields(r, extra, job_fields, SENT, job);
		job->end_ns = max_u64(job->end_ns, job->start_ns);
		job->goal.missed_percent = fmin(job->goal.missed_percent, 100);
		check_style(r, &job->style);
	}
	read_fields(r, node, result_fields, SENT, result);
}
