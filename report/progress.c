/* The progress line. */
#include <math.h>
#include <stdarg.h>

#include "report/report.h"
#include "report/units.h"
#include "result/figures.h"

struct line {
	char *text;
	size_t size;
	size_t length; /* what it would be if nothing were cut */
};

static PRINTF_LIKE(2, 3) void append(struct line *line, const char *format, ...)
{
	va_list arguments;

	if (line->length >= line->size)
		return;
	va_start(arguments, format);
	line->length += (size_t)vsnprintf(line->text + line->length, line->size - line->length,
					  format, arguments);
	va_end(arguments);
}

/* "RRW" becomes "[R(2),W(1)]". */
static void append_states(struct line *line, const char *states)
{
	append(line, "[");
	while (*states) {
		size_t run = 1;

		while (states[run] == *states)
			run++;
		append(line, "%c(%zu)%s", *states, run, states[run] ? "," : "");
		states += run;
	}
	append(line, "]");
}

static void append_rates(struct line *line, const struct progress *progress)
{
	static const char letters[DDIR_COUNT] = { 'r', 'w', 't' };
	const struct report_style *style = &progress->style;
	const char *before = "[";

	if (!progress->active[DDIR_READ] && !progress->active[DDIR_WRITE] &&
	    !progress->active[DDIR_TRIM])
		return;
	for_each_ddir(ddir) {
		uint64_t bytes = whole_figure(progress->bytes_per_sec[ddir]);

		if (!progress->active[ddir])
			continue;
		append(line, "%s%c=%s/s", before, letters[ddir],
		       rate_in_both_bases(bytes, style).own.text);
		before = ",";
	}
	before = "][";
	for_each_ddir(ddir) {
		uint64_t ios = whole_figure(round(progress->ios_per_sec[ddir]));

		if (!progress->active[ddir])
			continue;
		append(line, "%s%c=%s", before, letters[ddir],
		       label_count(ios, style->significant_figures).text);
		before = ",";
	}
	append(line, " IOPS]");
}

void report_progress(char *line, size_t size, const struct progress *progress)
{
	struct line cursor = { .size = size };
	const double spent_ns = (double)progress->spent_ns;

	cursor.text = line;
	append(&cursor, "Jobs: %u (f=%u): ", progress->running_jobs, progress->open_files);
	append_states(&cursor, progress->states);
	if (progress->left_ns != NEVER)
		append(&cursor, "[%.1f%%]",
		       100 * spent_ns / fmax(spent_ns + (double)progress->left_ns, 1));
	else
		append(&cursor, "[-.-%%]");
	append_rates(&cursor, progress);
	if (progress->left_ns != NEVER)
		append(&cursor, "[eta %s]",
		       label_duration((progress->left_ns + NS_PER_SEC / 2) / NS_PER_SEC).text);
}
