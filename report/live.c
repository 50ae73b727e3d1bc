/* Lays out the table of --live. */
#include "report/live.h"

#include <ctype.h>
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <wchar.h>

#include "report/units.h"
#include "result/figures.h"

#define HISTORY_POINTS 60
#define LEAST_SPARKLINE 6
#define LEAST_NAME 8
#define LONGEST_NAME 40

struct job_history {
	float iops[HISTORY_POINTS]; /* the newest is last */
	unsigned count;
};

enum column {
	STATE,
	IOPS,
	BANDWIDTH,
	READS,
	WRITES,
	P50,
	P99,
	MAXIMUM,
	SYNCS,
	SYNC_P99,
	ERRORS,
	COLUMNS,
	SPARKLINE = COLUMNS,
};

static const struct {
	const char *heading;
	int width;
} layout[COLUMNS] = {
	[STATE] = { "S", 1 },		[IOPS] = { "IOPS", 5 },	     [BANDWIDTH] = { "BW", 10 },
	[READS] = { "read/s", 7 },	[WRITES] = { "write/s", 7 }, [P50] = { "p50", 5 },
	[P99] = { "p99", 5 },		[MAXIMUM] = { "max", 5 },    [SYNCS] = { "sync/s", 7 },
	[SYNC_P99] = { "sync p99", 9 }, [ERRORS] = { "errors", 7 },
};

/* A narrow terminal loses columns from the end of this list. */
static const enum column by_importance[] = { IOPS,  P99,    MAXIMUM,  P50,   SPARKLINE, BANDWIDTH,
					     STATE, ERRORS, SYNC_P99, SYNCS, READS,	WRITES };

struct table_shape {
	int name_width, sparkline_width;
	bool shows[COLUMNS + 1];
};

static double iops_of(const struct job_progress *job)
{
	double sum = 0;

	for_each_ddir(d)
		sum += job->ops[d].ios_per_sec;
	return sum;
}

static bool is_measuring(const struct job_progress *job)
{
	return job->state && strchr("RWMD", toupper((unsigned char)job->state));
}

void live_history_clear(struct live_history *history)
{
	pool_free(&history->pool);
	*history = (struct live_history){ 0 };
}

void live_history_add(struct live_history *history, const struct progress *progress)
{
	/* The count changes when a host first reports, and the jobs then change places. */
	if (history->job_count != progress->jobs.count) {
		live_history_clear(history);
		history->job_count = progress->jobs.count;
		history->jobs = pool_new(&history->pool, struct job_history, history->job_count);
	}
	for (size_t i = 0; i < history->job_count; i++) {
		struct job_history *own = &history->jobs[i];

		if (!is_measuring(&progress->jobs.items[i]))
			continue;
		memmove(own->iops, own->iops + 1, sizeof(own->iops) - sizeof(*own->iops));
		own->iops[HISTORY_POINTS - 1] = (float)iops_of(&progress->jobs.items[i]);
		own->count += own->count < HISTORY_POINTS;
	}
}

/* The start of the text that fills at most "most" cells, with '_' for what cannot be shown. */
static char *fit(struct pool *pool, const char *text, int most, int *cells)
{
	char *fitted = pool_new(pool, char, strlen(text) + 1), *to = fitted;

	for (*cells = 0; *text;) {
		const size_t bytes = max_u64(utf8_length(text), 1);
		mbstate_t state = { 0 };
		wchar_t wide;
		const int width =
			control_length(text) || mbrtowc(&wide, text, bytes, &state) != bytes
				? -1
				: wcwidth(wide);

		if (*cells + (width < 0 ? 1 : width) > most)
			break;
		*cells += width < 0 ? 1 : width;
		to = width < 0 ? mempcpy(to, "_", 1) : mempcpy(to, text, bytes);
		text += bytes;
	}
	return fitted;
}

