/* Compiles sections into plans: one for each copy of each job. */
#include <fcntl.h>

#include "job/plan/planner.h"
#include "job/remote_jobs.h"
#include "job/saved_states.h"
#include "job/writers.h"
#include "sys/usage.h"

void planner_warn_about(struct planner *planner, const struct setting *setting, const char *text)
{
	struct error warning;
	char *copy;

	error_format(&warning, EINVAL, "%s", text);
	setting_blame(setting, &warning);
	copy = pool_strdup(planner->pool, warning.text);
	if (table_add(&planner->warned, planner->pool, copy))
		*vec_push(planner->pool, &planner->set->warnings) = copy;
}

static struct file_policy file_policy_of(const struct planner *planner, const struct plan *plan)
{
	const struct options *o = planner->options;
	const struct workload *w = &plan->workload;
	const int advice[] = {
		[FADVISE_NONE] = -1,
		[FADVISE_BY_WORKLOAD] =
			o->rw & RW_RANDOM ? POSIX_FADV_RANDOM : POSIX_FADV_SEQUENTIAL,
		[FADVISE_SEQUENTIAL] = POSIX_FADV_SEQUENTIAL,
		[FADVISE_RANDOM] = POSIX_FADV_RANDOM,
		[FADVISE_NOREUSE] = POSIX_FADV_NOREUSE,
	};
	bool writes = plan_writes(plan);

	return (struct file_policy){
		.open_flags = (writes || (o->ioengine->flags & ENGINE_ALTERS) ? O_RDWR : O_RDONLY) |
			      (o->direct ? O_DIRECT : 0) | (int)o->sync |
			      (writes && o->allow_file_create ? O_CREAT : 0),
		.advice = advice[o->fadvise_hint],
		.invalidate = o->invalidate,
		.invalidate_on_wrap =
			o->invalidate && !o->direct && w->endless && w->file_count == 1,
		.end_fsync = writes && o->end_fsync && !o->end_syncfs,
		.end_syncfs = writes && o->end_syncfs,
		.fsync_on_close = writes && o->fsync_on_close,
		.trims_to_zeros = o->trim_with,
		.unlink = planner->unlinks && engine_has_targets(o->ioengine),
	};
}

static struct queue_policy queue_policy_of(const struct options *o)
{
	const struct ioengine *engine = o->ioengine;
	uint64_t depth = o->iodepth, reap_min = min_u64(o->iodepth_batch_complete_min, depth);

	const bool offloaded = o->io_submit_mode && engine->execute && !engine->submit;

	if (!offloaded && engine->execute && (!engine->submit || depth == 1))
		return (struct queue_policy){ .blocking = true, .depth = 1 };
	return (struct queue_policy){
		.offloaded = offloaded,
		.depth = (unsigned)depth,
		.submit_batch =
			(unsigned)(o->iodepth_batch ? min_u64(o->iodepth_batch, depth) : depth),
		.reap_min = (unsigned)reap_min,
		.reap_max = (unsigned)min_u64(
			max_u64(o->iodepth_batch_complete_max, reap_min ? reap_min : 1), depth),
		.low = (unsigned)min_u64(o->iodepth_low ? o->iodepth_low : depth, depth - 1),
	};
}

static struct measure_policy measure_policy_of(const struct options *o, const struct plan *plan)
{
	/* Where the call that submits also waits, or a kernel thread submits, slat means nothing.
	 */
	bool has_slat = !plan->queue.blocking && !(plan->engine->flags & ENGINE_WORKS_IN_SUBMIT) &&
			!o->engine_traits.kernel_submits;

	return (struct measure_policy){
		.slat = has_slat && !o->disable_slat,
		.clat = !o->disable_clat,
		.lat = !o->disable_lat,
		.slat_percentiles = o->slat_percentiles,
		.clat_percentiles = o->clat_percentiles,
		.lat_percentiles = o->lat_percentiles,
		.disks = o->disk_util && engine_opens_local_files(plan->engine),
	};
}

