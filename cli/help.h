/* What --help, --cmdhelp, --enghelp and --showcmd print, all from the tables. */
#ifndef BRIO_CLI_HELP_H
#define BRIO_CLI_HELP_H

#include <stdio.h>

#include "job/parse/command.h"

/* help_pages.c: the page of the mode's subcommand, or the main one. */
void help_usage(FILE *out, struct pool *pool, enum mode mode);

/* A job option, flag, subcommand or engine; for "all" or "", a line for each option and flag. */
int help_topic(FILE *out, struct pool *pool, const char *name, struct error *err);

/* For "", the engines; for "ENGINE", its options; for "ENGINE,OPTION", that option. */
int help_engine(FILE *out, struct pool *pool, const char *topic, struct error *err);

/* A command line that a shell can run, and that means the same as the script. */
void help_show_command(FILE *out, const struct script *script);

#endif
