/* All that is checked, or only shown, between planning a study and its first I/O. */
#ifndef BRIO_CLI_CHECKS_H
#define BRIO_CLI_CHECKS_H

#include "cli/outputs.h"
#include "cli/subcommands.h"
#include "study/study.h"

/* What --showcmd and --dry-run print goes to "out". */
int study_check(struct study *study, const struct outputs *outputs,
		const struct comparison_request *gate, FILE *out, struct error *err);

/* dry_run.c: what --dry-run prints for one variant. */
void dry_run_print(FILE *out, const struct study *study, const struct variant *v);

#endif
