/* The command line: the program's own flags, job options given as flags, and job files. */
#ifndef BRIO_JOB_PARSE_COMMAND_H
#define BRIO_JOB_PARSE_COMMAND_H

#include <stdio.h>

#include "job/parse/clients.h"
#include "job/parse/sweep.h"

enum eta_mode {
	ETA_AUTO,
	ETA_ALWAYS,
	ETA_NEVER,
};

enum mode {
	MODE_RUN,
	MODE_QUICK,
	MODE_CHECK,
	MODE_COMPARE,
	MODE_COMPARE_SAVED,
	MODE_REPORT,
	MODE_TREND,
	MODE_RECORD,
	MODE_QUALIFY,
	MODE_PEAK,
};

struct command_side {
	const char *name; /* NULL unless there are two */
	struct script script;
};

/* Fields bear their flags' names; the table in flags.c gives their meaning. */
struct command {
	const char *output;
	unsigned output_formats; /* a mask of enum report_format */
	uint64_t terse_version;
	const char *intervals, *metrics, *inflate_log;
	uint64_t intervals_period_ns;
	bool bandwidth_log, live;

	const char *html, *markdown, *junit, *title;
	const char *under, *job_file;

	struct sweep sweep;
	uint64_t repeat, pairs;
	setting_list overrides[2]; /* --a and --b */
	text_list fail_if;
	unsigned on_inconclusive; /* an enum gate */
	bool trust_single_runs, trust_environments;

	text_list fail_on_finding;
	bool dry_run, parse_only, showcmd, readonly, resume, warnings_fatal;
	unsigned eta;
	unsigned idle_prof;
	uint64_t eta_interval_ns, eta_newline_ns, status_interval_ns;
	uint64_t max_jobs, alloc_size;
	bool quick_files;
	unsigned qualify_tests; /* a bit for each enum pts_test_id */
	unsigned qualify_class; /* an enum pts_class_id */
	unsigned purge;		/* an enum purge_method */
	bool yes;
	bool help, version;
	const char *aux_path, *trigger, *trigger_file;
	uint64_t trigger_timeout_ns;
	const char *cmdhelp, *enghelp, *crctest; /* NULL if not given */

	bool agent;
	const char *client, *remote_config; /* the last of each; "clients" has them all */
	const char *ssh_command, *remote_path;
	uint64_t host_timeout_ns;
	struct clients clients;

	enum signature_policy signature_answer; /* from the environment, in place of "ask" */

	enum mode mode;
	text_list operands;
	VEC(const char *) typed_flags;
	struct script script; /* the job options, and then the jobs that all sides share */
	const char *scratch_path,
		*scratch_name;	    /* a nameless file: how it is reached, and its old name */
	const char *scratch_prefix; /* of the names of scratch files; NULL if none is made here */
	struct scratch *scratch_files; /* their paths, once they are planned */
	bool has_built_in_profile;
	VEC(struct script) host_scripts; /* on a controller: the jobs of each group of hosts */
	struct command_side sides[2];
	size_t side_count; /* 0 if no job is to run */
};

/* The flags are rows like the job options', but their fields are in struct command. */
extern const struct option_row flag_rows[];
extern const size_t flag_row_count;

/* The expansion is NULL except on a host. */
int command_parse(struct pool *pool, struct expansion *expansion, int argc, char **argv,
		  struct command *command, struct error *err);

/* Reads the job files that the operands name, and refuses flags that the mode has no use for. */
int command_resolve(struct command *command, struct error *err);

#endif
