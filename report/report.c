/* Prints the formats that were asked for, in the order that scripts expect. */
#include "report/report.h"

#include <errno.h>

#include "report/additions.h"
#include "report/formats.h"
#include "report/qualification/text.h"
#include "report/runs/formats.h"
#include "report/text.h"
#include "report/trend/trend.h"

static void print_normal(FILE *out, const struct report_request *request, const struct page *page)
{
	vec_for_each(named, &page->results) {
		if (page->results.count > 1) {
			fputs(named == page->results.items ? "" : "\n", out);
			print_line_text(out, named->name);
			fputs(":\n", out);
		}
		if (request->is_brief) {
			print_brief(out, named->result);
			print_peak(out, &named->result->peak);
			continue;
		}
		report_normal(out, named->result);
		if (named->result->repetitions.count) {
			fputs("\nThe report above is of the median run.\n", out);
			print_summary(out, named->result);
		}
	}
	if (page->comparison)
		print_comparison(out, page->comparison);
}

void report_page(FILE *out, const struct report_request *request, const struct page *page)
{
	const struct result *result = page->results.count ? page->results.items->result : NULL;

	if (page->qualification) {
		if (request->formats & REPORT_JSON)
			qualification_write(out, page->qualification);
		if (request->formats & REPORT_NORMAL)
			print_qualification(out, page->qualification);
		return;
	}
	if (page->trend) {
		report_trend(out, request->formats, page->trend);
		return;
	}
	if (page->results.count && (request->formats & REPORT_TERSE))
		report_terse(out, result, request->terse_version);
	if (request->formats & REPORT_JSON)
		report_json(out, result, page->comparison, request->formats & REPORT_JSON_BINS);
	if (request->formats & REPORT_CSV)
		report_csv(out, page);
	if (request->formats & REPORT_NORMAL)
		print_normal(out, request, page);
}

int report_print(FILE *out, const struct report_request *request, const struct result *result)
{
	struct named_result named = { NULL, result };

	errno = 0;
	report_page(out, request, &(struct page){ .results = { &named, 1, 1 } });
	if (fflush(out) == 0 && !ferror(out))
		return 0;
	return errno ? errno : EIO;
}
