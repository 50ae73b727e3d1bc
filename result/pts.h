/*
 * The method of `brio qualify`, after SNIA's Solid State Storage Performance Test Specification:
 * its classes, tests and cells, and its rule for steady state. Nothing here does I/O.
 *
 * A test has one or more cycles. A cycle is a purge, preconditioning, and then rounds, in each of
 * which every cell runs once.
 */
#ifndef BRIO_RESULT_PTS_H
#define BRIO_RESULT_PTS_H

#include "lib/pool.h"

#define PTS_CELL_NS (60 * NS_PER_SEC)
#define PTS_WINDOW 5
#define PTS_RANGE_PERCENT 20
#define PTS_SLOPE_PERCENT 10
#define PTS_PRECONDITION_CAPACITIES 2
#define PTS_PRECONDITION_BLOCK_BYTES (128 * KIB)
#define PTS_LARGEST_BLOCK_BYTES MIB
/* Some tracked cells have blocks of this size. */
#define PTS_LARGEST_SECTOR_BYTES (4 * KIB)

struct pts_class {
	const char *name;
	bool has_write_cache;
	unsigned active_percent;
	unsigned threads, depth;
};

enum pts_class_id {
	PTS_ENTERPRISE,
	PTS_CLIENT,
	PTS_CLASSES
};

extern const struct pts_class pts_classes[PTS_CLASSES];

enum pts_figure {
	PTS_IOPS,
	PTS_BYTES_PER_SEC,
	PTS_MEAN_LATENCY_NS,
	PTS_MAX_LATENCY_NS,
	PTS_FIGURES
};

struct pts_cell {
	uint64_t block_bytes;
	unsigned read_percent;
	bool is_tracked; /* steady state is judged on it */
};

struct pts_test {
	const char *name, *title;
	const unsigned *read_percents; /* the outer loop of a round */
	size_t mix_count;
	const uint64_t *block_sizes; /* the inner loop */
	size_t size_count;
	const struct pts_cell *tracked;
	size_t tracked_count;
	enum pts_figure figure; /* that is tracked */
	unsigned most_rounds;
	unsigned sample_stride;	  /* the rounds from one sample of steady state to the next */
	unsigned most_capacities; /* it ends once it has written this many; 0 for no limit */
	bool is_sequential, has_cycle_per_size, is_one_at_a_time, skips_preconditioning;
};

/* In the order in which they run. */
enum pts_test_id {
	PTS_TEST_IOPS,
	PTS_TEST_THROUGHPUT,
	PTS_TEST_LATENCY,
	PTS_TEST_SATURATION,
	PTS_TESTS
};

extern const struct pts_test pts_tests[PTS_TESTS];

/* One cell in one round. Reads and writes count together. */
struct pts_measurement {
	double of[PTS_FIGURES];
	uint64_t written_bytes;
};

struct pts_cycle {
	const struct pts_test *test;
	uint64_t capacity_bytes;
	VEC(struct pts_cell) cells;
	bool is_preconditioned;
	VEC(struct pts_measurement *) rounds; /* each has one for each cell */
};

typedef VEC(struct pts_cycle) pts_cycle_list;

/* Appends the test's cycles. It leaves out the cells whose blocks are smaller than a sector. */
void pts_add_cycles(struct pool *pool, pts_cycle_list *cycles, const struct pts_test *test,
		    uint64_t capacity_bytes, uint64_t sector_bytes);

/* The part of the capacity that is used, from its start: a whole number of the largest blocks. */
uint64_t pts_active_bytes(const struct pts_class *class, uint64_t capacity_bytes);

/*
 * Where the next round's sequential cells begin, in each of the threads' parts of the range: where
 * the last round's writes ended, or at 0 if too little is left there for a round.
 */
uint64_t pts_sequential_start(const struct pts_cycle *cycle, unsigned threads, uint64_t part_bytes);

struct pts_fit {
	double mean;
	/* Of the mean: max less min, and the change along the least-squares line. */
	double range_percent, slope_percent;
	bool is_steady;
};

struct pts_fit pts_fit_of(const double samples[PTS_WINDOW]);

enum pts_ending {
	PTS_UNFINISHED,
	PTS_STEADY,
	PTS_ROUND_LIMIT,
	PTS_WRITE_LIMIT,
};

enum pts_ending pts_ending(const struct pts_cycle *cycle);
unsigned pts_fewest_rounds(const struct pts_test *test);
uint64_t pts_written_bytes(const struct pts_cycle *cycle);

/* The rounds that give the results: the steady samples, or else the last five rounds. */
struct pts_window {
	size_t first, stride, count; /* rounds count from 0 */
};

struct pts_window pts_window_of(const struct pts_cycle *cycle);
/* Of a cell's tracked figure, over a window that is full. */
struct pts_fit pts_cell_fit(const struct pts_cycle *cycle, size_t cell, struct pts_window window);
/* The window's averages, and its highest maximum. All are 0 before the first round. */
struct pts_measurement pts_cell_result(const struct pts_cycle *cycle, size_t cell);

#endif
