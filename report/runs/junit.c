/* A page as JUnit XML: a test for each job that ran, and one for each figure that was judged. */
#include "report/runs/formats.h"
#include "report/text.h"
#include "report/trend/trend.h"

enum outcome {
	PASSED,
	SKIPPED,
	FAILED,
	BROKEN,
	OUTCOMES,
};

struct test {
	const char *group, *name, *words;
	enum outcome outcome;
};

struct suite {
	struct pool pool;
	VEC(struct test) tests;
	struct table jobs_of_name; /* how many tests have asked for each class and name */
	size_t counts[OUTCOMES];
};

/* CI services keep only one of the tests that share a class and a name, so each gets its own. */
static void add_test(struct suite *suite, struct test test)
{
	struct pool *pool = &suite->pool;

	for (;;) {
		const char *key =
			text_printable(pool, pool_printf(pool, "%s %s", test.group, test.name));
		void **place = table_place(&suite->jobs_of_name, pool, key);
		size_t *count = *place = *place ? *place : pool_new(pool, size_t, 1);

		if (++*count == 1)
			break;
		test.name = pool_printf(pool, "%s #%zu", test.name, *count);
	}
	*vec_push(pool, &suite->tests) = test;
	suite->counts[test.outcome]++;
}

static enum outcome outcome_of(enum gate verdict)
{
	return verdict == GATE_REGRESSION     ? FAILED
	       : verdict == GATE_INCONCLUSIVE ? SKIPPED
					      : PASSED;
}

static void add_jobs(struct suite *suite, const struct result *result, bool only_failures)
{
	for (const struct job_result *job = result->jobs; job < result->jobs + result->job_count;
	     job++) {
		struct test test = { job->name, "runs", "it ran to its end", PASSED };

		if (job->host)
			test.name = pool_printf(&suite->pool, "runs on %s", job->host);
		vec_for_each(name, &result->swept)
			if (option_text_of(&job->options, *name) && !runs_once(result, job))
				test.name = pool_printf(&suite->pool, "%s %s=%s", test.name, *name,
							option_text_of(&job->options, *name));
		if (job->error || result->signal) {
			test.words = job->error ? failure_words(&suite->pool, job)
						: "it was interrupted";
			test.outcome = job->error ? BROKEN : SKIPPED;
		}
		if (job->error || !only_failures)
			add_test(suite, test);
	}
}

/* The verdict has a test of its own when no figure accounts for it. */
static void add_changes(struct suite *suite, const struct comparison *comparison)
{
	const struct comparison_request *request = &comparison->request;
	bool is_explained = false;

	vec_for_each(change, &comparison->changes) {
		if (!change->rule)
			continue;
		is_explained |= change->verdict == comparison->verdict;
		add_test(suite,
			 (struct test){ change->subject->label,
					pool_printf(&suite->pool, "%s%s", figure_name(change).text,
						    change->rule->condition),
					pool_printf(&suite->pool, "%s: %s",
						    change_verdict_name(change),
						    change_words(&suite->pool, change)),
					outcome_of(gate_outcome(comparison, change->verdict)) });
	}
	if (comparison->error)
		add_test(suite, (struct test){ "brio", "verdict", comparison->headline, BROKEN });
	else if (!is_explained || request->profile.name)
		add_test(suite, (struct test){ "brio", "verdict", comparison->headline,
					       outcome_of(gate_outcome(comparison,
								       comparison->verdict)) });
	for (size_t i = 0; request->base.name && i < 2; i++)
		vec_for_each(run, i ? &request->new.runs : &request->base.runs)
			add_jobs(suite, run, true);
}

static void add_trend(struct suite *suite, const struct trend *trend)
{
	struct pool *pool = &suite->pool;

	vec_for_each(s, &trend->standings)
		if (s->verdict)
			add_test(suite,
				 (struct test){ s->history->subject.label,
						pool_printf(pool, "%s%s", s->history->figure,
							    s->rule->condition),
						standing_words(pool, s), outcome_of(s->verdict) });
	if (trend->verdict == GATE_INCONCLUSIVE)
		add_test(suite, (struct test){ "brio", "verdict", trend->headline,
					       outcome_of(trend_outcome(trend, trend->verdict)) });
}

static void put(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	print_markup_text(out, text);
	fputs(after, out);
}

static void put_test(FILE *out, const struct test *test)
{
	static const char *const elements[] = {
		[SKIPPED] = "skipped", [FAILED] = "failure", [BROKEN] = "error"
	};

	put(out, "    <testcase classname=\"", test->group, "\"");
	put(out, " name=\"", test->name, "\">\n");
	if (test->outcome != PASSED) {
		fprintf(out, "      <%s", elements[test->outcome]);
		put(out, " message=\"", test->words, "\"/>\n");
	}
	put(out, "      <system-out>", test->words, "</system-out>\n    </testcase>\n");
}

void report_junit(FILE *out, const struct page *page)
{
	struct suite suite = { 0 };

	vec_for_each(named, &page->results)
		add_jobs(&suite, named->result, false);
	if (page->comparison)
		add_changes(&suite, page->comparison);
	if (page->trend)
		add_trend(&suite, page->trend);
	if (page->failure)
		add_test(&suite, (struct test){ "brio", "succeeds", page->failure, BROKEN });
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"brio\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
		suite.tests.count, suite.counts[FAILED], suite.counts[BROKEN],
		suite.counts[SKIPPED]);
	vec_for_each(test, &suite.tests)
		put_test(out, test);
	if (page->comparison) {
		put(out, "    <system-out>", page->comparison->headline, "");
		vec_for_each(note, &page->comparison->notes)
			put(out, "\n", *note, "");
		fputs("</system-out>\n", out);
	}
	if (page->trend)
		put(out, "    <system-out>",
		    pool_printf(&suite.pool, "%s\n%s", page->trend->headline,
				text_join(&suite.pool, &page->trend->notes, "\n")),
		    "</system-out>\n");
	fputs("  </testsuite>\n</testsuites>\n", out);
	pool_free(&suite.pool);
}
