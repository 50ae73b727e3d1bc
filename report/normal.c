/* The normal report: a block for each job, then the groups' totals, then the disks. */
#include <inttypes.h>
#include <string.h>

#include "lib/ioprio.h"
#include "report/additions.h"
#include "report/formats.h"
#include "report/report.h"
#include "report/sections.h"
#include "report/text.h"
#include "report/units.h"
#include "result/figures.h"

#define LATENCY_FIGURES 6
#define LATENCY_BANDS_PER_LINE 5
/* What is left for percentiles of a line of 80 columns. */
#define PERCENTILE_COLUMNS 73

static void print_latency(FILE *out, const char *name, const struct latency *sums)
{
	uint64_t min_ns = latency_min_ns(sums);
	double stddev_ns = finite_figure(latency_stddev_ns(sums));
	struct time_unit unit = time_unit_for_summary(min_ns, sums->max_ns, stddev_ns);

	if (!sums->count)
		return;
	fprintf(out, "    %4s (%s): min=%s, max=%s, avg=%5.2f, stdev=%5.2f\n", name, unit.name,
		label_count(min_ns / unit.ns, LATENCY_FIGURES).text,
		label_count(sums->max_ns / unit.ns, LATENCY_FIGURES).text,
		latency_mean_ns(sums) / (double)unit.ns, stddev_ns / (double)unit.ns);
}

static void print_percentiles(FILE *out, const char *name, const struct latency_result *latency,
			      const struct report_style *style)
{
	unsigned count = style->percentile_count, per_line;
	int decimals = 0, width;
	struct time_unit unit;
	uint64_t highest_ns;

	if (!has_percentiles(latency) || !count)
		return;
	for (unsigned i = 0; i < count; i++)
		decimals = (int)max_u64(decimals, percentile_decimals(style->percentiles[i]));
	highest_ns = percentile_ns(latency, style->percentiles[count - 1]);
	unit = time_unit_for_range(percentile_ns(latency, style->percentiles[0]), highest_ns);
	width = snprintf(NULL, 0, "%5" PRIu64, round_up(highest_ns, unit.ns) / unit.ns);
	per_line = PERCENTILE_COLUMNS / (unsigned)(decimals + width + (int)strlen(" 99.th=[],"));

	fprintf(out, "    %s percentiles (%s):\n", name, unit.name);
	for (unsigned i = 0; i < count; i++) {
		uint64_t ns = percentile_ns(latency, style->percentiles[i]);

		if (i % per_line == 0)
			fputs("     |", out);
		fprintf(out, " %*.*fth=[%*" PRIu64 "]", decimals + 3, decimals,
			style->percentiles[i], width, round_up(ns, unit.ns) / unit.ns);
		if (i + 1 == count)
			fputc('\n', out);
		else
			fputs((i + 1) % per_line ? "," : ",\n", out);
	}
}

static struct label priority_name(const struct ddir_result *io, size_t index)
{
	uint16_t ioprio = io->priorities.items[index].ioprio;
	struct label name;

	snprintf(name.text, sizeof(name.text), "%s prio %u/%u/%u",
		 io->priorities_of_lat ? "lat" : "clat", ioprio_class(ioprio), ioprio_level(ioprio),
		 ioprio_hint(ioprio));
	return name;
}

static void print_priority_percentiles(FILE *out, const struct ddir_result *io,
				       const struct report_style *style)
{
	const struct latency_result *whole = io->priorities_of_lat ? &io->lat : &io->clat;

	for (size_t i = 0; i < shown_priorities(io); i++) {
		const struct latency_result *latency = &io->priorities.items[i].latency;
		char name[2 * sizeof(struct label)];

		snprintf(name, sizeof(name), "%s (%.2f%% of IOs)", priority_name(io, i).text,
			 100 * (double)latency->sums.count / (double)whole->sums.count);
		print_percentiles(out, name, latency, style);
	}
}

