/* Plans verify: how blocks are made, what is read back, and what is known about it. */

#include <inttypes.h>

#include "job/fit.h"
#include "job/io_extent.h"
#include "job/plan/planner.h"
#include "job/saved_states.h"
#include "workload/last_writes.h"
#include "workload/zoned.h"

#define LARGEST_CELL (2 * GIB)
/* Fewer bytes of a pattern could match by chance at one of the places where it may begin. */
#define SMALLEST_TELLING_PATTERN 64

/* If it also draws the same numbers in each pass, two of its writes coincide or do not meet. */
static bool covers_once_in_each_pass(const struct plan *plan)
{
	const struct workload *w = &plan->workload;

	return !workload_may_overlap(w) && !w->stride.window_bytes && !w->skip_bytes &&
	       w->file_order != FILES_SKEWED && !plan->ramp_ns;
}

/* A trim removes one write, so two writes must coincide or not meet. */
static int keep_trims_whole(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct workload *w = &plan->workload, writes = *w;

	writes.ddirs &= ~(1U << DDIR_READ);
	if (workload_unit(&writes, DDIR_WRITE) == w->sizes[DDIR_WRITE].max)
		return 0;
	w->repeat_each_pass |= o->randrepeat && w->cover_once && !w->endless;
	if (covers_once_in_each_pass(plan) && w->repeat_each_pass)
		return 0;
	return planner_fail(
		planner, &o->trim_percentage,
		"a trim could cut into other writes here; use one block size, aligned to itself");
}

