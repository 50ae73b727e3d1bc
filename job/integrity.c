/* Plans verify: how blocks are made, what is read back, and what is known about it. */

#include <inttypes.h>

#include "job/planner.h"

#define LARGEST_CELL (2 * GIB)

/* The largest unit that every I/O's size, and its offset in the region, is a multiple of. */
static uint64_t common_unit(const struct workload *w, unsigned ddir)
{
	uint64_t unit = gcd(w->stride.step_bytes, w->skip_bytes < 0 ? w->stride.window_bytes : 0);

	for_each_ddir(d) {

		/* In a random mix, the sizes of the reads decide where the writes lie. */
		if (d != ddir && !(workload_has(w, d) && w->random && w->cover_once))
			continue;
		unit = gcd(gcd(unit, size_rule_unit(&w->sizes[d])), w->random ? w->align[d] : 0);
	}
	/* With holes between I/Os of many sizes, a second lap falls anywhere on the first. */
	if (w->skip_bytes > 0 && w->sizes[ddir].min != w->sizes[ddir].max)
		unit = gcd(unit, (uint64_t)w->skip_bytes);
	/* A walk backwards comes round to a place that is counted from the end. */
	for (uint32_t i = 0; w->skip_bytes < 0 && i < w->file_count; i++)
		unit = gcd(gcd(unit, (uint64_t)-w->skip_bytes), w->regions[i].bytes);
	return unit;
}

static int plan_cells(struct planner *planner, struct plan *plan, unsigned ddir)
{
	const struct options *o = planner->options;
	const struct size_rule *sizes = &plan->workload.sizes[ddir];
	struct block_format *format = &plan->verify.format;
	uint64_t head_bytes = format->checksum ? HEADER_BYTES + format->checksum->field_bytes : 0;

	/* Sizes with no common factor have one cell each, so no write may cut into another. */
	if (o->bs_unaligned && sizes->min < sizes->max && !workload_may_overlap(&plan->workload) &&
	    !plan->workload.stride.window_bytes && !plan->workload.skip_bytes &&
	    plan->workload.file_order != FILES_SKEWED && !plan->ramp_ns &&
	    sizes->min >= o->verify_offset + 2 * head_bytes) {
		plan->workload.repeat_each_pass = true;
		format->header_offset = format->checksum ? o->verify_offset : 0;
		return 0;
	}
	format->cell_bytes = gcd(common_unit(&plan->workload, ddir), o->verify_interval);
	if (o->verify_interval && format->cell_bytes < o->verify_interval) {
		format->cell_bytes = common_unit(&plan->workload, ddir);
		planner_warn(planner, "verify_interval",
			     "does not divide the block sizes, so their common factor is used");
	}
	if (!format->checksum)
		return 0;
	if (format->cell_bytes < head_bytes + SMALLEST_CELL_PAYLOAD ||
	    format->cell_bytes > LARGEST_CELL)
		return fail_option(
			o, "verify", planner->err,
			"the block sizes and their alignment have a common factor of %" PRIu64
			" bytes, and verify needs from %" PRIu64 " to 2g; see verify_interval",
			format->cell_bytes, head_bytes + SMALLEST_CELL_PAYLOAD);
	format->header_offset = o->verify_offset;
	if (o->verify_offset &&
	    (o->verify_offset < head_bytes || o->verify_offset + head_bytes > format->cell_bytes))
		return fail_option(o, "verify_offset", planner->err,
				   "the header of %" PRIu64
				   " bytes must lie between offsets %" PRIu64 " and %" PRIu64,
				   head_bytes, head_bytes, format->cell_bytes);
	return 0;
}

