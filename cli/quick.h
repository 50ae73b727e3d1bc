/* The profile of `brio quick`, and its scratch file. */
#ifndef BRIO_CLI_QUICK_H
#define BRIO_CLI_QUICK_H

#include "job/parse/command.h"

/*
 * Adds the profile's jobs; the options that the script already has override theirs. With a
 * folder, they run on a file in it that has no name, and so cannot outlive the process.
 */
int quick_read(struct command *command, const char *folder, struct error *err);

#endif