/* As fit(). A long host name leaves the job's name up to half of the cells. */
static char *name_of(struct pool *pool, const struct job_progress *job, int most, int *cells)
{
	const char *host;

	if (!job->host)
		return fit(pool, job->name, most, cells);
	fit(pool, job->name, most / 2, cells);
	host = fit(pool, job->host, most - *cells - 1, cells);
	return fit(pool, pool_printf(pool, "%s:%s", host, job->name), most, cells);
}

static struct label count_of_rate(double rate)
{
	return label_count(whole_figure(round(rate)), 4);
}

static const char *cell(struct pool *pool, const struct job_progress *job, enum column column,
			const struct report_style *style)
{
	const uint64_t latencies_ns[COLUMNS] = { [P50] = job->p50_ns,
						 [P99] = job->p99_ns,
						 [MAXIMUM] = job->max_ns,
						 [SYNC_P99] = job->sync_p99_ns };
	const double rates[COLUMNS] = { [IOPS] = iops_of(job),
					[READS] = job->ops[DDIR_READ].ios_per_sec,
					[WRITES] = job->ops[DDIR_WRITE].ios_per_sec,
					[SYNCS] = job->ops[SYNC_OPS].ios_per_sec };
	double bytes = 0;

	switch (column) {
	case STATE:
		return pool_printf(pool, "%c", job->state);
	case ERRORS:
		return pool_strdup(pool, label_count(job->errors, 4).text);
	case BANDWIDTH:
		for_each_ddir(d)
			bytes += job->ops[d].bytes_per_sec;
		return pool_printf(pool, "%s/s",
				   label_bytes(whole_figure(bytes), 4, style->kb_base).text);
	case IOPS:
	case READS:
	case WRITES:
	case SYNCS:
		return pool_strdup(pool, count_of_rate(rates[column]).text);
	default:
		return latencies_ns[column]
			       ? pool_strdup(pool, label_short_latency(latencies_ns[column]).text)
			       : "-";
	}
}

