/* brio record: checks the outputs, runs the command, and writes the trace, summary and job file. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/outputs.h"
#include "cli/subcommands.h"
#include "record/strace.h"
#include "record/trace_writer.h"
#include "sys/scratch.h"
#include "sys/usage.h"

static int resolve_under(struct pool *pool, const char *under, struct files *files,
			 struct error *err)
{
	char real[PATH_MAX];
	struct stat status;

	if (!realpath(under, real) || stat(real, &status))
		return fail_errno(err, errno, "--under: cannot find %s", under);
	if (!S_ISDIR(status.st_mode))
		return fail(err, ENOTDIR, "--under: %s is not a directory", under);
	files->under = pool_printf(pool, "%s/", real[1] ? real : "");
	return 0;
}

/* The files that the command is seen to use: its words, values as in if=FILE, and its streams. */
static int check_outputs(struct pool *pool, const struct command *command,
			 const struct outputs *outputs, struct error *err)
{
	struct usage usage = { .pool = pool };
	text_list used = text_split(pool, "/proc/self/fd/0 /proc/self/fd/1 /proc/self/fd/2", " ");

	vec_for_each(word, &command->operands) {
		char *equals = strchr(*word, '=');

		*vec_push(pool, &used) = *word;
		if (equals)
			*vec_push(pool, &used) = equals + 1;
	}
	for (const struct output *o = outputs->of; o < outputs->of + OUTPUT_KINDS; o++)
		vec_for_each(path, &used)
			if (o->path && is_same_file(o->path, *path))
				return fail(
					err, EINVAL,
					"--%s: %s is a file of the command, and would be overwritten",
					o->flag, o->path);
	return outputs_check_jobs(outputs, &(struct plan_set){ .usage = &usage }, &command->script,
				  err);
}

/* Returns the command's exit status, or -1. */
static int record(struct pool *pool, const struct command *command, struct recording *recording,
		  struct outputs *outputs, struct error *err)
{
	struct output *job_file = &outputs->of[OUTPUT_JOB_FILE];
	struct shape shape = { 0 };
	int status = 0;

	if (strace_run(pool, &command->operands, recording, &status, err) ||
	    trace_write(outputs->of[OUTPUT_MAIN].file, recording, &shape, err) ||
	    (shape_ios(&shape) && output_open(job_file, err)))
		return -1;
	if (job_file->file)
		job_file_print(job_file->file, &shape);
	summary_print(stderr, &shape, recording, command->output);
	if (WIFSIGNALED(status))
		fprintf(stderr, "brio: the command was ended by a signal: %s\n",
			strsignal(WTERMSIG(status)));
	else if (status)
		fprintf(stderr, "brio: the command exited with %d\n", WEXITSTATUS(status));
	if (!shape_ios(&shape))
		fprintf(stderr,
			"brio: the trace is empty: no read or write of a regular file was recorded%s\n",
			shape.system_ios && !command->under ? "; --under=DIR keeps system files too"
							    : "");
	return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status)
	       : status		   ? WEXITSTATUS(status)
	       : shape_ios(&shape) ? 0
				   : EXIT_ERROR;
}

int mode_record(struct pool *pool, const struct command *command, struct error *err)
{
	struct recording recording = { .files.pool = pool };
	struct outputs outputs = outputs_of(command);
	struct error later;
	int status, fd;

	if ((command->under && resolve_under(pool, command->under, &recording.files, err)) ||
	    strace_check(pool, &command->operands, err) ||
	    check_outputs(pool, command, &outputs, err))
		return -1;
	fd = scratch_open_nameless();
	if (fd < 0)
		return fail_errno(err, errno, "cannot keep the recording in %s (see TMPDIR)",
				  scratch_folder());
	recording.events = allocated(fdopen(fd, "w+"));
	status =
		outputs_open(&outputs, err) ? -1 : record(pool, command, &recording, &outputs, err);
	fclose(recording.events);
	return outputs_finish(&outputs, NULL, status < 0 ? &later : err) ? -1 : status;
}