static int plan_format(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	const struct workload *w = &plan->workload;
	const unsigned ddir = workload_has(w, DDIR_WRITE) ? DDIR_WRITE : DDIR_READ;
	struct block_format *format = &plan->verify.format;
	unsigned type = o->verify == VERIFY_NONE ? CHECKSUM_PATTERN_HEADER : o->verify;

	format->checksum = checksum_of_type(type);
	if (format->checksum && format->checksum->missing_package)
		return fail_option(o, "verify", planner->err,
				   "this build lacks it; install %s and build again",
				   format->checksum->missing_package);
	if (!o->verify_pattern.length &&
	    (type == VERIFY_PATTERN || type == CHECKSUM_PATTERN_HEADER))
		return fail_option(o, "verify", planner->err, "this needs verify_pattern");
	format->pattern = o->verify_pattern;
	format->pattern_interval = o->verify_pattern_interval;
	format->pattern_reach = w->sizes[ddir].max;
	if (format->pattern.length || o->dedupe_percentage) {
		format->content = CONTENT_EXACT;
	} else if (o->buffer_compress_percentage) {
		format->content = CONTENT_SHAPED;
		format->filler = plan->payload.filler;
	} else {
		format->content = CONTENT_RANDOM;
	}
	if ((o->zero_buffers || o->buffer_pattern.length) && !o->buffer_compress_percentage &&
	    !o->dedupe_percentage)
		planner_warn(planner, o->zero_buffers ? "zero_buffers" : "buffer_pattern",
			     "has no effect, as verify makes its own data; see verify_pattern");
	if (format->pattern.length && (o->buffer_compress_percentage || o->dedupe_percentage))
		planner_warn(
			planner, "verify_pattern",
			"decides the data, so the compression and dedupe options have no effect");
	return plan_cells(planner, plan, ddir);
}

/* All that decides which bytes each write puts where, but for the seed and the budget. */
static uint64_t hash_plan(const struct plan *plan)
{
	const struct block_format *format = &plan->verify.format;
	uint64_t hash = workload_hash(&plan->workload);

	hash = derive_seed(hash, format->checksum ? format->checksum->type : 0);
	hash = derive_seed(derive_seed(hash, format->cell_bytes), format->header_offset);
	hash = derive_seed(derive_seed(hash, format->content), format->filler.fixed_percent);
	hash = derive_seed(derive_seed(hash, format->filler.chunk_bytes), format->pattern_interval);
	hash = derive_seed(hash, format->pattern.crc);
	return derive_seed(hash, format->filler.pattern.crc);
}

static int load_state(struct plan *plan, struct error *err)
{
	struct verify_policy *v = &plan->verify;
	struct verify_state state;

	if (state_load(v->state_path, &state, err))
		return -1;
	if (state.generator > WORKLOAD_GENERATOR)
		return fail(err, EINVAL, "%s was saved by a later release of brio", v->state_path);
	if (state.plan_hash != v->state.plan_hash)
		return fail(
			err, EINVAL,
			"%s was saved by a job with other sizes, offsets, files or verify options; give this job the same",
			v->state_path);
	v->state = state;
	v->knowledge = KNOWN_STATE;
	return 0;
}

/* A state that nobody asked for is used only if it tells of a whole run of this very workload. */
static int plan_replay(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct verify_policy *v = &plan->verify;
	struct workload *w = &plan->workload;
	const struct verify_policy unaided = *v;
	const bool had_ramp = o->ramp_time_ns || o->ramp_size;
	struct error ignored;

	if (o->verify_state_load && load_state(plan, planner->err))
		return options_blame(o, "verify_state_load", planner->err);
	if (!options_setting(o, "verify_state_load") && !load_state(plan, &ignored) &&
	    !v->state.complete)
		*v = unaided;
	if (v->knowledge == KNOWN_STATE) {
		w->seed = v->state.seed;
		w->repeat_each_pass = v->state.repeats;
		w->endless = v->state.ramp_ios == NEVER;
		w->many_passes = true;
		w->total_bytes = w->total_ios = NEVER;
	} else if (had_ramp && (workload_is_mixed(w) || workload_may_overlap(w) ||
				w->total_ios != NEVER || w->many_passes)) {
		return fail_option(
			o, o->ramp_size ? "ramp_size" : "ramp_time", planner->err,
			"only the writer's state file can say which blocks such a job wrote; set verify_state_load=1");
	} else if (o->runtime_ns || had_ramp) {
		/* Nothing tells how far such a job came, but one pass must have been whole. */
		v->ignore_index = v->ignore_nonce = true;
		w->many_passes &= !w->endless;
		w->loops = w->endless ? 1 : w->loops;
		w->endless = false;
	}
	plan->ramp_ns = 0;
	return 0;
}

static const char *state_path(struct planner *planner, const struct plan *plan)
{
	const char *name = text_replace(planner->pool, plan->name, "/", ".");

	return pool_printf(planner->pool, "%s/%s-%s-%u-verify.state", planner->request->aux_path,
			   planner->host->name ? planner->host->name : "local", name, plan->index);
}

/* The generator decides the list of files, so it is read before the state can be matched. */
static bool state_is_of_first_generator(const struct options *o, const char *path)
{
	struct verify_state state;
	struct error ignored;

	return (o->verify_state_load || !options_setting(o, "verify_state_load")) &&
	       !state_load(path, &state, &ignored) && state.generator == 1;
}

