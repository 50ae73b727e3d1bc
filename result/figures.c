/* The figures that every format derives from a result. */
#include "result/figures.h"

#include <math.h>

const char *const depth_band_names[DEPTH_BANDS] = { "1", "2", "4", "8", "16", "32", ">=64" };
const char *const batch_band_names[BATCH_BANDS] = { "0", "4", "8", "16", "32", "64", ">=64" };

/* The bands of one scale. Only milliseconds have the last two. */
static const struct {
	const char *name;
	uint64_t limit;
} scale_bands[LATENCY_BANDS - FIRST_MS_BAND] = {
	{ "2", 2 },	{ "4", 4 },	  { "10", 10 },	    { "20", 20 },
	{ "50", 50 },	{ "100", 100 },	  { "250", 250 },   { "500", 500 },
	{ "750", 750 }, { "1000", 1000 }, { "2000", 2000 }, { ">=2000", 0 },
};

double finite_figure(double value)
{
	return isfinite(value) && value > 0 ? value : 0;
}

uint64_t whole_figure(double value)
{
	value = finite_figure(value);
	return value < 0x1p64 ? (uint64_t)value : UINT64_MAX;
}

uint128 whole_sum(double ns)
{
	return (uint128)fmin(round(finite_figure(ns)), 0x1p100);
}

uint64_t runtime_ms(uint128 ns)
{
	const uint128 ms = (ns + NS_PER_MS / 2) / NS_PER_MS;

	return ms >> 64 ? UINT64_MAX : max_u64(ns != 0, (uint64_t)ms);
}

uint64_t whole_per_second(uint64_t amount, uint64_t ns)
{
	return ns ? mul_div(amount, NS_PER_SEC, ns) : 0;
}

struct rate_figures rate_in_units(const struct sampled_rate *rate, uint64_t unit)
{
	return (struct rate_figures){
		.min = whole_figure(rate->min / (double)unit),
		.max = whole_figure(ceil(rate->max / (double)unit)),
		.mean = finite_figure(rate->mean / (double)unit),
		.stddev = finite_figure(rate->stddev / (double)unit),
	};
}

static double percent_of(double part, double all)
{
	return all > 0 ? finite_figure(100 * part / all) : 0;
}

double group_share_percent(const struct result *result, const struct job_result *job, unsigned ddir)
{
	const struct group_ddir *group = &result->groups[job->group].ddir[ddir];
	const struct ddir_result *io = &job->ddir[ddir];

	/* The sum of all hosts spans the groups, and so is its own whole. */
	return fmin(100, percent_of(io->sampled_bytes.mean,
				    job == result->all_clients
					    ? per_second(io->bytes, io->runtime_ns)
					    : per_second(group->bytes, group->runtime_ns)));
}

bool shows_ddir(const struct report_style *style, unsigned ddir)
{
	return style->directions != (ddir == DDIR_MIXED ? DIRECTIONS_APART : DIRECTIONS_MIXED);
}

const char *result_ddir_name(unsigned ddir)
{
	return ddir == DDIR_MIXED ? "mixed" : ddir_name(ddir);
}

size_t shown_priorities(const struct ddir_result *io)
{
	return io->priorities.count > 1 ? io->priorities.count : 0;
}

double cpu_percent(const struct job_result *job, uint128 cpu_ns)
{
	return percent_of((double)cpu_ns, (double)job->busy_ns);
}

bool has_percentiles(const struct latency_result *latency)
{
	return latency->show_percentiles && latency->sums.count &&
	       (latency->histogram || latency->stated.count);
}

uint64_t percentile_ns(const struct latency_result *latency, double percent)
{
	if (!has_percentiles(latency))
		return 0;
	if (latency->histogram)
		return latency_percentile_ns(&latency->sums, latency->histogram, percent);
	vec_for_each(stated, &latency->stated)
		if (fabs(stated->percent - percent) < 1e-9)
			return stated->ns;
	return percent >= 100 ? latency->sums.max_ns : 0;
}

static double visible_percent(uint64_t part, uint64_t all, double least)
{
	return part ? fmax(least, percent_of((double)part, (double)all)) : 0;
}

double band_percent(const uint64_t *counts, size_t bands, size_t band)
{
	uint64_t total = 0;

	for (size_t i = 0; i < bands; i++)
		total += counts[i];
	return visible_percent(counts[band], total, 0.1);
}

static unsigned place_in_scale(unsigned band)
{
	return band >= FIRST_MS_BAND ? band - FIRST_MS_BAND : band % FIRST_US_BAND;
}

const char *latency_band_name(unsigned band)
{
	return scale_bands[place_in_scale(band)].name;
}

static uint64_t band_limit_ns(unsigned band)
{
	uint64_t unit_ns = band >= FIRST_MS_BAND   ? NS_PER_MS
			   : band >= FIRST_US_BAND ? NS_PER_US
						   : 1;

	return band == LATENCY_BANDS - 1 ? NEVER
					 : scale_bands[place_in_scale(band)].limit * unit_ns;
}

/* The exact extremes keep a bucket that straddles a limit from filling a band beyond them. */
static uint64_t count_below(const struct latency_result *latency, uint64_t limit_ns)
{
	if (limit_ns <= latency_min_ns(&latency->sums))
		return 0;
	if (limit_ns > latency->sums.max_ns)
		return latency->sums.count;
	return min_u64(whole_figure(round(histogram_count_below(latency->histogram, limit_ns))),
		       latency->sums.count);
}

struct latency_bands latency_bands_of(const struct job_result *job)
{
	struct latency_bands bands = { 0 };

	/* A saved result may hold only the sum of the directions. */
	for (unsigned ddir = 0; ddir < (bands.total ? DDIR_COUNT : RESULT_DDIRS); ddir++) {
		const struct latency_result *clat = &job->ddir[ddir].clat;
		uint64_t counted = 0;

		if (!clat->histogram)
			continue;
		for (unsigned band = 0; band < LATENCY_BANDS; band++) {
			uint64_t below = count_below(clat, band_limit_ns(band));

			bands.counts[band] += below - counted;
			counted = below;
		}
		bands.total += counted;
	}
	return bands;
}

double latency_bands_percent(const struct latency_bands *bands, unsigned first, unsigned last)
{
	uint64_t count = 0;

	for (unsigned band = first; band <= last; band++)
		count += bands->counts[band];
	return visible_percent(count, bands->total, 0.01);
}
