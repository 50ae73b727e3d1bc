/* One entry of a saved report's "jobs", with what brio.entries adds to it. */
#include <math.h>
#include <string.h>

#include "lib/ioprio.h"
#include "result/fields.h"
#include "result/figures.h"
#include "result/import/import.h"

/* A century: sums of times then have room to spare. */
#define LONGEST_NS (NS_PER_SEC * 86400 * 36525)

static uint64_t nearest(double value)
{
	return whole_figure(round(value));
}

static uint64_t get_ns(struct reader *r, const struct node *object, const char *key,
		       uint64_t unit_ns)
{
	double ns = get_figure(r, object, key) * (double)unit_ns;

	if (ns <= (double)LONGEST_NS)
		return nearest(ns);
	reject(r, "\"%s\" is longer than any run", key);
	return 0;
}

/* A stated rate has lost its fraction, or all but six decimals. */
static bool gives_rate(uint64_t amount, uint64_t ns, double rate, double lost)
{
	return ns && fabs(per_second(amount, ns) - rate) <= lost + rate * 1e-12;
}

static uint64_t time_for(uint64_t amount, double rate)
{
	return rate > 0 ? min_u64(nearest((double)amount * NS_PER_SEC / rate), LONGEST_NS) : 0;
}

/* The stated rates are the authority: the runtime, and then the totals, are fitted to them. */
static void read_totals(struct reader *r, const struct node *node, const struct node *own,
			struct ddir_result *io)
{
	const bool in_bytes = member(node, "bw_bytes");
	const double bw =
		in_bytes ? get_figure(r, node, "bw_bytes") : get_figure(r, node, "bw") * KIB;
	const double iops = get_figure(r, node, "iops"), lost = in_bytes ? 1 : KIB;
	const uint64_t bytes = get_count(r, node, "io_bytes"),
		       ios = get_count(r, node, "total_ios");
	const uint64_t stated_ns = get_ns(r, node, "runtime", NS_PER_MS);
	const uint64_t times_ns[] = { get_ns(r, own, "span_ns", 1), stated_ns, time_for(ios, iops),
				      time_for(bytes, bw) };
	uint64_t ns = stated_ns;

	io->bytes = bytes;
	io->ios = ios;
	if (!member(node, "iops") || (!in_bytes && !member(node, "bw")))
		reject(r, "\"%s\" lacks \"iops\" or \"bw_bytes\"", node->key);
	if (!bytes && bw == 0 && iops == 0) {
		io->ios = 0;
		return;
	}
	for (size_t i = ARRAY_SIZE(times_ns); i--;)
		if (gives_rate(bytes, times_ns[i], bw, lost))
			ns = times_ns[i];
	if (!ns && (bw > 0 || iops > 0))
		reject(r, "\"%s\" has rates but no \"runtime\"", node->key);
	io->runtime_ns = ns;
	if (ns && !gives_rate(bytes, ns, bw, lost))
		io->bytes = nearest(bw * (double)ns / NS_PER_SEC);
	if (ns && !gives_rate(ios, ns, iops, 1e-6))
		io->ios = nearest(iops * (double)ns / NS_PER_SEC);
}

static timeline read_timeline(struct reader *r, const struct node *node)
{
	const struct node *times = get_array(r, node, "at_ns"), *ios = get_array(r, node, "ops");
	const struct node *bytes = get_array(r, node, "bytes");
	const struct node *sums = get_array(r, node, "waited_ns");
	const size_t count = count_of(times);
	struct timeline_point last = { 0 };
	timeline points = { 0 };

	if (count_of(ios) != count || count_of(bytes) != count || count_of(sums) != count)
		reject(r, "the arrays of \"progress\" differ in length");
	for (size_t i = 0; i < count && !r->failed; i++) {
		const struct timeline_point point = {
			as_count(r, item_at(times, i)),
			as_count(r, item_at(ios, i)),
			as_count(r, item_at(bytes, i)),
			as_sum(r, item_at(sums, i)),
		};

		/* A merge moves a host's points later, and its result must read back too. */
		if (point.time_ns > (r->is_from_a_host ? LONGEST_NS / 2 : LONGEST_NS))
			reject(r, "\"progress\" is longer than any run");
		if (point.time_ns <= last.time_ns || point.ios < last.ios ||
		    point.bytes < last.bytes || point.latency_sum_ns < last.latency_sum_ns)
			reject(r, "\"progress\" goes backwards at its point %zu", i + 1);
		*vec_push(r->pool, &points) = last = point;
	}
	return points;
}

