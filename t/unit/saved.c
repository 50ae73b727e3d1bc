/* Saved results: the samples, the ways in which users save them, round trips, and bad input. */
#include "t/unit/support.h"

#include <stdio.h>

#include "lib/text.h"
#include "lib/version.h"
#include "report/formats.h"
#include "report/saved/saved.h"
#include "result/figures.h"
#include "t/unit/texts.h"

#define SAMPLES "t/samples/result-1"
#define needs_jansson() (HAVE_JANSSON ? (void)0 : skip())

static struct pool pool;
static struct error err;

static const char *sample(const char *name)
{
	FILE *file = fopen(pool_printf(&pool, SAMPLES "/%s.json", name), "r");
	char *text = pool_new(&pool, char, MIB);

	assert_non_null(file);
	assert_in_range(fread(text, 1, MIB, file), 1, MIB - 1);
	fclose(file);
	return text;
}

static struct saved parsed(const char *text)
{
	struct saved saved;

	needs_jansson();
	require(!saved_parse(&pool, text, strlen(text), &saved, &err), "%s", err.text);
	return saved;
}

static const char *written(const struct result *result, const struct comparison *comparison)
{
	char *text, *copy;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	report_json(out, result, comparison, false);
	fclose(out);
	copy = pool_strdup(&pool, text);
	free(text);
	return copy;
}

static const char *rewritten(const char *text)
{
	return written(parsed(text).result, NULL);
}

/* The first occurrence only. */
static const char *edited(const char *text, const char *from, const char *to)
{
	const char *at = strstr(text, from);

	require(at, "there is no %s", from);
	return pool_printf(&pool, "%.*s%s%s", (int)(at - text), text, to, at + strlen(from));
}

/* A small report of fio's, with more members for the reads and for the top level. */
static const char *small(const char *read, const char *top)
{
	return pool_printf(&pool,
			   "{\"fio version\":\"fio-3.33\",\"jobs\":[{\"jobname\":\"a\",\"read\":{"
			   "\"io_bytes\":40960,\"bw_bytes\":40960,\"iops\":10,\"runtime\":1000,"
			   "\"total_ios\":10%s}}]%s}",
			   read, top);
}

static const char *with_brio(const char *members)
{
	return small("", pool_printf(&pool, ",\"brio\":{%s}", members));
}

static const char *with_progress(const char *times, const char *ops)
{
	return with_brio(pool_printf(&pool,
				     "\"entries\":[{\"directions\":[{\"direction\":0,\"progress\":{"
				     "\"at_ns\":%s,\"ops\":%s,\"bytes\":[1,40960],"
				     "\"waited_ns\":[0,0]}}]}]",
				     times, ops));
}

static const struct ddir_result *reads_of(const char *text)
{
	return &parsed(text).result->jobs->ddir[DDIR_READ];
}

/* The sample as it would be written now. It has no latency target, so the newer keys are 0. */
static const char *with_newer_keys(const char *text)
{
	text = text_replace(&pool, text, "\"latency_target\" : 0",
			    "\"latency_target\" : 0,\n      \"latency_target_ns\" : 0");
	text = text_replace(&pool, text, "\"findings\" : [", "\"slowest\" : [],\n\"findings\" : [");
	return text_replace(&pool, text, "\"latency_window\" : 0",
			    "\"latency_window\" : 0,\n      \"latency_window_us\" : 0");
}

