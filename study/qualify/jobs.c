/* Turns a cell into job options, and its result into a measurement. */
#include "study/qualify/jobs.h"

#include <inttypes.h>

#include "report/qualification/words.h"

static unsigned threads_of(const struct qualification *q, struct qualify_job job)
{
	return !job.cycle || job.cycle->test->is_one_at_a_time ? 1 : q->settings.threads;
}

unsigned qualify_job_depth(const struct qualification *q, struct qualify_job job)
{
	const uint64_t blocks = pts_active_bytes(q->settings.class, q->device.capacity_bytes) /
				job.cell.block_bytes;

	return job.cycle && job.cycle->test->is_one_at_a_time
		       ? 1
		       : (unsigned)min_u64(q->settings.depth, blocks / threads_of(q, job));
}

static void set(struct script *script, const char *name, const char *value)
{
	script_override(script, &(struct setting){ option_find(name), value, .origin = "qualify" });
}

static void set_number(struct script *script, const char *name, uint64_t value)
{
	set(script, name, pool_printf(script->pool, "%" PRIu64, value));
}

static void set_workload(struct script *script, const struct qualification *q,
			 struct qualify_job job, uint64_t range_bytes)
{
	static const char *const orders[2][3] = { { "randwrite", "randrw", "randread" },
						  { "write", "rw", "read" } };
	const bool is_sequential = !job.cycle || job.cycle->test->is_sequential;
	const unsigned threads = threads_of(q, job), reads = job.cell.read_percent;
	const uint64_t block_bytes = job.cell.block_bytes;
	/* Sequential threads each have a part, or they would follow each other over one. */
	const uint64_t own_bytes =
		range_bytes / (is_sequential ? threads : 1) / block_bytes * block_bytes;
	const uint64_t start = job.cycle && is_sequential
				       ? pts_sequential_start(job.cycle, threads, own_bytes)
				       : 0;

	set(script, "rw", orders[is_sequential][(reads > 0) + (reads == 100)]);
	if (reads % 100)
		set_number(script, "rwmixread", reads);
	set_number(script, "bs", block_bytes);
	set_number(script, "numjobs", threads);
	set_number(script, "iodepth", qualify_job_depth(q, job));
	set_number(script, "offset", start);
	set_number(script, "size", own_bytes - start);
	if (is_sequential)
		set_number(script, "offset_increment", own_bytes);
	else
		set(script, "norandommap", "1");
	if (job.cycle) {
		set(script, "time_based", "1");
		set(script, "runtime",
		    pool_printf(script->pool, "%" PRIu64 "us", q->settings.cell_ns / NS_PER_US));
	} else {
		set(script, "runtime", "0");
		set_number(script, "io_size",
			   PTS_PRECONDITION_CAPACITIES * q->device.capacity_bytes / block_bytes *
				   block_bytes);
		set(script, "end_fsync", "1");
	}
}

int qualify_job_plan(struct pool *pool, const struct command *command, const char *path,
		     const struct qualification *q, struct qualify_job job, uint64_t range_bytes,
		     struct study *study, struct error *err)
{
	struct command *own = pool_copy(pool, command, sizeof(*command));
	struct script *script = &own->sides[0].script;

	*script = (struct script){ .pool = pool, .expansion = command->script.expansion };
	*study = (struct study){ .open_traces = pool_new(pool, struct open_traces, 1) };
	own->side_count = 1;
	own->resume = false;
	if (script_begin_job(script, job.cycle ? cell_words(pool, &job.cell) : "preconditioning",
			     "qualify", err))
		return -1;
	set(script, "ioengine", q->settings.engine);
	set(script, "direct", "1");
	script_override_all(script, &command->script.all_globals);
	set(script, "filename", text_replace(pool, path, ":", "\\:"));
	set(script, "allow_file_create", "0");
	set(script, "group_reporting", "1");
	/* No two runs have the same offsets or data. */
	set(script, "randrepeat", "0");
	set_workload(script, q, job, range_bytes);
	return study_plan(pool, own, NULL, 0, NULL, study, err);
}

struct pts_measurement qualify_job_measurement(const struct result *result)
{
	const struct ddir_result *ddirs = result->jobs[0].ddir;
	struct pts_measurement m = { .written_bytes = ddirs[DDIR_WRITE].bytes };
	struct latency latency = { 0 };

	for (unsigned d = DDIR_READ; d <= DDIR_WRITE; d++) {
		m.of[PTS_IOPS] += per_second(ddirs[d].ios, ddirs[d].runtime_ns);
		m.of[PTS_BYTES_PER_SEC] += per_second(ddirs[d].bytes, ddirs[d].runtime_ns);
		latency_merge(&latency, &ddirs[d].lat.sums);
	}
	m.of[PTS_MEAN_LATENCY_NS] = latency_mean_ns(&latency);
	m.of[PTS_MAX_LATENCY_NS] = (double)latency.max_ns;
	return m;
}
