/* The progress line. */
#include <math.h>

#include "report/report.h"
#include "report/units.h"
#include "result/figures.h"

/* "RRW" becomes "[R(2),W(1)]". */
static void print_states(FILE *out, const char *states)
{
	fputs("[", out);
	while (*states) {
		size_t run = 1;

		while (states[run] == *states)
			run++;
		fprintf(out, "%c(%zu)%s", *states, run, states[run] ? "," : "");
		states += run;
	}
	fputs("]", out);
}

static void print_rates(FILE *out, const struct progress *progress)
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
		fprintf(out, "%s%c=%s/s", before, letters[ddir],
			rate_in_both_bases(bytes, style).own.text);
		before = ",";
	}
	before = "][";
	for_each_ddir(ddir) {
		uint64_t ios = whole_figure(round(progress->ios_per_sec[ddir]));

		if (!progress->active[ddir])
			continue;
		fprintf(out, "%s%c=%s", before, letters[ddir],
			label_count(ios, style->significant_figures).text);
		before = ",";
	}
	fputs(" IOPS]", out);
}

void report_progress(char *line, size_t size, const struct progress *progress)
{
	FILE *out = fmemopen(line, size, "w");
	const double spent_ns = (double)progress->spent_ns;

	if (!out)
		fatal(ENOMEM, "out of memory");
	fprintf(out, "Jobs: %u (f=%u): ", progress->running_jobs, progress->open_files);
	print_states(out, progress->states);
	if (progress->left_ns != NEVER)
		fprintf(out, "[%.1f%%]",
			100 * spent_ns / fmax(spent_ns + (double)progress->left_ns, 1));
	else
		fputs("[-.-%]", out);
	print_rates(out, progress);
	if (progress->left_ns != NEVER)
		fprintf(out, "[eta %s]",
			label_duration((progress->left_ns + NS_PER_SEC / 2) / NS_PER_SEC).text);
	fclose(out);
}
