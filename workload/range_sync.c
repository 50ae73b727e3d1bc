/* For sync_file_range: what has been written in each file since the last call on it. */
#include "workload/range_sync.h"

void range_sync_init(struct range_sync *sync, const struct workload *workload, struct pool *pool)
{
	*sync = (struct range_sync){ .writes_left = NEVER };
	if (!workload->range_sync_period)
		return;
	sync->writes_left = workload->range_sync_period;
	sync->written = pool_new(pool, struct region, workload->file_count);
	sync_queue_init(&sync->line, workload->file_count, pool);
}

void range_sync_note(struct range_sync *sync, const struct op *write)
{
	struct region *range = &sync->written[write->file];
	uint64_t end = max_u64(range->start + range->bytes, write->offset + write->bytes);

	range->start = range->bytes ? min_u64(range->start, write->offset) : write->offset;
	range->bytes = end - range->start;
	sync_queue_note(&sync->line, write->file);
	sync->writes_left--;
}

struct op range_sync_next(struct range_sync *sync, const struct file_picker *file_picker)
{
	const uint32_t file = sync_queue_take(&sync->line, file_picker);
	const struct region range = sync->written[file];

	sync->written[file] = (struct region){ 0 };
	sync->writes_left = file_picker->workload->range_sync_period;
	return (struct op){ range.start, range.bytes, file, .kind = OP_SYNC_RANGE };
}