static int plan_cells(struct planner *planner, struct plan *plan, unsigned ddir)
{
	const struct options *o = planner->options;
	const struct size_rule *sizes = &plan->workload.sizes[ddir];
	struct block_format *format = &plan->verify.format;
	uint64_t head_bytes = format->checksum ? HEADER_BYTES + format->checksum->field_bytes : 0;

	/* Sizes with no common factor have one cell each, so no write may cut into another. */
	if (o->bs_unaligned && sizes->min < sizes->max && covers_once_in_each_pass(plan) &&
	    sizes->min >= o->verify_offset + 2 * head_bytes) {
		plan->workload.repeat_each_pass = true;
		format->header_offset = format->checksum ? o->verify_offset : 0;
		return 0;
	}
	format->cell_bytes = gcd(workload_unit(&plan->workload, ddir), o->verify_interval);
	if (o->verify_interval && format->cell_bytes < o->verify_interval) {
		format->cell_bytes = workload_unit(&plan->workload, ddir);
		planner_warn(planner, &o->verify_interval,
			     "does not divide the block sizes, so their common factor is used");
	}
	if (!format->checksum)
		return 0;
	if (format->cell_bytes < head_bytes + SMALLEST_CELL_PAYLOAD ||
	    format->cell_bytes > LARGEST_CELL)
		return planner_fail(
			planner, &o->verify,
			"the block sizes and their alignment have a common factor of %" PRIu64
			" bytes, and verify needs from %" PRIu64 " to 2g; see verify_interval",
			format->cell_bytes, head_bytes + SMALLEST_CELL_PAYLOAD);
	format->header_offset = o->verify_offset;
	if (o->verify_offset &&
	    (o->verify_offset < head_bytes || o->verify_offset + head_bytes > format->cell_bytes))
		return planner_fail(planner, &o->verify_offset,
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
		return planner_fail(planner, &o->verify,
				    "this build lacks it; install %s and build again",
				    format->checksum->missing_package);
	if (!o->verify_pattern.length &&
	    (type == VERIFY_PATTERN || type == CHECKSUM_PATTERN_HEADER))
		return planner_fail(planner, &o->verify, "this needs verify_pattern");
	format->pattern = o->verify_pattern;
	format->pattern_interval = o->verify_pattern_interval;
	format->pattern_reach = w->sizes[ddir].max;
	if (format->pattern.length || (o->dedupe_percentage && workload_predates(w, 2))) {
		format->content = CONTENT_EXACT;
	} else if (o->dedupe_percentage) {
		format->content = CONTENT_DEDUPED;
		format->filler = plan->payload.filler;
		format->repetition =
			(struct repetition){ o->dedupe_percentage, plan->payload.dedupe.working_set,
					     w->sizes[ddir].max, o->dedupe_global };
	} else if (o->buffer_compress_percentage) {
		format->content = CONTENT_SHAPED;
		format->filler = plan->payload.filler;
	} else {
		format->content = CONTENT_RANDOM;
	}
	if ((o->zero_buffers || o->buffer_pattern.length) && !o->buffer_compress_percentage &&
	    !o->dedupe_percentage)
		planner_warn(planner,
			     o->zero_buffers ? (const void *)&o->zero_buffers : &o->buffer_pattern,
			     "has no effect, as verify makes its own data; see verify_pattern");
	if (format->pattern.length && (o->buffer_compress_percentage || o->dedupe_percentage))
		planner_warn(
			planner, &o->verify_pattern,
			"decides the data, so the compression and dedupe options have no effect");
	return plan_cells(planner, plan, ddir);
}

static uint64_t hash_zones(uint64_t hash, const struct workload *w)
{
	const struct zone_map *map = w->zones;

	for (uint32_t i = 0; i < map->count; i++)
		hash = derive_seed(derive_seed(hash, map->zones[i].capacity), map->zones[i].kind);
	hash = derive_seed(derive_seed(hash, w->zone_bytes), map->reads_unwritten);
	return derive_seed(derive_seed(hash, map->reset_period),
			   (uint64_t)(map->reset_threshold * 1e9));
}

/* All that decides which bytes each write puts where, but for the seed and the budget. */
static uint64_t hash_plan(const struct plan *plan)
{
	const struct block_format *format = &plan->verify.format;
	uint64_t hash = workload_hash(&plan->workload);

	hash = plan->workload.zones ? hash_zones(hash, &plan->workload) : hash;
	hash = derive_seed(hash, format->checksum ? format->checksum->type : 0);
	hash = derive_seed(derive_seed(hash, format->cell_bytes), format->header_offset);
	hash = derive_seed(derive_seed(hash, format->content), format->filler.fixed_percent);
	hash = derive_seed(derive_seed(hash, format->filler.chunk_bytes), format->pattern_interval);
	hash = derive_seed(hash, format->pattern.crc);
	if (format->content == CONTENT_DEDUPED)
		hash = derive_seed(derive_seed(hash, format->repetition.working_set),
				   2 * format->repetition.percent + format->repetition.is_global);
	return derive_seed(hash, format->filler.pattern.crc);
}

static bool seed_decides_writes(const struct workload *w)
{
	return w->random || workload_is_mixed(w) || w->file_order >= FILES_RANDOM ||
	       workload_smallest_io(w) != workload_largest_io(w);
}

/* With no state, the job must be sure to have made the same writes as it would now. */
static void plan_blind_replay(const struct options *o, struct plan *plan)
{
	struct verify_policy *v = &plan->verify;
	const struct workload *w = &plan->workload;

	v->own_state = v->state;
	v->seed_is_unknown = !o->randrepeat && !options_setting(o, &o->randseed);
	v->order_is_unknown = v->seed_is_unknown && seed_decides_writes(w) && !w->trace;
	if (o->runtime_ns || plan->ramp_ns)
		v->why_state_is_needed =
			"only the writer's state says how far a job with a runtime or a ramp came, so give the state, or remove those options if it came to its end";
	else if (v->order_is_unknown &&
		 (!plan_covers_extent(plan) || w->loops > 1 || w->many_passes))
		v->why_state_is_needed =
			"only the writer's state holds the seed that randrepeat=0 drew, so give the state, or check with a job that only reads";
}

static int plan_replay(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct verify_policy *v = &plan->verify;
	const bool may_load = o->verify_state_load || !options_setting(o, &o->verify_state_load);
	struct verify_state state = { 0 };

	plan->workload.saved_generator = 0;
	plan_blind_replay(o, plan);
	plan->ramp_ns = plan->ramp_bytes = 0;
	v->expects_state = may_load && o->verify_state_save;
	if (!may_load) {
		v->why_no_state = "verify_state_load is 0";
	} else if (plan_find_state(plan, &state, planner->err)) {
		/* A size that comes from the target would hide the loss of its end. */
		if (!o->size.bytes && !options_setting(o, &o->filesize) &&
		    plan_differs_from_writer(plan, &state))
			return fail(
				planner->err, EINVAL,
				"job %s: verify_only: %s has changed its size since it was written, or the writer had other options; give this job the writer's size= and options, or verify_state_load=0",
				plan->name, plan->files->path);
		v->why_no_state = pool_strdup(planner->pool, planner->err->text);
		return o->verify_state_load ? options_blame(o, &o->verify_state_load, planner->err)
					    : 0;
	} else {
		if (options_setting(o, &o->verify_policy))
			state.trusts_completion = o->verify_policy;
		v->state = state;
		v->knowledge = KNOWN_STATE;
		v->format.cell_bytes = state.cell_bytes ?: v->format.cell_bytes;
	}
	return 0;
}

static const char *state_path(struct planner *planner, const struct plan *plan)
{
	const char *name = text_replace(planner->pool, plan->name, "/", ".");

	return pool_printf(planner->pool, "%s/%s-%s-%u-verify.state", planner->request->aux_path,
			   planner->host->name ? planner->host->name : "local", name, plan->index);
}

/* The generator decides the list of files, so it is read before the state can be matched. */
static uint64_t generator_of_state(const struct options *o, const char *path)
{
	struct verify_state state;
	struct error ignored;

	if (!o->verify_state_load && options_setting(o, &o->verify_state_load))
		return 0;
	return state_load(path, &state, &ignored) ? 0 : state.generator;
}

/* verify_only for all the jobs, and again in this one's own section. */
static bool repeats_verify_only(const struct options *o)
{
	const struct setting *last = options_setting(o, &o->verify_only);
	unsigned count = 0;

	vec_for_each(setting, &o->settings)
		count += last && setting->row == last->row && setting->global != last->global;
	return count && o->verify_only;
}

int plan_verify_mode(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	struct verify_policy *v = &plan->verify;
	struct workload *w = &plan->workload;

	v->serializes = o->serialize_overlap;
	v->enabled = options_ask_for_verify(o);
	v->only_checks = o->verify_only || o->verify_state_load;
	if (!v->enabled && v->only_checks)
		return planner_fail(planner,
				    o->verify_only ? &o->verify_only : &o->verify_state_load,
				    "this needs verify=");
	if (!v->enabled && o->trim_percentage)
		planner_warn(planner, &o->trim_percentage, "has no effect without verify=");
	if (!v->enabled)
		return 0;
	/* A read job that loads a state stands for the write job of the same shape. */
	if (o->verify_state_load && w->ddirs == 1U << DDIR_READ) {
		w->ddirs = 1U << DDIR_WRITE;
		w->sizes[DDIR_WRITE] = w->sizes[DDIR_READ];
	}
	v->replays = workload_has(w, DDIR_WRITE) && v->only_checks;
	v->stamps = workload_has(w, DDIR_WRITE) && !v->replays;
	v->checks_reads = w->ddirs == 1U << DDIR_READ &&
			  (o->verify_only || (o->do_verify && !(o->rw & 1U << DDIR_WRITE)));
	if (w->ddirs == 1U << DDIR_TRIM && v->only_checks)
		return planner_fail(planner,
				    o->verify_only ? &o->verify_only : &o->verify_state_load,
				    "a job that only trims leaves nothing to check");
	v->never_writes = repeats_verify_only(o);
	v->backlog = o->do_verify ? o->verify_backlog : 0;
	v->backlog_batch = o->verify_backlog_batch ? o->verify_backlog_batch : v->backlog;
	v->reads_back = v->stamps && o->do_verify;
	v->pretends = o->verify == VERIFY_NULL || (plan->engine->flags & ENGINE_NO_FILES);
	v->knowledge = v->stamps ? KNOWN_RUN : v->replays ? KNOWN_WORKLOAD : KNOWN_ADDRESS;
	v->ignore_index = !o->verify_write_sequence;
	v->ignore_nonce = !o->verify_header_seed;
	v->trim_percent = workload_has(w, DDIR_WRITE) ? (unsigned)o->trim_percentage : 0;
	v->trim_backlog = o->trim_backlog;
	v->trim_batch = o->trim_backlog_batch ? o->trim_backlog_batch : o->trim_backlog;
	v->trim_expects_zeros = o->trim_verify_zero;
	v->fatal = o->verify_fatal;
	v->dump_folder = o->verify_dump ? planner->request->aux_path : NULL;
	v->threads = (unsigned)o->verify_async;
	v->thread_cpus = o->verify_async_cpus;
	v->state_path = state_path(planner, plan);
	w->saved_generator = v->replays ? generator_of_state(o, v->state_path) : 0;
	w->keeps_passes = true;
	return 0;
}

static int check_limits(struct planner *planner, const struct plan *plan)
{
	const struct verify_policy *v = &plan->verify;
	const struct workload *w = &plan->workload;
	const struct access first = { plan, 0 };
	const bool overwrites =
		workload_may_overlap(w) || w->loops > 1 || w->many_passes || w->endless;
	uint64_t block_bytes;

	if (v->checks_reads && !v->format.checksum && !patterns_line_up(first, first) &&
	    v->format.cell_bytes < SMALLEST_TELLING_PATTERN)
		return planner_fail(
			planner, &planner->options->verify,
			"a job that only reads cannot tell where each write began this pattern; check with the writer's job and verify_only");
	if (!(v->reads_back || v->replays) || !overwrites || planner->options->fill_device)
		return 0;
	block_bytes = last_writes_block_bytes(w, !v->format.cell_bytes);
	if (workload_region_bytes(w) / block_bytes / 8 <= planner->request->ceiling.bytes / 2 ||
	    !planner->request->ceiling.bytes)
		return 0;
	return planner_fail(
		planner, &planner->options->verify,
		"this job overwrites blocks of %" PRIu64
		" bytes, and a bit for each would take more than half the memory; use larger or aligned blocks",
		block_bytes);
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
		return planner_fail(
			planner, &o->verify_this_run,
			"this is for a job that only reads, with a verify that has a header, such as crc32c");
	if (!v->enabled)
		return 0;
	if (w->zones && planner->request->resumes)
		return planner_fail(planner, &o->zonemode, "--resume does not apply to this");
	v->grain_bytes = workload_grain(w, workload_has(w, DDIR_WRITE) ? DDIR_WRITE : DDIR_READ);
	if (v->trim_percent && keep_trims_whole(planner, plan))
		return -1;
	v->state = (struct verify_state){
		.generator = WORKLOAD_GENERATOR,
		.plan_hash = hash_plan(plan),
		.seed = w->seed,
		.repeats = w->repeat_each_pass,
		.ramp_ios = NEVER,
		.nonce = v->stamps || (o->verify_this_run && v->checks_reads) ? planner->set->nonce
									      : 0,
		.job = plan->index,
		.flushed_writes = v->replays ? NEVER : 0,
		.completed_writes = v->replays ? NEVER : 0,
		.complete = v->replays,
		.budget = workload_budget_hash(w),
		.warms_up = v->stamps && plan->ramp_ns && !plan->ramp_spends_budget,
		.trusts_completion = o->verify_policy,
		.holes = w->holes_count ? HOLES_COUNTED : HOLES_FREE,
	};
	v->saves_state = v->stamps && o->verify_state_save && !v->pretends;
	v->needs_state = options_setting(o, &o->verify_state_save) ||
			 strcmp(planner->request->aux_path, ".") != 0;
	if (v->saves_state && !o->exec_prerun && access(planner->request->aux_path, F_OK))
		return fail_errno(planner->err, errno,
				  "--aux-path: cannot save the verify state in %s",
				  planner->request->aux_path);
	v->serializes |= v->stamps && (v->backlog || v->trim_percent || workload_may_overlap(w));
	if (v->has_format && !v->pretends && check_limits(planner, plan))
		return -1;
	return v->replays ? plan_replay(planner, plan) : 0;
}