static void print_sampled_bytes(FILE *out, const struct sampled_rate *rate, double share_percent,
				unsigned kb_base)
{
	static const char *const units[2][2] = { { "KiB", "MiB" }, { "kB", "MB" } };
	uint64_t kilo = kb_base == 1000 ? 1000 : KIB;
	bool in_mega = rate->mean > (double)(kilo * kilo * kilo);
	struct rate_figures bw = rate_in_units(rate, in_mega ? kilo * kilo : kilo);

	if (!rate->samples)
		return;
	fprintf(out,
		"   bw (%5s/s): min=%5" PRIu64 ", max=%5" PRIu64
		", per=%.2f%%, avg=%5.2f, stdev=%5.2f, samples=%" PRIu64 "\n",
		units[kb_base == 1000][in_mega], bw.min, bw.max, share_percent, bw.mean, bw.stddev,
		rate->samples);
}

static void print_sampled_ios(FILE *out, const struct sampled_rate *rate)
{
	struct rate_figures iops = rate_in_units(rate, 1);

	if (!rate->samples)
		return;
	fprintf(out,
		"   iops        : min=%5" PRIu64 ", max=%5" PRIu64
		", avg=%5.2f, stdev=%5.2f, samples=%" PRIu64 "\n",
		iops.min, iops.max, iops.mean, iops.stddev, rate->samples);
}

static void print_ddir(FILE *out, const struct result *result, const struct job_result *job,
		       unsigned ddir)
{
	const struct ddir_result *io = &job->ddir[ddir];
	const struct report_style *style = &job->style;
	struct both_bases bw =
		rate_in_both_bases(whole_per_second(io->bytes, io->runtime_ns), style);
	uint64_t iops = whole_per_second(io->ios, io->runtime_ns);

	if (!io->runtime_ns || !shows_ddir(style, ddir))
		return;
	fprintf(out, "  %s: IOPS=%s, BW=%s/s (%s/s)(%s/%" PRIu64 "msec)", result_ddir_name(ddir),
		label_count(iops, style->significant_figures).text, bw.own.text, bw.other.text,
		label_bytes(io->bytes, style->significant_figures, style->kb_base).text,
		runtime_ms(io->runtime_ns));
	if (ddir != DDIR_READ && ddir != DDIR_MIXED)
		fprintf(out, "; %" PRIu64 " zone resets",
			ddir == DDIR_WRITE ? job->zones.resets : 0);
	fputc('\n', out);
	print_latency(out, "slat", &io->slat.sums);
	print_latency(out, "clat", &io->clat.sums);
	print_latency(out, "lat", &io->lat.sums);
	for (size_t i = 0; i < shown_priorities(io); i++)
		print_latency(out, priority_name(io, i).text,
			      &io->priorities.items[i].latency.sums);
	print_percentiles(out, "slat", &io->slat, style);
	print_percentiles(out, "clat", &io->clat, style);
	print_percentiles(out, "lat", &io->lat, style);
	print_priority_percentiles(out, io, style);
	print_sampled_bytes(out, &io->sampled_bytes, group_share_percent(result, job, ddir),
			    style->kb_base);
	print_sampled_ios(out, &io->sampled_ios);
}

/* Empty bands are left out, and so is a scale that has no others. */
static void print_latency_scale(FILE *out, const char *unit, const struct latency_bands *bands,
				unsigned first, unsigned end)
{
	unsigned on_line = 0;

	for (unsigned band = first; band < end; band++) {
		if (!bands->counts[band])
			continue;
		if (on_line)
			fputs(", ", out);
		else
			fprintf(out, "  lat (%s)   : ", unit);
		fprintf(out, "%s=%.2f%%", latency_band_name(band),
			latency_bands_percent(bands, band, band));
		on_line = (on_line + 1) % LATENCY_BANDS_PER_LINE;
		if (!on_line)
			fputc('\n', out);
	}
	if (on_line)
		fputc('\n', out);
}

static void print_sync(FILE *out, const struct job_result *job)
{
	if (!job->sync.sums.count)
		return;
	fputs("  fsync/fdatasync/sync_file_range:\n", out);
	print_latency(out, "sync", &job->sync.sums);
	print_percentiles(out, "sync", &job->sync, &job->style);
}

static void print_zones(FILE *out, const struct zone_result *zones)
{
	if (!zones->resets && !zones->finishes)
		return;
	fprintf(out, "  zones: resets=%" PRIu64 ", finishes=%" PRIu64 "\n", zones->resets,
		zones->finishes);
	print_latency(out, "reset", &zones->reset.sums);
	print_latency(out, "finish", &zones->finish.sums);
}