/* From 0 to the highest point shown. A blank is a time with no I/O. */
static const char *sparkline(struct pool *pool, const struct job_history *history, int width)
{
	static const char *const levels[2][9] = { { " ", "_", ".", ",", "-", "=", "+", "*", "#" },
						  { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" } };
	const bool is_utf8 = !strcmp(nl_langinfo(CODESET), "UTF-8");
	const size_t count = min_u64(history->count, (uint64_t)width);
	const float *points = history->iops + HISTORY_POINTS - count;
	char *text = pool_new(pool, char, 3 * count + 1), *to = text;
	float top = 0;

	for (size_t i = 0; i < count; i++)
		top = fmaxf(top, points[i]);
	for (size_t i = 0; i < count; i++)
		to = stpcpy(to, levels[is_utf8]
				      [points[i] > 0 ? lroundf(fmaxf(8 * points[i] / top, 1)) : 0]);
	return text;
}

static struct table_shape shape_of(struct pool *pool, const struct progress *progress, int columns)
{
	struct table_shape shape = { 0 };
	bool has_errors = false, has_syncs = false;
	int longest = (int)strlen("job"), cells, left;

	vec_for_each(job, &progress->jobs) {
		name_of(pool, job, LONGEST_NAME, &cells);
		longest = cells > longest ? cells : longest;
		has_errors |= job->errors != 0;
		has_syncs |= job->ops[SYNC_OPS].is_used;
	}
	shape.name_width =
		(int)min_u64((uint64_t)longest, max_u64(LEAST_NAME, (uint64_t)columns / 4));
	left = columns - shape.name_width;
	for (size_t i = 0; i < ARRAY_SIZE(by_importance); i++) {
		const enum column c = by_importance[i];
		const int width = 1 + (c == SPARKLINE ? LEAST_SPARKLINE : layout[c].width);

		if ((c == ERRORS && !has_errors) || ((c == SYNCS || c == SYNC_P99) && !has_syncs))
			continue;
		/* The rates by direction must leave room for a sparkline that can be read. */
		if (width + (c == READS ? 4 * LEAST_SPARKLINE : 0) > left)
			break;
		shape.shows[c] = true;
		left -= width;
	}
	shape.sparkline_width = LEAST_SPARKLINE + left;
	return shape;
}

/* With no job, the headings. */
static char *row(struct pool *pool, const struct table_shape *shape, const struct job_progress *job,
		 const struct job_history *history, const struct report_style *style)
{
	int cells;
	char *line = job ? name_of(pool, job, shape->name_width, &cells)
			 : fit(pool, "job", shape->name_width, &cells);

	line = pool_printf(pool, "%s%*s", line, shape->name_width - cells, "");
	for (unsigned c = 0; c < COLUMNS; c++)
		if (shape->shows[c])
			line = pool_printf(pool, "%s %*s", line, layout[c].width,
					   job ? cell(pool, job, c, style) : layout[c].heading);
	if (!shape->shows[SPARKLINE])
		return line;
	return pool_printf(pool, "%s %s", line,
			   job ? sparkline(pool, history, shape->sparkline_width) : "trend");
}

static char *title(struct pool *pool, const struct run_name *run, const struct progress *progress)
{
	char *text = pool_printf(
		pool, "%s elapsed",
		label_duration((progress->spent_ns + NS_PER_SEC / 2) / NS_PER_SEC).text);

	if (progress->left_ns != NEVER)
		text = pool_printf(
			pool, "%s, %s left", text,
			label_duration((progress->left_ns + NS_PER_SEC / 2) / NS_PER_SEC).text);
	if (progress->laid_out_files)
		text = pool_printf(pool, "%s, laying out: %s files", text,
				   label_count(progress->laid_out_files, DEFAULT_FIGURES).text);
	if (run->side)
		text = pool_printf(pool, "%s, %s", text, run->side);
	if (run->point)
		text = pool_printf(pool, "%s, %s", text, run->point);
	return run->number > 1 ? pool_printf(pool, "%s, run %zu", text, run->number) : text;
}

/* If the jobs do not all fit, those that are measuring have the first claim to a row. */
static void add_rows(struct pool *pool, text_list *lines, const struct table_shape *shape,
		     const struct live_history *history, const struct progress *progress,
		     size_t rows)
{
	const size_t count = progress->jobs.count;
	const size_t shown = count <= rows ? count : sub_saturating(rows, 1);
	size_t room[2], measuring = 0;

	vec_for_each(job, &progress->jobs)
		measuring += is_measuring(job);
	room[true] = min_u64(measuring, shown);
	room[false] = shown - room[true];
	for (size_t i = 0; i < count; i++) {
		const struct job_progress *job = &progress->jobs.items[i];

		if (!room[is_measuring(job)])
			continue;
		room[is_measuring(job)]--;
		*vec_push(pool, lines) = row(pool, shape, job, &history->jobs[i], &progress->style);
	}
	if (shown < count)
		*vec_push(pool, lines) = pool_printf(pool, "and %zu more", count - shown);
}

text_list live_lines(struct pool *pool, const struct live_history *history,
		     const struct run_name *run, const struct progress *progress, unsigned columns,
		     size_t rows)
{
	const locale_t users = newlocale(LC_CTYPE_MASK, "", (locale_t)0), before = uselocale(users);
	const struct table_shape shape = shape_of(pool, progress, (int)columns);
	text_list lines = { 0 };
	int cells;

	*vec_push(pool, &lines) = title(pool, run, progress);
	*vec_push(pool, &lines) = row(pool, &shape, NULL, NULL, NULL);
	add_rows(pool, &lines, &shape, history, progress, sub_saturating(rows, lines.count));
	lines.count = min_u64(lines.count, rows);
	vec_for_each(line, &lines)
		*line = fit(pool, *line, (int)columns, &cells);
	uselocale(before);
	if (users)
		freelocale(users);
	return lines;
}
