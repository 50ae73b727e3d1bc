/* From names and texts to struct options: looking rows up, and assigning values. */
#ifndef BRIO_JOB_PARSE_SETTINGS_H
#define BRIO_JOB_PARSE_SETTINGS_H

#include <errno.h>
#include <string.h>

#include "job/parse/expansion.h"
#include "options.h"

/* By name or alias, in any letter case. NULL if there is none. */
const struct option_row *option_find(const char *name);

/* Loads an external engine, and adds its options. It may be called again. Fails with ENOEXEC. */
const struct ioengine *option_rows_load(const char *name, struct error *err);

/* Fails with a message that suggests the nearest option, or "alternative" if that is nearer. */
int option_unknown(const char *name, const char *alternative, struct error *err);

/* Expands ${NAME} and the keywords in the value (NULL if none), and removes its quotes. */
int setting_make(struct pool *pool, struct expansion *expansion, const struct option_row *row,
		 const char *value, const char *origin, struct setting *setting, struct error *err);

static inline bool setting_is_a_flag(const struct setting *setting)
{
	return !strcmp(setting->origin, COMMAND_LINE);
}

/* A bare name means 1. */
static inline const char *setting_text(const struct setting *setting)
{
	return setting->value ? setting->value : "1";
}

/* The text inside a pair of quotes that encloses all of it, or else the text itself. */
const char *without_quotes(struct pool *pool, const char *text);

/* Reads one value (NULL if none) into the row's field of the struct at base. */
int option_assign(struct assignment *a, const struct option_row *row, const char *value,
		  void *base);
/* The same into a->options or its engine's configuration. It skips another engine's option. */
int option_assign_to_job(struct assignment *a, const struct option_row *row, const char *value);

/* Reads the defaults and then the settings. The expansion keeps the patterns, in this pool. */
int options_read(struct pool *pool, struct expansion *expansion, setting_list settings,
		 struct options *options, struct error *err);

/* Then checks them against the engine, and changes what the engine cannot take as it stands. */
int options_resolve(struct pool *pool, struct options *options, struct error *err);
/* Its part for zonemode=zbd (zone_options.c). */
int options_check_zones(const struct options *o, struct error *err);
/* Its part for file_ops (tree_options.c). */
int options_resolve_tree(struct pool *pool, struct options *o, struct error *err);

/*
 * The setting that is in force for a field of the options, such as &options->bs, or NULL if the
 * field has its default.
 */
const struct setting *options_setting(const struct options *options, const void *field);
const char *option_name(const struct options *options, const void *field);
/* The same for an option that a table or an engine names. */
const struct setting *options_named_setting(const struct options *options, const char *name);

/* As in fio, a verify_pattern alone asks for verify, and a zonesize alone for zonemode=strided. */
bool options_ask_for_verify(const struct options *options);
bool options_are_strided(const struct options *options);

/* Puts "db.fio:7: bs=1000: " before the error, unless the setting is NULL. Returns -1. */
int setting_blame(const struct setting *setting, struct error *err);

#define options_blame(options, field, err) setting_blame(options_setting(options, field), err)
#define fail_setting(setting, err, ...)                                                            \
	(error_format(err, EINVAL, __VA_ARGS__), setting_blame(setting, err), -1)
#define fail_option(options, field, err, ...)                                                      \
	fail_setting(options_setting(options, field), err, __VA_ARGS__)

/* For reports: each option once, where it first stood, with its last value. */
struct option_texts settings_as_text(struct pool *pool, const struct setting *settings,
				     size_t count);

/* The last setting of each option, latest first: short to search, however many settings there are.
 */
typedef VEC(const struct setting *) last_settings;
last_settings settings_last_of_each(struct pool *pool, setting_list settings);

#endif
