/* The tables of the reports, as cells of plain text that each format prints in its own way. */
#ifndef BRIO_REPORT_RUNS_GRID_H
#define BRIO_REPORT_RUNS_GRID_H

#include <stdio.h>

#include "report/runs/comparison.h"

struct column {
	const char *title;
	bool is_figure; /* and so is aligned right */
};

typedef VEC(const char *) grid_row;

struct grid {
	struct pool *pool;
	VEC(struct column) columns;
	VEC(grid_row) rows;
};

/* Appends to the last row. The cells of the first row also name the columns. */
void add_cell(struct grid *grid, const char *title, bool is_figure, const char *text);
/* "-" for 0. */
void add_figure_cell(struct grid *grid, const char *title, enum metric_kind kind, double value);
/* The job's name, with its host. */
void add_job_cell(struct grid *grid, const struct job_result *job);
/* The mean, the percentiles that have enough samples, and the maximum. */
void add_latency_cells(struct grid *grid, const char *mean_title,
		       const struct latency_result *latency);

/* A row for each subject, in order. */
struct grid grid_of_summary(struct pool *pool, const struct summary *summary);
/* The same, with a row for the total after the directions of each mix. */
struct grid grid_with_totals(struct pool *pool, const struct summary *summary);
/* A row for each change, in order. */
struct grid grid_of_changes(struct pool *pool, change_list changes, bool has_base);

/* In aligned columns, for a terminal. */
void grid_print(FILE *out, const struct grid *grid);

#endif
