/* The range of an axis, and its round ticks. */
#include "report/html/scale.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MOST_STEPS 6
#define MOST_NAME_BYTES 12
/* No figure of a real run is near these, and between them the arithmetic cannot overflow. */
#define LEAST_VALUE 1e-6
#define MOST_VALUE 1e21
/* Keeps a value that is round but for its last bits on its own tick. */
#define SLACK 1e-9

struct unit {
	const char *name;
	double size;
};

static const struct unit time_units[] = {
	{ "ns", 1 }, { "µs", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }, { NULL, 0 },
};
static const struct unit bandwidth_units[] = {
	{ "B/s", 1 }, { "KiB/s", KIB }, { "MiB/s", MIB }, { "GiB/s", GIB }, { NULL, 0 },
};
static const struct unit prefixes[] = {
	{ "", 1 }, { "k", 1e3 }, { "M", 1e6 }, { "G", 1e9 }, { NULL, 0 },
};

static struct unit largest_unit(const struct unit *unit, double value)
{
	while (unit[1].name && fabs(value) * (1 + SLACK) >= unit[1].size)
		unit++;
	return *unit;
}

static struct unit unit_of_axis(enum measure measure, double value)
{
	if (measure == MEASURE_TIME)
		return largest_unit(time_units, value);
	if (measure == MEASURE_BANDWIDTH)
		return largest_unit(bandwidth_units, value);
	return (struct unit){ NULL, 1 };
}

void extent_add(struct extent *extent, double value)
{
	if (!isfinite(value))
		return;
	value = fmax(-MOST_VALUE, fmin(value, MOST_VALUE));
	extent->min = extent->is_set ? fmin(extent->min, value) : value;
	extent->max = extent->is_set ? fmax(extent->max, value) : value;
	extent->is_set = true;
	if (value > 0 && (extent->least_positive == 0 || value < extent->least_positive))
		extent->least_positive = value;
}

static void add_tick(struct scale *scale, double value, struct label label)
{
	scale->ticks[scale->tick_count++] = (struct tick){ value, label };
}

/* The number is in the unit of the axis, if it has one. */
static struct label label_tick(const struct scale *scale, enum measure measure, double number)
{
	const bool is_percent = measure == MEASURE_PERCENT || measure == MEASURE_CHANGE;
	const bool has_own_unit = measure == MEASURE_TIME && !scale->unit;
	struct unit unit = { is_percent ? "%" : "", 1 };
	struct label label;

	if (has_own_unit)
		unit = largest_unit(time_units, number);
	else if (!is_percent && (!scale->unit || number >= 1e4))
		unit = largest_unit(prefixes, number);
	snprintf(label.text, sizeof(label.text), "%s%g%s%s",
		 measure == MEASURE_CHANGE && number > 0 ? "+" : "", number / unit.size,
		 has_own_unit ? " " : "", unit.name);
	return label;
}

/* The series ..., 0.5, 1, 2, 5, 10, ..., in which 1 is number 0. */
static double round_number(int index)
{
	static const double digits[] = { 1, 2, 5 };
	int place = (index % 3 + 3) % 3;
	int decade = (index - place) / 3;

	return digits[place] * pow(10, decade);
}

static int round_index_above(double value)
{
	int index = 3 * (int)floor(log10(value));

	while (round_number(index) < value * (1 - SLACK))
		index++;
	return index;
}

static int round_index_below(double value)
{
	int index = round_index_above(value);

	return round_number(index) > value * (1 + SLACK) ? index - 1 : index;
}

struct scale linear_scale(struct extent extent, enum measure measure)
{
	double low = fmin(extent.min, 0), high = fmax(extent.max, 0);
	struct unit unit = unit_of_axis(measure, high / 2);
	struct scale scale = { .unit = unit.name };
	double step;
	int first, last;

	if (high - low < LEAST_VALUE)
		high = 1;
	step = round_number(round_index_above((high - low) / unit.size / MOST_STEPS));
	first = (int)floor(low / unit.size / step + SLACK);
	last = (int)ceil(high / unit.size / step - SLACK);
	for (int i = first; i <= last; i++)
		add_tick(&scale, i * step * unit.size, label_tick(&scale, measure, i * step));
	scale.low = first * step * unit.size;
	scale.high = last * step * unit.size;
	return scale;
}

struct scale log_scale(struct extent extent, enum measure measure)
{
	double low = extent.least_positive > 0 ? fmax(extent.least_positive, LEAST_VALUE) : 1;
	double high = fmax(extent.max, low);
	struct unit unit =
		unit_of_axis(measure == MEASURE_TIME ? MEASURE_COUNT : measure, high / 10);
	struct scale scale = { .is_log = true, .unit = unit.name };
	int first = round_index_below(low / unit.size), last = round_index_above(high / unit.size);
	int stride = 1;

	if (first == last) {
		first--;
		last++;
	}
	/* Beyond a few decades, only the powers of ten have ticks. */
	if (last - first > MOST_STEPS + 1)
		stride = 3 * ((last - first) / (3 * (MOST_STEPS + 1)) + 1);
	for (int i = first; i <= last; i++) {
		if (i % stride == 0)
			add_tick(&scale, round_number(i) * unit.size,
				 label_tick(&scale, measure, round_number(i)));
	}
	scale.low = round_number(first) * unit.size;
	scale.high = round_number(last) * unit.size;
	return scale;
}

struct label shortened(const char *text, unsigned most_bytes)
{
	size_t length = strnlen(text, most_bytes);
	struct label label;

	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	snprintf(label.text, sizeof(label.text), "%.*s%s", (int)length, text,
		 text[length] ? "…" : "");
	return label;
}

struct label time_label(double ns)
{
	return label_metric(METRIC_MEAN_LATENCY, ns);
}

struct scale ordinal_scale(const char *const *names, size_t count, unsigned columns)
{
	struct scale scale = { .low = -0.5, .high = fmax((double)count, 1) - 0.5 };
	size_t widest = 1, fitting, stride;

	for (size_t i = 0; i < count; i++)
		widest = max_u64(widest, strnlen(names[i], MOST_NAME_BYTES));
	fitting = min_u64(max_u64(columns / (widest + 1), 1), MOST_TICKS);
	stride = (count + fitting - 1) / fitting;
	for (size_t i = 0; i < count; i += stride)
		add_tick(&scale, (double)i, shortened(names[i], MOST_NAME_BYTES));
	return scale;
}

double nines_of(double percent)
{
	return -log10(1 - percent / 100);
}

struct scale nines_scale(double most_nines)
{
	static const struct label names[] = {
		{ "90" }, { "99" }, { "99.9" }, { "99.99" }, { "99.999" }, { "99.9999" },
	};
	const size_t most = ARRAY_SIZE(names);
	struct scale scale = {
		.low = nines_of(50),
		.high = fmin(fmax(ceil(most_nines - SLACK), 1), (double)most),
	};

	add_tick(&scale, scale.low, (struct label){ "50" });
	for (unsigned i = 1; i <= most && i <= scale.high; i++)
		add_tick(&scale, i, names[i - 1]);
	return scale;
}

double scale_share(const struct scale *scale, double value)
{
	if (!(value > scale->low))
		return 0;
	if (value >= scale->high)
		return 1;
	if (scale->is_log)
		return log(value / scale->low) / log(scale->high / scale->low);
	return (value - scale->low) / (scale->high - scale->low);
}

enum measure measure_of(enum metric_kind kind)
{
	if (kind == METRIC_IOPS)
		return MEASURE_COUNT;
	return kind == METRIC_BANDWIDTH ? MEASURE_BANDWIDTH : MEASURE_TIME;
}
