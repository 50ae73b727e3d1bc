/* The JSON report: fio's keys in fio's order and types, then everything else under "brio". */
#include <inttypes.h>

#include "lib/ioprio.h"
#include "lib/version.h"
#include "report/formats.h"
#include "report/json_parts.h"
#include "report/report.h"
#include "report/sections.h"
#include "report/units.h"
#include "result/fields.h"
#include "result/figures.h"

struct document {
	struct json_writer *json;
	const struct result *result;
	const struct comparison *comparison;
	bool with_bins, is_nested;
};

/* fio's clients also name a server's port, which brio does not have. */
static void put_host(struct json_writer *json, const char *host)
{
	json_put_string(json, "hostname", host);
	json_put_uint(json, "port", 0);
}

static void put_option_texts(struct json_writer *json, const struct option_texts *options)
{
	for (size_t i = 0; i < options->count; i++)
		json_put_string(json, options->items[i].name, options->items[i].value);
}

static void put_options(struct json_writer *json, const char *key,
			const struct option_texts *options)
{
	if (!options->count)
		return;
	json_begin_object(json, key);
	put_option_texts(json, options);
	json_end_object(json);
}

/* As in fio, several hosts make them a list. */
static void put_global_options(struct json_writer *json, const struct result *result)
{
	if (result->hosts.count < 2) {
		put_options(json, "global options", &result->global_options);
		return;
	}
	json_begin_array(json, "global options");
	vec_for_each(host, &result->hosts) {
		json_begin_object(json, NULL);
		put_host(json, host->name);
		put_option_texts(json, &host->global_options);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_percentiles(struct json_writer *json, const struct latency_result *latency,
			    const struct report_style *style)
{
	json_begin_object(json, "percentile");
	vec_for_each(stated, &latency->stated)
		json_put_uint(json, label_percentile(stated->percent).text, stated->ns);
	for (unsigned i = 0; !latency->stated.count && i < style->percentile_count; i++) {
		double percent = style->percentiles[i];

		/* A percentile listed twice would repeat a key. */
		if (i == 0 || percent != style->percentiles[i - 1])
			json_put_uint(json, label_percentile(percent).text,
				      percentile_ns(latency, percent));
	}
	json_end_object(json);
}

static void put_bins(struct json_writer *json, const struct histogram *histogram)
{
	json_begin_object(json, "bins");
	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++) {
		struct label key;

		if (!histogram->buckets[i])
			continue;
		snprintf(key.text, sizeof(key.text), "%" PRIu64, histogram_value_ns(i));
		json_put_uint(json, key.text, histogram->buckets[i]);
	}
	json_end_object(json);
}

static void put_latency(const struct document *document, const char *key,
			const struct latency_result *latency, const struct report_style *style)
{
	struct json_writer *json = document->json;

	json_begin_object(json, key);
	json_put_uint(json, "min", latency_min_ns(&latency->sums));
	json_put_uint(json, "max", latency->sums.max_ns);
	json_put_float(json, "mean", latency_mean_ns(&latency->sums));
	json_put_float(json, "stddev", latency_stddev_ns(&latency->sums));
	json_put_uint(json, "N", latency->sums.count);
	if (has_percentiles(latency)) {
		put_percentiles(json, latency, style);
		if (document->with_bins && latency->histogram)
			put_bins(json, latency->histogram);
	}
	json_end_object(json);
}

static void put_priorities(const struct document *document, const struct ddir_result *io,
			   const struct report_style *style)
{
	struct json_writer *json = document->json;

	if (!shown_priorities(io))
		return;
	json_begin_array(json, "prios");
	vec_for_each(priority, &io->priorities) {
		json_begin_object(json, NULL);
		json_put_uint(json, "prioclass", ioprio_class(priority->ioprio));
		json_put_uint(json, "prio", ioprio_level(priority->ioprio));
		json_put_uint(json, "priohint", ioprio_hint(priority->ioprio));
		put_latency(document, io->priorities_of_lat ? "lat_ns" : "clat_ns",
			    &priority->latency, style);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_ddir(const struct document *document, const struct job_result *job, unsigned ddir)
{
	struct json_writer *json = document->json;
	const struct ddir_result *io = &job->ddir[ddir];
	struct rate_figures bw = rate_in_units(&io->sampled_bytes, KIB);
	struct rate_figures iops = rate_in_units(&io->sampled_ios, 1);
	uint64_t bytes_per_sec = whole_per_second(io->bytes, io->runtime_ns);

	if (!shows_ddir(&job->style, ddir))
		return;
	json_begin_object(json, result_ddir_name(ddir));
	json_put_uint(json, "io_bytes", io->bytes);
	json_put_uint(json, "io_kbytes", io->bytes / KIB);
	json_put_uint(json, "bw_bytes", bytes_per_sec);
	json_put_uint(json, "bw", bytes_per_sec / KIB);
	json_put_float(json, "iops", per_second(io->ios, io->runtime_ns));
	json_put_uint(json, "runtime", runtime_ms(io->runtime_ns));
	json_put_uint(json, "total_ios", io->ios + io->failed_ios);
	json_put_uint(json, "short_ios", io->short_ios);
	json_put_uint(json, "drop_ios", 0); /* brio drops no operation */
	put_latency(document, "slat_ns", &io->slat, &job->style);
	put_latency(document, "clat_ns", &io->clat, &job->style);
	put_latency(document, "lat_ns", &io->lat, &job->style);
	put_priorities(document, io, &job->style);
	json_put_uint(json, "bw_min", bw.min);
	json_put_uint(json, "bw_max", bw.max);
	json_put_float(json, "bw_agg", group_share_percent(document->result, job, ddir));
	json_put_float(json, "bw_mean", bw.mean);
	json_put_float(json, "bw_dev", bw.stddev);
	json_put_uint(json, "bw_samples", io->sampled_bytes.samples);
	json_put_uint(json, "iops_min", iops.min);
	json_put_uint(json, "iops_max", iops.max);
	json_put_float(json, "iops_mean", iops.mean);
	json_put_float(json, "iops_stddev", iops.stddev);
	json_put_uint(json, "iops_samples", io->sampled_ios.samples);
	json_end_object(json);
}

static void put_sync(const struct document *document, const struct job_result *job)
{
	json_begin_object(document->json, "sync");
	json_put_uint(document->json, "total_ios", job->sync_ios);
	put_latency(document, "lat_ns", &job->sync, &job->style);
	json_end_object(document->json);
}

static void put_cpu(struct json_writer *json, const struct job_result *job)
{
	json_put_uint(json, "job_runtime", runtime_ms(job->busy_ns));
	json_put_float(json, "usr_cpu", cpu_percent(job, job->cpu.user_ns));
	json_put_float(json, "sys_cpu", cpu_percent(job, job->cpu.system_ns));
	json_put_uint(json, "ctx", job->cpu.context_switches);
	json_put_uint(json, "majf", job->cpu.major_faults);
	json_put_uint(json, "minf", job->cpu.minor_faults);
}

static void put_bands(struct json_writer *json, const char *key, const char *const *names,
		      const uint64_t *counts, size_t bands)
{
	json_begin_object(json, key);
	for (size_t band = 0; band < bands; band++)
		json_put_float(json, names[band], band_percent(counts, bands, band));
	json_end_object(json);
}

static void put_latency_scale(struct json_writer *json, const char *key,
			      const struct latency_bands *bands, unsigned first, unsigned end)
{
	json_begin_object(json, key);
	for (unsigned band = first; band < end; band++)
		json_put_float(json, latency_band_name(band),
			       latency_bands_percent(bands, band, band));
	json_end_object(json);
}

static void put_distributions(const struct document *document, const struct job_result *job)
{
	struct json_writer *json = document->json;
	struct latency_bands bands = latency_bands_of(job);

	put_bands(json, "iodepth_level", depth_band_names, job->depths, DEPTH_BANDS);
	put_bands(json, "iodepth_submit", batch_band_names, job->submits, BATCH_BANDS);
	put_bands(json, "iodepth_complete", batch_band_names, job->completes, BATCH_BANDS);
	/* Of a saved result with no histogram they are unknown, which is not the same as 0. */
	if (document->result->program && !bands.total)
		return;
	put_latency_scale(json, "latency_ns", &bands, FIRST_NS_BAND, FIRST_US_BAND);
	put_latency_scale(json, "latency_us", &bands, FIRST_US_BAND, FIRST_MS_BAND);
	put_latency_scale(json, "latency_ms", &bands, FIRST_MS_BAND, LATENCY_BANDS);
}

static void put_job(const struct document *document, const struct job_result *job)
{
	struct json_writer *json = document->json;

	json_begin_object(json, NULL);
	json_put_string(json, "jobname", job->name);
	json_put_uint(json, "groupid", job->group);
	json_put_uint(json, "job_start", job->start_epoch_ms);
	json_put_int(json, "error", job->error);
	/* Programs decode this into 32 bits. */
	json_put_uint(json, "eta", min_u64(job->eta_sec, INT32_MAX));
	json_put_uint(json, "elapsed",
		      round_up(document->result->elapsed_ns, NS_PER_SEC) / NS_PER_SEC);
	put_options(json, "job options", &job->options);
	for_each_ddir(ddir)
		put_ddir(document, job, ddir);
	if (job->style.directions != DIRECTIONS_MIXED || job->sync_ios)
		put_sync(document, job);
	put_ddir(document, job, DDIR_MIXED);
	put_cpu(json, job);
	put_distributions(document, job);
	if (job->counts_errors) {
		json_put_uint(json, "total_err", job->total_errors);
		json_put_int(json, "first_error", job->first_error);
	}
	json_put_uint(json, "latency_depth", job->iodepth);
	json_put_uint(json, "latency_target", job->goal.target_ns / NS_PER_US);
	json_put_uint(json, "latency_target_ns", job->goal.target_ns);
	json_put_float(json, "latency_percentile", 100 - job->goal.missed_percent);
	json_put_uint(json, "latency_window", job->goal.window_ns / NS_PER_US);
	json_put_uint(json, "latency_window_us", job->goal.window_ns / NS_PER_US);
	if (job->description)
		json_put_string(json, "desc", job->description);
	put_steady_state(json, job->steady);
	if (job->host)
		put_host(json, job->host);
	json_end_object(json);
}

static void put_disk(struct json_writer *json, const struct disk_result *disk)
{
	json_begin_object(json, NULL);
	put_fields(json, disk_fields, SAVED, disk);
	if (disk->members)
		put_fields(json, disk_member_fields, SAVED, disk->members);
	if (disk->host)
		put_host(json, disk->host);
	json_end_object(json);
}

static void put_errors(struct json_writer *json, const struct result *result)
{
	json_begin_array(json, "errors");
	for (size_t i = 0; i < result->job_count; i++) {
		const struct job_result *job = &result->jobs[i];

		if (!job->error)
			continue;
		json_begin_object(json, NULL);
		json_put_string(json, "job", job->name);
		if (job->host)
			json_put_string(json, "host", job->host);
		json_put_int(json, "errno", job->error);
		json_put_string(json, "message", job->error_text);
		json_end_object(json);
	}
	json_end_array(json);
}

/* Scripts grep for fio's keys and count the lines, so no key in here may be one of fio's. */
static void put_scheduled(const struct document *document)
{
	const struct result *result = document->result;
	bool begun = false;

	for (size_t i = 0; i < result->job_count * DDIR_COUNT; i++) {
		const struct job_result *job = &result->jobs[i / DDIR_COUNT];
		const struct latency_result *latency = &job->ddir[i % DDIR_COUNT].scheduled;

		if (!latency->sums.count)
			continue;
		if (!begun)
			json_begin_array(document->json, "scheduled");
		begun = true;
		json_begin_object(document->json, NULL);
		json_put_string(document->json, "job", job->name);
		if (job->host)
			json_put_string(document->json, "host", job->host);
		json_put_string(document->json, "direction", ddir_name(i % DDIR_COUNT));
		put_latency(document, "sched_ns", latency, &job->style);
		json_end_object(document->json);
	}
	if (begun)
		json_end_array(document->json);
}

static void begin_entry(struct json_writer *json, const struct job_result *job, size_t entry)
{
	json_begin_object(json, NULL);
	json_put_string(json, "job", job->name);
	if (job->host)
		json_put_string(json, "host", job->host);
	json_put_uint(json, "entry", entry);
}

static void put_file_op(const struct document *document, size_t entry, unsigned op)
{
	const struct job_result *job = &document->result->jobs[entry];
	struct json_writer *json = document->json;

	begin_entry(json, job, entry);
	json_put_string(json, "op", file_op_name(op));
	put_fields(json, file_op_fields, SAVED, &job->file_ops[op]);
	json_put_float(json, "ops_per_sec", file_ops_per_sec(job, op));
	put_latency(document, "lat_ns", &job->file_ops[op].lat, &job->style);
	put_histogram(json, "histogram", &job->file_ops[op].lat);
	if (job->file_ops[op].scheduled.sums.count) {
		put_latency(document, "sched_ns", &job->file_ops[op].scheduled, &job->style);
		put_histogram(json, "scheduled_histogram", &job->file_ops[op].scheduled);
	}
	json_end_object(json);
}

static void put_file_ops(const struct document *document)
{
	const struct result *result = document->result;
	bool begun = false;

	for (size_t i = 0; i < result->job_count * FILE_OP_COUNT; i++) {
		if (!file_op_is(i % FILE_OP_COUNT, result->jobs[i / FILE_OP_COUNT].named_file_ops))
			continue;
		if (!begun)
			json_begin_array(document->json, "file_ops");
		begun = true;
		put_file_op(document, i / FILE_OP_COUNT, i % FILE_OP_COUNT);
	}
	if (begun)
		json_end_array(document->json);
}

static void put_replies(const struct document *document)
{
	struct json_writer *json = document->json;
	bool begun = false;

	for (size_t i = 0; i < entry_count(document->result); i++) {
		const struct job_result *job = entry_at(document->result, i);

		if (!job->replies.statuses.count)
			continue;
		if (!begun)
			json_begin_array(json, "http");
		begun = true;
		begin_entry(json, job, i);
		put_fields(json, reply_fields, SAVED, &job->replies);
		put_latency(document, "first_byte_ns", &job->replies.first_byte, &job->style);
		put_histogram(json, "histogram", &job->replies.first_byte);
		json_end_object(json);
	}
	if (begun)
		json_end_array(json);
}

static void put_zones(const struct document *document)
{
	struct json_writer *json = document->json;
	bool begun = false;

	for (size_t i = 0; i < entry_count(document->result); i++) {
		const struct job_result *job = entry_at(document->result, i);

		if (!job->zones.resets && !job->zones.finishes)
			continue;
		if (!begun)
			json_begin_array(json, "zones");
		begun = true;
		begin_entry(json, job, i);
		put_fields(json, zone_fields, SAVED, &job->zones);
		put_latency(document, "reset_ns", &job->zones.reset, &job->style);
		put_latency(document, "finish_ns", &job->zones.finish, &job->style);
		put_histogram(json, "reset_histogram", &job->zones.reset);
		put_histogram(json, "finish_histogram", &job->zones.finish);
		json_end_object(json);
	}
	if (begun)
		json_end_array(json);
}

static void put_additions(const struct document *document)
{
	struct json_writer *json = document->json;
	const struct result *result = document->result;

	json_put_int(json, "signal", result->signal);
	put_errors(json, result);
	put_scheduled(document);
	put_file_ops(document);
	put_replies(document);
	put_zones(document);
	put_fields(json, result_fields, SAVED, result);
	if (result->hosts.count) {
		json_put_uint(json, "start_skew_ns", worst_of_hosts(result).start_lag_ns);
		json_put_uint(json, "clock_error_ns", worst_of_hosts(result).clock_error_ns);
	}
	if (result->environment) {
		json_begin_object(json, "environment");
		put_facts(json, &result->environment->host);
		put_fields(json, environment_fields, SAVED, result->environment);
		json_end_object(json);
	}
	put_entries(json, result);
	put_sweep(json, result, document->comparison);
	if (!document->is_nested)
		put_repetitions(json, result);
}

static void put_fio_part(const struct document *document)
{
	struct json_writer *json = document->json;
	const struct result *result = document->result;

	json_put_string(json, "fio version", result->program ? result->program : BRIO_VERSION);
	json_put_uint(json, "timestamp", result->epoch_ms / 1000);
	json_put_uint(json, "timestamp_ms", result->epoch_ms);
	json_put_string(json, "time", label_date(result->epoch_ms).text);
	put_global_options(json, result);
	json_begin_array(json, result->hosts.count ? "client_stats" : "jobs");
	for (size_t i = 0; i < entry_count(result); i++)
		put_job(document, entry_at(result, i));
	json_end_array(json);
	if (result->disk_count) {
		json_begin_array(json, "disk_util");
		for (size_t i = 0; i < result->disk_count; i++)
			put_disk(json, &result->disks[i]);
		json_end_array(json);
	}
	put_idleness(json, result->idleness);
}

static void put_document(const struct document *document, const char *key)
{
	struct json_writer *json = document->json;

	json_begin_object(json, key);
	if (document->result)
		put_fio_part(document);
	json_begin_object(json, "brio");
	json_put_int(json, "format_version", JSON_FORMAT_VERSION);
	json_put_string(json, "version", BRIO_RELEASE);
	if (document->result)
		put_additions(document);
	if (document->comparison)
		put_comparison(json, document->comparison, document->result);
	json_end_object(json);
	json_end_object(json);
}

void report_put_json(struct json_writer *json, const char *key, const struct result *result)
{
	put_document(&(struct document){ .json = json, .result = result, .is_nested = true }, key);
}

void put_reports(struct json_writer *json, const char *key, result_list runs)
{
	json_begin_array(json, key);
	vec_for_each(run, &runs)
		report_put_json(json, NULL, run);
	json_end_array(json);
}

void report_json(FILE *out, const struct result *result, const struct comparison *comparison,
		 bool with_bins)
{
	struct json_writer json = { .out = out };

	put_document(&(struct document){ &json, result, comparison, with_bins, false }, NULL);
}
