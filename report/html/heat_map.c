/* Draws a heat map of latency over time, its stalls, and the system's figures on the same axis. */
#include "report/html/heat_map.h"

#include "report/html/chart.h"
#include "report/text.h"

#define SHADES 8
/* brio writes at most half as many of each. */
#define MOST_COLUMNS 256
#define MOST_ROWS 64
#define MOST_STALLS 40

enum {
	WIDTH = 1000,
	LEFT = 68,
	RIGHT = 990,
	TOP = 20,
	MAP_HEIGHT = 180,
	MAP_BOTTOM = TOP + MAP_HEIGHT,
	LANE_HEIGHT = 50,
	LANE_PLOT_HEIGHT = 28,
	AXIS_HEIGHT = 40,
	STALL_LABEL_WIDTH = 84,
};

enum load_unit {
	UNIT_PERCENT,
	UNIT_PER_SECOND,
	UNIT_BYTES,
};

static const struct lane {
	const char *name;
	enum load_unit unit;
	uint64_t least_peak; /* below this, the figure says nothing and is not drawn */
} lanes[LOAD_FIGURES] = {
	[LOAD_DISK_BUSY] = { "Disk busy", UNIT_PERCENT, 5 },
	[LOAD_DISK_OPS] = { "Disk operations", UNIT_PER_SECOND, 1 },
	[LOAD_IO_PRESSURE] = { "I/O pressure", UNIT_PERCENT, 5 },
	[LOAD_DIRTY] = { "Dirty pages", UNIT_BYTES, 16 * MIB },
	[LOAD_WRITEBACK] = { "Pages under writeback", UNIT_BYTES, MIB },
	[LOAD_THROTTLED] = { "CPU throttled by a cgroup", UNIT_PERCENT, 5 },
	[LOAD_STEAL] = { "CPU steal", UNIT_PERCENT, 10 },
	[LOAD_NOT_RUNNING] = { "brio not running", UNIT_PERCENT, 20 },
};

struct drawing {
	struct document *doc;
	const struct heat_map *map;
	size_t columns;
	unsigned rows;
	struct scale time;
	struct extent rates; /* of the cells */
	int bottom;	     /* of the last lane */
};

/* A saved map ends where its times stop rising. */
static size_t sound_columns(const struct heat_map *map)
{
	const uint64_t *end_ms = map->end_ms.items;
	size_t count = 0;

	while (count < min_u64(map->end_ms.count, MOST_COLUMNS) &&
	       end_ms[count] > (count ? end_ms[count - 1] : 0))
		count++;
	return count;
}

bool is_drawable(const struct heat_map *map)
{
	return sound_columns(map) && ((map->rows && map->counts.count) || map->stalls.count);
}

static double start_ms(const struct drawing *d, size_t column)
{
	return column ? (double)d->map->end_ms.items[column - 1] : 0;
}

static int x_at(const struct drawing *d, double ms)
{
	return LEFT + (int)lround(scale_share(&d->time, ms * NS_PER_MS) * (RIGHT - LEFT));
}

/* Of the row's lower edge. */
static int y_at(const struct drawing *d, double row)
{
	return MAP_BOTTOM - (int)lround(row * MAP_HEIGHT / d->rows);
}

/* Operations a second, as columns differ in width. */
static double rate_at(const struct drawing *d, size_t column, unsigned row)
{
	const uint64_t index = (uint64_t)column * d->map->rows + row;

	if (index >= d->map->counts.count)
		return 0;
	return (double)d->map->counts.items[index] * 1000 /
	       fmax(start_ms(d, column + 1) - start_ms(d, column), 1);
}

/* On a logarithmic scale, so that one operation shows beside a million. -1 for none. */
static int shade_at(const struct drawing *d, size_t column, unsigned row)
{
	const double rate = rate_at(d, column, row), least = d->rates.least_positive;

	if (rate <= 0)
		return -1;
	if (rate >= d->rates.max)
		return SHADES - 1;
	return (int)fmin(SHADES * log(rate / least) / log(d->rates.max / least), SHADES - 1);
}

static void put_text(const struct drawing *d, const char *class, int x, int y, const char *text)
{
	put_element(d->doc,
		    pool_printf(d->doc->pool, "text class=\"%s\" x=\"%d\" y=\"%d\"", class, x, y),
		    text);
}

