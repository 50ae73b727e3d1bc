/* A trend as tables, for a terminal, as JSON and as CSV. */
#include <math.h>
#include <time.h>

#include "lib/version.h"
#include "report/report.h"
#include "report/text.h"
#include "report/trend/trend.h"
#include "result/json_writer.h"

#define SPARKLINE_CELLS 30
/* The height of a sparkline spans at least this factor, so that little noise looks flat. */
#define SPARKLINE_LEAST_FACTOR 1.4

struct label label_minute(uint64_t epoch_ms)
{
	const time_t seconds = (time_t)(epoch_ms / 1000);
	struct label label = { "" };
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(label.text, sizeof(label.text), "%F %R", &parts);
	return label;
}

static double ratio_of(const struct trend_change *change)
{
	return change->level->value / change->level[-1].value;
}

const char *standing_words(struct pool *pool, const struct standing *standing)
{
	const struct history *h = standing->history;
	const double value = latest_level(h)->value;
	const char *words = pool_printf(pool, "%s %s is %s", h->subject.label, h->figure,
					label_metric(h->metric.kind, value).text);

	if (!standing->rule->is_relative)
		words = pool_printf(pool, "%s (fails if %s)", words, standing->rule->condition);
	else if (standing->base)
		words = pool_printf(pool, "%s (%s against its best earlier level)", words,
				    label_change(value / standing->base->value).text);
	if (!standing->since)
		return words;
	return pool_printf(pool, "%s since %s", words,
			   first_sample(h, standing->since)->result->file);
}

/* Each cell is the median of its share of the results. */
static const char *sparkline_of(struct pool *pool, const struct history *history)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const size_t count = history->samples.count, cells = min_u64(count, SPARKLINE_CELLS);
	double *logs = pool_new(pool, double, count), heights[SPARKLINE_CELLS];
	double low = INFINITY, high = -INFINITY, span;
	const char *line = "";

	for (size_t i = 0; i < count; i++)
		logs[i] = log(history->samples.items[i].value);
	for (size_t c = 0; c < cells; c++) {
		const size_t first = c * count / cells;

		heights[c] = median_of(logs + first, (c + 1) * count / cells - first);
		low = fmin(low, heights[c]);
		high = fmax(high, heights[c]);
	}
	span = fmax(high - low, log(SPARKLINE_LEAST_FACTOR));
	for (size_t c = 0; c < cells; c++)
		line = pool_printf(pool, "%s%s", line,
				   bars[lround(3.5 + 7 * (heights[c] - (low + high) / 2) / span)]);
	return line;
}

static void begin_row(struct grid *grid, const struct history *history)
{
	(void)vec_push(grid->pool, &grid->rows);
	add_cell(grid, "job", false, history->subject.label);
	add_cell(grid, "figure", false, history->figure);
}

struct grid grid_of_trend_changes(struct pool *pool, const struct trend *trend)
{
	struct grid grid = { .pool = pool };

	vec_for_each(change, &trend->changes) {
		const struct trend_result *result =
			first_sample(change->history, change->level)->result;
		const enum metric_kind kind = change->history->metric.kind;

		begin_row(&grid, change->history);
		add_cell(&grid, "before", true, label_metric(kind, change->level[-1].value).text);
		add_cell(&grid, "after", true, label_metric(kind, change->level->value).text);
		add_cell(&grid, "change", true, label_change(ratio_of(change)).text);
		add_cell(&grid, "time", false, label_minute(result->epoch_ms).text);
		add_cell(&grid, "first result", false, result->file);
	}
	return grid;
}

struct grid grid_of_standings(struct pool *pool, const struct trend *trend, bool with_sparklines)
{
	struct grid grid = { .pool = pool };

	vec_for_each(s, &trend->standings) {
		const double value = latest_level(s->history)->value;

		begin_row(&grid, s->history);
		if (with_sparklines)
			add_cell(&grid, "history", false, sparkline_of(pool, s->history));
		add_cell(&grid, "latest level", true,
			 label_metric(s->history->metric.kind, value).text);
		add_cell(&grid, "against best", true,
			 s->base ? label_change(value / s->base->value).text : "-");
		add_cell(&grid, "fails if", false, s->rule ? s->rule->condition : "");
		add_cell(&grid, "verdict", false, standing_verdict_name(s));
	}
	return grid;
}

struct grid grid_of_marks(struct pool *pool, const struct trend *trend)
{
	struct grid grid = { .pool = pool };

	vec_for_each(result, &trend->results) {
		if (!(*result)->marks.count)
			continue;
		(void)vec_push(pool, &grid.rows);
		add_cell(&grid, "time", false, label_minute((*result)->epoch_ms).text);
		add_cell(&grid, "first result", false, (*result)->file);
		add_cell(&grid, "what changed", false, text_join(pool, &(*result)->marks, "; "));
	}
	return grid;
}

static void print_grid(FILE *out, const char *title, struct grid grid)
{
	if (grid.rows.count)
		fprintf(out, "\n%s", title);
	grid_print(out, &grid);
}

