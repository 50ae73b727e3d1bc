/* A qualification in words and tables. */
#include "report/qualification/words.h"

#include "report/additions.h"
#include "report/units.h"

const char *block_words(struct pool *pool, uint64_t bytes)
{
	return pool_printf(pool, "%g KiB", (double)bytes / KIB);
}

const char *mix_words(struct pool *pool, unsigned read_percent)
{
	return read_percent == 100 ? "read"
	       : read_percent	   ? pool_printf(pool, "%u/%u", read_percent, 100 - read_percent)
				   : "write";
}

const char *cell_words(struct pool *pool, const struct pts_cell *cell)
{
	return pool_printf(pool, "%s %s", block_words(pool, cell->block_bytes),
			   mix_words(pool, cell->read_percent));
}

const char *duration_words(struct pool *pool, uint64_t ns)
{
	const double seconds = (double)ns / NS_PER_SEC;

	return seconds < 0.9995 ? pool_printf(pool, "%.3g ms", seconds * 1000)
	       : seconds < 120	? pool_printf(pool, "%.3g s", seconds)
	       : seconds < 7200 ? pool_printf(pool, "%.3g min", seconds / 60)
				: pool_printf(pool, "%.1f h", seconds / 3600);
}

enum metric_kind metric_of_figure(enum pts_figure figure)
{
	static const enum metric_kind kinds[PTS_FIGURES] = { METRIC_IOPS, METRIC_BANDWIDTH,
							     METRIC_MEAN_LATENCY,
							     METRIC_MAX_LATENCY };

	return kinds[figure];
}

const char *figure_words(struct pool *pool, enum pts_figure figure, double value)
{
	return pool_printf(pool, "%s%s", label_metric(metric_of_figure(figure), value).text,
			   figure == PTS_IOPS ? " IOPS" : "");
}

const char *cycle_title(struct pool *pool, const struct pts_cycle *cycle)
{
	return cycle->test->has_cycle_per_size
		       ? pool_printf(pool, "%s at %s", cycle->test->title,
				     block_words(pool, cycle->cells.items->block_bytes))
		       : cycle->test->title;
}

const char *ending_words(struct pool *pool, const struct pts_cycle *cycle)
{
	const size_t rounds = cycle->rounds.count;
	const char *count = pool_printf(pool, "%zu round%s", rounds, rounds == 1 ? "" : "s");

	switch (pts_ending(cycle)) {
	case PTS_STEADY:
		return pool_printf(pool, "steady in rounds %zu to %zu",
				   pts_window_of(cycle).first + 1, rounds);
	case PTS_WRITE_LIMIT:
		return pool_printf(pool, "ended at %u times the capacity, after %s",
				   cycle->test->most_capacities, count);
	case PTS_ROUND_LIMIT:
		return pool_printf(pool, "not steady after %s", count);
	default:
		return rounds ? pool_printf(pool, "unfinished after %s", count) : "not run";
	}
}

const char *last_round_words(struct pool *pool, const struct pts_cycle *cycle)
{
	const struct pts_measurement *round = cycle->rounds.items[cycle->rounds.count - 1];
	const enum pts_figure figure = cycle->test->figure;
	const char *text = pool_printf(pool, "round %zu", cycle->rounds.count);

	for (size_t i = 0; i < cycle->cells.count; i++)
		if (cycle->cells.items[i].is_tracked)
			text = pool_printf(pool, "%s, %s %s", text,
					   cell_words(pool, &cycle->cells.items[i]),
					   figure_words(pool, figure, round[i].of[figure]));
	return text;
}

bool has_ended_well(const struct pts_cycle *cycle)
{
	return pts_ending(cycle) == PTS_STEADY || pts_ending(cycle) == PTS_WRITE_LIMIT;
}

static void add_fact(struct pool *pool, struct facts *facts, const char *name, const char *text)
{
	if (*text)
		*vec_push(pool, facts) = (struct evidence){ name, EVIDENCE_TEXT, .text = text };
}