/* The samples have the CPU times only as percentages. */
static const char *without_cpu_times(const char *text)
{
	char *const copy = pool_strdup(&pool, text);

	for (char *at = copy; (at = strstr(at, "\"user_ns\""));) {
		const char *rest = strstr(at, "\"queued\"");

		memmove(at, rest, strlen(rest) + 1);
	}
	return copy;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The order of the keys under "brio" means nothing. */
static const char *with_additions_sorted(const char *text)
{
	const char *additions = strstr(text, "\"brio\" :");
	text_list lines = text_split(&pool, text_replace(&pool, additions, ",\n", "\n"), "\n");

	qsort(lines.items, lines.count, sizeof(*lines.items), by_text);
	text = strstr(text, "\"global options\"");
	return pool_printf(&pool, "%.*s%s", (int)(additions - text), text,
			   text_join(&pool, &lines, "\n"));
}

static void brios_sample(void **state)
{
	const struct result *result = parsed(sample("brio")).result;
	const struct ddir_result *read = &result->jobs->ddir[DDIR_READ];

	(void)state;
	assert_int_equal(result->job_count, 3);
	assert_string_equal(result->jobs->description, "A mixed load");
	assert_string_equal(option_text_of(&result->global_options, "size"), "1m");
	assert_int_equal(read->ios, 50);
	assert_true(read->clat.histogram && read->scheduled.histogram);
	assert_non_null(result->jobs->sync.histogram);
	assert_int_equal(read->timeline.items[read->timeline.count - 1].ios, 50);
	assert_non_null(strstr(result->jobs[2].error_text, "/dev/full"));
	assert_string_equal(result->findings.items->id, "depth-not-reached");
	assert_int_equal(result->findings.items->evidence.items->count, 4);
	assert_int_equal(result->verifies.items->verified_bytes, MIB);
	assert_string_equal(result->environment->host.items->text, "6.1.0");
}

static void brios_sample_keeps_its_figures(void **state)
{
	const char *text = with_newer_keys(sample("brio")),
		   *again = without_cpu_times(rewritten(sample("brio")));
	/* The failed job has no latency bands to keep. */
	const size_t two_jobs = (size_t)(strstr(text, "\"jobname\" : \"gone\"") - text);
	const char *jobs = strstr(text, "\"jobs\"");

	(void)state;
	assert_memory_equal(strstr(again, "\"jobs\""), jobs, two_jobs - (size_t)(jobs - text));
	assert_string_equal(strstr(again, "\"entries\""), strstr(text, "\"entries\""));
}

static void the_sample_of_two_hosts(void **state)
{
	const struct result *result = parsed(sample("hosts")).result;
	/* This key names the release that wrote the document; "fio version" names the one that ran.
	 */
	const char *text = text_replace(&pool, sample("hosts"), "\"version\" : \"0.1.0\"",
					"\"version\" : \"" BRIO_RELEASE "\"");

	(void)state;
	assert_int_equal(result->job_count, 2);
	assert_string_equal(result->jobs[1].host, "node-1");
	assert_int_equal(result->all_clients->ddir[DDIR_READ].ios, 80);
	assert_int_equal(result->hosts.items[1].start_lag_ns, 1545);
	assert_string_equal(option_text_of(&result->hosts.items[1].global_options, "size"), "1m");
	require_same_text(with_additions_sorted(to_four_decimals(
				  &pool, without_cpu_times(written(result, NULL)))),
			  with_additions_sorted(to_four_decimals(&pool, with_newer_keys(text))));
}

static void fios_samples(void **state)
{
	const struct result *old = parsed(sample("fio-3.33")).result;
	const struct job_result *plus = parsed(sample("fio-3.41")).result->jobs;
	const struct ddir_result *read = &old->jobs->ddir[DDIR_READ];

	(void)state;
	assert_string_equal(old->program, "fio-3.33");
	assert_float_equal(per_second(read->ios, read->runtime_ns), 199.667221, 1e-4);
	assert_int_equal(whole_per_second(read->bytes, read->runtime_ns), 817836);
	assert_null(read->clat.histogram);
	assert_int_equal(percentile_ns(&read->clat, 99), 160768);
	assert_int_equal(percentile_ns(&read->clat, 98), 0);
	assert_int_equal(old->jobs->style.percentile_count, 17);
	assert_int_equal(old->jobs->sync_ios, 28);

	assert_int_equal(plus->style.directions, DIRECTIONS_MIXED);
	assert_non_null(plus->ddir[DDIR_MIXED].clat.histogram);
	assert_int_equal(percentile_ns(&plus->ddir[DDIR_MIXED].clat, 99), 150528);
	assert_float_equal(latency_stddev_ns(&plus->ddir[DDIR_MIXED].clat.sums), 22490.389, 0.01);
}

static void a_comparison_holds_its_runs(void **state)
{
	const struct result *old = parsed(sample("fio-3.33")).result;
	struct comparison_request request = { .base = { "a", runs_of(old) },
					      .new = { "b", runs_of(old) },
					      .trusts_few_runs = true,
					      .inconclusive_is = GATE_REGRESSION };
	struct comparison first, second;
	struct saved saved;

	(void)state;
	assert_int_equal(rule_parse(&pool, "read.p99>+5%", vec_push(&pool, &request.rules), &err),
			 0);
	assert_int_equal(compare(&pool, &request, &first, &err), 0);
	saved = parsed(written(NULL, &first));
	assert_null(saved.result);
	assert_string_equal(saved.comparison->base.runs.items->program, "fio-3.33");
	assert_int_equal(compare(&pool, saved.comparison, &second, &err), 0);
	assert_string_equal(written(NULL, &second), written(NULL, &first));
}

static void limits_repetitions_and_sweeps_come_back(void **state)
{
	const struct result *run = parsed(sample("fio-3.33")).result;
	struct result result = *run;
	struct comparison_request request = { 0 };
	struct comparison first, second;
	struct saved saved;
	const char *text;

	(void)state;
	*vec_push(&pool, &result.swept) = "iodepth";
	for (int i = 0; i < 3; i++) {
		struct result *pass = vec_push(&pool, &result.repetitions);

		*pass = *run;
		pass->swept = result.swept;
	}
	request.new = (struct side){ "run", runs_of(&result) };
	assert_int_equal(rule_parse(&pool, "iops<500", vec_push(&pool, &request.rules), &err), 0);
	assert_int_equal(compare(&pool, &request, &first, &err), 0);
	text = written(&result, &first);
	assert_null(strstr(text, "\"runs\""));
	assert_non_null(strstr(text, "\"values\" : [199.667221,199.667221,199.667221]"));
	saved = parsed(text);
	assert_int_equal(saved.comparison->new.runs.count, 3);
	assert_int_equal(compare(&pool, saved.comparison, &second, &err), 0);
	assert_int_equal(second.verdict, GATE_REGRESSION);
	assert_string_equal(written(saved.result, &second), text);
}

static void surroundings_change_nothing(void **state)
{
	static const char *const around[][2] = {
		{ "\xef\xbb\xbf", "" },
		{ "fio: a warning\n{a}: (g=0): rw=read\n3;fio-3.41;a;0\n", "\n\na: (groupid=0)\n" },
		{ "Jobs: 1 (f=1)\r", "" },
		{ "{\"job\":\"an interval\"}\n  ", "" },
	};
	const char *text = sample("fio-3.41"), *clean = rewritten(text);

	(void)state;
	for_each_row(row, around)
		assert_string_equal(
			rewritten(pool_printf(&pool, "%s%s%s", (*row)[0], text, (*row)[1])), clean);
	assert_string_equal(rewritten(text_replace(&pool, text, "\n", "\r\n")), clean);
	assert_string_equal(rewritten(text_replace(&pool, text, "\n", "")), clean);
	assert_string_equal(rewritten(text_replace(&pool, text, ".000000,", ",")), clean);
}

static void percentiles_may_be_in_any_order(void **state)
{
	const struct ddir_result *read = reads_of(
		small(",\"clat_ns\":{\"N\":10,\"max\":9,\"percentile\":{\"10.0\":3,\"5.0\":2},"
		      "\"bins\":{\"2\":9}}",
		      ""));

	(void)state;
	assert_null(read->clat.histogram); /* it lacks a sample */
	assert_int_equal(percentile_ns(&read->clat, 5), 2);
	assert_int_equal(percentile_ns(&read->clat, 10), 3);
}

static void the_stated_rates_are_the_authority(void **state)
{
	static const char *const edits[][2] = {
		{ "\"total_ios\":10", "\"total_ios\":17" },
		{ "\"runtime\":1000", "\"runtime\":999" },
		{ "\"io_bytes\":40960", "\"io_bytes\":81920" },
	};

	(void)state;
	for_each_row(edit, edits) {
		const struct ddir_result *read =
			reads_of(edited(small("", ""), (*edit)[0], (*edit)[1]));

		assert_float_equal(per_second(read->ios, read->runtime_ns), 10, 1e-6);
		assert_int_equal(whole_per_second(read->bytes, read->runtime_ns), 40960);
	}
}

static void the_sum_of_clients_is_left_out(void **state)
{
	const char *alone = edited(edited(small("", ""), "\"jobs\"", "\"client_stats\""), "\"a\"",
				   "\"All clients\"");
	const char *both = edited(
		edited(alone, "[", "[{\"jobname\":\"a\",\"trim\":{\"iops\":0,\"bw\":0}},"), "{",
		"{\"global options\":[{\"hostname\":\"h\",\"port\":8765,\"bs\":\"8k\"}],");
	const struct result *result = parsed(both).result;

	(void)state;
	assert_int_equal(parsed(alone).result->job_count, 1);
	assert_int_equal(result->job_count, 1);
	assert_string_equal(result->jobs->name, "a");
	assert_int_equal(result->global_options.count, 1);
	assert_string_equal(option_text_of(&result->global_options, "bs"), "8k");
}

/* A report of fio 3.33, taken at some time, whose reads have run for some time. */
static const char *status(unsigned at_ms, unsigned elapsed, unsigned runtime_ms, const char *ramp)
{
	return pool_printf(
		&pool,
		"{\"fio version\":\"fio-3.33\",\"timestamp_ms\":%u,\"jobs\":[{"
		"\"jobname\":\"a\",\"elapsed\":%u,\"job options\":{\"ramp_time\":\"%s\"},"
		"\"read\":{\"iops\":0,\"bw\":0,\"runtime\":%u}}]}\n",
		at_ms, elapsed, ramp, runtime_ms);
}

static const char *joined(const char *first, const char *second)
{
	return pool_printf(&pool, "%s%s", first, second);
}

static void the_last_status_counts(void **state)
{
	const char *brio = sample("brio");
	const char *const texts[] = {
		joined(status(1100, 2, 1000, "0"), status(2100, 3, 2000, "0")),
		joined(status(1900, 1, 100, "300ms"), status(2100, 1, 10, "300ms")),
	};

	(void)state;
	for_each_row(text, texts)
		assert_int_equal(parsed(*text).result->epoch_ms, 2100);
	assert_non_null(parsed(joined(edited(brio, "\"environment\"", "\"other\""), brio))
				.result->environment);
}

static void bad_input_is_named(void **state)
{
	const char *brio = sample("brio"), *plain = small("", "");
	const struct refusal refusals[] = {
		{ " \n", "empty" },
		{ "a: (groupid=0, jobs=1)\n", "--output-format=json" },
		{ "\xff\xfe{", "UTF-16" },
		{ "{\"name\":1}", "not a result" },
		{ "[1]", "not a result" },
		{ pool_strndup(&pool, brio, 1000), "cut short" },
		{ joined(brio, "{\n"), "cut short" },
		{ "note\n{\n\"a\" : nan,\n\"b\":1}", "line 3" },
		{ joined(brio, brio), "split it" },
		{ joined(status(500, 1, 300, "0"), status(1000, 1, 300, "0")), "split it" },
		{ joined(status(5100, 6, 5000, "0"), status(10400, 6, 5000, "0")), "split it" },
		{ with_brio("\"format_version\":2"), "newer brio" },
		{ edited(plain, "fio-3.33", "fio-2.2.10"), "fio-2.2.10" },
		{ edited(plain, "\"iops\":10", "\"iops\":-1"), "job 1: \"iops\" has -1" },
		{ edited(plain, "\"iops\":10", "\"iops\":\"10\""), "a text in place of a number" },
		{ edited(plain, "\"iops\":10,", ""), "lacks \"iops\"" },
		{ edited(plain, "1000", "1e18"), "longer than any run" },
		{ edited(plain, "\"a\"", "\"a\",\"groupid\":2000000000"), "groupid" },
		{ small(",\"clat_ns\":{\"N\":1,\"percentile\":{\"101\":1}}", ""), "\"101\"" },
		{ small(",\"clat_ns\":{\"N\":1,\"bins\":{\"-1\":1}}", ""), "\"-1\"" },
		{ with_progress("[2,1]", "[1,2]"), "backwards" },
		{ with_progress("[1,2]", "[2,1]"), "backwards" },
		{ with_progress("[1,2]", "[1]"), "differ in length" },
		{ with_brio("\"entries\":[]"), "brio.entries" },
		{ with_brio("\"sweep\":{\"options\":[\"bs\"]}"), "swept option \"bs\"" },
		{ with_brio(pool_printf(&pool, "\"repetitions\":[%s]",
					with_brio("\"repetitions\":[]"))),
		  "runs of its own" },
		{ with_brio("\"comparison\":{\"base\":{\"name\":\"a\"}}"), "no runs" },
		{ with_brio("\"comparison\":{\"rules\":[\"nonsense\"]}"), "nonsense" },
	};
	struct saved saved;

	(void)state;
	needs_jansson();
	for_each_row(row, refusals)
		require_refusal(row, saved_parse(&pool, row->text, strlen(row->text), &saved, &err),
				&err);
}

static void print_all(struct pool *own, const struct result *result, FILE *out)
{
	const struct comparison_request request = { .base = { "a", runs_of(result) },
						    .new = { "b", runs_of(result) } };
	struct comparison comparison;

	report_normal(out, result);
	report_terse(out, result, 5);
	report_json(out, result, compare(own, &request, &comparison, &err) ? NULL : &comparison,
		    true);
}

/* Each number in turn becomes something else. What is still accepted must be printable. */
static void no_value_breaks_a_report(void **state)
{
	static const char *const values[] = { "0", "18446744073709551615", "1e-300", "null",
					      "[{}]" };
	const char *text = sample("brio");
	const char *from = strstr(text, "\"jobs\""), *skipped = strstr(text, "\"write\" : {");
	FILE *out = fopen("/dev/null", "w");
	unsigned accepted = 0, refused = 0;

	(void)state;
	for (const char *at = from; HAVE_JANSSON && (at = strstr(at, " : ")); at++) {
		const char *rest = at + 3 + (at[3] == '[');
		const int head = (int)(rest - text);

		if (!strspn(rest, "0123456789") || (at > skipped && strstr(at, "\"brio\"")))
			continue;
		rest += strspn(rest, "0123456789.");
		for_each_row(value, values) {
			struct pool own = { 0 };
			const char *changed =
				pool_printf(&own, "%.*s%s%s", head, text, *value, rest);
			struct saved saved;

			if (saved_parse(&own, changed, strlen(changed), &saved, &err)) {
				refused++;
			} else {
				accepted++;
				print_all(&own, saved.result, out);
			}
			pool_free(&own);
		}
	}
	fclose(out);
	needs_jansson();
	assert_true(accepted > 100 && refused > 100);
}

static void folders_and_paths(void **state)
{
	const struct refusal refusals[] = {
		{ "t/unit", "t/unit: the directory has no .json file" },
		{ "t/absent.json", "t/absent.json: No such file" },
		{ "t/README.md", "t/README.md: it holds no JSON" },
	};
	saved_list list = { 0 };

	(void)state;
	for_each_row(row, refusals)
		require_refusal(row, saved_read(&pool, row->text, &list, &err), &err);
	if (!HAVE_JANSSON) {
		require_refusal(&(struct refusal){ SAMPLES, "libjansson-dev" },
				saved_read(&pool, SAMPLES, &list, &err), &err);
		return;
	}
	require(!saved_read(&pool, SAMPLES "/", &list, &err), "%s", err.text);
	assert_true(list.count >= 3);
	assert_string_equal(list.items->path, SAMPLES "/brio.json");
}

static int free_pool(void **state)
{
	(void)state;
	pool_free(&pool);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(brios_sample),
		cmocka_unit_test(brios_sample_keeps_its_figures),
		cmocka_unit_test(the_sample_of_two_hosts),
		cmocka_unit_test(fios_samples),
		cmocka_unit_test(a_comparison_holds_its_runs),
		cmocka_unit_test(limits_repetitions_and_sweeps_come_back),
		cmocka_unit_test(surroundings_change_nothing),
		cmocka_unit_test(percentiles_may_be_in_any_order),
		cmocka_unit_test(the_stated_rates_are_the_authority),
		cmocka_unit_test(the_sum_of_clients_is_left_out),
		cmocka_unit_test(the_last_status_counts),
		cmocka_unit_test(bad_input_is_named),
		cmocka_unit_test(no_value_breaks_a_report),
		cmocka_unit_test(folders_and_paths),
	};

	return cmocka_run_group_tests(tests, NULL, free_pool);
}