static void read_priorities(struct reader *r, const struct node *node, const struct node *own,
			    struct ddir_result *io, struct report_style *style)
{
	const struct node *priorities = get_array(r, node, "prios");
	const struct node *histograms = get_array(r, own, "class_histograms");

	for_each_node(item, priorities) {
		const struct node *histogram = item_at(histograms, io->priorities.count);

		if (!as_kind(r, item, NODE_OBJECT))
			return;
		io->priorities_of_lat = member(item, "lat_ns");
		*vec_push(r->pool, &io->priorities) = (struct priority_result){
			ioprio_make((unsigned)get_int(r, item, "prioclass") % 8,
				    (unsigned)get_int(r, item, "prio") % 8,
				    (unsigned)get_int(r, item, "priohint") % 1024),
			read_latency(
				r,
				get_object(r, item, io->priorities_of_lat ? "lat_ns" : "clat_ns"),
				histogram, 0, style),
		};
	}
}

static void read_ddir(struct reader *r, const struct node *node, const struct node *own,
		      uint64_t errors, struct ddir_result *io, struct report_style *style)
{
	read_totals(r, node, own, io);
	/* Failed I/Os count in the total, and not in the rate. */
	io->failed_ios = min_u64(errors, sub_saturating(get_count(r, node, "total_ios"), io->ios));
	io->short_ios = get_count(r, node, "short_ios");
	io->clat = read_latency(r, get_object(r, node, "clat_ns"),
				member(own, "completion_histogram"), io->ios, style);
	io->lat = read_latency(r, get_object(r, node, "lat_ns"), member(own, "total_histogram"),
			       io->ios, style);
	io->slat = read_latency(r, get_object(r, node, "slat_ns"), member(own, "submit_histogram"),
				io->ios, style);
	read_priorities(r, node, own, io, style);
	io->sampled_bytes = (struct sampled_rate){
		get_count(r, node, "bw_samples"),    get_figure(r, node, "bw_min") * KIB,
		get_figure(r, node, "bw_max") * KIB, get_figure(r, node, "bw_mean") * KIB,
		get_figure(r, node, "bw_dev") * KIB,
	};
	io->sampled_ios = (struct sampled_rate){
		get_count(r, node, "iops_samples"), get_figure(r, node, "iops_min"),
		get_figure(r, node, "iops_max"),    get_figure(r, node, "iops_mean"),
		get_figure(r, node, "iops_stddev"),
	};
	io->timeline = read_timeline(r, get_object(r, own, "progress"));
	/* If the jobs were edited or reordered, it is no longer theirs. */
	if (io->timeline.count && io->timeline.items[io->timeline.count - 1].bytes != io->bytes)
		io->timeline.count = 0;
}

const struct node *direction_in(struct reader *r, const struct node *entry, unsigned ddir)
{
	const struct node *directions = get_array(r, entry, "directions");

	for_each_node(direction, directions)
		if (get_count(r, as_kind(r, direction, NODE_OBJECT), "direction") == ddir)
			return direction;
	return NULL;
}

static void read_directions(struct reader *r, const struct node *node, const struct node *entry,
			    struct job_result *job)
{
	const struct node *sync = get_object(r, node, "sync");
	bool apart = false;

	for (unsigned d = 0; d < RESULT_DDIRS; d++) {
		const struct node *direction = get_object(r, node, result_ddir_name(d));

		if (!direction)
			continue;
		read_ddir(r, direction, direction_in(r, entry, d), job->total_errors, &job->ddir[d],
			  &job->style);
		if (d == DDIR_MIXED)
			job->style.directions = apart ? DIRECTIONS_BOTH : DIRECTIONS_MIXED;
		else
			apart = true;
	}
	if (!apart && job->style.directions != DIRECTIONS_MIXED)
		reject(r, "it has no \"read\", \"write\", \"trim\" or \"mixed\"");
	job->sync_ios = get_count(r, sync, "total_ios");
	job->sync = read_latency(r, get_object(r, sync, "lat_ns"), member(entry, "flush_histogram"),
				 job->sync_ios, &job->style);
	/* fio times flushes that it leaves out of their total. */
	job->sync_ios = max_u64(job->sync_ios, job->sync.sums.count);
}

