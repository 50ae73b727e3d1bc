/* Makes one result of those of several hosts. */
#ifndef BRIO_RESULT_HOSTS_H
#define BRIO_RESULT_HOSTS_H

#include "result/result.h"

/* The times in its result must be on the same clock as those of the other parts. */
struct host_part {
	const char *name, *release;
	uint64_t clock_error_ns;
	bool is_lost;
	struct result result;
};

/* There is at least one part. The whole points into their results. */
struct result result_of_hosts(struct pool *pool, const struct host_part *parts, size_t count);

/* Adds a finding for each host that was far slower at a job than the others (stragglers.c). */
void find_stragglers(struct pool *pool, const struct result *whole, finding_list *findings);

#endif