/* One path for each shade, in which neighbours in a row are one rectangle. */
static void put_cells(const struct drawing *d, int shade)
{
	FILE *out = d->doc->out;

	fprintf(out, "<path class=\"cells h%d\" d=\"", shade);
	for (unsigned row = 0; row < d->rows; row++) {
		for (size_t from = 0, to; from < d->columns; from = to) {
			const int left = x_at(d, start_ms(d, from));

			to = from + 1;
			if (shade_at(d, from, row) != shade)
				continue;
			while (to < d->columns && shade_at(d, to, row) == shade)
				to++;
			fprintf(out, "M%d %dH%dV%dH%dz", left, y_at(d, row),
				x_at(d, start_ms(d, to)), y_at(d, row + 1), left);
		}
	}
	fputs("\"/>\n", out);
}

static void put_latency_axis(const struct drawing *d)
{
	const double low_ns = fmax((double)d->map->lowest_ns, 1);
	const struct extent range = { true, low_ns, ldexp(low_ns, (int)d->rows), low_ns };
	const struct scale scale = log_scale(range, MEASURE_TIME);

	for (const struct tick *t = scale.ticks; t < scale.ticks + scale.tick_count; t++) {
		const double row = log2(t->value / low_ns);

		if (!d->rows || row < 0 || row > d->rows)
			continue;
		fprintf(d->doc->out, "<path class=\"grid\" d=\"M%d %dH%d\"/>", LEFT, y_at(d, row),
			RIGHT);
		put_text(d, "end", LEFT - 6, y_at(d, row) + 4, t->label.text);
	}
	fprintf(d->doc->out,
		"<text class=\"title\" transform=\"rotate(-90)\" x=\"%d\" y=\"11\">"
		"Latency (log scale)</text><path class=\"axis\" d=\"M%d %dV%dH%d\"/>\n",
		-(TOP + MAP_BOTTOM) / 2, LEFT, TOP, MAP_BOTTOM, RIGHT);
}

static void put_time_axis(const struct drawing *d)
{
	const struct axis axis = { "Time since the job began", d->time };

	for (const struct tick *t = d->time.ticks; t < d->time.ticks + d->time.tick_count; t++) {
		const int x = x_at(d, t->value / NS_PER_MS);

		if (t->value > d->time.high)
			break;
		fprintf(d->doc->out, "<path class=\"grid\" d=\"M%d %dV%d\"/>", x, TOP, d->bottom);
		put_text(d, "time", x, d->bottom + 16, t->label.text);
	}
	put_text(d, "title", (LEFT + RIGHT) / 2, d->bottom + 33, axis_title(d->doc->pool, &axis));
}

/* Every stall has a band and a tip, and a label if that covers no earlier one. */
static void put_stalls(const struct drawing *d)
{
	struct pool *pool = d->doc->pool;
	VEC(int) labels = { 0 };

	for (size_t i = 0; i < d->map->stalls.count && i < MOST_STALLS; i++) {
		const double from_ms = (double)d->map->stalls.items[i].time_ms;
		const double ms = (double)d->map->stalls.items[i].duration_ms;
		const int left = x_at(d, from_ms),
			  width = (int)fmax(x_at(d, from_ms + ms) - left, 2);
		const int middle = (int)fmin(left + width / 2.0, WIDTH - STALL_LABEL_WIDTH / 2.0);
		const char *words =
			pool_printf(pool, "stall of %s", time_label(ms * NS_PER_MS).text);
		bool has_room = true;

		fprintf(d->doc->out,
			"<rect class=\"stall\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\">", left,
			TOP, width, d->bottom - TOP);
		put_element(d->doc, "title",
			    pool_printf(pool, "A %s, from %.2f s", words, from_ms / 1000));
		fputs("</rect>", d->doc->out);
		vec_for_each(x, &labels)
			has_room &= fabs((double)*x - middle) >= STALL_LABEL_WIDTH;
		if (!has_room)
			continue;
		*vec_push(pool, &labels) = middle;
		put_text(d, "stalled", middle, TOP - 6, words);
	}
}

static uint64_t peak_of(const struct drawing *d, unsigned figure)
{
	const count_list *values = &d->map->system.of[figure];
	uint64_t peak = 0;

	for (size_t i = 0; i < values->count && i < d->columns; i++)
		peak = max_u64(peak, values->items[i]);
	return peak;
}

static bool has_lane(const struct drawing *d, unsigned figure)
{
	return peak_of(d, figure) >= lanes[figure].least_peak;
}

static const char *load_words(struct pool *pool, enum load_unit unit, uint64_t value)
{
	if (unit == UNIT_BYTES)
		return pool_strdup(pool, size_label(value).text);
	if (unit == UNIT_PERCENT)
		return pool_printf(pool, "%.0f%%", (double)value);
	return pool_printf(pool, "%s/s", label_metric(METRIC_IOPS, (double)value).text);
}

