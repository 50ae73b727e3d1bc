/* When a run was slow: chooses the heat maps to show, and lists the slowest operations. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/html/heat_map.h"
#include "report/html/scale.h"
#include "report/html/sections.h"

#define MOST_MAPS 4
#define MOST_SLOWEST 10

/* A heat map or a slow operation. */
struct entry {
	const void *item;
	size_t run;	 /* from 1; 0 if it needs no number */
	uint64_t length; /* of its longest stall, or of the operation */
	size_t place;	 /* decides between equals */
};

typedef VEC(struct entry) entry_list;

static void add_entry(struct pool *pool, entry_list *list, const void *item, size_t run,
		      uint64_t length)
{
	const struct entry entry = { item, run, length, list->count };

	*vec_push(pool, list) = entry;
}

static int longest_first(const void *a, const void *b)
{
	const struct entry *x = a, *y = b;

	if (x->length != y->length)
		return x->length < y->length ? 1 : -1;
	return (x->place > y->place) - (x->place < y->place);
}

static const char *source_of(struct pool *pool, const char *job, const char *host, size_t run)
{
	return pool_printf(pool, "%s%s%s%s", job, host ? " on " : "", host ? host : "",
			   run ? pool_printf(pool, ", run %zu", run) : "");
}

/* Of every run, as a stall seldom falls in the median one. */
static entry_list stalled_maps(struct pool *pool, result_list runs)
{
	entry_list maps = { 0 };

	for (size_t i = 0; i < runs.count; i++) {
		vec_for_each(map, &runs.items[i].heat_maps) {
			uint64_t longest_ms = 0;

			vec_for_each(stall, &map->stalls)
				longest_ms = max_u64(longest_ms, stall->duration_ms);
			if (map->stalls.count && is_drawable(map))
				add_entry(pool, &maps, map, runs.count > 1 ? i + 1 : 0, longest_ms);
		}
	}
	return maps;
}

static void put_maps(struct document *doc, const char *heading, entry_list maps, const char *note)
{
	if (!maps.count)
		return;
	qsort(maps.items, maps.count, sizeof(struct entry), longest_first);
	begin_section(doc, heading);
	if (note)
		put_note(doc, note);
	for (size_t i = 0; i < maps.count && i < MOST_MAPS; i++) {
		const struct heat_map *map = maps.items[i].item;

		put_heat_map(
			doc, map,
			pool_printf(doc->pool, "Latency heat map: %s",
				    source_of(doc->pool, map->job, map->host, maps.items[i].run)));
	}
	put_left_out(doc, maps.count, MOST_MAPS, "heat maps; those with stalls come first");
	end_section(doc);
}

void put_heat_maps(struct document *doc, const struct result *result)
{
	entry_list maps = stalled_maps(doc->pool, runs_of(result));

	vec_for_each(map, &result->heat_maps)
		if (!map->stalls.count && is_drawable(map))
			add_entry(doc->pool, &maps, map, 0, 0);
	put_maps(doc, "Latency over time", maps,
		 result->repetitions.count ? "The median run, and every run with a stall." : NULL);
}

void put_stalled_runs(struct document *doc, const char *heading, result_list runs)
{
	put_maps(doc, heading, stalled_maps(doc->pool, runs), NULL);
}

static void add_operation(struct grid *grid, const struct entry *entry)
{
	const struct slow_result *op = entry->item;
	struct pool *pool = grid->pool;

	(void)vec_push(pool, &grid->rows);
	add_cell(grid, "job", false, source_of(pool, op->job, op->host, entry->run));
	add_cell(grid, "operation", false, op->op);
	add_cell(grid, "latency", true, pool_strdup(pool, time_label((double)op->latency_ns).text));
	add_cell(grid, "began at", true, pool_printf(pool, "%.3f s", (double)op->time_ms / 1000));
	add_cell(grid, "size", true,
		 op->bytes ? pool_strdup(pool, size_label(op->bytes).text) : "");
	add_cell(grid, "offset", true, op->bytes ? pool_printf(pool, "%" PRIu64, op->offset) : "");
	add_cell(grid, "file", false, op->file);
}

void put_slowest(struct document *doc, result_list runs)
{
	struct grid grid = { .pool = doc->pool };
	entry_list ops = { 0 };

	for (size_t i = 0; i < runs.count; i++)
		vec_for_each(op, &runs.items[i].slowest)
			add_entry(doc->pool, &ops, op, runs.count > 1 ? i + 1 : 0, op->latency_ns);
	if (!ops.count)
		return;
	qsort(ops.items, ops.count, sizeof(struct entry), longest_first);
	for (size_t i = 0; i < ops.count && i < MOST_SLOWEST; i++)
		add_operation(&grid, &ops.items[i]);
	begin_section(doc, "Slowest operations");
	put_table(doc, &grid, NULL);
	put_left_out(doc, ops.count, MOST_SLOWEST, "operations; the JSON output has each job's");
	end_section(doc);
}
