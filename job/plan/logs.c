/* Plans the logs. */
#include "job/plan/planner.h"

#define LEAST_RING_ENTRIES 32768

static void name_logs(const struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct log_options *l = &o->log;
	const struct {
		const char *prefix, *word;
	} kinds[LOG_KINDS] = {
		[LOG_BW] = { l->write_bw_log, "bw" },
		[LOG_IOPS] = { l->write_iops_log, "iops" },
		[LOG_SLAT] = { o->disable_slat ? NULL : l->write_lat_log, "slat" },
		[LOG_CLAT] = { o->disable_clat ? NULL : l->write_lat_log, "clat" },
		[LOG_LAT] = { o->disable_lat ? NULL : l->write_lat_log, "lat" },
		[LOG_HIST] = { l->write_hist_log, "clat_hist" },
	};

	for (unsigned k = 0; k < LOG_KINDS; k++)
		if (kinds[k].prefix)
			plan->logs.paths[k] = name_for_host(
				planner->pool, planner->host,
				pool_printf(planner->pool, "%s%s_%s%s.log%s",
					    *kinds[k].prefix ? kinds[k].prefix : plan->name,
					    planner->request->log_tag, kinds[k].word,
					    l->per_job_logs ? pool_printf(planner->pool, ".%u",
									  plan->index + 1)
							    : "",
					    l->store_compressed ? ".fz" : ""));
}

static uint64_t sample_window_ns(uint64_t asked_ms, const char *log, uint64_t log_ms)
{
	return (log && log_ms ? min_u64(asked_ms, log_ms) : asked_ms) * NS_PER_MS;
}

static int check_options(struct planner *planner)
{
	const struct options *o = planner->options;
	const struct log_options *l = &o->log;
	struct timespec now;

	if (l->issue_time && !(l->write_lat_log && l->offset))
		return planner_fail(planner, &o->log.issue_time,
				    "this needs write_lat_log and log_offset=1");
	if (l->alternate_epoch && clock_gettime((clockid_t)l->alternate_epoch_clock_id, &now))
		return planner_fail(planner, &o->log.alternate_epoch_clock_id,
				    "this system has no such clock; 0 is CLOCK_REALTIME");
	if (l->write_hist_log && (!l->hist_msec || o->disable_clat))
		planner_warn(planner, &o->log.write_hist_log,
			     "the log stays empty without log_hist_msec, and under disable_clat");
	if (l->write_lat_log && o->disable_slat && o->disable_clat && o->disable_lat)
		planner_warn(planner, &o->log.write_lat_log,
			     "no latency is measured, so none is logged");
	return 0;
}

int plan_logs(struct planner *planner, struct plan *plan)
{
	const struct log_options *l = &planner->options->log;
	struct log_policy *logs = &plan->logs;
	bool has_latencies, has_rows;

	*logs = (struct log_policy){
		.appends = !l->per_job_logs,
		.compresses = l->store_compressed,
		.columns = (l->offset ? COLUMN_OFFSET : 0) | (l->prio ? COLUMN_FULL_PRIORITY : 0) |
			   (l->issue_time ? COLUMN_ISSUE_TIME : 0) |
			   (l->window_value == WINDOW_BOTH ? COLUMN_MAXIMUM : 0),
		.window_value = l->window_value,
		.hist_coarseness = (unsigned)l->hist_coarseness,
		.has_epoch = l->alternate_epoch,
		.epoch_clock = (clockid_t)l->alternate_epoch_clock_id,
		.writer_cpus = l->compression_cpus,
	};
	name_logs(planner, plan);
	has_latencies = logs->paths[LOG_SLAT] || logs->paths[LOG_CLAT] || logs->paths[LOG_LAT];
	has_rows = has_latencies || logs->paths[LOG_BW] || logs->paths[LOG_IOPS];
	if (has_rows && l->avg_msec)
		logs->window_ns = l->avg_msec * NS_PER_MS;
	else if (has_rows)
		logs->ring_entries = UINT64_C(2)
				     << log2_floor(max_u64(l->entries, LEAST_RING_ENTRIES) - 1);
	logs->tracks_maxima = has_latencies && l->avg_msec && l->window_value != WINDOW_AVERAGE;
	if (l->write_hist_log && plan->measure.clat)
		logs->hist_window_ns = l->hist_msec * NS_PER_MS;

	plan->measure.bw_window_ns = sample_window_ns(l->bwavgtime, l->write_bw_log, l->avg_msec);
	plan->measure.iops_window_ns =
		sample_window_ns(l->iopsavgtime, l->write_iops_log, l->avg_msec);
	return check_options(planner);
}
