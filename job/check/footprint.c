/* Estimates the size of a script's plans without making them. */
#include "job/check/footprint.h"

#include <inttypes.h>

#include "job/parse/values.h"
#include "job/plan.h"

/* The program, its libraries and its stacks. */
#define PROGRAM_BYTES (32 * MIB)
/* Measured for a job that verifies, just after the table of files has grown, and rounded up. */
#define FILE_BYTES 1024
#define COPIES_OF_A_NAME 4

static const char *const multipliers[] = { "kb_base",  "numjobs",   "nrfiles",
					   "filename", "directory", "filename_format" };

static void read_multiplier(struct assignment *a, const struct option_row *row,
			    const struct section *section, const setting_list *overrides,
			    struct options *o)
{
	const setting_list *settings = &section->settings;
	size_t first = 0;

	vec_for_each(setting, overrides)
		settings = setting->row == row ? overrides : settings;
	/* A job's own lines replace the global ones. */
	for (size_t i = section->inherited; settings != overrides && i < settings->count; i++)
		first = settings->items[i].row == row ? section->inherited : first;
	for (size_t i = first; i < settings->count; i++)
		if (settings->items[i].row == row)
			option_assign(a, row, settings->items[i].value, o);
}

static uint64_t name_bytes(const struct options *o, const char *title)
{
	uint64_t bytes = o->directory.count ? strlen(*o->directory.items) : 0;
	const uint64_t title_bytes = strlen(title);

	if (o->filename.count)
		return bytes;
	if (!o->filename_format)
		return bytes + title_bytes;
	for (const char *at = o->filename_format; *at; at++)
		bytes += strncasecmp(at, "$jobname", strlen("$jobname")) ? 1 : title_bytes;
	return bytes;
}

static void add_section(struct script_size *size, const struct section *section,
			const struct options *o)
{
	const uint64_t files = o->numjobs * (o->filename.count ? o->filename.count : o->nrfiles);

	size->jobs += o->numjobs;
	size->files += files;
	size->script_bytes +=
		sizeof(*section) + 2 * section->settings.count * sizeof(struct setting);
	size->job_bytes += o->numjobs * sizeof(struct plan) +
			   section->settings.count * sizeof(struct option_text);
	size->file_bytes = add_saturating(
		size->file_bytes,
		mul_div(files, FILE_BYTES + COPIES_OF_A_NAME * name_bytes(o, section->title), 1));
}

struct script_size script_size_of(const struct script *script, const setting_list *overrides)
{
	const struct option_row *rows[ARRAY_SIZE(multipliers)];
	struct script_size size = { 0 };
	struct pool scratch = { 0 };
	struct error ignored;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		rows[i] = option_find(multipliers[i]);
	vec_for_each(section, &script->sections) {
		struct options o = { .kb_base = 1024, .numjobs = 1, .nrfiles = 1 };
		struct assignment a = { .options = &o, .pool = &scratch, .err = &ignored };

		for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
			read_multiplier(&a, rows[i], section, overrides, &o);
		if (o.numjobs > MAX_JOBS || o.nrfiles > (uint64_t)MAX_FILES)
			o.numjobs = o.nrfiles = 1;
		add_section(&size, section, &o);
		size.job_bytes += scratch.bytes;
		pool_free(&scratch);
	}
	return size;
}

struct memory_ceiling footprint_ceiling(void)
{
	const struct memory_ceiling resident = host_resident_ceiling(),
				    address = host_address_ceiling();

	return address.bytes < resident.bytes ? address : resident;
}

int footprint_check(uint64_t bytes, struct memory_ceiling ceiling, struct error *err)
{
	bytes = add_saturating(bytes, PROGRAM_BYTES);
	if (bytes <= ceiling.bytes)
		return 0;
	return fail(err, ENOMEM,
		    "would need about %" PRIu64 " MiB of memory, more than the %" PRIu64
		    " MiB that %s",
		    bytes / MIB + 1, ceiling.bytes / MIB, ceiling.source);
}

struct tally {
	struct pool pool;
	struct table unread;
	uint64_t bytes;
};

static void add_unread(struct tally *tally, const struct expansion *expansion,
		       const setting_list *settings)
{
	vec_for_each(setting, settings)
		if (setting->row->type == &pattern_value && setting->value &&
		    !table_find(&expansion->patterns, setting->value) &&
		    table_add(&tally->unread, &tally->pool, setting->value))
			tally->bytes += pattern_room(setting->value);
}

int patterns_check_room(const struct pool *pool, const struct script *script,
			struct memory_ceiling ceiling, struct error *err)
{
	struct tally tally = { 0 };
	uint64_t bytes;

	add_unread(&tally, script->expansion, &script->all_globals);
	vec_for_each(section, &script->sections)
		add_unread(&tally, script->expansion, &section->settings);
	pool_free(&tally.pool);
	/* With the margin that plans are held to, which would refuse it only after the reading. */
	bytes = pool->bytes + tally.bytes;
	if (!tally.bytes || !footprint_check(bytes + bytes / 8, ceiling, err))
		return 0;
	return fail_within(err,
			   "the patterns (buffer_pattern, verify_pattern), of which %zu differ, ",
			   script->expansion->patterns.count + tally.unread.count);
}
