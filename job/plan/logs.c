/* Plans the logs. */
#include "job/plan/planner.h"

#define LEAST_RING_ENTRIES 32768

static void name_logs(const struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	char number[sizeof(".4294967295")] = "";
	const struct {
		const char *prefix, *word;
	} kinds[LOG_KINDS] = {
		[LOG_BW] = { o->write_bw_log, "bw" },
		[LOG_IOPS] = { o->write_iops_log, "iops" },
		[LOG_SLAT] = { o->disable_slat ? NULL : o->write_lat_log, "slat" },
		[LOG_CLAT] = { o->disable_clat ? NULL : o->write_lat_log, "clat" },
		[LOG_LAT] = { o->disable_lat ? NULL : o->write_lat_log, "lat" },
		[LOG_HIST] = { o->write_hist_log, "clat_hist" },
	};

	if (o->per_job_logs)
		snprintf(number, sizeof(number), ".%u",
			 planner->request->jobs_before + plan->index + 1);
	for (unsigned k = 0; k < LOG_KINDS; k++)
		if (kinds[k].prefix)
			plan->logs.paths[k] = name_for_host(
				planner->pool, planner->host,
				pool_printf(planner->pool, "%s%s_%s%s.log%s",
					    kinds[k].prefix[0] ? kinds[k].prefix : plan->name,
					    planner->request->log_tag, kinds[k].word, number,
					    o->log_store_compressed ? ".fz" : ""));
}

static uint64_t sample_window_ns(uint64_t asked_ms, const char *log, uint64_t log_ms)
{
	return (log && log_ms ? min_u64(asked_ms, log_ms) : asked_ms) * NS_PER_MS;
}

int plan_logs(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct log_policy *logs = &plan->logs;
	bool has_latencies, has_rows;
	struct timespec now;

	if (o->log_issue_time && !(o->write_lat_log && o->log_offset))
		return planner_fail(planner, &o->log_issue_time,
				    "this needs write_lat_log and log_offset=1");
	if (o->log_alternate_epoch &&
	    clock_gettime((clockid_t)o->log_alternate_epoch_clock_id, &now))
		return planner_fail(planner, &o->log_alternate_epoch_clock_id,
				    "this system has no such clock; 0 is CLOCK_REALTIME");
	if (o->write_hist_log && (!o->log_hist_msec || o->disable_clat))
		planner_warn(planner, &o->write_hist_log,
			     "the log stays empty without log_hist_msec, and under disable_clat");
	if (o->write_lat_log && o->disable_slat && o->disable_clat && o->disable_lat)
		planner_warn(planner, &o->write_lat_log,
			     "no latency is measured, so none is logged");

	*logs = (struct log_policy){
		.appends = !o->per_job_logs,
		.compresses = o->log_store_compressed,
		.columns = (o->log_offset ? COLUMN_OFFSET : 0) |
			   (o->log_prio ? COLUMN_FULL_PRIORITY : 0) |
			   (o->log_issue_time ? COLUMN_ISSUE_TIME : 0) |
			   (o->log_window_value == WINDOW_BOTH ? COLUMN_MAXIMUM : 0),
		.window_value = o->log_window_value,
		.hist_coarseness = (unsigned)o->log_hist_coarseness,
		.has_epoch = o->log_alternate_epoch,
		.epoch_clock = (clockid_t)o->log_alternate_epoch_clock_id,
		.writer_cpus = o->log_compression_cpus,
	};
	name_logs(planner, plan);
	has_latencies = logs->paths[LOG_SLAT] || logs->paths[LOG_CLAT] || logs->paths[LOG_LAT];
	has_rows = has_latencies || logs->paths[LOG_BW] || logs->paths[LOG_IOPS];
	if (has_rows && o->log_avg_msec)
		logs->window_ns = o->log_avg_msec * NS_PER_MS;
	else if (has_rows)
		logs->ring_entries = UINT64_C(2)
				     << log2_floor(max_u64(o->log_entries, LEAST_RING_ENTRIES) - 1);
	logs->tracks_maxima =
		has_latencies && o->log_avg_msec && o->log_window_value != WINDOW_AVERAGE;
	if (o->write_hist_log && plan->measure.clat)
		logs->hist_window_ns = o->log_hist_msec * NS_PER_MS;

	plan->measure.bw_window_ns =
		sample_window_ns(o->bwavgtime, o->write_bw_log, o->log_avg_msec);
	plan->measure.iops_window_ns =
		sample_window_ns(o->iopsavgtime, o->write_iops_log, o->log_avg_msec);
	return 0;
}
