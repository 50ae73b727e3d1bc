/* Prints the formats that were asked for, in the order that scripts expect. */
#include "report/report.h"

#include <errno.h>

#include "report/formats.h"

int report_print(FILE *out, const struct report_request *request, const struct result *result)
{
	errno = 0;
	if (request->formats & REPORT_TERSE)
		report_terse(out, result, request->terse_version);
	if (request->formats & REPORT_JSON)
		report_json(out, result, NULL, request->formats & REPORT_JSON_BINS);
	if (request->formats & REPORT_NORMAL)
		report_normal(out, result);
	if (fflush(out) == 0 && !ferror(out))
		return 0;
	return errno ? errno : EIO;
}