/* fio gives only shares, which stand in for the counts. */
static void read_bands(struct reader *r, const struct node *shares, const char *const *names,
		       uint64_t *counts, size_t bands)
{
	for (size_t i = 0; i < bands; i++)
		counts[i] = nearest(get_figure(r, shares, names[i]) * 1e6);
}

static void read_queue(struct reader *r, const struct node *node, struct job_result *job)
{
	read_bands(r, get_object(r, node, "iodepth_level"), depth_band_names, job->depths,
		   DEPTH_BANDS);
	read_bands(r, get_object(r, node, "iodepth_submit"), batch_band_names, job->submits,
		   BATCH_BANDS);
	read_bands(r, get_object(r, node, "iodepth_complete"), batch_band_names, job->completes,
		   BATCH_BANDS);
	job->iodepth = (unsigned)get_int(r, node, "latency_depth");
	job->goal.target_ns = member(node, "latency_target_ns")
				      ? get_ns(r, node, "latency_target_ns", 1)
				      : get_ns(r, node, "latency_target", NS_PER_US);
	job->goal.window_ns = get_ns(r, node, "latency_window", NS_PER_US);
	job->goal.missed_percent = 100 - get_figure(r, node, "latency_percentile");
}

/* For a report that has only percentages. The kernel counts whole microseconds. */
static uint128 cpu_ns(double percent, uint128 busy_ns)
{
	return whole_sum(round(percent / 100 * (double)busy_ns / (double)NS_PER_US) *
			 (double)NS_PER_US);
}

static void read_cpu(struct reader *r, const struct node *node, const struct node *entry,
		     struct job_result *job)
{
	/* It is summed over the jobs, so thousands of hosts can make it longer than any run. */
	job->busy_ns = member(entry, "busy_ns")
			       ? as_sum(r, member(entry, "busy_ns"))
			       : (uint128)get_count(r, node, "job_runtime") * NS_PER_MS;
	job->cpu = (struct cpu_usage){
		cpu_ns(get_figure(r, node, "usr_cpu"), job->busy_ns),
		cpu_ns(get_figure(r, node, "sys_cpu"), job->busy_ns),
		get_count(r, node, "ctx"),
		get_count(r, node, "majf"),
		get_count(r, node, "minf"),
	};
}

void read_job(struct reader *r, const struct node *node, const struct node *entry,
	      struct job_result *job)
{
	if (!member(as_kind(r, node, NODE_OBJECT), "jobname"))
		reject(r, "it has no \"jobname\"");
	*job = (struct job_result){
		.name = get_text(r, node, "jobname"),
		.description = member(node, "desc") ? get_text(r, node, "desc") : NULL,
		.options = as_options(r, member(node, "job options")),
		.style = { .kb_base = KIB, .significant_figures = DEFAULT_FIGURES },
		.group = (unsigned)get_int(r, node, "groupid"),
		.job_count = (unsigned)max_u64((uint64_t)get_int(r, entry, "members"), 1),
		.moves_no_data = get_bool(r, entry, "moves_no_data"),
		.error = get_int(r, node, "error"),
		.counts_errors = member(node, "total_err"),
		.total_errors = get_count(r, node, "total_err"),
		.first_error = get_int(r, node, "first_error"),
		.start_epoch_ms = get_count(r, node, "job_start"),
		.eta_sec = get_count(r, node, "eta"),
		.steady = read_steady(r, get_object(r, node, "steadystate")),
	};
	if (job->error)
		job->error_text = pool_strdup(r->pool, strerror(job->error));
	read_directions(r, node, entry, job);
	read_queue(r, node, job);
	read_cpu(r, node, entry, job);
	/* The exact figures replace those that were worked out from percentages. */
	read_fields(r, entry, job_fields, SAVED, job);
}
