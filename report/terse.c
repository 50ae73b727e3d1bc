/* The terse report: a line for each job, whose fields scripts read by position. */
#include <inttypes.h>

#include "lib/version.h"
#include "report/formats.h"
#include "report/text.h"
#include "report/units.h"
#include "result/figures.h"

static void print_latency(FILE *out, const struct latency *sums)
{
	fprintf(out, ";%" PRIu64 ";%" PRIu64 ";%f;%f", latency_min_ns(sums) / NS_PER_US,
		sums->max_ns / NS_PER_US, latency_mean_ns(sums) / (double)NS_PER_US,
		finite_figure(latency_stddev_ns(sums)) / (double)NS_PER_US);
}

/* There is room for one set of percentiles, so lat_percentiles takes it from clat. */
static void print_percentiles(FILE *out, const struct ddir_result *io,
			      const struct report_style *style)
{
	const struct latency_result *latency = io->lat.show_percentiles ? &io->lat : &io->clat;
	unsigned count = latency->show_percentiles ? style->percentile_count : 0;

	for (unsigned i = 0; i < count; i++)
		fprintf(out, ";%s%%=%" PRIu64, label_percentile(style->percentiles[i]).text,
			percentile_ns(latency, style->percentiles[i]) / NS_PER_US);
	for (unsigned i = count; i < MAX_PERCENTILES; i++)
		fputs(";0%=0", out);
}

static void print_ddir(FILE *out, const struct result *result, const struct job_result *job,
		       unsigned ddir, unsigned version)
{
	const struct ddir_result *io = &job->ddir[ddir];
	struct rate_figures bw = rate_in_units(&io->sampled_bytes, KIB);
	struct rate_figures iops = rate_in_units(&io->sampled_ios, 1);

	fprintf(out, ";%" PRIu64 ";%" PRIu64 ";%" PRIu64 ";%" PRIu64, io->bytes / KIB,
		whole_per_second(io->bytes, io->runtime_ns) / KIB,
		whole_per_second(io->ios, io->runtime_ns), runtime_ms(io->runtime_ns));
	print_latency(out, &io->slat.sums);
	print_latency(out, &io->clat.sums);
	print_percentiles(out, io, &job->style);
	print_latency(out, &io->lat.sums);
	fprintf(out, ";%" PRIu64 ";%" PRIu64 ";%f%%;%f;%f", bw.min, bw.max,
		group_share_percent(result, job, ddir), bw.mean, bw.stddev);
	if (version >= 5)
		fprintf(out, ";%" PRIu64 ";%" PRIu64 ";%" PRIu64 ";%f;%f;%" PRIu64,
			io->sampled_bytes.samples, iops.min, iops.max, iops.mean, iops.stddev,
			io->sampled_ios.samples);
}

static void print_distributions(FILE *out, const struct job_result *job)
{
	struct latency_bands bands = latency_bands_of(job);

	for (unsigned band = 0; band < DEPTH_BANDS; band++)
		fprintf(out, ";%.1f%%", band_percent(job->depths, DEPTH_BANDS, band));
	/* The nanosecond bands have no fields: they count as below 2 microseconds. */
	fprintf(out, ";%.2f%%", latency_bands_percent(&bands, FIRST_NS_BAND, FIRST_US_BAND));
	for (unsigned band = FIRST_US_BAND + 1; band < LATENCY_BANDS; band++)
		fprintf(out, ";%.2f%%", latency_bands_percent(&bands, band, band));
}

static void print_disk(FILE *out, const char *name, const struct disk_result *disk)
{
	print_terse_field(out, name);
	fprintf(out, ";%" PRIu64 ";%" PRIu64, disk->ios[DDIR_READ], disk->ios[DDIR_WRITE]);
	fprintf(out, ";%" PRIu64 ";%" PRIu64, disk->merges[DDIR_READ], disk->merges[DDIR_WRITE]);
	fprintf(out, ";%" PRIu64 ";%" PRIu64, disk->ticks_ms[DDIR_READ],
		disk->ticks_ms[DDIR_WRITE]);
	fprintf(out, ";%" PRIu64 ";%.2f%%", disk->in_queue_ms, finite_figure(disk->busy_percent));
}

/* As from fio's client, the disks of each host have a line of their own. */
static void print_disks(FILE *out, const struct result *result)
{
	for (size_t i = 0; i < result->disk_count; i++) {
		const struct disk_result *disk = &result->disks[i];

		print_disk(out, disk->name, disk);
		if (disk->members)
			print_disk(out, "slaves", disk->members);
		if (disk->host && (i + 1 == result->disk_count || disk[1].host != disk->host))
			fputc('\n', out);
	}
}

static void print_job(FILE *out, const struct result *result, const struct job_result *job,
		      unsigned version)
{
	fprintf(out, "%u", version);
	if (version >= 3)
		print_terse_field(out, BRIO_VERSION);
	print_terse_field(out, job->name);
	fprintf(out, ";%u;%d", job->group, job->error);
	for (unsigned ddir = 0; ddir < RESULT_DDIRS; ddir++) {
		if (shows_ddir(&job->style, ddir) && (ddir != DDIR_TRIM || version != 3))
			print_ddir(out, result, job, ddir, version);
	}
	fprintf(out, ";%f%%;%f%%;%" PRIu64 ";%" PRIu64 ";%" PRIu64,
		cpu_percent(job, job->cpu.user_ns), cpu_percent(job, job->cpu.system_ns),
		job->cpu.context_switches, job->cpu.major_faults, job->cpu.minor_faults);
	print_distributions(out, job);
	if (version >= 3 && !job->host)
		print_disks(out, result);
	if (job->counts_errors)
		fprintf(out, ";%" PRIu64 ";%d", job->total_errors, job->first_error);
	if (job->description) {
		if (version == 2)
			fputc('\n', out);
		print_terse_field(out, job->description);
	}
	fputc('\n', out);
}

void report_terse(FILE *out, const struct result *result, unsigned version)
{
	for (size_t i = 0; i < result->job_count; i++)
		print_job(out, result, &result->jobs[i], version);
	if (result->hosts.count && version >= 3)
		print_disks(out, result);
	if (result->all_clients)
		print_job(out, result, result->all_clients, version);
}
