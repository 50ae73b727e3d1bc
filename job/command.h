/* The command line: the program's own flags, job options given as flags, and job files. */
#ifndef BRIO_JOB_COMMAND_H
#define BRIO_JOB_COMMAND_H

#include <stdio.h>

#include "job/script.h"

enum eta_mode {
	ETA_AUTO,
	ETA_ALWAYS,
	ETA_NEVER,
};

enum output_format {
	OUTPUT_NORMAL = 1 << 0,
	OUTPUT_TERSE = 1 << 1,
	OUTPUT_JSON = 1 << 2,
	OUTPUT_JSON_PLUS = 1 << 3,
};

/* Fields bear their flags' names; the table in flags.c gives their meaning. */
struct command {
	const char *output;
	unsigned output_formats; /* a mask of enum output_format */
	uint64_t terse_version;
	const char *intervals, *inflate_log;
	bool bandwidth_log;

	text_list fail_on_finding;
	bool dry_run, parse_only, showcmd, readonly, warnings_fatal;
	unsigned eta;
	unsigned idle_prof;
	uint64_t eta_interval_ns, eta_newline_ns, status_interval_ns;
	uint64_t max_jobs, alloc_size;
	bool help, version;
	const char *aux_path, *trigger, *trigger_file;
	uint64_t trigger_timeout_ns;
	const char *cmdhelp, *enghelp, *crctest; /* NULL if not given */

	struct script script;
};

/* The flags are rows like the job options', but their fields are in struct command. */
extern const struct option_row flag_rows[];
extern const size_t flag_row_count;

/* Reads the arguments, and the job files that they name. */
int command_parse(struct pool *pool, int argc, char **argv, struct command *command,
		  struct error *err);

#endif