static void print_normal(FILE *out, const struct trend *trend)
{
	struct pool pool = { 0 };

	fprintf(out, "Trend of %s\n", trend->method);
	print_grid(out, "", grid_of_standings(&pool, trend, true));
	print_grid(out, "Changes of level:\n", grid_of_trend_changes(&pool, trend));
	print_grid(out, "Changes of machine or options:\n", grid_of_marks(&pool, trend));
	if (trend->notes.count)
		fputc('\n', out);
	vec_for_each(note, &trend->notes)
		print_text_line(out, "%s", *note);
	print_text_line(out, "%s", "");
	print_text_line(out, "%s", trend->headline);
	pool_free(&pool);
}

static void put_texts(struct json_writer *json, const char *key, const text_list *texts)
{
	json_begin_array(json, key);
	vec_for_each(text, texts)
		json_put_string(json, NULL, *text);
	json_end_array(json);
}

static void begin_figure(struct json_writer *json, const struct history *history)
{
	const struct option_texts *point = &history->subject.point;

	json_begin_object(json, NULL);
	json_put_string(json, "job", history->subject.job);
	json_begin_object(json, "point");
	for (size_t i = 0; i < point->count; i++)
		json_put_string(json, point->items[i].name, point->items[i].value);
	json_end_object(json);
	json_put_string(json, "figure", history->figure);
}

static void put_change(struct json_writer *json, const struct trend_change *change)
{
	const struct trend_result *result = first_sample(change->history, change->level)->result;

	begin_figure(json, change->history);
	json_put_string(json, "file", result->file);
	json_put_uint(json, "timestamp_ms", result->epoch_ms);
	json_put_float(json, "change", 100 * (ratio_of(change) - 1));
	json_put_float(json, "before", change->level[-1].value);
	json_put_float(json, "after", change->level->value);
	json_end_object(json);
}

static void put_standing(struct json_writer *json, const struct standing *standing)
{
	const struct history *history = standing->history;

	begin_figure(json, history);
	json_put_float(json, "level", latest_level(history)->value);
	if (standing->base)
		json_put_float(json, "base", standing->base->value);
	if (standing->rule)
		json_put_string(json, "rule", standing->rule->text);
	if (standing->verdict)
		json_put_string(json, "verdict", gate_name(standing->verdict));
	json_begin_row(json, "results");
	vec_for_each(sample, &history->samples)
		json_put_uint(json, NULL, sample->result->index);
	json_end_array(json);
	json_begin_row(json, "values");
	vec_for_each(sample, &history->samples)
		json_put_float(json, NULL, sample->value);
	json_end_array(json);
	json_end_object(json);
}

static void put_trend(struct json_writer *json, const struct trend *trend)
{
	json_begin_object(json, "trend");
	json_put_string(json, "verdict", gate_name(trend->verdict));
	json_put_string(json, "headline", trend->headline);
	put_texts(json, "notes", &trend->notes);
	json_begin_array(json, "changes");
	vec_for_each(change, &trend->changes)
		put_change(json, change);
	json_end_array(json);
	json_begin_array(json, "figures");
	vec_for_each(standing, &trend->standings)
		put_standing(json, standing);
	json_end_array(json);
	json_begin_array(json, "results");
	vec_for_each(result, &trend->results) {
		json_begin_object(json, NULL);
		json_put_string(json, "file", (*result)->file);
		json_put_uint(json, "timestamp_ms", (*result)->epoch_ms);
		put_texts(json, "marks", &(*result)->marks);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void print_json(FILE *out, const struct trend *trend)
{
	struct json_writer json = { .out = out };

	json_begin_object(&json, NULL);
	json_begin_object(&json, "brio");
	json_put_uint(&json, "format_version", JSON_FORMAT_VERSION);
	json_put_string(&json, "version", BRIO_RELEASE);
	put_trend(&json, trend);
	json_end_object(&json);
	json_end_object(&json);
}

/* The verdict is that of the figure's latest level, so only its last change has one. */
static void print_csv(FILE *out, const struct trend *trend)
{
	fputs("job,figure,file,before,after,change_percent,verdict\n", out);
	vec_for_each(change, &trend->changes) {
		const struct history *history = change->history;

		print_csv_text(out, history->subject.label);
		fprintf(out, ",%s,", history->figure);
		print_csv_text(out, first_sample(history, change->level)->result->file);
		fprintf(out, ",%.2f,%.2f,%.2f,%s\n", change->level[-1].value, change->level->value,
			100 * (ratio_of(change) - 1),
			change->level == latest_level(history) ? gate_name(history->verdict) : "");
	}
}

void report_trend(FILE *out, unsigned formats, const struct trend *trend)
{
	if (formats & REPORT_JSON)
		print_json(out, trend);
	if (formats & REPORT_CSV)
		print_csv(out, trend);
	if (formats & REPORT_NORMAL)
		print_normal(out, trend);
}
