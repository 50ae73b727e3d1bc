/*
 * What planning will take in memory, so that a command which cannot fit is refused before it has
 * filled the machine. doc/limits.md gives the sums.
 */
#ifndef BRIO_JOB_CHECK_FOOTPRINT_H
#define BRIO_JOB_CHECK_FOOTPRINT_H

#include "job/parse/script.h"
#include "sys/host.h"

struct script_size {
	uint64_t jobs, files;
	uint64_t script_bytes;		/* of a copy of the script */
	uint64_t job_bytes, file_bytes; /* of its plans */
};

/*
 * Of the script with these overrides, from the few options that multiply. A bad value counts as
 * the default, and the files of opendir and of traces are not counted.
 */
struct script_size script_size_of(const struct script *script, const setting_list *overrides);

/* The lower of the host's ceilings, for memory that one process holds. */
struct memory_ceiling footprint_ceiling(void);

/* The caller puts what needs the memory before the message. */
int footprint_check(uint64_t bytes, struct memory_ceiling ceiling, struct error *err);

/* Fails, having read no file, if the script's patterns would not fit beside what the pool holds. */
int patterns_check_room(const struct pool *pool, const struct script *script,
			struct memory_ceiling ceiling, struct error *err);

#endif
