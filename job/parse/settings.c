/* From names and texts to struct options: looking rows up, and assigning values. */
#include "job/parse/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "engines/loader.h"
#include "job/parse/secrets.h"
#include "job/parse/unicode_hints.h"
#include "job/parse/values.h"
#include "lib/spelling.h"

const struct option_row *option_find(const char *name)
{
	for (const struct option_row *row = option_rows; row < option_rows + option_row_count;
	     row++)
		if (!strcasecmp(row->name, name) || (row->alias && !strcasecmp(row->alias, name)))
			return row;
	return NULL;
}

/* What people type for an option when they do not know its name. */
static const struct {
	const char *option, *guesses;
} guessed_names[] = {
	{ "iodepth", "depth qd qdepth queue_depth queue-depth" },
	{ "numjobs", "jobs njobs" },
	{ "ioengine", "engine" },
	{ "runtime", "duration" },
	{ "ramp_time", "warmup" },
	{ "filename", "file device" },
	{ "directory", "dir directory" },
	{ "direct", "odirect o_direct" },
	{ "rate", "rate_max max_rate rate_limit" },
	{ "rate_iops", "rate_iops_max max_iops iops_limit" },
	{ "rate_min", "min_rate" },
	{ "max_latency", "latency_max" },
};

static const char *option_meant(const char *name, const char *alternative)
{
	struct spelling spelling = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(guessed_names); i++)
		if (!strchr(name, ' ') && text_has_word(guessed_names[i].guesses, name))
			return guessed_names[i].option;
	if (alternative)
		spelling_consider(&spelling, alternative, NULL);
	for (const struct option_row *row = option_rows; row < option_rows + option_row_count;
	     row++) {
		spelling_consider(&spelling, row->name, row);
		if (row->alias)
			spelling_consider(&spelling, row->alias, row);
	}
	return spelling_meant(&spelling);
}

int option_unknown(const char *name, const char *alternative, struct error *err)
{
	const struct option_row *secret = secret_named_first(name);
	const char *meant = option_meant(name, alternative);

	/* The rest of the name may be the value. */
	if (secret && !meant)
		return fail(
			err, EINVAL,
			"unknown option, not shown as it may hold a secret; a secret is written as in %s=VALUE",
			secret->name);
	for (const char *at = name; *at; at++)
		if ((unsigned char)*at >= 0x80)
			return fail(
				err, EINVAL,
				"'%.200s' holds a character that is not ASCII, perhaps a dash or space pasted from a document; retype it",
				name);
	if (!meant)
		return fail(err, EINVAL, "unknown option '%.200s'; --cmdhelp=all lists the options",
			    name);
	return fail(err, EINVAL, "unknown option '%s'; did you mean '%s'?", name, meant);
}

const char *without_quotes(struct pool *pool, const char *text)
{
	const char *close = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;

	return close && !close[1] ? pool_strndup(pool, text + 1, (size_t)(close - text - 1)) : text;
}

/*
 * The options of an external engine are known from here on. An engine's variables are noted
 * together, so that hosts use all of the controller's or all of their own.
 */
static int meet_engine(struct pool *pool, struct expansion *expansion,
		       const struct setting *setting, struct error *err)
{
	const bool is_external = ioengine_is_external(setting->value);
	const struct ioengine *engine =
		is_external ? option_rows_load(setting->value, err) : ioengine_find(setting->value);
	bool has_secret = false;

	if (!engine)
		return is_external ? setting_blame(setting, err) : 0;
	for (const struct engine_option *o = engine->options; o && o->name; o++)
		has_secret |=
			o->variable && o->type == ENGINE_SECRET && *(getenv(o->variable) ?: "");
	for (const struct engine_option *o = engine->options; has_secret && o && o->name; o++)
		if (o->variable)
			variable_value(pool, expansion, o->variable);
	return 0;
}

int setting_make(struct pool *pool, struct expansion *expansion, const struct option_row *row,
		 const char *value, const char *origin, struct setting *setting, struct error *err)
{
	const char *typed = value, *with_keywords = NULL;

	if (option_is_secret(row)) {
		*setting = (struct setting){ .row = row, .value = value, .origin = origin };
		return hide_secret(pool, expansion, setting, err);
	}
	if (value) {
		if (expand_variables(pool, expansion, &value, err))
			return fail_within(err, "%s: %s: ", origin, row->name);
		with_keywords = without_quotes(pool, value);
		if (check_sets_no_secret(value, err) || (row->engines && row->type == &text_value &&
							 check_address_has_no_password(value, err)))
			return fail_within(err, "%s: %s: ", origin, row->name);
		value = expand_keywords(pool, expansion, value,
					text_has_word("exec_prerun exec_postrun", row->name));
		value = row->type->keeps_quotes ? value : without_quotes(pool, value);
		if (!strncmp(value, "~/", 2) && text_has_word("filename directory", row->name))
			return fail(
				err, EINVAL,
				"%s: %s=%s: ~ is not expanded here; write ${HOME}, or ./~ for a directory of that name",
				origin, row->name, value);
		if (!*value && strstr(typed, "${") && row->type->need != VALUE_OPTIONAL)
			return fail(err, EINVAL, "%s: %s=%s: the variable is empty or not set",
				    origin, row->name, typed);
	}
	*setting = (struct setting){
		.row = row, .value = value, .origin = origin, .with_keywords = with_keywords
	};
	return value && row->type == &engine_value ? meet_engine(pool, expansion, setting, err) : 0;
}

int setting_blame(const struct setting *setting, struct error *err)
{
	const char *value = setting && setting->value ? setting->value : "";

	if (!setting)
		return -1;
	return fail_within(err, "%s: %s%s%.200s%s: ", setting->origin, setting->row->name,
			   setting->value ? "=" : "", value, strlen(value) > 200 ? "..." : "");
}