/* The Nth CPU of the set, going round as often as it takes. */
static const cpu_set_t *one_cpu_of(struct pool *pool, const cpu_set_t *cpus, unsigned turn)
{
	cpu_set_t *one = pool_new(pool, cpu_set_t, 1);
	unsigned skip = turn % (unsigned)CPU_COUNT(cpus), cpu = 0;

	while (!CPU_ISSET(cpu, cpus) || skip--)
		cpu++;
	CPU_SET(cpu, one);
	return one;
}

/*
 * Huge pages spare a large pool its TLB misses. But they also change how the kernel splits direct
 * I/O, so there only the raw engine takes them unasked.
 */
static enum memory_kind memory_kind_of(const struct options *o, const struct plan *plan)
{
	if (options_setting(o, &o->mem))
		return o->mem;
	if (plan->engine->flags & ENGINE_RAW)
		return MEMORY_HUGE_IF_ANY;
	if (!o->direct && !o->iomem_align &&
	    workload_buffer_bytes(&plan->workload) * plan->queue.depth >= 4 * o->hugepage_size)
		return MEMORY_TRANSPARENT;
	return MEMORY_PLAIN;
}

/* Fills in what differs from copy to copy, or follows from that. */
static int plan_clone(struct planner *planner, struct plan *plan)
{
	const struct options *o = planner->options;
	bool repeatable = o->randrepeat || options_setting(o, &o->randseed);

	planner->seed = derive_seed(repeatable ? o->randseed : fresh_seed(),
				    (uint64_t)planner->host->rank * MAX_JOBS + plan->index);
	if (plan_shape(planner, plan) || plan_sprandom_shape(planner, plan) ||
	    plan_trace_shape(planner, plan) ||
	    (!o->file_ops.ops && plan_verify_mode(planner, plan)) || plan_pace(planner, plan))
		return -1;

	plan->queue = queue_policy_of(o);
	/* Threads cannot share a file's position, or anything else that an engine keeps for a file.
	 */
	if (plan->queue.offloaded && (plan->engine->attach || plan->engine->detach))
		plan->engine = plan->engine->in_threads;
	if (!plan->engine)
		return planner_fail(planner, &o->io_submit_mode, "ioengine=%s cannot be offloaded",
				    o->ioengine->name);
	plan->measure = measure_policy_of(o, plan);
	if (plan_logs(planner, plan))
		return -1;
	plan->process = (struct process_policy){ o->thread, o->cpus_allowed, .nice = (int)o->nice };
	if (o->cpus_allowed && o->cpus_allowed_policy == CPUS_SPLIT)
		plan->process.cpus = one_cpu_of(planner->pool, o->cpus_allowed, plan->index);
	if (plan_priorities(planner, plan) || plan_reporting(planner, plan))
		return -1;
	plan->layout = (struct layout_policy){
		/* A server reserves nothing, so there an object grows only as it is written. */
		.fallocate = engine_is_remote(plan->engine) && o->fallocate == RESERVE_NATIVE
				     ? RESERVE_NONE
				     : o->fallocate,
		.fill = (o->rw & 1U << DDIR_READ) || planner->overwrites ||
			plan->workload.ddirs == 1U << DDIR_TRIM,
		.flush = o->create_fsync,
		.only = o->create_only || planner->request->purpose == PLAN_TO_LAY_OUT,
		.again = planner->removes_files || (plan->engine->flags & ENGINE_ON_PATHS),
	};
	plan->guard = (struct guard_policy){ o->allow_mounted_write, o->allow_file_modify,
					     o->overwrite_signature };
	plan->memory = (struct memory_policy){
		.buffers = { memory_kind_of(o, plan), o->mem_path, plan->index, o->hugepage_size },
		.misalignment = o->iomem_align,
		.locked_bytes = o->lockmem,
	};
	if (!plan->clone)
		plan_option_findings(planner, plan);
	if (o->hugepage_size & (o->hugepage_size - 1))
		return planner_fail(planner, &o->hugepage_size, "this must be a power of two");
	if (planner->request->readonly && plan_writes(plan) && !(o->file_ops.ops && o->verify_only))
		return planner_fail(planner, o->file_ops.ops ? &o->file_ops.ops : &o->rw,
				    "this writes, which --readonly forbids");
	if (o->fill_device && (plan->engine->flags & ENGINE_MAPS))
		return planner_fail(planner, &o->fill_device,
				    "ioengine=mmap needs to know the size of a file");
	if (planner->request->readonly && planner->unlinks)
		return planner_fail(planner, &o->unlink, "--readonly forbids removing files");
	if (planner->request->skip_files)
		return 0;
	if (o->file_ops.ops)
		return plan_tree(planner, plan) || plan_placement(planner, plan)
			       ? -1
			       : plan_payload(planner, plan);
	if ((plan->workload.trace
		     ? plan_trace_files(planner, plan)
		     : plan_filenames(planner, plan) || plan_zone_size(planner, plan) ||
			       plan_regions(planner, plan)) ||
	    plan_zones(planner, plan) || plan_sprandom_budget(planner, plan) ||
	    plan_check_alignment(planner, plan) || plan_check_distribution(planner, plan))
		return fail_within(planner->err, "job %s: ", plan->name);
	if (plan_placement(planner, plan))
		return -1;
	plan->file = file_policy_of(planner, plan);
	if (plan_payload(planner, plan) || plan_verify(planner, plan))
		return -1;
	if (!plan->clone) {
		vec_for_each(path, &o->buffer_pattern.files)
			plan_protect_path(planner->pool, &planner->set->other_files, plan, *path);
		vec_for_each(path, &o->verify_pattern.files)
			plan_protect_path(planner->pool, &planner->set->other_files, plan, *path);
	}
	return plan_file_use(planner, plan);
}

