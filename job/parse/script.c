/* Collects sections and their settings. */
#include "job/parse/script.h"

#include <errno.h>
#include <string.h>

#include "job/parse/values.h"

#define MOST_TEXT_MIB 256
/* Up to here, --dry-run lists even the overridden ones under every job. */
#define FEW_GLOBALS 64

static size_t value_bytes(const struct setting *setting)
{
	return setting->value ? strlen(setting->value) : 0;
}

/* Each job reads its globals afresh, so sections multiply them. */
static int grow_by(struct script *script, size_t settings, size_t text_bytes, struct error *err)
{
	script->setting_count += settings;
	script->text_bytes += text_bytes;
	if (script->setting_count > (size_t)MAX_SETTINGS)
		return fail(
			err, E2BIG,
			"a run may have at most %d options, and a global one counts again in each job",
			MAX_SETTINGS);
	if (script->text_bytes > MOST_TEXT_MIB * MIB)
		return fail(
			err, E2BIG,
			"the values of a run may have at most %d MiB, and a global one counts again in each job",
			MOST_TEXT_MIB);
	return 0;
}

void script_begin_global(struct script *script)
{
	script->in_job = false;
}

int script_begin_job(struct script *script, const char *title, const char *origin,
		     struct error *err)
{
	size_t text_bytes = strlen(title);
	struct section *section;

	if (script->sections.count == MAX_JOBS)
		return fail(err, E2BIG, "%s: job %s: a run may have at most %d jobs", origin, title,
			    MAX_JOBS);
	vec_for_each(setting, &script->globals)
		text_bytes += value_bytes(setting);
	if (grow_by(script, script->globals.count, text_bytes, err))
		return fail_within(err, "%s: job %.64s: ", origin, title);
	section = vec_push(script->pool, &script->sections);
	section->title = title;
	section->origin = origin;
	vec_for_each(setting, &script->globals)
		*vec_push(script->pool, &section->settings) = *setting;
	section->inherited = section->settings.count;
	script->in_job = true;
	/* Not sooner: a job has now taken each of them, and will refuse one that is unsound. */
	if (script->globals.count > FEW_GLOBALS)
		globals_drop_overridden(&script->globals);
	return 0;
}

int script_set(struct script *script, const struct option_row *row, const char *value,
	       const char *origin, struct error *err)
{
	struct setting setting;

	if (setting_make(script->pool, script->expansion, row, value, origin, &setting, err))
		return -1;
	if (grow_by(script, 1, value_bytes(&setting), err))
		return fail_within(err, "%s: %s: ", origin, row->name);
	setting.file_section = strcmp(origin, COMMAND_LINE) != 0 ? script->titles_read : 0;
	if (script->in_job) {
		struct section *section = &script->sections.items[script->sections.count - 1];

		*vec_push(script->pool, &section->settings) = setting;
		return 0;
	}
	setting.global = true;
	*vec_push(script->pool, &script->all_globals) = setting;
	/* A name in a global section names that section, and no job. */
	if (strcmp(row->name, "name") != 0)
		*vec_push(script->pool, &script->globals) = setting;
	return 0;
}

struct script script_copy(const struct script *script)
{
	struct script copy = *script;

	vec_unshare(copy.pool, &copy.sections);
	vec_unshare(copy.pool, &copy.globals);
	vec_unshare(copy.pool, &copy.all_globals);
	vec_unshare(copy.pool, &copy.files);
	table_unshare(&copy.file_identities, copy.pool);
	vec_for_each(section, &copy.sections)
		vec_unshare(copy.pool, &section->settings);
	return copy;
}

/* Whether the old option, left in place, would add to the new one or take precedence. */
static bool interferes(const struct option_row *old, const struct option_row *new)
{
	return old == new || (text_has_word("bs bsrange", new->name) &&
			      text_has_word("bsrange bssplit", old->name));
}

/* Several --fail_if flags together replace the job's own rules. */
static bool add_up(const struct setting *old, const struct setting *new)
{
	return new->row->type == &texts_value && !strcmp(old->origin, new->origin);
}

void script_override(struct script *script, const struct setting *setting)
{
	vec_for_each(section, &script->sections) {
		setting_list *settings = &section->settings;
		size_t kept = 0;

		section->inherited = 0;
		vec_for_each(old, settings) {
			if (interferes(old->row, setting->row) && !add_up(old, setting))
				continue;
			section->inherited += old->global;
			settings->items[kept++] = *old;
		}
		settings->count = kept;
		*vec_push(script->pool, settings) =
			(struct setting){ setting->row, setting->value, setting->origin,
					  .secret = setting->secret,
					  .with_keywords = setting->with_keywords };
	}
}

void script_override_all(struct script *script, const setting_list *settings)
{
	vec_for_each(setting, settings)
		script_override(script, setting);
}

int script_check_wanted(const struct script *script, struct error *err)
{
	struct table titles = { 0 };

	if (!script->wanted.list.count)
		return 0;
	vec_for_each(section, &script->sections)
		table_add(&titles, script->pool, section->title);
	vec_for_each(wanted, &script->wanted.list)
		if (!table_find(&titles, wanted->name))
			return fail(err, EINVAL, "--section=%s: no job has that name",
				    wanted->name);
	return 0;
}
