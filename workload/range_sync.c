/* For sync_file_range: what has been written in each file since the last call on it. */
#include "workload/range_sync.h"

void range_sync_init(struct range_sync *sync, const struct workload *workload, struct pool *pool)
{
	*sync = (struct range_sync){ .writes_left = NEVER };
	if (!workload->range_sync_period)
		return;
	sync->writes_left = workload->range_sync_period;
	sync->written = pool_new(pool, struct region, workload->file_count);
}

void range_sync_note(struct range_sync *sync, const struct op *write)
{
	struct region *range = &sync->written[write->file];
	uint64_t end = max_u64(range->start + range->bytes, write->offset + write->bytes);

	sync->written_files += !range->bytes;
	range->start = range->bytes ? min_u64(range->start, write->offset) : write->offset;
	range->bytes = end - range->start;
	sync->last_file = write->file;
	sync->writes_left--;
}

static uint32_t next_file(struct range_sync *sync, const struct rota *rota)
{
	/* If there is only one to find, the search starts at it. */
	if (sync->written_files == 1 && sync->written[rota_file(rota)].bytes)
		sync->seat = rota->seat - 1;
	for (uint32_t tried = 0; tried < rota->seat_count; tried++) {
		uint32_t file;

		sync->seat = sync->seat + 1 < rota->seat_count ? sync->seat + 1 : 0;
		file = rota->seats[sync->seat];
		if (file != EMPTY_SEAT && sync->written[file].bytes)
			return file;
	}
	return sync->last_file;
}

struct op range_sync_next(struct range_sync *sync, const struct rota *rota)
{
	const uint32_t file = next_file(sync, rota);
	const struct region range = sync->written[file];

	sync->written_files -= range.bytes != 0;
	sync->written[file] = (struct region){ 0 };
	sync->writes_left = rota->workload->range_sync_period;
	return (struct op){ range.start, range.bytes, file, .kind = OP_SYNC_RANGE };
}
