/* What an engine makes of the general options, and of the files that they name. */
#include "job/plan/planner.h"

/* A load has no size, direction or rate, whatever it inherits from jobs that do I/O. */
static int fit_cpu_load(struct planner *planner, struct options *o)
{
	const uint64_t load = min_u64(o->engine.cpuload, 100);

	if (!load)
		return fail_option(o, options_setting(o, "cpuload") ? "cpuload" : "ioengine",
				   planner->err, "cpuio needs a cpuload from 1 to 100");
	o->rw = 1U << DDIR_READ;
	o->verify = VERIFY_NONE;
	o->verify_pattern.length = 0;
	o->verify_only = o->verify_state_load = false;
	o->time_based = true;
	o->runtime_ns = o->runtime_ns ? o->runtime_ns : NEVER;
	o->thinktime_ns = mul_div(o->engine.cpuchunks_ns, 100 - load, load);
	o->thinktime_blocks = 1;
	o->thinktime_spin_ns = o->thinktime_iotime_ns = 0;
	o->io_submit_mode = 0;
	o->ramp_size = 0;
	for_each_ddir(d)
		o->rate[d] = o->rate_iops[d] = 0;
	return 0;
}

static void drop_flush(struct planner *planner, const char *option, bool is_set)
{
	if (is_set && !(planner->options->ioengine->flags & ENGINE_BURNS_CPU))
		planner_warn(planner, option, "has no effect, since this engine opens no file");
}

/* With one size, and a region of that size, a pass makes one operation on each path. */
static void fit_one_block(struct planner *planner, struct options *o)
{
	const uint64_t bytes = o->bs[o->rw & 1U << DDIR_READ ? DDIR_READ : DDIR_WRITE];

	o->rw &= RW_DDIRS;
	o->rw_modifier = 0;
	for_each_ddir(d) {
		o->bs[d] = bytes;
		o->bsrange[d].low = 0;
		o->bssplit[d].share_count = 0;
	}
	if (o->ioengine->ops & OPS_FLUSH)
		return;
	drop_flush(planner, "fsync", o->fsync);
	drop_flush(planner, "fdatasync", o->fdatasync);
	drop_flush(planner, "end_fsync", o->end_fsync);
	drop_flush(planner, "fsync_on_close", o->fsync_on_close);
	o->fsync = o->fdatasync = 0;
	o->end_fsync = o->fsync_on_close = false;
}

static int check_no_data(struct planner *planner, const struct options *o)
{
	const struct ioengine *engine = o->ioengine;
	const unsigned lacking = o->rw & RW_DDIRS & ~engine->ops;

	if (lacking)
		return fail_option(o, options_setting(o, "rw") ? "rw" : "ioengine", planner->err,
				   "ioengine=%s cannot %s; use rw=write", engine->name,
				   ddir_name(log2_floor(lacking)));
	if (o->verify != VERIFY_NONE || (o->verify_pattern.length && !options_setting(o, "verify")))
		return fail_option(o, o->verify ? "verify" : "verify_pattern", planner->err,
				   "ioengine=%s moves no data, so there is nothing to verify",
				   engine->name);
	if (o->trim_with && (o->rw & 1U << DDIR_TRIM))
		return fail_option(o, "trim_with", planner->err, "ioengine=%s always punches holes",
				   engine->name);
	if (planner->request->readonly && (engine->flags & ENGINE_ALTERS))
		return fail_option(o, "ioengine", planner->err,
				   "this changes its targets, which --readonly forbids");
	return 0;
}

int plan_fit_engine(struct planner *planner, struct options *o)
{
	const unsigned flags = o->ioengine->flags;

	planner->options = o;
	if (o->engine.atomic && !(flags & ENGINE_ATOMIC) && (o->rw & 1U << DDIR_WRITE))
		return fail_option(
			o, "atomic", planner->err,
			"ioengine=%s has no atomic writes; use io_uring, libaio or pvsync2",
			o->ioengine->name);
	/* A mapping is the page cache, and the flags of its descriptor do not reach it. */
	if (flags & ENGINE_MAPS) {
		o->engine.msync_writes = o->direct || o->sync;
		o->direct = false;
	}
	o->engine.uncached &= !o->direct;
	if ((flags & ENGINE_BURNS_CPU) && fit_cpu_load(planner, o))
		return -1;
	if (flags & (ENGINE_ON_PATHS | ENGINE_BURNS_CPU))
		fit_one_block(planner, o);
	return flags & ENGINE_NO_DATA ? check_no_data(planner, o) : 0;
}

static int check_kind(struct planner *planner, const struct plan *plan,
		      const struct plan_file *file)
{
	const bool folders = plan->engine->flags & ENGINE_FOLDERS;
	const enum target_kind kind = file->target.kind;

	if (kind != TARGET_MISSING && kind != (folders ? TARGET_DIRECTORY : TARGET_FILE))
		return fail(planner->err, EINVAL, "%s is not a %s, which ioengine=%s needs",
			    file->path, folders ? "folder" : "regular file", plan->engine->name);
	if (kind != TARGET_DIRECTORY && is_among_devices(file->path, &file->target))
		return fail(planner->err, ENODEV, "%s: no file is made or used under /dev",
			    file->path);
	return 0;
}

/* Its layout waits until the job starts, since an earlier job may create or remove the path. */
static int plan_path(struct planner *planner, const struct plan *plan, struct plan_file *file,
		     struct region region)
{
	const char *forbidder = planner->request->readonly	       ? "--readonly"
				: !planner->options->allow_file_create ? "allow_file_create=0"
								       : NULL;

	if (target_probe(file->path, &file->target, planner->err))
		return -1;
	file->is_new = file->target.kind == TARGET_MISSING;
	if (forbidder && file->is_new)
		return fail(planner->err, ENOENT, "%s does not exist, and %s forbids creating it",
			    file->path, forbidder);
	if (forbidder || (plan->engine->flags & (ENGINE_CREATES | ENGINE_FOLDERS)))
		return 0;
	if (region.bytes)
		file->laid_out_bytes = region.start + region.bytes;
	else if (file->is_new)
		file->laid_out_bytes = workload_smallest_io(&plan->workload);
	return 0;
}

int plan_fit_file(struct planner *planner, const struct plan *plan, struct plan_file *file,
		  struct region *region)
{
	const unsigned flags = plan->engine->flags;

	if (!(flags & ENGINE_NO_DATA))
		return 0;
	if ((flags & ENGINE_ON_PATHS) && plan_path(planner, plan, file, *region))
		return -1;
	if (flags & ENGINE_NO_FILES)
		*region = (struct region){ 0, workload_smallest_io(&plan->workload) };
	return flags & ENGINE_BURNS_CPU ? 0 : check_kind(planner, plan, file);
}
