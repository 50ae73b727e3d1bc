/* What a study makes of the results of its runs. */
#ifndef BRIO_RESULT_JOIN_H
#define BRIO_RESULT_JOIN_H

#include "lib/table.h"
#include "result/result.h"

/* A run, and the words for its point of the sweep (NULL if there is no sweep). */
struct part {
	const struct result *result;
	const char *point;
};

/* Lists the parts' jobs one after another, each part in groups of its own. There is at least one.
 */
struct result result_join(struct pool *pool, const struct part *parts, size_t count);

struct environment_union {
	struct environment environment;
	struct table known;
};

/* Adds the storage and the engines that are not there yet. */
void environment_unite(struct pool *pool, struct environment_union *all,
		       const struct environment *from);

/* The run that stands for its repetitions: one that failed, or else the median by IOPS. */
const struct result *result_median(const struct result *const *runs, size_t count);

/* Calls a file by another name, wherever the result speaks of it. The result must own its lists. */
void result_rename(struct pool *pool, struct result *result, const char *path, const char *name);

#endif