static void put_lane(const struct drawing *d, unsigned figure, int bottom)
{
	const struct lane *lane = &lanes[figure];
	const count_list *values = &d->map->system.of[figure];
	const uint64_t peak = peak_of(d, figure);
	const uint64_t full = lane->unit == UNIT_PERCENT ? max_u64(peak, 100) : peak;
	const int top = bottom - LANE_PLOT_HEIGHT;
	FILE *out = d->doc->out;

	fprintf(out, "<g><path class=\"load\" d=\"M%d %d", LEFT, bottom);
	for (size_t i = 0; i < values->count && i < d->columns; i++)
		fprintf(out, "V%.1fH%d",
			bottom - LANE_PLOT_HEIGHT * (double)values->items[i] / (double)full,
			x_at(d, start_ms(d, i + 1)));
	fprintf(out, "V%dz\"/><path class=\"axis\" d=\"M%d %dV%dH%d\"/>", bottom, LEFT, top, bottom,
		RIGHT);
	put_text(d, "title start", LEFT + 4, top - 5, lane->name);
	put_text(d, "end", LEFT - 6, top + 4, load_words(d->doc->pool, lane->unit, full));
	put_text(d, "end", LEFT - 6, bottom + 3, "0");
	fputs("</g>\n", out);
}

static void put_key(const struct drawing *d)
{
	struct pool *pool = d->doc->pool;
	FILE *out = d->doc->out;
	text_list low = { 0 };

	if (d->rates.max > 0) {
		fprintf(out, "<p class=\"note\">Operations a second in a cell, on a log scale: %s ",
			label_metric(METRIC_IOPS, d->rates.least_positive).text);
		fprintf(out, "<svg width=\"%d\" height=\"10\" aria-hidden=\"true\">", 14 * SHADES);
		for (int shade = 0; shade < SHADES; shade++)
			fprintf(out, "<path class=\"cells h%d\" d=\"M%d 0h14v10h-14z\"/>", shade,
				14 * shade);
		fprintf(out, "</svg> %s</p>\n", label_metric(METRIC_IOPS, d->rates.max).text);
	}
	for (unsigned figure = 0; figure < LOAD_FIGURES; figure++)
		if (d->map->system.of[figure].count && !has_lane(d, figure))
			*vec_push(pool, &low) = (char *)lanes[figure].name;
	if (low.count)
		put_note(d->doc,
			 pool_printf(pool, "Too low to draw: %s.", text_join(pool, &low, "; ")));
	put_left_out(d->doc, d->map->stalls.count, MOST_STALLS, "stalls");
}

static struct drawing lay_out(struct document *doc, const struct heat_map *map)
{
	struct drawing d = { doc, map, sound_columns(map), (unsigned)min_u64(map->rows, MOST_ROWS),
			     .bottom = MAP_BOTTOM };
	struct extent span = { 0 };

	extent_add(&span, start_ms(&d, d.columns) * NS_PER_MS);
	d.time = linear_scale(span, MEASURE_TIME);
	d.time.high = span.max;
	for (size_t column = 0; column < d.columns; column++)
		for (unsigned row = 0; row < d.rows; row++)
			extent_add(&d.rates, rate_at(&d, column, row));
	for (unsigned figure = 0; figure < LOAD_FIGURES; figure++)
		d.bottom += has_lane(&d, figure) ? LANE_HEIGHT : 0;
	return d;
}

void put_heat_map(struct document *doc, const struct heat_map *map, const char *caption)
{
	const struct drawing d = lay_out(doc, map);
	int bottom = MAP_BOTTOM;

	fputs("<figure class=\"heat\">", doc->out);
	put_element(doc, "figcaption", caption);
	fprintf(doc->out, "<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"",
		WIDTH, d.bottom + AXIS_HEIGHT);
	print_markup_text(doc->out, caption);
	fputs("\">\n", doc->out);
	put_time_axis(&d);
	put_latency_axis(&d);
	put_stalls(&d);
	for (int shade = 0; shade < SHADES; shade++)
		put_cells(&d, shade);
	for (unsigned figure = 0; figure < LOAD_FIGURES; figure++) {
		if (!has_lane(&d, figure))
			continue;
		bottom += LANE_HEIGHT;
		put_lane(&d, figure, bottom);
	}
	fputs("</svg>\n", doc->out);
	put_key(&d);
	fputs("</figure>\n", doc->out);
}
