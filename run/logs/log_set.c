/* What the supervisor and the writers of logs have in common. */
#include "run/logs/log_set.h"

void log_set_fail(struct log_set *log_set, const struct error *err)
{
	if (atomic_exchange(&log_set->failing, true))
		return;
	log_set->error = *err;
	log_set->failed = true;
	slot_post_news(log_set->arena, log_set->slot);
}

void log_set_fail_file(struct log_set *log_set, unsigned file, int code)
{
	struct error err;

	error_format_errno(&err, code, "cannot write the log %s", log_set->policy->paths[file]);
	log_set_fail(log_set, &err);
}

uint64_t log_set_origin_ms(const struct log_set *log_set)
{
	return log_set->policy->has_epoch
		       ? (log_set->slot->start_ns + log_set->epoch_skew_ns) / NS_PER_MS
		       : 0;
}
