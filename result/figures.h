/* The figures that every format derives from a result. All of them are finite. */
#ifndef BRIO_RESULT_FIGURES_H
#define BRIO_RESULT_FIGURES_H

#include "result/result.h"

/* 0 for what is negative or not finite. */
double finite_figure(double value);
/* The same without its fraction, and at most UINT64_MAX. */
uint64_t whole_figure(double value);
/* A sum of times, rounded to the nearest. It is at most 2^100, so that such sums can be added. */
uint128 whole_sum(double ns);

/* Rounded to the nearest, but 0 only if no time passed at all. */
uint64_t runtime_ms(uint128 ns);
/* The exact rate without its fraction; 0 if no time passed. */
uint64_t whole_per_second(uint64_t amount, uint64_t ns);

/* A sampled rate in some unit. The extremes are rounded outward, so they enclose the mean. */
struct rate_figures {
	uint64_t min, max;
	double mean, stddev;
};

struct rate_figures rate_in_units(const struct sampled_rate *rate, uint64_t unit);

/* The job's mean sampled bandwidth, as a percentage of its group's bandwidth; at most 100. */
double group_share_percent(const struct result *result, const struct job_result *job,
			   unsigned ddir);

/* Whether unified_rw_reporting shows this direction, which may be DDIR_MIXED. */
bool shows_ddir(const struct report_style *style, unsigned ddir);
const char *result_ddir_name(unsigned ddir);

/* How many priorities to list: none, unless there are several to compare. */
size_t shown_priorities(const struct ddir_result *io);

/* Some CPU time of the job, as a percentage of the time that it was measured. */
double cpu_percent(const struct job_result *job, uint128 cpu_ns);

/* The job asked for percentiles of this latency, and there are samples to take them from. */
bool has_percentiles(const struct latency_result *latency);
/* 0 unless has_percentiles, and for one that a saved result with no histogram does not state. */
uint64_t percentile_ns(const struct latency_result *latency, double percent);

extern const char *const depth_band_names[DEPTH_BANDS];
extern const char *const batch_band_names[BATCH_BANDS];

/* One band's percentage of them all. A band that is not empty shows at least 0.1. */
double band_percent(const uint64_t *counts, size_t bands, size_t band);

/* Latency bands are counted through three scales. Each band is named for its upper limit. */
enum {
	FIRST_NS_BAND = 0,
	FIRST_US_BAND = 10,
	FIRST_MS_BAND = 20,
	LATENCY_BANDS = 32,
};

struct latency_bands {
	uint64_t counts[LATENCY_BANDS];
	uint64_t total;
};

/* The completion latencies of all directions together. */
struct latency_bands latency_bands_of(const struct job_result *job);
/* "2" to "1000" in each scale; the last two are "2000" and ">=2000". */
const char *latency_band_name(unsigned band);
/* The percentage in bands first to last, inclusive; at least 0.01 unless they are empty. */
double latency_bands_percent(const struct latency_bands *bands, unsigned first, unsigned last);

#endif
