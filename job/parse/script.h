/* All that was asked for, from flags and job files: a list of jobs whose options are still text. */
#ifndef BRIO_JOB_PARSE_SCRIPT_H
#define BRIO_JOB_PARSE_SCRIPT_H

#include "job/parse/settings.h"

struct section {
	const char *title; /* in the brackets, or after --name */
	const char *origin;
	setting_list settings; /* the global ones above it, then its own */
	size_t inherited;      /* how many are global */
	bool follows_a_file;   /* the first job of a later job file: it waits, as at a stonewall */
};

struct script {
	struct pool *pool;
	struct expansion *expansion;
	VEC(struct section) sections;
	setting_list globals;		  /* in force for the next section */
	setting_list all_globals;	  /* for reports */
	struct notes wanted;		  /* the sections to read; with none, all */
	VEC(struct noted_text) files;	  /* as often as each was read */
	struct table file_identities;	  /* of those that are on this host */
	size_t setting_count, text_bytes; /* a global counts again in each job */
	size_t include_count, read_bytes, origin_bytes;
	unsigned titles_read; /* in job files, global ones too */
	bool in_job;	      /* settings go to the last section, not to the globals */
};

void script_begin_global(struct script *script);
int script_begin_job(struct script *script, const char *title, const char *origin,
		     struct error *err);

/* The value is NULL if the option has none. */
int script_set(struct script *script, const struct option_row *row, const char *value,
	       const char *origin, struct error *err);

/* Adds the jobs of a file ("-" is standard input). Its globals end with it. */
int script_read_file(struct script *script, const char *path, struct error *err);

/* The same for a text, which is cut up as it is read. */
int script_read_text(struct script *script, const char *name, char *text, struct error *err);

/* Removes those that later ones leave with no effect on any job, so that a job's cost does not grow
 * with its place. */
void globals_drop_overridden(setting_list *globals);

/* The two can then change apart. */
struct script script_copy(const struct script *script);

/* Sets an option in every job, in place of whatever the job or its globals said. */
void script_override(struct script *script, const struct setting *setting);
void script_override_all(struct script *script, const setting_list *settings);

/* Fails if a wanted section was not found. */
int script_check_wanted(const struct script *script, struct error *err);

/* Fails, having read no file, if the script's patterns would not fit beside what the pool holds. */
int patterns_check_room(const struct pool *pool, const struct script *script,
			struct memory_ceiling ceiling, struct error *err);

#endif