static void print_bands(FILE *out, const char *heading, const char *const *names,
			const uint64_t *counts, size_t bands)
{
	fputs(heading, out);
	for (size_t band = 0; band < bands; band++)
		fprintf(out, "%s %s=%.1f%%", band ? "," : ":", names[band],
			band_percent(counts, bands, band));
	fputc('\n', out);
}

static void print_queue(FILE *out, const struct job_result *job)
{
	print_bands(out, "  IO depths    ", depth_band_names, job->depths, DEPTH_BANDS);
	print_bands(out, "     submit    ", batch_band_names, job->submits, BATCH_BANDS);
	print_bands(out, "     complete  ", batch_band_names, job->completes, BATCH_BANDS);
	fputs("     issued rwts: total=", out);
	for_each_ddir(ddir)
		fprintf(out, "%" PRIu64 ",", job->ddir[ddir].ios + job->ddir[ddir].failed_ios);
	fprintf(out, "%" PRIu64 " short=", job->sync_ios);
	for_each_ddir(ddir)
		fprintf(out, "%" PRIu64 ",", job->ddir[ddir].short_ios);
	/* A sync cannot be short, and brio drops no operation. */
	fputs("0 dropped=0,0,0,0\n", out);
	if (job->counts_errors)
		fprintf(out, "     errors    : total=%" PRIu64 ", first_error=%d/<%s>\n",
			job->total_errors, job->first_error, strerror(job->first_error));
	fprintf(out,
		"     latency   : target=%" PRIu64 ", window=%" PRIu64
		", percentile=%.2f%%, depth=%u\n",
		job->goal.target_ns / NS_PER_US, job->goal.window_ns / NS_PER_US,
		100 - job->goal.missed_percent, job->iodepth);
}

static void print_heading(FILE *out, const struct result *result, const struct job_result *job)
{
	print_line_text(out, job->name);
	fprintf(out, ": (groupid=%u, jobs=%u): err=%2d", job->group, job->job_count, job->error);
	if (job->error) {
		fputs(" (", out);
		print_line_text(out, job->error_text);
		fputc(')', out);
	}
	fprintf(out, ": pid=%d: %s\n", job->pid, label_date(result->epoch_ms).text);
	if (job->host && *job->host)
		print_text_line(out, "  Host         : %s", job->host);
	if (job->description)
		print_text_line(out, "  Description  : [%s]", job->description);
}

static void print_job(FILE *out, const struct result *result, const struct job_result *job)
{
	const struct latency_bands bands = latency_bands_of(job);

	print_heading(out, result, job);
	for (unsigned ddir = 0; ddir < RESULT_DDIRS; ddir++)
		print_ddir(out, result, job, ddir);
	print_latency_scale(out, "nsec", &bands, FIRST_NS_BAND, FIRST_US_BAND);
	print_latency_scale(out, "usec", &bands, FIRST_US_BAND, FIRST_MS_BAND);
	print_latency_scale(out, "msec", &bands, FIRST_MS_BAND, LATENCY_BANDS);
	print_sync(out, job);
	print_zones(out, &job->zones);
	fprintf(out,
		"  cpu          : usr=%.2f%%, sys=%.2f%%, ctx=%" PRIu64 ", majf=%" PRIu64
		", minf=%" PRIu64 "\n",
		cpu_percent(job, job->cpu.user_ns), cpu_percent(job, job->cpu.system_ns),
		job->cpu.context_switches, job->cpu.major_faults, job->cpu.minor_faults);
	print_queue(out, job);
	print_steady_state(out, job->steady, &job->style);
}

