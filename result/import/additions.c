/* What a saved report holds under "brio" about its run: errors, findings, hosts and the rest. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/text.h"
#include "result/import/import.h"

static struct facts read_facts(struct reader *r, const struct node *node)
{
	const struct node *object = as_kind(r, node, NODE_OBJECT);
	struct evidence *facts = pool_new(r->pool, struct evidence, count_of(object));
	struct evidence *fact = facts;

	for_each_node(item, object) {
		const char *name = pool_strdup(r->pool, item->key);

		if (item->kind == NODE_TEXT)
			*fact++ =
				(struct evidence){ name, EVIDENCE_TEXT, .text = as_text(r, item) };
		else if (item->kind != NODE_NUMBER)
			continue;
		else if (item->number >= 0 && item->number == floor(item->number))
			*fact++ = (struct evidence){ name, EVIDENCE_COUNT,
						     .count = as_count(r, item) };
		else
			*fact++ = (struct evidence){ name, EVIDENCE_RATIO, .ratio = item->number };
	}
	return (struct facts){ facts, (size_t)(fact - facts) };
}

static facts_list read_facts_list(struct reader *r, const struct node *array)
{
	facts_list list = { 0 };

	for_each_node(item, array)
		*vec_push(r->pool, &list) = read_facts(r, item);
	return list;
}

static const struct environment *read_environment(struct reader *r, const struct node *node)
{
	const struct environment environment = {
		read_facts(r, node),
		read_facts_list(r, get_array(r, node, "storage")),
		read_facts_list(r, get_array(r, node, "engines")),
	};

	return node ? pool_copy(r->pool, &environment, sizeof(environment)) : NULL;
}

static void read_findings(struct reader *r, const struct node *array, struct result *result)
{
	result->findings = pool_new(r->pool, struct finding, count_of(array));
	for_each_node(item, array) {
		struct finding *finding = &result->findings[result->finding_count++];
		const struct facts evidence =
			read_facts(r, member(as_kind(r, item, NODE_OBJECT), "evidence"));

		finding->id = get_text(r, item, "id");
		finding->job = get_text(r, item, "job");
		finding->message = get_text(r, item, "message");
		finding->evidence_count = (unsigned)min_u64(evidence.count, MOST_EVIDENCE);
		memcpy(finding->evidence, evidence.items,
		       finding->evidence_count * sizeof(struct evidence));
	}
}

static void read_skipped_checks(struct reader *r, const struct node *array, struct result *result)
{
	for_each_node(item, array) {
		const struct node *check = as_kind(r, item, NODE_OBJECT);

		*vec_push(r->pool, &result->skipped_checks) =
			(struct skipped_check){ get_text(r, check, "id"), get_text(r, check, "job"),
						get_text(r, check, "reason") };
	}
}

static uint64_t get_if_known(struct reader *r, const struct node *object, const char *key)
{
	return member(object, key) ? get_count(r, object, key) : NEVER;
}

static struct verify_failure read_failure(struct reader *r, const struct node *node)
{
	const struct node *evidence = get_object(r, node, "evidence");
	const char *verdict = get_text(r, node, "verdict");
	struct verify_failure failure = {
		.offset = get_count(r, node, "offset"),
		.bytes = get_count(r, node, "length"),
		.blocks = get_count(r, node, "blocks"),
		.sparse = get_bool(r, node, "among_good_blocks"),
		.first_bad_offset = get_count(r, evidence, "first_bad_offset"),
		.bad_bytes = get_count(r, evidence, "bad_bytes"),
		.expected_write = get_if_known(r, evidence, "expected_write"),
		.found_write = get_if_known(r, evidence, "found_write"),
		.belongs_at = get_if_known(r, evidence, "belongs_at"),
	};

	snprintf(failure.evidence, sizeof(failure.evidence), "%s", get_text(r, node, "message"));
	for (unsigned v = 0; v < VERDICT_COUNT; v++) {
		failure.verdict = v;
		if (!strcmp(verdict, verdict_name(v)))
			return failure;
	}
	reject(r, "\"%s\" is no verdict of verify", verdict);
	return failure;
}

static void read_verify(struct reader *r, const struct node *node, struct verify_result *verify)
{
	const struct node *list = get_array(r, node, "failures");
	const struct node *blind_spots = get_array(r, node, "cannot_see");
	struct verify_failure *failures = pool_new(r->pool, struct verify_failure, count_of(list));
	const char **paths = pool_new(r->pool, const char *, count_of(list));
	uint64_t unlisted = get_count(r, node, "bad_blocks");

	*verify = (struct verify_result){
		.job = get_text(r, node, "job"),
		.method = get_text(r, node, "method"),
		.written_bytes = get_count(r, node, "written_bytes"),
		.verified_bytes = get_count(r, node, "verified_bytes"),
		.unsequenced_bytes = get_count(r, node, "unsequenced_bytes"),
		.failures = failures,
		.failure_paths = paths,
	};
	for (size_t i = 0; i < count_of(list) && !r->failed; i++) {
		failures[i] = read_failure(r, as_kind(r, item_at(list, i), NODE_OBJECT));
		paths[verify->failure_count++] = get_text(r, item_at(list, i), "file");
		verify->failed_blocks[failures[i].verdict] += min_u64(failures[i].blocks, unlisted);
		unlisted = sub_saturating(unlisted, failures[i].blocks);
	}
	/* The file has only the total of the bad blocks that it does not list. */
	verify->failed_blocks[VERDICT_CORRUPT] += unlisted;
	for_each_node(item, blind_spots)
		if (verify->blind_spot_count < MOST_BLIND_SPOTS)
			verify->blind_spots[verify->blind_spot_count++] = as_text(r, item);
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

		if (!name || !direction || strcmp(name->text, job->name) != 0 ||
		    strcmp(direction->text, ddir_name(d)) != 0 ||
		    (host && job->host && strcmp(host->text, job->host) != 0))
			continue;
		job->ddir[d].scheduled =
			read_latency(r, get_object(r, item, "sched_ns"),
				     member(direction_in(r, item_at(entries, i / DDIR_COUNT), d),
					    "scheduled_histogram"),
				     0, &job->style);
		used++;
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

