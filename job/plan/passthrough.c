/* Fits a job's options to an engine that sends a drive its own commands. */
#include <inttypes.h>

#include "job/plan/planner.h"

static bool is_given_with_metadata(const struct options *o, uint64_t extended_bytes)
{
	bool is_multiple = true;

	for_each_ddir(d) {
		const struct size_rule *split = &o->bssplit[d];

		if (!(o->rw & 1U << d))
			continue;
		for (unsigned i = 0; i < split->share_count; i++)
			is_multiple &= split->shares[i].bytes % extended_bytes == 0;
		if (!split->share_count)
			is_multiple &= (o->bsrange[d].low ?: o->bs[d]) % extended_bytes == 0;
	}
	return is_multiple;
}

static void leave_metadata_out(struct pool *pool, struct options *o, uint64_t data_bytes,
			       uint64_t extended_bytes)
{
	uint64_t *sizes[] = { &o->size.bytes,	 &o->io_size.bytes,
			      &o->offset.bytes,	 &o->offset_increment.bytes,
			      &o->offset_align,	 &o->filesize.low,
			      &o->filesize.high, &o->verify_interval };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		*sizes[i] = *sizes[i] < extended_bytes ? *sizes[i]
						       : *sizes[i] / extended_bytes * data_bytes;
	for_each_ddir(d) {
		struct size_rule *split = &o->bssplit[d];
		struct size_share *shares = pool_new(pool, struct size_share, split->share_count);
		uint64_t *blocks[] = { &o->bs[d],	    &o->blockalign[d], &o->bsrange[d].low,
				       &o->bsrange[d].high, &split->min,       &split->max,
				       &split->step };

		for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
			if (*blocks[i] % extended_bytes == 0)
				*blocks[i] = *blocks[i] / extended_bytes * data_bytes;
		for (unsigned i = 0; i < split->share_count; i++)
			shares[i] = (struct size_share){ split->shares[i].bytes / extended_bytes *
								 data_bytes,
							 split->shares[i].up_to };
		if (split->share_count)
			split->shares = shares;
	}
}

/*
 * Each job's own options are held against each of its namespaces. A job that is written for fio
 * counts interleaved metadata in its sizes, as in bs=4112, and brio counts only the data.
 */
static int fit_to_namespaces(struct planner *planner, struct options *o)
{
	bool is_converted = false;

	vec_for_each(name, &o->filename) {
		const char *path =
			**name != '/' && o->directory.count
				? pool_printf(planner->pool, "%s/%s", o->directory.items[0], *name)
				: *name;
		struct target target;
		uint32_t data_bytes, extended_bytes;

		if (o->ioengine->target->probe(o->engine_config, path, &target, planner->err))
			return -1;
		data_bytes = target.alignment.offset;
		extended_bytes = data_bytes + target.interleaved_bytes;
		if (is_converted || !target.interleaved_bytes ||
		    !is_given_with_metadata(o, extended_bytes))
			continue;
		leave_metadata_out(planner->pool, o, data_bytes, extended_bytes);
		is_converted = true;
	}
	return 0;
}

/* The job's stream has one trim for each range, and these options count commands. */
static int fit_to_ranges(struct planner *planner, struct options *o, unsigned ranges)
{
	const char *obstacle = (o->rw & RW_DDIRS) != 1U << DDIR_TRIM   ? "rw=trim or rw=randtrim"
			       : o->read_iolog.count || o->write_iolog ? "a job without a trace"
			       : o->zonemode == ZONEMODE_ZBD ? "a job without zonemode=zbd"
			       : o->filename.count > 1	     ? "a job with one device"
			       : o->trim_with ? "trims that deallocate, not trim_with=write_zeroes"
					      : NULL;

	if (obstacle) {
		error_format(planner->err, EINVAL, "this needs %s", obstacle);
		return setting_blame(options_named_setting(o, "num_range"), planner->err);
	}
	o->number_ios = mul_div(o->number_ios, ranges, 1);
	o->rate_iops[DDIR_TRIM] = mul_div(o->rate_iops[DDIR_TRIM], ranges, 1);
	o->thinktime_blocks = mul_div(o->thinktime_blocks, ranges, 1);
	return 0;
}

static int check_verify(struct planner *planner, const struct options *o)
{
	const bool checks_pattern = o->verify == VERIFY_PATTERN;

	if (o->engine_traits.compares && (!checks_pattern || o->trim_percentage)) {
		error_format(
			planner->err, EINVAL,
			"this needs verify=pattern with a verify_pattern, and no trim_percentage");
		return setting_blame(options_named_setting(o, "verify_mode"), planner->err);
	}
	if (o->engine_traits.writes_no_data && (o->rw & 1U << DDIR_WRITE) &&
	    options_ask_for_verify(o) && !checks_pattern) {
		error_format(
			planner->err, EINVAL,
			"this sends no data for verify to find; after zeroes, verify=pattern verify_pattern=0 works");
		return setting_blame(options_named_setting(o, "write_mode"), planner->err);
	}
	return 0;
}

int plan_passthrough(struct planner *planner, struct options *o)
{
	const unsigned ranges = o->engine_traits.trim_ranges;

	if (!(o->ioengine->flags & ENGINE_PASSTHROUGH))
		return 0;
	planner->options = o;
	if (o->sync_file_range)
		return planner_fail(planner, &o->sync_file_range,
				    "ioengine=%s has no page cache to write back; use fsync",
				    o->ioengine->name);
	if (options_setting(o, &o->write_hint) && o->write_hint)
		return planner_fail(planner, &o->write_hint,
				    "ioengine=%s passes no hints on; use dataplacement",
				    o->ioengine->name);
	if (check_verify(planner, o) || (ranges > 1 && fit_to_ranges(planner, o, ranges)))
		return -1;
	return planner->request->skip_files ? 0 : fit_to_namespaces(planner, o);
}