int plan_verify_mode(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct verify_policy *v = &plan->verify;
	struct workload *w = &plan->workload;

	v->serializes = o->serialize_overlap;
	v->enabled = o->verify != VERIFY_NONE ||
		     (o->verify_pattern.length && !options_setting(o, "verify"));
	if (!v->enabled && (o->verify_only || o->verify_state_load))
		return fail_option(o, o->verify_only ? "verify_only" : "verify_state_load",
				   planner->err, "this needs verify=");
	if (!v->enabled && o->trim_percentage)
		planner_warn(planner, "trim_percentage", "has no effect without verify=");
	if (!v->enabled)
		return 0;
	/* A read job that loads a state stands for the write job of the same shape. */
	if (o->verify_state_load && w->ddirs == 1U << DDIR_READ) {
		w->ddirs = 1U << DDIR_WRITE;
		w->sizes[DDIR_WRITE] = w->sizes[DDIR_READ];
	}
	v->replays = workload_has(w, DDIR_WRITE) && (o->verify_only || o->verify_state_load);
	v->stamps = workload_has(w, DDIR_WRITE) && !v->replays;
	v->checks_reads = w->ddirs == 1U << DDIR_READ && (o->do_verify || o->verify_only);
	v->backlog = o->do_verify ? o->verify_backlog : 0;
	v->backlog_batch = o->verify_backlog_batch ? o->verify_backlog_batch : v->backlog;
	/* As in fio, a job that only writes until its time is up leaves no time for reading. */
	v->reads_back =
		v->stamps && o->do_verify && (!w->endless || v->backlog || workload_is_mixed(w));
	v->pretends = o->verify == VERIFY_NULL || (plan->engine->flags & ENGINE_NO_FILES);
	v->knowledge = v->stamps ? KNOWN_RUN : v->replays ? KNOWN_WORKLOAD : KNOWN_ADDRESS;
	v->ignore_index = !o->verify_write_sequence;
	v->ignore_nonce = !o->verify_header_seed;
	v->wants_this_run = o->verify_this_run && v->checks_reads;
	v->trim_percent = workload_has(w, DDIR_WRITE) ? (unsigned)o->trim_percentage : 0;
	v->trim_backlog = o->trim_backlog;
	v->trim_batch = o->trim_backlog_batch ? o->trim_backlog_batch : o->trim_backlog;
	v->trim_expects_zeros = o->trim_verify_zero;
	v->fatal = o->verify_fatal;
	v->dump_folder = o->verify_dump ? planner->request->aux_path : NULL;
	v->threads = (unsigned)o->verify_async;
	v->thread_cpus = o->verify_async_cpus;
	v->state_path = state_path(planner, plan);
	w->first_generator = v->replays && state_is_of_first_generator(o, v->state_path);
	w->keeps_passes = true;
	return 0;
}

int plan_verify(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct verify_policy *v = &plan->verify;
	struct workload *w = &plan->workload;

	v->has_format = v->enabled && o->verify != VERIFY_NULL;
	if (v->has_format && plan_format(planner, plan))
		return -1;
	if (o->verify_this_run && !v->stamps && (!v->checks_reads || !v->format.checksum))
		return fail_option(
			o, "verify_this_run", planner->err,
			"this is for a job that only reads, with a verify that has a header, such as crc32c");
	if (!v->enabled)
		return 0;
	if (v->trim_percent && (workload_may_overlap(w) || !w->repeat_each_pass) &&
	    common_unit(w, DDIR_WRITE) != w->sizes[DDIR_WRITE].max)
		return fail_option(
			o, "trim_percentage", planner->err,
			"a trim could cut into other writes here; use one block size, aligned to itself");
	v->state = (struct verify_state){
		.generator = WORKLOAD_GENERATOR,
		.plan_hash = hash_plan(plan),
		.seed = w->seed,
		.repeats = w->repeat_each_pass,
		.ramp_ios = NEVER,
		.nonce = v->stamps || v->wants_this_run ? planner->set->nonce : 0,
		.job = plan->index,
	};
	v->saves_state = v->stamps && o->verify_state_save && !v->pretends;
	v->needs_state = options_setting(o, "verify_state_save") ||
			 strcmp(planner->request->aux_path, ".") != 0;
	v->serializes |= v->stamps && (v->backlog || v->trim_percent || workload_may_overlap(w));
	return v->replays ? plan_replay(planner, plan) : 0;
}
