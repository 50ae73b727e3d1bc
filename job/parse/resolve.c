/* Settles what the general options mean on the job's engine. The planner changes none of them. */
#include "job/parse/settings.h"

bool options_ask_for_verify(const struct options *o)
{
	return o->verify != VERIFY_NONE ||
	       (o->verify_pattern.length && !options_setting(o, &o->verify));
}

bool options_are_strided(const struct options *o)
{
	return options_setting(o, &o->zonemode) ? o->zonemode == ZONEMODE_STRIDED : o->zonesize;
}

static uint64_t one_block_size(const struct options *o)
{
	const uint64_t bytes = o->bs[log2_floor(o->rw & RW_DDIRS)];

	for_each_ddir(d)
		if ((o->rw & 1U << d) &&
		    (o->bs[d] != bytes || o->bsrange[d].low || o->bssplit[d].share_count ||
		     o->blockalign[d] % max_u64(bytes, 1)))
			return 0;
	return o->bs_is_seq_rand || o->read_iolog.count || !bytes ||
			       (!(o->rw & RW_RANDOM) && o->rw_modifier % (int64_t)bytes) ||
			       (o->zonesize | o->zonerange | o->zoneskip) % bytes
		       ? 0
		       : bytes;
}

static int ask_engine(struct pool *pool, struct options *o, struct error *err)
{
	struct engine_setup setup = {
		o->direct,
		options_setting(o, &o->direct),
		o->sync,
		.atomic = o->atomic,
		.pool = pool,
		.ddirs = (o->rw & RW_DDIRS) | (options_ask_for_verify(o) ? 1U << DDIR_READ : 0) |
			 (o->unlink || o->unlink_each_loop || o->trim_percentage ? 1U << DDIR_TRIM
										 : 0),
		.block_bytes = one_block_size(o),
		.timeout_ns = o->io_timeout_ns
	};
	const struct setting *blamed = NULL;

	if (o->sync_file_range && engine_is_remote(o->ioengine) && (o->rw & 1U << DDIR_WRITE))
		return fail_option(o, &o->sync_file_range, err,
				   "ioengine=%s has no page cache to write back; use fsync",
				   o->ioengine->name);
	if (o->atomic && !(o->ioengine->flags & ENGINE_ATOMIC) && (o->rw & 1U << DDIR_WRITE))
		return fail_option(
			o, &o->atomic, err,
			"ioengine=%s has no atomic writes; use io_uring, libaio or pvsync2",
			o->ioengine->name);
	if (!o->ioengine->check || !o->ioengine->check(o->engine_config, &setup, err)) {
		o->direct = setup.direct;
		o->engine_traits = setup.traits;
		if (!options_setting(o, &o->io_timeout_ns))
			o->io_timeout_ns = setup.traits.timeout_ns;
		return 0;
	}
	if (setup.blamed_option)
		blamed = options_setting(o,
					 (const char *)o + option_find(setup.blamed_option)->field);
	return setting_blame(blamed ? blamed : options_setting(o, &o->ioengine), err);
}

/* A load has no size, direction or rate, whatever it inherits from jobs that do I/O. */
static void resolve_cpu_load(struct options *o)
{
	o->rw = 1U << DDIR_READ;
	o->verify = VERIFY_NONE;
	o->verify_pattern.length = 0;
	o->verify_only = o->verify_state_load = false;
	o->time_based = true;
	o->runtime_ns = o->runtime_ns ? o->runtime_ns : NEVER;
	o->thinktime_ns = o->engine_traits.idle_ns;
	o->thinktime_blocks = 1;
	o->thinktime_spin_ns = o->thinktime_iotime_ns = 0;
	o->io_submit_mode = 0;
	o->ramp_size = 0;
	for_each_ddir(d)
		o->rate[d] = o->rate_iops[d] = 0;
}

static void note_dropped(struct pool *pool, struct options *o, const void *field, bool is_set)
{
	if (is_set && !(o->ioengine->flags & ENGINE_BURNS_CPU))
		*vec_push(pool, &o->dropped) = field;
}

/* With one size, and a region of that size, a pass makes one operation on each path. */
static void resolve_one_block(struct pool *pool, struct options *o)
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
	note_dropped(pool, o, &o->fsync, o->fsync);
	note_dropped(pool, o, &o->fdatasync, o->fdatasync);
	note_dropped(pool, o, &o->end_fsync, o->end_fsync);
	note_dropped(pool, o, &o->fsync_on_close, o->fsync_on_close);
	o->fsync = o->fdatasync = 0;
	o->end_fsync = o->fsync_on_close = false;
}

static int check_no_data(const struct options *o, struct error *err)
{
	const struct ioengine *engine = o->ioengine;
	const unsigned lacking = o->rw & RW_DDIRS & ~engine->ops;

	if (lacking)
		return fail_setting(options_setting(o, &o->rw) ?: options_setting(o, &o->ioengine),
				    err, "ioengine=%s cannot %s; use rw=write", engine->name,
				    ddir_name(log2_floor(lacking)));
	if (options_ask_for_verify(o))
		return fail_setting(
			options_named_setting(o, o->verify ? "verify" : "verify_pattern"), err,
			"ioengine=%s moves no data, so there is nothing to verify", engine->name);
	if (o->trim_with && (o->rw & 1U << DDIR_TRIM))
		return fail_option(o, &o->trim_with, err, "ioengine=%s always punches holes",
				   engine->name);
	return 0;
}

int options_resolve(struct pool *pool, struct options *o, struct error *err)
{
	unsigned flags;

	if (options_check_zones(o, err) || options_resolve_tree(pool, o, err) ||
	    ask_engine(pool, o, err))
		return -1;
	flags = o->ioengine->flags;
	if (flags & ENGINE_BURNS_CPU)
		resolve_cpu_load(o);
	if (flags & (ENGINE_ON_PATHS | ENGINE_BURNS_CPU))
		resolve_one_block(pool, o);
	return flags & ENGINE_NO_DATA ? check_no_data(o, err) : 0;
}