int option_assign(struct assignment *a, const struct option_row *row, const char *value, void *base)
{
	a->row = row;
	a->field = (char *)base + row->field;
	a->text = value ? value : "";
	if (!value && row->type->need == VALUE_BOOLEAN)
		a->text = "1";
	if (row->refusal)
		return row->fallback && !strcasecmp(a->text, row->fallback)
			       ? 0
			       : fail(a->err, ENOTSUP, "not supported: %s", row->refusal);
	if (!*a->text && row->type->need != VALUE_OPTIONAL)
		return fail(a->err, EINVAL, "a value is missing (%s)", row->type->description);
	if (row->type != &free_text_value && check_name_ends(a->text, a->err))
		return -1;
	if (!row->type->read(a))
		return 0;
	return a->err->code == EINVAL ? blame_unicode_hint(a->text, a->err) : -1;
}

/* These change how the others are read, wherever they stand. */
static bool comes_first(const struct option_row *row)
{
	return row->type == &kb_base_value || row->type == &engine_value;
}

/* A global option of one engine does not concern a job that has chosen another for itself. */
static bool is_for_global_engine(const struct setting *setting, const text_list *global_engines)
{
	vec_for_each(name, global_engines)
		if (setting->global && text_has_word(setting->row->engines, *name))
			return true;
	return false;
}

static bool is_off(const struct setting *setting)
{
	return setting->row->default_suits_all && setting->value &&
	       !strcasecmp(setting->value, setting->row->fallback);
}

static int assign_defaults(struct assignment *a, size_t first, size_t end)
{
	for (const struct option_row *row = option_rows + first; row < option_rows + end; row++) {
		const char *set =
			row->variable && text_has_word(row->engines, a->options->ioengine->name)
				? variable_value(a->pool, a->expansion, row->variable)
				: "";

		if (*set && option_assign_to_job(a, row, set))
			return fail(a->err, EINVAL, "the variable %s holds no value for %s",
				    row->variable, row->name);
		if (!*set && row->fallback && option_assign_to_job(a, row, row->fallback))
			return fail_within(a->err, "the default of %s: ", row->name);
	}
	return 0;
}

int options_read(struct pool *pool, struct expansion *expansion, setting_list settings,
		 struct options *options, struct error *err)
{
	struct assignment a = {
		.options = options, .pool = pool, .expansion = expansion, .err = err
	};
	text_list global_engines = { 0 };
	bool has_own_filename = false;

	*options = (struct options){ .settings = settings, .kb_base = 1024 };
	if (assign_defaults(&a, 0, general_row_count))
		return -1;

	vec_for_each(setting, &settings) {
		if (comes_first(setting->row) &&
		    option_assign(&a, setting->row, setting->value, options))
			return setting_blame(setting, err);
		if (setting->row->type == &engine_value && setting->global)
			text_list_add(pool, &global_engines, (char *)options->ioengine->name);
		has_own_filename |= setting->row->type == &filenames_value && !setting->global;
	}
	options->engine_config = pool_array(pool, 1, options->ioengine->config_bytes);
	if (assign_defaults(&a, general_row_count, option_row_count))
		return -1;
	vec_for_each(setting, &settings) {
		const char *engines = setting->row->engines, *engine = options->ioengine->name;

		/* Lines of filename add up, but a job's own replace the global ones. */
		if (comes_first(setting->row) ||
		    (setting->row->type == &filenames_value && setting->global && has_own_filename))
			continue;
		if (engines && !text_has_word(engines, engine)) {
			if (!is_for_global_engine(setting, &global_engines) && !is_off(setting))
				return fail_setting(
					setting, err,
					"ioengine=%s does not take this option; these do: %s",
					engine, engines);
		} else if (option_assign_to_job(&a, setting->row,
						setting->secret ?: setting->value)) {
			return setting_blame(setting, err);
		}
	}
	return 0;
}

const struct setting *options_setting(const struct options *options, const void *field)
{
	for (size_t i = options->settings.count; i--;)
		if ((uintptr_t)options + options->settings.items[i].row->field == (uintptr_t)field)
			return &options->settings.items[i];
	return NULL;
}

const char *option_name(const struct options *options, const void *field)
{
	const struct option_row *row = option_rows;

	while ((const char *)options + row->field != field)
		row++;
	return row->name;
}

const struct setting *options_named_setting(const struct options *options, const char *name)
{
	for (size_t i = options->settings.count; i--;)
		if (!strcmp(options->settings.items[i].row->name, name))
			return &options->settings.items[i];
	return NULL;
}

last_settings settings_last_of_each(struct pool *pool, setting_list settings)
{
	bool *seen = pool_new(pool, bool, option_row_count);
	last_settings lasts = { 0 };

	for (size_t i = settings.count; i--;) {
		const ptrdiff_t row = settings.items[i].row - option_rows;

		if (!seen[row])
			*vec_push(pool, &lasts) = &settings.items[i];
		seen[row] = true;
	}
	return lasts;
}

struct option_texts settings_as_text(struct pool *pool, const struct setting *settings,
				     size_t count)
{
	struct option_text *texts = pool_new(pool, struct option_text, count);
	size_t used = 0;

	for (size_t i = 0; i < count; i++) {
		size_t at = 0;

		while (at < used && texts[at].name != settings[i].row->name)
			at++;
		used += at == used;
		texts[at] = (struct option_text){ settings[i].row->name,
						  settings[i].value ? settings[i].value : "" };
	}
	return (struct option_texts){ texts, used };
}
