/* Settles what the options mean with file_ops, and refuses those that mean nothing with it, or
 * without. */
#include "job/parse/settings.h"

#define FIELDS(...)                                                                                \
	(const void *const[])                                                                      \
	{                                                                                          \
		__VA_ARGS__, NULL                                                                  \
	}

/* A 0 or "none" turns an option off, as when a job undoes a global. */
static const struct setting *first_given(const struct options *o, const void *const *fields)
{
	for (; *fields; fields++) {
		const struct setting *setting = options_setting(o, *fields);

		if (setting && strcmp(setting_text(setting), "0") != 0 &&
		    strcmp(setting_text(setting), "none") != 0)
			return setting;
	}
	return NULL;
}

static int refuse_others(const struct options *o, struct error *err)
{
	const unsigned ops = o->file_ops.ops;
	const bool has_both_directions = (ops & FILE_OPS_READING) && (ops & ~FILE_OPS_READING);
	const struct {
		bool applies;
		const void *const *fields;
		const char *why;
	} refusals[] = {
		{ true, FIELDS(&o->filename, &o->filename_format),
		  "file_ops names its own files; use directory" },
		{ true, FIELDS(&o->fsync, &o->fdatasync, &o->sync_file_range),
		  "with file_ops, use fsync_on_close or end_fsync" },
		{ true, FIELDS(&o->bsrange, &o->bssplit, &o->bs_is_seq_rand),
		  "with file_ops, the pieces have one size; vary the files with filesize or filesize_split" },
		{ true, FIELDS(&o->rwmixread),
		  "with file_ops, the weights make the mix, as in file_ops=read/70:overwrite/30" },
		{ true, FIELDS(&o->io_size), "with file_ops, use number_ios, loops or runtime" },
		{ true,
		  FIELDS(&o->offset, &o->offset_increment, &o->blockalign, &o->percentage_random,
			 &o->zonesize, &o->zonerange, &o->zoneskip, &o->file_append,
			 &o->fill_device, &o->unlink_each_loop, &o->pre_read, &o->openfiles,
			 &o->write_hint, &o->read_iolog, &o->write_iolog, &o->atomic,
			 &o->dedupe_percentage, &o->cmdprio_percentage, &o->cmdprio_bssplit,
			 &o->ramp_size, &o->trim_percentage),
		  "this does not apply to file_ops" },
		{ true, FIELDS(&o->overwrite, &o->create_on_open),
		  "file_ops says which files are made first; use create or overwrite there" },
		{ true, FIELDS(&o->fallocate, &o->fadvise_hint, &o->lockfile),
		  "this does not apply to file_ops" },
		{ o->shared_tree && o->directory.count > 1, FIELDS(&o->shared_tree),
		  "a shared tree lies in one directory" },
		{ !o->allow_file_create && (ops & FILE_OPS_MAKING) && !o->verify_only,
		  FIELDS(&o->file_ops), "allow_file_create=0 forbids create and mkdir" },
		{ true,
		  FIELDS(&o->verify_pattern, &o->verify_interval, &o->verify_offset,
			 &o->verify_backlog, &o->verify_async, &o->verify_dump),
		  "with file_ops, verify makes its own data, and compares every byte as it reads" },
		{ o->verify >= VERIFY_PATTERN, FIELDS(&o->verify),
		  "with file_ops, verify makes its own data; use verify=crc32c" },
		{ o->verify,
		  FIELDS(&o->buffer_pattern, &o->zero_buffers, &o->buffer_compress_percentage),
		  "with file_ops, verify makes its own data" },
		{ !o->verify, FIELDS(&o->verify_only), "this needs verify" },
		{ o->opendir && (ops & ~FILE_OPS_READING), FIELDS(&o->opendir),
		  "a real tree takes only file_ops=read, stat and list" },
		{ o->opendir && o->verify, FIELDS(&o->verify),
		  "brio did not write the files of opendir" },
		{ o->opendir, FIELDS(&o->unlink),
		  "brio did not make the files of opendir, and does not remove them" },
		{ o->opendir,
		  FIELDS(&o->dir_depth, &o->dir_width, &o->filesize, &o->filesize_split, &o->size),
		  "the tree of opendir has its own shape" },
		{ o->size.percent > 0, FIELDS(&o->size),
		  "with file_ops, give the size in bytes, or give filesize" },
		{ o->filesize_split.share_count, FIELDS(&o->filesize),
		  "filesize_split gives the sizes too; use one or the other" },
		{ o->bs[DDIR_READ] != o->bs[DDIR_WRITE], FIELDS(&o->bs),
		  "file_ops takes one size for reads and writes" },
		{ !(ops & FILE_OPS_WITH_DATA), FIELDS(&o->rate, &o->rate_min),
		  "these file_ops move no bytes; use rate_iops" },
		{ o->rate[DDIR_READ] != o->rate[DDIR_WRITE], FIELDS(&o->rate),
		  "file_ops takes one rate, for all its operations together" },
		{ o->rate_iops[DDIR_READ] != o->rate_iops[DDIR_WRITE], FIELDS(&o->rate_iops),
		  "file_ops takes one rate, for all its operations together" },
		{ has_both_directions, FIELDS(&o->rate_min, &o->rate_iops_min),
		  "a mix of file_ops that reads and writes takes a rule for that, such as --fail-if='stat.iops<100'" },
		{ o->random_distribution->kind >= DISTRIBUTION_ZONED_ABSOLUTE,
		  FIELDS(&o->random_distribution),
		  "this counts bytes or blocks, and file_ops draws files" },
		{ o->rw_modifier || (o->rw & 1U << DDIR_TRIM), FIELDS(&o->rw),
		  "with file_ops, rw says only whether the order is random" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		const struct setting *given =
			refusals[i].applies ? first_given(o, refusals[i].fields) : NULL;

		if (given)
			return fail_setting(given, err, "%s", refusals[i].why);
	}
	return 0;
}

static int choose_engine(struct options *o, struct error *err)
{
	const struct ioengine *engine = ioengine_for_file_ops(o->ioengine, o->file_ops.ops);

	if (!engine && o->ioengine->for_file_ops)
		return fail_option(o, &o->file_ops, err, "ioengine=%s has no %s", o->ioengine->name,
				   file_op_name(log2_floor(o->file_ops.ops &
							   ~o->ioengine->for_file_ops->file_ops)));
	if (o->opendir && engine && engine->target)
		return fail_option(o, &o->opendir, err, "ioengine=%s has no local files",
				   engine->name);
	if (!engine || (o->verify && !(engine->flags & ENGINE_WHOLE_FILES)))
		return fail_option(o, &o->ioengine, err,
				   "this cannot %s file_ops; use psync or io_uring",
				   engine ? "verify" : "make");
	vec_for_each(setting, &o->settings)
		if (engine->options != o->ioengine->options && setting->row->engines &&
		    text_has_word(setting->row->engines, o->ioengine->name))
			return fail_setting(setting, err, "this does not apply to file_ops");
	o->ioengine = engine;
	o->io_submit_mode |= o->iodepth > 1;
	return 0;
}

int options_resolve_tree(struct pool *pool, struct options *o, struct error *err)
{
	const unsigned ops = o->file_ops.ops;
	const struct setting *given;

	if (ops) {
		if (refuse_others(o, err) || choose_engine(o, err))
			return -1;
		o->rw = (o->rw & RW_RANDOM) | (ops & FILE_OPS_READING ? 1U << DDIR_READ : 0) |
			(ops & ~FILE_OPS_READING ? 1U << DDIR_WRITE : 0);
		o->rwmixread = 50;
		o->rw_name = pool_strdup(pool, setting_text(options_setting(o, &o->file_ops)));
		return 0;
	}
	given = first_given(o, FIELDS(&o->dir_depth, &o->dir_width, &o->filesize_split,
				      &o->shared_tree, &o->tree_rank));
	if (given)
		return fail_setting(given, err, "this needs file_ops");
	if (o->nrfiles > (uint64_t)MAX_FILES)
		return fail_option(o, &o->nrfiles, err,
				   "the most allowed is %d, or more with file_ops", MAX_FILES);
	if (options_setting(o, &o->filesize) && !o->filesize.low)
		return fail_option(o, &o->filesize, err,
				   "the least allowed is 1, or 0 with file_ops");
	return 0;
}
