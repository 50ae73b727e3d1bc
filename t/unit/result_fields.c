/* Every field has a row, and random results arrive at a controller as their host had them. */
#include "t/unit/support.h"

#include "cluster/message.h"
#include "lib/random.h"
#include "report/saved/saved.h"
#include "result/fields.h"
#include "t/unit/host_results.h"

#define TRIALS 200

static struct rng rng;
static struct error err;

static const struct field *table_of(const struct field *table, const char *key)
{
	while (strcmp(table->key, key) != 0)
		table++;
	return table->fields;
}

/* The bytes of the struct that are not padding are set. Its rows must clear them all. */
static void require_rows(const char *name, const struct field *table, char *data, size_t bytes)
{
	for_each_field(field, table)
		memset(data + field->offset, 0,
		       field->items ? field->items * field->item_bytes : sizeof(any_list));
	for (size_t at = 0; at < bytes; at++)
		require(!data[at], "the field at byte %zu of %s has no row", at, name);
}

#if !__has_builtin(__builtin_clear_padding)
#define __builtin_clear_padding(data) skip() /* NOLINT(bugprone-reserved-identifier,cert-*) */
#endif

#define REQUIRE_ROWS(type, table)                                                                  \
	do {                                                                                       \
		type value;                                                                        \
		memset(&value, 0xff, sizeof(value));                                               \
		__builtin_clear_padding(&value);                                                   \
		require_rows(#type, table, (char *)&value, sizeof(value));                         \
	} while (0)

static void every_field_has_a_row(void **state)
{
	(void)state;
	REQUIRE_ROWS(struct job_result, job_fields);
	REQUIRE_ROWS(struct report_style, style_fields);
	REQUIRE_ROWS(struct ddir_result, direction_fields);
	REQUIRE_ROWS(struct file_op_result, file_op_fields);
	REQUIRE_ROWS(struct reply_result, reply_fields);
	REQUIRE_ROWS(struct zone_result, zone_fields);
	REQUIRE_ROWS(struct latency_result, latency_fields);
	REQUIRE_ROWS(struct sampled_rate, table_of(direction_fields, "sampled_ios"));
	REQUIRE_ROWS(struct priority_result, table_of(direction_fields, "priorities"));
	REQUIRE_ROWS(struct disk_result, disk_fields);
	REQUIRE_ROWS(struct result, result_fields);
	REQUIRE_ROWS(struct environment, environment_fields);
	REQUIRE_ROWS(struct finding, table_of(result_fields, "findings"));
	REQUIRE_ROWS(struct skipped_check, table_of(result_fields, "skipped_checks"));
	REQUIRE_ROWS(struct slow_result, table_of(result_fields, "slowest"));
	REQUIRE_ROWS(struct heat_map, table_of(result_fields, "heat_maps"));
	REQUIRE_ROWS(struct drive_result, table_of(result_fields, "drives"));
	REQUIRE_ROWS(struct peak_result, table_of(result_fields, "peak"));
	REQUIRE_ROWS(struct peak_trial_result, table_of(table_of(result_fields, "peak"), "trials"));
	REQUIRE_ROWS(struct load_series, load_fields);
	REQUIRE_ROWS(struct host_result, table_of(result_fields, "hosts"));
	REQUIRE_ROWS(struct verify_result, table_of(result_fields, "verify"));
	REQUIRE_ROWS(struct bad_range, table_of(table_of(result_fields, "verify"), "failures"));
}

/* Not 0, and of any magnitude up to this many bits. */
static uint64_t any_count(unsigned bits)
{
	return 1 + rng_below(&rng, (1ULL << (1 + rng_below(&rng, bits))) - 1);
}

static void settle_latency(struct latency_result *latency)
{
	struct histogram *histogram = pool_new(&pool, struct histogram, 1);

	latency->sums.inverted_min_ns = ~rng_below(&rng, latency->sums.max_ns + 1);
	latency->sums.sum_high = 0;
	for (unsigned i = 0; i < 5; i++)
		histogram->buckets[rng_below(&rng, HISTOGRAM_BUCKETS)] += any_count(40);
	latency->histogram = histogram;
}

static struct facts any_facts(void)
{
	struct facts facts = FACTS(&pool, { "a", EVIDENCE_COUNT, .count = any_count(48) },
				   { "b", EVIDENCE_RATIO, .ratio = -(double)any_count(12) / 64 },
				   { "c", EVIDENCE_TEXT, .text = "\"\n" });

	facts.count = rng_below(&rng, facts.count + 1);
	return facts;
}

static void require_same_facts(const struct facts *a, const struct facts *b)
{
	assert_int_equal(a->count, b->count);
	for (size_t i = 0; i < a->count; i++) {
		assert_string_equal(a->items[i].name, b->items[i].name);
		assert_int_equal(a->items[i].kind, b->items[i].kind);
		if (a->items[i].kind == EVIDENCE_TEXT)
			assert_string_equal(a->items[i].text, b->items[i].text);
		else
			assert_int_equal(a->items[i].count, b->items[i].count);
	}
}

/* NOLINTBEGIN(misc-no-recursion): the tables limit the depth */

/* By the table, so that a new row is tested with no edit here. */
static void fill(const struct field *table, char *data)
{
	for_each_field(field, table)
	{
		const bool has_any_length = !field->items && field->merge != MERGE_PRIORITIES;
		const size_t count = has_any_length ? rng_below(&rng, 4) : field->items;

		for (size_t i = 0; i < count; i++) {
			void *item = has_any_length ? field_push(&pool, field, data)
						    : data + field->offset + i * field->item_bytes;

			if (field->kind == FIELD_FACTS)
				*(struct facts *)item = any_facts();
			else if (field->kind == FIELD_COUNT)
				field_store(field, item,
					    any_count(field->item_bytes < 8 ? 12 : 48));
			else if (field->kind == FIELD_BOOL)
				*(bool *)item = rng_percent(&rng, 50);
			else if (field->kind == FIELD_REAL) /* a saved one has six decimals */
				*(double *)item = field->storage == SENT
							  ? rng_unit(&rng) * 100
							  : (double)any_count(12) / 64;
			else if (field->kind == FIELD_TEXT)
				*(char **)item = pool_printf(&pool, "\"\\\n\xc3\xa9 %ju",
							     (uintmax_t)any_count(20));
			else if (field->fields)
				fill(field->fields, item);
		}
	}
	if (table == latency_fields)
		settle_latency((struct latency_result *)data);
}

static void require_same(const struct field *table, bool only_saved, const char *a, const char *b)
{
	for_each_field(field, table)
	{
		const any_list first = field_items(field, a), second = field_items(field, b);

		if (only_saved && field->storage != SAVED && field->storage != SAVED_IF_SET)
			continue;
		require(first.count == second.count, "%s differs in length", field->key);
		for (size_t i = 0; i < first.count; i++) {
			const void *x = first.items + i * field->item_bytes;
			const void *y = second.items + i * field->item_bytes;

			if (field->kind == FIELD_FACTS)
				require_same_facts(x, y);
			else if (field->fields)
				require_same(field->fields, only_saved, x, y);
			else if (field->kind == FIELD_TEXT && *(char *const *)x)
				assert_string_equal(*(char *const *)x, *(char *const *)y);
			else if (field->kind != FIELD_OTHER)
				require(!memcmp(x, y, field->item_bytes), "%s differs", field->key);
		}
	}
	if (table == latency_fields && ((const struct latency_result *)a)->histogram)
		assert_memory_equal(((const struct latency_result *)a)->histogram,
				    ((const struct latency_result *)b)->histogram,
				    sizeof(struct histogram));
}
/* NOLINTEND(misc-no-recursion) */

static void settle_direction(struct ddir_result *io)
{
	const uint64_t priorities = rng_percent(&rng, 50) ? 0 : 2 + rng_below(&rng, 3);

	io->runtime_ns += NS_PER_SEC;
	for (uint64_t i = 0; i < priorities; i++)
		fill(table_of(direction_fields, "priorities"),
		     (char *)vec_push(&pool, &io->priorities));
	io->priorities_of_lat &= priorities > 0;
	*vec_push(&pool, &io->timeline) =
		(struct timeline_point){ io->runtime_ns, io->ios, io->bytes, any_count(48) };
}

static struct steady_series any_series(size_t count)
{
	struct steady_series series = { pool_new(&pool, uint64_t, count), count,
					(double)any_count(20) / 64 };

	for (size_t i = 0; i < count; i++)
		series.samples[i] = any_count(48);
	return series;
}

static const struct steady_result *any_steady_state(void)
{
	static const unsigned figures[] = { 0, STEADY_BANDWIDTH, STEADY_LATENCY };
	const unsigned criterion =
		figures[rng_below(&rng, 3)] | (rng_percent(&rng, 50) ? STEADY_SLOPE : 0);
	const size_t count = any_count(4);
	const struct steady_result steady = {
		{ criterion, (double)any_count(12) / 64, rng_percent(&rng, 50),
		  .duration_ns = any_count(12) * NS_PER_SEC },
		any_series(count),
		any_series(count),
		criterion & STEADY_LATENCY ? any_series(count) : (struct steady_series){ 0 },
		rng_percent(&rng, 50),
		.figure = (double)any_count(12) / 64,
	};

	return rng_percent(&rng, 50) ? pool_copy(&pool, &steady, sizeof(steady)) : NULL;
}

static void require_same_steady_state(const struct steady_result *a, const struct steady_result *b)
{
	assert_int_equal(!a, !b);
	if (!a || !b)
		return;
	assert_true(a->goal.criterion == b->goal.criterion && a->goal.limit == b->goal.limit &&
		    a->goal.is_percent == b->goal.is_percent &&
		    a->goal.duration_ns == b->goal.duration_ns && a->attained == b->attained &&
		    a->figure == b->figure);
	assert_true(a->ios.count == b->ios.count && a->bytes.count == b->bytes.count &&
		    a->clat_ns.count == b->clat_ns.count);
	assert_memory_equal(a->ios.samples, b->ios.samples, a->ios.count * sizeof(uint64_t));
	assert_memory_equal(a->bytes.samples, b->bytes.samples, a->bytes.count * sizeof(uint64_t));
}

/* Random, within the rules that hold between the fields of a real job. */
static void make_job(struct job_result *job)
{
	struct report_style *style = &job->style;

	fill(job_fields, (char *)job);
	job->named_file_ops &= (1U << FILE_OP_COUNT) - 1;
	for_each_file_op(op)
		if (!file_op_is(op, job->named_file_ops))
			memset(&job->file_ops[op], 0, sizeof(job->file_ops[op]));
	if (!job->replies.statuses.count)
		memset(&job->replies, 0, sizeof(job->replies));
	job->steady = any_steady_state();
	job->end_ns += job->start_ns;
	job->sync_ios += job->sync.sums.count;
	*style = (struct report_style){ rng_percent(&rng, 50) ? 1000 : KIB,
					(unsigned)any_count(3),
					rng_below(&rng, 3),
					style->in_bits,
					(unsigned)rng_below(&rng, MAX_PERCENTILES + 1),
					{ 0 } };
	for (unsigned i = 0; i < style->percentile_count; i++)
		style->percentiles[i] = 5 * (i + 1) - rng_unit(&rng);
	for (unsigned d = 0; d < RESULT_DDIRS; d++) {
		settle_direction(&job->ddir[d]);
		if (rng_percent(&rng, 25) ||
		    (d == DDIR_MIXED && style->directions == DIRECTIONS_APART))
			memset(&job->ddir[d], 0, sizeof(job->ddir[d]));
	}
	/* No report holds it. */
	memset(&job->ddir[DDIR_MIXED].scheduled, 0, sizeof(struct latency_result));
}

static void require_same_job(const struct job_result *a, const struct job_result *b)
{
	require_same(job_fields, false, (const char *)a, (const char *)b);
	require_same_steady_state(a->steady, b->steady);
	for (const struct ddir_result *x = a->ddir, *y = b->ddir; x < a->ddir + RESULT_DDIRS;
	     x++, y++) {
		assert_int_equal(x->timeline.count, y->timeline.count);
		for (size_t i = 0; i < x->timeline.count; i++)
			assert_true(x->timeline.items[i].time_ns == y->timeline.items[i].time_ns &&
				    x->timeline.items[i].ios == y->timeline.items[i].ios &&
				    x->timeline.items[i].bytes == y->timeline.items[i].bytes &&
				    x->timeline.items[i].latency_sum_ns ==
					    y->timeline.items[i].latency_sum_ns);
	}
}

static struct result any_result(void)
{
	struct environment *environment = pool_new(&pool, struct environment, 1);
	struct result result = { .environment = environment };

	fill(result_fields, (char *)&result);
	fill(environment_fields, (char *)environment);
	result.job_count = any_count(2);
	result.disk_count = result.group_count = 1;
	result.groups = pool_new(&pool, struct group_result, 1);
	result.jobs = pool_new(&pool, struct job_result, result.job_count);
	for (size_t i = 0; i < result.job_count; i++) {
		make_job(&result.jobs[i]);
		result.jobs[i].group = 0;
		result.jobs[i].host = result.hosts.count ? "node" : NULL;
	}
	result.disks = pool_new(&pool, struct disk_result, 2);
	fill(disk_fields, (char *)result.disks);
	result.disks->host = result.jobs->host;
	result.disks->members = result.disks + 1;
	fill(disk_member_fields, (char *)result.disks->members);
	return result;
}

static void any_result_survives(void **state)
{
	needs_jansson();
	for (unsigned trial = 0; trial < TRIALS; trial++, free_pool(state)) {
		const struct result sent = any_result();
		const char *report = printed(&sent, REPORT_JSON);
		struct reader r = { .pool = &pool, .err = &err };
		struct message message = { 0 };
		struct result received;
		struct saved saved;
		struct draft draft;

		put_result(draft_begin(&draft, "result"), &sent);
		draft_end(&draft);
		require(!message_parse(&message, draft.line, draft.bytes, &err), "%s", err.text);
		read_result(&r, &message.root, &received);
		message_free(&message);
		free(draft.line);
		require(!r.failed && !saved_parse(&pool, report, strlen(report), &saved, &err),
			"trial %u: %s", trial, err.text);
		for (size_t i = 0; i < sent.job_count; i++) {
			require_same_job(&sent.jobs[i], &received.jobs[i]);
			require_same(job_fields, true, (char *)&sent.jobs[i],
				     (char *)&saved.result->jobs[i]);
		}
		require_same(result_fields, true, (char *)&sent, (char *)&received);
		require_same(result_fields, true, (char *)&sent, (char *)saved.result);
		require_same(environment_fields, false, (char *)sent.environment,
			     (char *)saved.result->environment);
		assert_int_equal(sent.stage_starts_ns.count, received.stage_starts_ns.count);
		assert_int_equal(sent.signal, received.signal);
		require_same(disk_fields, false, (char *)sent.disks, (char *)received.disks);
		require_same(disk_member_fields, false, (char *)sent.disks->members,
			     (char *)received.disks->members);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_has_a_row),
		cmocka_unit_test(any_result_survives),
	};

	return cmocka_run_group_tests(tests, NULL, free_pool);
}
