/* When each option has no effect. One that is not listed here is taken to have some. */
#include "job/parse/no_effect.h"

#include "job/parse/values.h"

static bool has_other_sizes(const struct options *o)
{
	for_each_ddir(d)
		if (!o->bssplit[d].share_count && !o->bsrange[d].low)
			return false;
	return true;
}

static bool has_one_file(const struct options *o)
{
	return o->nrfiles <= 1 && o->filename.count <= 1 && !o->opendir && !o->read_iolog.count &&
	       o->file_service_type != FILES_SKEWED;
}

static bool is_unset(const uint64_t values[DDIR_COUNT])
{
	return !(values[DDIR_READ] | values[DDIR_WRITE] | values[DDIR_TRIM]);
}

static bool does_not_verify(const struct options *o)
{
	return o->verify == VERIFY_NONE && !o->verify_pattern.length && !o->verify_only;
}

static const char *condition_without_effect(const struct options *o, const char *name)
{
	const bool mixes = (o->rw & RW_DDIRS) == (1U << DDIR_READ | 1U << DDIR_WRITE);
	const bool only_reads = (o->rw & RW_DDIRS) == 1U << DDIR_READ && !o->read_iolog.count;
	const bool blocks = !o->ioengine->submit && !o->io_submit_mode;
	const bool on_paths = o->ioengine->flags & ENGINE_ON_PATHS;
	const struct {
		const char *names;
		bool holds;
		const char *when;
	} conditions[] = {
		{ "rwmixread rwmixwrite", !mixes, "unless the job both reads and writes" },
		{ "norandommap random_distribution random_generator percentage_random rw_sequencer ba",
		  !(o->rw & RW_RANDOM), "on sequential I/O" },
		{ "fsync fdatasync end_fsync end_syncfs fsync_on_close sync sync_file_range",
		  only_reads, "on a job that only reads" },
		/* Both sides read the same files, which only the first one to run lays out. */
		{ "buffer_compress_percentage buffer_compress_chunk dedupe_percentage zero_buffers refill_buffers scramble_buffers",
		  only_reads && !o->unlink && !o->unlink_each_loop,
		  "on a job that only reads, unless unlink=1 makes each run lay out its files" },
		{ "offset_increment", o->numjobs == 1, "without numjobs" },
		{ "iodepth", blocks, "on a synchronous engine; use ioengine=io_uring or libaio" },
		{ "iodepth_batch iodepth_batch_complete_min iodepth_batch_complete_max iodepth_low",
		  blocks || o->iodepth == 1, "on a synchronous engine or at iodepth=1" },
		{ "direct buffered sync", on_paths, "on a metadata engine" },
		{ "fsync fdatasync end_fsync fsync_on_close",
		  on_paths && !(o->ioengine->ops & OPS_FLUSH), "on an engine that opens no file" },
		{ "bs", has_other_sizes(o) && !on_paths, "beside bssplit or bsrange" },
		{ "file_service_type openfiles", has_one_file(o), "on one file" },
		{ "zonesize zonerange zoneskip",
		  !options_are_strided(o) && o->zonemode != ZONEMODE_ZBD,
		  "without zonemode=strided" },
		{ "offset", o->file_append, "with file_append" },
		{ "rate_process rate_ignore_thinktime", is_unset(o->rate) && is_unset(o->rate_iops),
		  "without rate or rate_iops" },
		{ "rate_cycle", is_unset(o->rate_min) && is_unset(o->rate_iops_min),
		  "without rate_min or rate_iops_min" },
		{ "do_verify verify_interval verify_offset verify_fatal verify_dump verify_backlog verify_backlog_batch verify_async verify_async_cpus verify_state_save trim_percentage trim_verify_zero trim_backlog trim_backlog_batch",
		  does_not_verify(o), "without verify" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(conditions) && !o->file_ops.ops; i++)
		if (conditions[i].holds && text_has_word(conditions[i].names, name))
			return conditions[i].when;
	return NULL;
}

/* Options that only refine another one. */
static const struct {
	const char *names, *needed;
} refinements[] = {
	{ "time_based", "runtime" },
	{ "thinktime_blocks thinktime_blocks_type thinktime_spin thinktime_iotime", "thinktime" },
	{ "latency_window latency_percentile latency_run", "latency_target" },
	{ "spr_op spr_num_regions", "sprandom" },
	{ "flow_id flow_sleep", "flow" },
	{ "dedupe_mode dedupe_working_set_percentage dedupe_global", "dedupe_percentage" },
	{ "buffer_compress_chunk", "buffer_compress_percentage" },
	{ "cpus_allowed_policy", "cpus_allowed" },
	{ "cgroup_weight cgroup_nodelete", "cgroup" },
	{ "hipri_percentage", "hipri" },
	{ "sqthread_poll_cpu", "sqthread_poll" },
	{ "steadystate steadystate_ramp_time steadystate_check_interval", "steadystate_duration" },
};

static bool is_on(const struct options *o, const char *name)
{
	const struct setting *setting = options_named_setting(o, name);

	return setting && strcmp(setting_text(setting), "0") != 0;
}

/* When or why the option has no effect on this job; NULL if it may have some. */
static const char *why_no_effect(struct pool *pool, const struct options *o,
				 const struct option_row *row)
{
	const char *condition = condition_without_effect(o, row->name);

	if (row->needless)
		return pool_printf(pool, "in brio: %s", row->needless);
	if (row->engines && !text_has_word(row->engines, o->ioengine->name))
		return pool_printf(pool, "on ioengine=%s", o->ioengine->name);
	if (o->read_iolog.count && trace_decides(row->name))
		return "when a trace decides each I/O";
	if (condition)
		return condition;
	for (size_t i = 0; i < ARRAY_SIZE(refinements); i++)
		if (text_has_word(refinements[i].names, row->name) &&
		    !is_on(o, refinements[i].needed))
			return pool_printf(pool, "without %s", refinements[i].needed);
	return NULL;
}

/* As bs=4k,8k and bs=4k,64k do in a job that only reads. */
static bool differs_in_unused_directions(const struct options *a, const struct options *b,
					 const struct option_row *row)
{
	const uint64_t *x, *y;
	unsigned differing = 0;

	if (!text_has_word("bs ba rate rate_iops rate_min rate_iops_min percentage_random",
			   row->name) ||
	    a->bs_is_seq_rand || !does_not_verify(a) || a->read_iolog.count || a->file_ops.ops)
		return false;
	x = (const void *)((const char *)a + row->field);
	y = (const void *)((const char *)b + row->field);
	for_each_ddir(d)
		differing |= (unsigned)(x[d] != y[d]) << d;
	return differing && !(differing & a->rw);
}

/* Lines of filename add up, so all of an option's values count, and not only the last. */
static const char *values_of(struct pool *pool, const struct section *section,
			     const struct option_row *row)
{
	text_list values = { 0 };

	vec_for_each(setting, &section->settings) {
		if (setting->row != row)
			continue;
		values.count = row->type == &filenames_value ? values.count : 0;
		*vec_push(pool, &values) = (char *)setting_text(setting);
	}
	return values.count ? text_join(pool, &values, "\n") : row->fallback ? row->fallback : "";
}

typedef VEC(const struct option_row *) row_list;

/* A job's name is no part of its work. */
static row_list differing_rows(struct pool *pool, const struct section *a, const struct section *b)
{
	const last_settings lists[] = { settings_last_of_each(pool, a->settings),
					settings_last_of_each(pool, b->settings) };
	row_list rows = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		vec_for_each(setting, &lists[i]) {
			const struct option_row *row = (*setting)->row;

			if (!text_has_word("name description fail_if limit_source figure_name",
					   row->name) &&
			    strcmp(values_of(pool, a, row), values_of(pool, b, row)) != 0)
				*vec_push(pool, &rows) = row;
		}
	}
	return rows;
}