static void print_group_ddir(FILE *out, const struct group_result *group, unsigned ddir)
{
	static const char *const names[RESULT_DDIRS] = { "READ", "WRITE", "TRIM", "MIXED" };
	const struct group_ddir *io = &group->ddir[ddir];
	const struct report_style *style = &group->style;
	struct both_bases bw =
		rate_in_both_bases(whole_per_second(io->bytes, io->runtime_ns), style);
	struct both_bases min = rate_in_both_bases(whole_figure(io->min_bytes_per_sec), style);
	struct both_bases max = rate_in_both_bases(whole_figure(io->max_bytes_per_sec), style);
	struct both_bases bytes = in_both_bases(io->bytes, style);

	if (!io->runtime_ns || !shows_ddir(style, ddir))
		return;
	fprintf(out, "%7s: bw=%s/s (%s/s), %s/s-%s/s (%s/s-%s/s), ", names[ddir], bw.own.text,
		bw.other.text, min.own.text, max.own.text, min.other.text, max.other.text);
	fprintf(out, "io=%s (%s), run=%" PRIu64 "-%" PRIu64 "msec\n", bytes.own.text,
		bytes.other.text, runtime_ms(io->min_runtime_ns), runtime_ms(io->max_runtime_ns));
}

static void print_pair(FILE *out, const char *prefix, const char *name, const uint64_t pair[2])
{
	fprintf(out, "%s%s=%" PRIu64 "/%" PRIu64 ", ", prefix, name, pair[DDIR_READ],
		pair[DDIR_WRITE]);
}

static void print_disk_counts(FILE *out, const struct disk_result *disk, bool of_members)
{
	const char *prefix = of_members ? "aggr" : "";

	print_pair(out, prefix, "ios", disk->ios);
	print_pair(out, of_members ? "agg" : "", "sectors", disk->sectors); /* fio's spelling */
	print_pair(out, prefix, "merge", disk->merges);
	print_pair(out, prefix, "ticks", disk->ticks_ms);
	fprintf(out, "%sin_queue=%" PRIu64 ", %sutil=%.2f%%", prefix, disk->in_queue_ms, prefix,
		finite_figure(disk->busy_percent));
}

static void print_disk(FILE *out, const struct disk_result *disk)
{
	fputs(disk->members ? "    " : "  ", out);
	if (disk->host)
		fprintf(out, "<%s> ", disk->host);
	print_line_text(out, disk->name);
	fputs(": ", out);
	print_disk_counts(out, disk, false);
	if (disk->members) {
		fputs(", ", out);
		print_disk_counts(out, disk->members, true);
	}
	fputc('\n', out);
}

/* After fio's part, and with no "avg=" or "th=[", so that scripts which scrape those miss it. */
static void print_scheduled(FILE *out, const struct result *result)
{
	static const double percentiles[] = { 50, 90, 99, 99.9, 100 };
	const char *heading = "\nLatency from the scheduled start (usec):\n";

	for (size_t i = 0; i < result->job_count * DDIR_COUNT; i++) {
		const struct job_result *job = &result->jobs[i / DDIR_COUNT];
		const struct latency_result *latency = &job->ddir[i % DDIR_COUNT].scheduled;

		if (!latency->sums.count)
			continue;
		fprintf(out, "%s  ", heading);
		heading = "";
		print_line_text(out, job->name);
		if (job->host)
			fprintf(out, " on %s", job->host);
		fprintf(out, ", %ss: mean %.1f", ddir_name(i % DDIR_COUNT),
			latency_mean_ns(&latency->sums) / NS_PER_US);
		for (size_t p = 0; p < ARRAY_SIZE(percentiles); p++)
			fprintf(out, ", p%g %.1f", percentiles[p],
				(double)percentile_ns(latency, percentiles[p]) / NS_PER_US);
		fputc('\n', out);
	}
}

void report_normal(FILE *out, const struct result *result)
{
	fputc('\n', out);
	for (size_t i = 0; i < entry_count(result); i++)
		print_job(out, result, entry_at(result, i));
	for (size_t i = 0; i < result->group_count; i++) {
		fprintf(out, "\nRun status group %zu (all jobs):\n", i);
		for (unsigned ddir = 0; ddir < RESULT_DDIRS; ddir++)
			print_group_ddir(out, &result->groups[i], ddir);
	}
	if (result->disk_count)
		fputs("\nDisk stats (read/write):\n", out);
	for (size_t i = 0; i < result->disk_count; i++)
		print_disk(out, &result->disks[i]);
	if (result->idleness) {
		fputc('\n', out);
		report_idleness(out, result->idleness);
	}
	print_hosts(out, result);
	print_drives(out, result);
	print_raw_results(out, result);
	print_file_ops(out, result);
	print_replies(out, result);
	print_scheduled(out, result);
	print_verify_results(out, result);
	print_findings(out, result);
}
