/*
 * What a job's text refers to outside itself: files, variables, and the keywords of the host.
 *
 * Each file and variable is noted as it is read. A controller sends the notes to its hosts,
 * which read the same command line with them, and so arrive at the same jobs by the same code.
 */
#ifndef BRIO_JOB_PARSE_EXPANSION_H
#define BRIO_JOB_PARSE_EXPANSION_H

#include "lib/error.h"
#include "lib/table.h"

/* Zeroed, it is that of a local run. */
struct host_identity {
	const char *name; /* NULL in a local run */
	unsigned rank, ranks;
};

struct noted_text {
	const char *name, *text;
};

struct notes {
	VEC(struct noted_text) list;
	struct table by_name;
};

struct expansion {
	struct host_identity host;
	struct notes variables;
	struct notes files;    /* on a host: those that the controller sent */
	struct table patterns; /* a struct pattern for each value that was read (patterns.c) */
};

/* The first text for a name stands. Neither is copied. */
void note_add(struct pool *pool, struct notes *notes, const char *name, const char *text);
/* NULL if there is none. */
const char *note_find(const struct notes *notes, const char *name);

/* "" if it is not set. */
const char *variable_value(struct pool *pool, struct expansion *expansion, const char *name);

/* Replaces each ${NAME} by the variable's value, or by nothing. */
int expand_variables(struct pool *pool, struct expansion *expansion, const char **text,
		     struct error *err);

/* In a shell command, $rank and its kin are the shell's. */
const char *expand_keywords(struct pool *pool, const struct expansion *expansion, const char *text,
			    bool is_command);

/* "NAME.HOST" on one of several hosts, which may share a folder; otherwise the name itself. */
const char *name_for_host(struct pool *pool, const struct host_identity *host, const char *name);

#endif
