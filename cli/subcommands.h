/* What a command can do. Each returns the exit status, or -1 with an error. */
#ifndef BRIO_CLI_SUBCOMMANDS_H
#define BRIO_CLI_SUBCOMMANDS_H

#include "cluster/transport.h"
#include "job/parse/command.h"
#include "job/plan.h"
#include "report/report.h"

enum exit_status {
	/* Where nothing is judged, the status is the number of failed jobs, as in fio. */
	EXIT_ERROR = 1,
	EXIT_REGRESSION = 2,
	EXIT_INCONCLUSIVE = 3,
	/* From 124 up, statuses are the shell's and timeout's. */
	MOST_FAILURES_TOLD = 123,
	EXIT_SIGNALLED = 128,
};

/* benchmark.c: one run, a sweep, repetitions, quick, peak, or a comparison of jobs. "launched" is
 * NULL except under MPI. */
int mode_benchmark(struct pool *pool, const struct command *command, struct transport *launched,
		   struct error *err);

/* review.c: a report on saved results, or a comparison of them. */
int mode_review(struct pool *pool, const struct command *command, struct error *err);

/* trend.c: where the figures of many saved results changed level. */
int mode_trend(struct pool *pool, const struct command *command, struct error *err);

/* record.c: runs a program, and writes its I/O as a trace. The status is the program's. */
int mode_record(struct pool *pool, const struct command *command, struct error *err);

/* qualify.c: purges a drive, and measures it in steady state. */
int mode_qualify(struct pool *pool, const struct command *command, struct error *err);

/* agent.c: serves a controller on standard input and output. The jobs' errors go there too. */
int agent_serve(struct pool *pool, struct error *err);

/*
 * quick.c: adds the profile's jobs; the options that the script already has override theirs. In a
 * folder, they run on a file that has no name, and so cannot outlive the process. On a block device
 * only the jobs that read are run. No file is made unless "runs_here".
 */
int quick_read(struct command *command, bool runs_here, struct error *err);
/* Gives the jobs such a file in the folder: of 1 GiB, or less where space is short. */
int profile_use_nameless_file(struct command *command, const char *mode, const char *folder,
			      struct error *err);
/* Sets an option in every job of a profile. The origin is the subcommand. */
void profile_override(struct script *script, const char *origin, const char *name,
		      const char *value);

/* Defines a string that holds a file of the source tree. */
#define EMBED_FILE(symbol, path)                                                                   \
	extern const char symbol[];                                                                \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ": .incbin \"" path           \
		"\"\n.byte 0\n.popsection")

/* profile.c: the same for check, whose jobs run on files with a random prefix. */
int profile_read(struct command *command, bool runs_here, struct error *err);
/* Puts the jobs' files in the folder, under such a prefix. "mode" is the subcommand's word. */
int profile_use_scratch_files(struct command *command, const char *mode, const char *folder,
			      struct error *err);
/* Fails if a job of check has any other file. Otherwise has them removed when brio ends. */
int profile_claim_files(const struct command *command, const struct plan_set *set,
			struct error *err);

/* peak.c: makes the script the one job that the search starts from, with the options that it had.
 */
int peak_read(struct command *command, struct error *err);

/* job_rules.c: adds the jobs' own rules to the request and, for check, the profile. */
int job_rules_gather(struct pool *pool, const struct command *command,
		     struct comparison_request *request, struct error *err);

/* gate.c: the comparison that the flags ask for. The caller fills in its two sides. */
int gate_request(struct pool *pool, const struct command *command,
		 struct comparison_request *request, struct error *err);
/* Whether these jobs will measure anything that the rule covers. */
bool gate_rule_applies(const struct rule *rule, const struct plan_set *set);
/* Returns the exit status, and gives its reason on standard error if the report does not show it.
 */
int gate_conclude(const struct command *command, const struct comparison *comparison);

#endif
