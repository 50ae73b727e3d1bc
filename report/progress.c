/* The progress line. */
#include <inttypes.h>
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

uint64_t progress_percentile_ns(const struct histogram *histogram, double percent)
{
	struct latency bounds = { .inverted_min_ns = NEVER,
				  .max_ns = histogram_value_ns(HISTOGRAM_BUCKETS - 1) };

	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
		bounds.count += histogram->buckets[i];
	return bounds.count ? latency_percentile_ns(&bounds, histogram, percent) : 0;
}

/* A line that wraps cannot be drawn over. */
static void print_latency(FILE *out, unsigned columns, const struct histogram *clat)
{
	const uint64_t p99_ns = progress_percentile_ns(clat, 99), used = (uint64_t)ftell(out);
	const uint64_t room = columns && used <= columns ? columns - used : NEVER;
	char text[128];

	snprintf(text, sizeof(text), "[lat p50=%s,p99=%s]",
		 label_short_latency(progress_percentile_ns(clat, 50)).text,
		 label_short_latency(p99_ns).text);
	if (strlen(text) > room)
		snprintf(text, sizeof(text), "[p99=%s]", label_short_latency(p99_ns).text);
	if (p99_ns && strlen(text) <= room)
		fputs(text, out);
}

void report_progress(char *line, size_t size, unsigned columns, const struct progress *progress)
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
	if (progress->laid_out_files)
		fprintf(out, "[laying out: %" PRIu64 " files]", progress->laid_out_files);
	print_rates(out, progress);
	if (progress->left_ns != NEVER)
		fprintf(out, "[eta %s]",
			label_duration((progress->left_ns + NS_PER_SEC / 2) / NS_PER_SEC).text);
	print_latency(out, columns, &progress->clat);
	fclose(out);
}
