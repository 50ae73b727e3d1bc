/* A map's columns end where the timeline's windows do, and its rows are powers of two. */
#include "run/supervisor/heat_map.h"

#define MOST_MAPS 100
#define MOST_COLUMNS 128
#define BUCKETS_PER_ROW 64
#define ROWS (HISTOGRAM_BUCKETS / BUCKETS_PER_ROW)

struct column {
	uint64_t end_ns;
	uint64_t counts[ROWS];
};

struct heat_record {
	VEC(struct column) columns;
	bool is_open; /* a copy ended in the last column, and the others have yet to add to it */
	struct column seen[]; /* by copy: its totals, and when they began */
};

void heat_maps_prepare(struct run_state *run)
{
	size_t maps = 0;

	for (struct job *job = run->jobs; job < run->jobs + run->job_count; job++) {
		const struct plan *plan = job->plan;

		if (plan->clone)
			job->heat = job[-1].heat;
		else if (!plan->reporting.hidden && maps++ < MOST_MAPS)
			job->heat = pool_array(run->pool, 1,
					       sizeof(*job->heat) +
						       plan->clone_count * sizeof(struct column));
	}
}

static void add_column(struct column *into, const struct column *from)
{
	into->end_ns = from->end_ns;
	for (unsigned row = 0; row < ROWS; row++)
		into->counts[row] += from->counts[row];
}

static struct column *column_at(struct pool *pool, struct heat_record *record, uint64_t now_ns)
{
	struct column *columns = record->columns.items;
	const size_t count = record->columns.count;

	if (count && (record->is_open || now_ns <= columns[count - 1].end_ns))
		return &columns[count - 1];
	for (size_t i = 0; count == MOST_COLUMNS && i < MOST_COLUMNS; i += 2) {
		columns[i / 2] = columns[i];
		add_column(&columns[i / 2], &columns[i + 1]);
		record->columns.count--;
	}
	return memset(vec_push(pool, &record->columns), 0, sizeof(*columns));
}

/* Reads only the buckets between the extremes, so that the others take no memory. */
static void add_histogram(struct column *totals, const struct latency *sums,
			  const struct histogram *histogram)
{
	const unsigned last = histogram_index(sums->max_ns);

	for (unsigned i = histogram_index(latency_min_ns(sums)); sums->count && i <= last; i++)
		totals->counts[i / BUCKETS_PER_ROW] += histogram->buckets[i];
}

void heat_map_take(struct pool *pool, struct job *job, uint64_t now_ns)
{
	const struct counters *counters = &job->slot->counters;
	struct heat_record *record = job->heat;
	struct column totals = { .end_ns = job->slot->start_ns }, *seen, *column;

	if (!record || !job->slot->start_epoch_ms)
		return;
	seen = &record->seen[job->plan->clone];
	/* Under latency_target, measuring begins again. */
	if (seen->end_ns && seen->end_ns != totals.end_ns) {
		*seen = (struct column){ 0 };
		record->columns.count = 0;
	}
	seen->end_ns = totals.end_ns;
	for_each_ddir(d)
		add_histogram(&totals, &counters->ddir[d].clat, &counters->histograms[d].clat);
	add_histogram(&totals, &counters->sync, &counters->sync_histogram);
	column = column_at(pool, record, now_ns);
	record->is_open = now_ns > column->end_ns ? job->ended : record->is_open;
	column->end_ns = max_u64(column->end_ns, now_ns);
	for (unsigned row = 0; row < ROWS; row++) {
		column->counts[row] += sub_saturating(totals.counts[row], seen->counts[row]);
		seen->counts[row] = max_u64(totals.counts[row], seen->counts[row]);
	}
}

static const struct job *first_to_start(const struct job *job)
{
	const struct job *first = job;

	for (const struct job *copy = job; copy < job + job->plan->clone_count; copy++)
		if (!first->slot->start_epoch_ms ||
		    (copy->slot->start_epoch_ms && copy->slot->start_ns < first->slot->start_ns))
			first = copy;
	return first;
}

static void put_counts(struct pool *pool, const struct column *columns, size_t count,
		       struct heat_map *map)
{
	unsigned first = ROWS, end = 0;

	for (size_t i = 0; i < count * ROWS; i++) {
		if (!columns[i / ROWS].counts[i % ROWS])
			continue;
		first = (unsigned)min_u64(first, i % ROWS);
		end = (unsigned)max_u64(end, i % ROWS + 1);
	}
	if (!end)
		return;
	map->lowest_ns = histogram_floor_ns((first + 1) * BUCKETS_PER_ROW) / 2;
	map->rows = end - first;
	for (size_t i = 0; i < count; i++)
		for (unsigned row = first; row < end; row++)
			*vec_push(pool, &map->counts) = columns[i].counts[row];
}

bool heat_map_of(struct pool *pool, const struct job *job, const struct monitor *monitor,
		 struct heat_map *map)
{
	size_t count = job->heat ? job->heat->columns.count : 0;
	const struct slot *slot;
	struct column *columns;
	uint64_t from_ns;

	if (count < 2)
		return false;
	slot = first_to_start(job)->slot;
	from_ns = slot->start_ns;
	columns = pool_copy(pool, job->heat->columns.items, count * sizeof(*columns));
	/* A sliver at the end would give a wild rate. */
	if (columns[count - 1].end_ns - columns[count - 2].end_ns <
	    (columns->end_ns - from_ns) / 3) {
		add_column(&columns[count - 2], &columns[count - 1]);
		count--;
	}
	*map = (struct heat_map){ .job = job->plan->name, .timestamp_ms = slot->start_epoch_ms };
	put_counts(pool, columns, count, map);
	for (size_t i = 0; i < count; from_ns = columns[i++].end_ns) {
		const struct system_load load =
			monitor_load(monitor, job, from_ns, columns[i].end_ns);

		*vec_push(pool, &map->end_ms) =
			sub_saturating(columns[i].end_ns, slot->start_ns) / NS_PER_MS;
		for (unsigned figure = 0; figure < LOAD_FIGURES; figure++)
			if (!isnan(load.of[figure]))
				*vec_push(pool, &map->system.of[figure]) =
					(uint64_t)round(load.of[figure]);
	}
	for (unsigned figure = 0; figure < LOAD_FIGURES; figure++)
		if (map->system.of[figure].count < count)
			map->system.of[figure] = (count_list){ 0 };
	return count > 1;
}
