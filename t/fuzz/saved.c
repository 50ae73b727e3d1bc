/* A saved result: read, compared with itself, and printed in every format. */
#include <stdlib.h>

#include "report/report.h"
#include "report/saved/saved.h"
#include "t/fuzz/fuzz.h"

static char *printed(struct pool *pool, const struct page *page, struct report_request request,
		     void (*print)(FILE *, const struct page *))
{
	char *text, *copy;
	size_t bytes;
	FILE *out = open_memstream(&text, &bytes);

	if (print)
		print(out, page);
	else
		report_page(out, &request, page);
	fclose(out);
	must(strlen(text) == bytes, "a report holds a NUL byte");
	copy = pool_strdup(pool, text);
	free(text);
	return copy;
}

static void check_page(struct pool *pool, const struct page *page)
{
	const struct report_request table = { REPORT_NORMAL | REPORT_CSV, 3, true };
	const struct report_request json = { REPORT_JSON | REPORT_JSON_BINS, 3, true };
	const char *text = printed(pool, page, json, NULL);
	struct error err = { 0 };
	struct saved again;

	must(!saved_parse(pool, text, strlen(text), &again, &err),
	     "the JSON does not read back: %s", err.text);
	printed(pool, page, table, NULL);
	printed(pool, page, table, report_markdown);
	printed(pool, page, table, report_junit);
	must(!strstr(printed(pool, page, table, report_html), "<&>"), "text has become markup");
}

static bool has_failed(const struct result *result, result_list runs)
{
	vec_for_each(run, &runs)
		if (result_failure(run) || run->signal)
			return true;
	return result->signal;
}

bool fuzz_one(struct pool *pool, char *input, size_t bytes)
{
	struct saved saved = { .path = "saved.json" };
	struct comparison comparison;
	struct error err = { 0 };
	struct page page = { 0 };

	if (refused(saved_parse(pool, input, bytes, &saved, &err), &err))
		return false;
	if (saved.result)
		*vec_push(pool, &page.results) = (struct named_result){ saved.path, saved.result };
	if (saved.comparison && (saved.comparison->base.name || saved.comparison->rules.count)) {
		if (refused(compare(pool, saved.comparison, &comparison, &err), &err))
			return false;
		page.comparison = &comparison;
	}
	page.qualification = saved.qualification;
	check_page(pool, &page);

	if (saved.result && bytes % 2 && !has_failed(saved.result, runs_of(saved.result))) {
		const struct side side = { "same", runs_of(saved.result) };
		const struct comparison_request request = { side, side, .trusts_few_runs = true };

		if (!refused(compare(pool, &request, &comparison, &err), &err))
			check_page(pool, &(struct page){ .comparison = &comparison });
	}
	return true;
}