/* For all the copies at once, since each doubling would leave an old list in the pool. */
static void make_room(struct pool *pool, struct plan_set *set, size_t more)
{
	const struct plan *old = set->plans.items;

	if (set->plans.count + more <= set->plans.room)
		return;
	set->plans.room = 2 * set->plans.count + more;
	set->plans.items = pool_new(pool, struct plan, set->plans.room);
	if (old)
		memcpy(set->plans.items, old, set->plans.count * sizeof(*old));
}

static int plan_section(struct planner *planner, const struct section *section,
			const struct options *o)
{
	struct plan_set *set = planner->set;
	bool first = !set->plans.count, waits = o->stonewall || section->follows_a_file;
	struct plan model = {
		.name = o->name ? o->name : section->title,
		.description = o->description && *o->description ? o->description : NULL,
		.rw_name = o->rw_name,
		.option_texts = settings_as_text(planner->pool,
						 vec_from(&section->settings, section->inherited),
						 section->settings.count - section->inherited),
		.inherited_texts = settings_as_text(planner->pool, section->settings.items,
						    section->inherited),
		.section = section,
		.index = (unsigned)set->plans.count,
		.clone_count = (unsigned)o->numjobs,
		.group_reporting = o->group_reporting,
		.iodepth = (unsigned)o->iodepth,
		.engine = o->ioengine,
		.engine_config = o->engine_config,
		.engine_traits = o->engine_traits,
		.tolerated_errors = o->continue_on_error,
	};

	if (set->plans.count + o->numjobs > MAX_JOBS)
		return fail(planner->err, EINVAL, "%s: job %s: a run may have at most %d jobs",
			    section->origin, model.name, MAX_JOBS);
	planner->setting_count += o->numjobs * section->settings.count;
	if (planner->setting_count > (uint64_t)MAX_SETTINGS)
		return fail(
			planner->err, E2BIG,
			"%s: job %s: a run may have at most %d options, and numjobs multiplies them",
			section->origin, model.name, MAX_SETTINGS);
	make_room(planner->pool, set, o->numjobs);
	set->stage_count += first || waits;
	set->group_count += first || waits || o->new_group;
	model.stage = set->stage_count - 1;
	model.group = set->group_count - 1;

	planner->section = section;
	planner->options = o;
	vec_for_each(field, &o->dropped)
		planner_warn(planner, *field, "has no effect, since this engine opens no file");
	if (planner->request->readonly && (o->ioengine->flags & ENGINE_ALTERS))
		return planner_fail(planner, &o->ioengine,
				    "this changes its targets, which --readonly forbids");
	if (plan_control(planner, &model))
		return -1;
	for (; model.clone < model.clone_count; model.clone++, model.index++) {
		*vec_push(planner->pool, &set->plans) = model;
		planner->options = o;
		if (plan_clone(planner, &set->plans.items[model.index]))
			return -1;
	}
	planner->removes_files |= planner->unlinks || (o->ioengine->flags & ENGINE_ALTERS);
	return 0;
}