/* Returns false if the jobs may do different things. Otherwise the phrase names any difference. */
static bool do_the_same(struct pool *pool, const struct script *one, const struct script *other,
			size_t index, const char **phrase)
{
	const struct section *sections[] = { &one->sections.items[index],
					     &other->sections.items[index] };
	struct pool scratch = { 0 };
	const row_list rows = differing_rows(&scratch, sections[0], sections[1]);
	struct options a, b;
	struct error err;
	bool same = !rows.count ||
		    (!options_read(pool, one->expansion, sections[0]->settings, &a, &err) &&
		     !options_read(pool, other->expansion, sections[1]->settings, &b, &err));

	for (size_t i = 0; same && i < rows.count; i++) {
		const struct option_row *row = rows.items[i];
		const char *why =
			why_no_effect(&scratch, &a, row) ? why_no_effect(&scratch, &b, row) : NULL;

		if (!why && differs_in_unused_directions(&a, &b, row))
			why = "on a direction that the job does not use";
		same = why;
		if (why && !*phrase)
			*phrase = pool_printf(pool, "%s, which has no effect %s", row->name, why);
	}
	pool_free(&scratch);
	return same;
}

const char *difference_without_effect(struct pool *pool, const struct script *one,
				      const struct script *other)
{
	const char *phrase = NULL;

	if (one->sections.count != other->sections.count)
		return NULL;
	for (size_t i = 0; i < one->sections.count; i++)
		if (!do_the_same(pool, one, other, i, &phrase))
			return NULL;
	return phrase;
}

bool trace_decides(const char *option)
{
	return text_has_word(
		"rw bs bsrange bssplit ba size filesize io_size offset offset_increment fsync fdatasync nrfiles number_ios rwmixread rwmixwrite random_distribution zonesize zonerange",
		option);
}
