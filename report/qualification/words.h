/* The words and tables that the terminal report and the data sheet of a qualification share. */
#ifndef BRIO_REPORT_QUALIFICATION_WORDS_H
#define BRIO_REPORT_QUALIFICATION_WORDS_H

#include "report/runs/grid.h"
#include "result/qualification.h"

#define METHOD_NOTE                                                                                \
	"PTS-style: it follows public summaries of SNIA's SSS Performance Test Specification, and is no SNIA result."

/* "0.5 KiB", "1024 KiB". */
const char *block_words(struct pool *pool, uint64_t bytes);
/* "read", "write", "65/35". */
const char *mix_words(struct pool *pool, unsigned read_percent);
/* "4 KiB write". */
const char *cell_words(struct pool *pool, const struct pts_cell *cell);
/* "20 ms", "45 s", "4.7 h". */
const char *duration_words(struct pool *pool, uint64_t ns);

enum metric_kind metric_of_figure(enum pts_figure figure);
/* "81.2k IOPS", "1.20 GiB/s", "88.0 µs". */
const char *figure_words(struct pool *pool, enum pts_figure figure, double value);

/* "IOPS", "Throughput at 128 KiB". */
const char *cycle_title(struct pool *pool, const struct pts_cycle *cycle);
/* "steady in rounds 3 to 7", or how else it ended. */
const char *ending_words(struct pool *pool, const struct pts_cycle *cycle);
/* The number of its last round, with the tracked figures. */
const char *last_round_words(struct pool *pool, const struct pts_cycle *cycle);
/* Whether its figures are those that the method asks for. */
bool has_ended_well(const struct pts_cycle *cycle);

/* The device and the settings. All are texts. */
struct facts setup_facts(struct pool *pool, const struct qualification *q);
/* What an NVMe drive said of itself, as texts; empty for any other. */
struct facts health_facts(struct pool *pool, const struct qualification *q);
/* Those of its settings, and then the cycles that did not end well. */
text_list all_departures(struct pool *pool, const struct qualification *q);

/* One figure of the results, with a row for each block size and a column for each mix. */
struct grid grid_of_cells(struct pool *pool, const struct pts_cycle *cycle, enum pts_figure figure);
/* How near the tracked figures came to steady state. It is empty before the fifth round. */
struct grid grid_of_fits(struct pool *pool, const struct pts_cycle *cycle);

#endif
