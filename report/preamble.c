/* What normal output says before the jobs run. */
#include <inttypes.h>

#include "lib/version.h"
#include "report/report.h"
#include "report/text.h"
#include "report/units.h"

void report_banner(FILE *out, const struct job_banner *banner)
{
	static const char letters[DDIR_COUNT] = { 'R', 'W', 'T' };

	print_line_text(out, banner->name);
	fprintf(out, ": (g=%u): rw=%s, bs=", banner->group, banner->rw);
	for_each_ddir(ddir)
		fprintf(out, "(%c) %s-%s, ", letters[ddir],
			label_bytes(banner->min_bs[ddir], DEFAULT_FIGURES, banner->kb_base).text,
			label_bytes(banner->max_bs[ddir], DEFAULT_FIGURES, banner->kb_base).text);
	fprintf(out, "ioengine=%s, iodepth=%u\n", banner->engine, banner->iodepth);
	if (banner->has_clones)
		fputs("...\n", out);
}

void report_starting(FILE *out, unsigned threads, unsigned processes)
{
	fputs(BRIO_VERSION "\nStarting ", out);
	if (threads)
		fprintf(out, "%u thread%s", threads, threads == 1 ? "" : "s");
	if (threads && processes)
		fputs(" and ", out);
	if (processes || !threads)
		fprintf(out, "%u process%s", processes, processes == 1 ? "" : "es");
	fputc('\n', out);
	fflush(out);
}

void report_layout(FILE *out, const char *job_name, size_t files, uint64_t bytes)
{
	print_line_text(out, job_name);
	if (files == 1)
		fprintf(out, ": Laying out IO file (1 file / %" PRIu64 "MiB)\n", bytes / MIB);
	else
		fprintf(out, ": Laying out IO files (%zu files / total %" PRIu64 "MiB)\n", files,
			bytes / MIB);
	fflush(out);
}