/* Files whose making is what a job measures are left for it to make. */
static int plan_for_purpose(struct planner *planner, const struct section *section,
			    const struct options *o)
{
	const bool lays_out = planner->request->purpose == PLAN_TO_LAY_OUT;
	const bool makes_its_own = o->file_append || o->fill_device || o->create_on_open ||
				   o->file_ops.ops ||
				   (o->ioengine->flags & (ENGINE_ON_PATHS | ENGINE_ALTERS));
	struct plan_set *set = planner->set;
	size_t first = set->plans.count;

	planner->unlinks = o->unlink && (planner->request->purpose == PLAN_TO_RUN ||
					 (makes_its_own && !lays_out));
	planner->overwrites = o->overwrite || (lays_out && !makes_its_own);
	if (plan_section(planner, section, o))
		return -1;
	for (; lays_out && first < set->plans.count; first++) {
		struct plan *plan = &set->plans.items[first];

		plan->logs = (struct log_policy){ 0 };
		plan->layout.again = false;
		for (uint32_t i = 0; makes_its_own && i < plan->workload.file_count; i++)
			plan->files[i].needs_layout = false;
	}
	return 0;
}

/* A global that no job inherits, or that every job overrides, must still be sound. */
static int check_globals(struct pool *pool, const struct script *script, struct error *err)
{
	setting_list general = { 0 };
	struct options options;

	vec_for_each(setting, &script->all_globals)
		if (!setting->row->engines)
			*vec_push(pool, &general) = *setting;
	return options_read(pool, script->expansion, general, &options, err);
}

static int make_plans(struct pool *pool, const struct script *script,
		      const struct plan_request *request, struct plan_set *set, struct error *err)
{
	struct planner planner = { .pool = pool,
				   .request = request,
				   .host = &script->expansion->host,
				   .set = set,
				   .err = err };
	struct options options;

	*set = (struct plan_set){
		.global_options = settings_as_text(pool, script->all_globals.items,
						   script->all_globals.count),
		.nonce = request->nonce ? request->nonce : nonce_new(),
		.usage = pool_copy(pool, &(struct usage){ .pool = pool }, sizeof(struct usage)),
	};
	if (patterns_check_room(pool, script, request->ceiling, err) ||
	    check_globals(pool, script, err))
		return -1;
	vec_for_each(section, &script->sections)
		if (options_read(pool, script->expansion, section->settings, &options, err) ||
		    options_resolve(pool, &options, err) || plan_passthrough(&planner, &options) ||
		    plan_for_purpose(&planner, section, &options))
			return -1;
	if (plans_check_traces(&planner, script))
		return -1;
	if (!set->plans.count)
		return 0;
	plans_share_working_sets(set);
	if (request->skip_files)
		return 0;
	if (plans_share_zones(pool, set, err) ||
	    plans_check_side_files(set, script, request->readonly, err) ||
	    (request->resumes &&
	     plans_resume(set, planner.host->ranks > 1, request->resume_point, err)))
		return -1;
	set->needs_remote_jobs = planner.host->ranks > 1 && plans_need_remote_jobs(set);
	return plans_relate(set, err);
}

int plans_make(struct pool *pool, const struct script *script, const struct plan_request *request,
	       struct plan_set *set, struct error *err)
{
	const int status = make_plans(pool, script, request, set, err);

	probes_end();
	return status;
}
