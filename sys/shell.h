/* Runs a command that the user gave for the purpose. */
#ifndef BRIO_SYS_SHELL_H
#define BRIO_SYS_SHELL_H

#include "lib/error.h"

/*
 * Waits for it, and fails unless it exits with 0. What it prints goes to the file or, with none,
 * to standard error: standard output may hold a document.
 */
int shell_run(const char *command, const char *output_path, struct error *err);

#endif