struct facts setup_facts(struct pool *pool, const struct qualification *q)
{
	const struct qualified_device *device = &q->device;
	const struct qualify_settings *s = &q->settings;
	struct facts facts = { 0 };

	add_fact(pool, &facts, "Device",
		 pool_printf(pool, "%s, %s in sectors of %s", device->path,
			     size_label(device->capacity_bytes).text,
			     size_label(device->sector_bytes).text));
	add_fact(pool, &facts, "Model", device->model);
	add_fact(pool, &facts, "Serial", device->serial);
	add_fact(pool, &facts, "Firmware", device->firmware);
	add_fact(pool, &facts, "Class",
		 pool_printf(pool, "%s: active range %u%%, threads × depth %u × %u, write cache %s",
			     s->class->name, s->class->active_percent, s->threads, s->depth,
			     device->write_cache));
	add_fact(pool, &facts, "Purge", purge_names[s->purge]);
	add_fact(pool, &facts, "Cells",
		 pool_printf(pool, "%s each, random data, engine %s",
			     duration_words(pool, s->cell_ns), s->engine));
	return facts;
}

struct facts health_facts(struct pool *pool, const struct qualification *q)
{
	struct drive_result drive = q->health;
	struct facts lines;

	if (!drive.lifetime.count)
		return (struct facts){ 0 };
	drive.device = drive.job = drive.model = drive.firmware = "";
	lines = drive_in_words(pool, &drive);
	/* The first line names the drive, as the setup does. */
	return (struct facts){ lines.items + 1, lines.count - 1, 0 };
}

text_list all_departures(struct pool *pool, const struct qualification *q)
{
	text_list all = q->departures;

	vec_unshare(pool, &all);
	vec_for_each(cycle, &q->cycles)
		if (!has_ended_well(cycle))
			*vec_push(pool, &all) = pool_printf(
				pool, "%s: %s%s.", cycle_title(pool, cycle),
				ending_words(pool, cycle),
				cycle->rounds.count
					? ", so its figures are those of its last rounds"
					: "");
	return all;
}

struct grid grid_of_cells(struct pool *pool, const struct pts_cycle *cycle, enum pts_figure figure)
{
	static const char *const titles[PTS_FIGURES] = { "IOPS", "Bandwidth", "Mean latency",
							 "Maximum latency" };
	const size_t sizes = cycle->cells.count / cycle->test->mix_count;
	struct grid grid = { .pool = pool };

	for (size_t size = sizes; size--;) {
		*vec_push(pool, &grid.rows) = (grid_row){ 0 };
		add_cell(&grid, titles[figure], false,
			 block_words(pool, cycle->cells.items[size].block_bytes));
		for (size_t i = size; i < cycle->cells.count; i += sizes)
			add_figure_cell(&grid, mix_words(pool, cycle->cells.items[i].read_percent),
					metric_of_figure(figure),
					pts_cell_result(cycle, i).of[figure]);
	}
	return grid;
}

struct grid grid_of_fits(struct pool *pool, const struct pts_cycle *cycle)
{
	const struct pts_window window = pts_window_of(cycle);
	struct grid grid = { .pool = pool };

	for (size_t i = 0; window.count == PTS_WINDOW && i < cycle->cells.count; i++) {
		struct pts_fit fit;

		if (!cycle->cells.items[i].is_tracked)
			continue;
		fit = pts_cell_fit(cycle, i, window);
		*vec_push(pool, &grid.rows) = (grid_row){ 0 };
		add_cell(&grid, "Tracked", false, cell_words(pool, &cycle->cells.items[i]));
		add_cell(&grid, "Mean", true, figure_words(pool, cycle->test->figure, fit.mean));
		add_cell(&grid, pool_printf(pool, "Range (limit %d%%)", PTS_RANGE_PERCENT), true,
			 pool_printf(pool, "%.1f%%", fit.range_percent));
		add_cell(&grid, pool_printf(pool, "Slope (limit %d%%)", PTS_SLOPE_PERCENT), true,
			 pool_printf(pool, "%.1f%%", fit.slope_percent));
	}
	return grid;
}
