/* --dry-run: the resolved jobs, where each value came from, and what would be written. */
#ifndef BRIO_CLI_DRY_RUN_H
#define BRIO_CLI_DRY_RUN_H

#include <stdio.h>

#include "job/plan.h"

void dry_run_print(FILE *out, const struct plan_set *set);

#endif
