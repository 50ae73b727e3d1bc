/* Takes a qualification through its cycles, and saves it after each round. */
#ifndef BRIO_STUDY_QUALIFY_RUN_H
#define BRIO_STUDY_QUALIFY_RUN_H

#include "job/parse/command.h"
#include "study/qualify/drive.h"

struct qualify_run {
	struct pool *pool;
	const struct command *command;
	struct qualification *q;
	struct test_drive *drive;
	const char *saved_path;
	FILE *log; /* gets a line for each step and round; NULL for none */
	FILE *bar; /* shows the job that is running; NULL for none */

	int signal;    /* that ended it early, or 0 */
	bool is_stuck; /* as in struct run_outcome */
};

/*
 * The drive must be held. Its write cache is as before when this returns. A signal is no failure.
 * After either, q has the rounds that were finished.
 */
int qualify_run(struct qualify_run *run, struct error *err);

#endif