void read_hosts(struct reader *r, const struct node *report, struct result *result)
{
	const struct node *hosts = get_array(r, member(report, "brio"), "hosts");

	for (size_t i = 0; i < count_of(hosts) && !r->failed; i++) {
		const struct node *host = as_kind(r, item_at(hosts, i), NODE_OBJECT);

		*vec_push(r->pool, &result->hosts) = (struct host_result){
			.name = get_text(r, host, "host"),
			.release = get_text(r, host, "release"),
			.is_lost = get_bool(r, host, "lost"),
			.start_lag_ns = get_count(r, host, "start_lag_ns"),
			.clock_error_ns = get_count(r, host, "clock_error_ns"),
			.global_options = globals_of_host(r, report, i),
			.facts = read_facts(r, member(host, "machine")),
		};
	}
}

void read_additions(struct reader *r, const struct node *brio, struct result *result)
{
	const struct node *verifies = get_array(r, brio, "verify");
	const struct node *warnings = get_array(r, brio, "warnings");
	char **texts = pool_new(r->pool, char *, count_of(warnings));

	result->signal = get_int(r, brio, "signal");
	read_errors(r, get_array(r, brio, "errors"), result);
	read_scheduled(r, brio, result);
	result->verifies = pool_new(r->pool, struct verify_result, count_of(verifies));
	for_each_node(item, verifies)
		read_verify(r, as_kind(r, item, NODE_OBJECT),
			    &result->verifies[result->verify_count++]);
	read_findings(r, get_array(r, brio, "findings"), result);
	read_skipped_checks(r, get_array(r, brio, "skipped_checks"), result);
	result->raw = read_facts_list(r, get_array(r, brio, "raw"));
	result->environment = read_environment(r, get_object(r, brio, "environment"));
	result->warnings = texts;
	for_each_node(item, warnings)
		texts[result->warning_count++] = (char *)as_text(r, item);
}
