/* Numbers and times as text, changing unit at the same points as fio's reports. */
#include "report/units.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int count_digits(uint64_t value)
{
	return snprintf(NULL, 0, "%" PRIu64, value);
}

static struct label label_scaled(uint64_t value, unsigned figures, unsigned base, const char *unit)
{
	static const char *const decimal[] = { "", "k", "M", "G", "T", "P", "E" };
	static const char *const binary[] = { "", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei" };
	uint64_t whole = value, remainder = 0;
	unsigned steps = 0;
	struct label label;
	const char *prefix;
	int decimals;

	/* With one or two figures, a further step could round the value to nothing. */
	while (count_digits(whole) > (int)figures && whole >= base / 2) {
		remainder = whole % base;
		whole /= base;
		steps++;
	}
	prefix = base == 1000 ? decimal[steps] : binary[steps];
	/* The decimal point takes the place of one figure. */
	decimals = (int)figures - count_digits(whole) - 1;
	if (steps && decimals > 0)
		snprintf(label.text, sizeof(label.text), "%.*f%s%s", decimals,
			 (double)whole + (double)remainder / base, prefix, unit);
	else
		snprintf(label.text, sizeof(label.text), "%" PRIu64 "%s%s",
			 whole + (remainder >= base / 2), prefix, unit);
	return label;
}

struct label label_count(uint64_t count, unsigned figures)
{
	return label_scaled(count, figures, 1000, "");
}

struct label label_bytes(uint64_t bytes, unsigned figures, unsigned kb_base)
{
	return label_scaled(bytes, figures, kb_base == 1000 ? 1000 : 1024, "B");
}

static struct both_bases label_twice(uint64_t value, const struct report_style *style,
				     const char *unit)
{
	const bool decimal = style->kb_base == 1000;

	return (struct both_bases){
		label_scaled(value, style->significant_figures, decimal ? 1000 : 1024, unit),
		label_scaled(value, style->significant_figures, decimal ? 1024 : 1000, unit),
	};
}

struct both_bases in_both_bases(uint64_t bytes, const struct report_style *style)
{
	return label_twice(bytes, style, "B");
}

struct both_bases rate_in_both_bases(uint64_t bytes_per_sec, const struct report_style *style)
{
	return style->in_bits ? label_twice(mul_div(bytes_per_sec, 8, 1), style, "bit")
			      : in_both_bases(bytes_per_sec, style);
}

struct label label_duration(uint64_t seconds)
{
	uint64_t days = seconds / 86400;
	unsigned hours = (unsigned)(seconds / 3600 % 24);
	struct label label;
	size_t used = 0;

	if (days)
		used += (size_t)snprintf(label.text, sizeof(label.text), "%02" PRIu64 "d:", days);
	if (days || hours)
		used += (size_t)snprintf(label.text + used, sizeof(label.text) - used,
					 "%02uh:", hours);
	snprintf(label.text + used, sizeof(label.text) - used, "%02um:%02us",
		 (unsigned)(seconds / 60 % 60), (unsigned)(seconds % 60));
	return label;
}

struct label label_date(uint64_t epoch_ms)
{
	time_t seconds = (time_t)(epoch_ms / 1000);
	struct label label = { "" };
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(label.text, sizeof(label.text), "%a %b %e %H:%M:%S %Y", &local);
	return label;
}

int percentile_decimals(double percent)
{
	int decimals;

	for (decimals = 0; decimals < DBL_DIG - 2; decimals++) {
		struct label label;

		snprintf(label.text, sizeof(label.text), "%.*f", decimals, percent);
		if (fabs(strtod(label.text, NULL) - percent) <= percent * 2 * DBL_EPSILON)
			break;
	}
	return decimals;
}

struct label label_percentile(double percent)
{
	int decimals = percentile_decimals(percent);
	struct label label;

	snprintf(label.text, sizeof(label.text), "%.*f", decimals > 6 ? decimals : 6, percent);
	return label;
}

struct time_unit time_unit_for_summary(uint64_t min_ns, uint64_t max_ns, double stddev_ns)
{
	static const struct time_unit coarse[] = { { "msec", NS_PER_MS }, { "usec", NS_PER_US } };

	for (size_t i = 0; i < ARRAY_SIZE(coarse); i++) {
		uint64_t ns = coarse[i].ns;

		if (min_ns > 2 * ns && max_ns >= 100 * ns && stddev_ns > (double)ns)
			return coarse[i];
	}
	return (struct time_unit){ "nsec", 1 };
}

struct time_unit time_unit_for_range(uint64_t min_ns, uint64_t max_ns)
{
	return time_unit_for_summary(min_ns, max_ns, INFINITY);
}

struct label label_short_latency(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	struct label label;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	snprintf(label.text, sizeof(label.text), "%.*f%s", unit && value < 9.95, value,
		 units[unit]);
	return label;
}

struct label size_label(uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB" };
	double number = (double)bytes;
	struct label label;
	size_t unit = 0;

	for (; unit + 1 < ARRAY_SIZE(units) && number >= KIB; unit++)
		number /= KIB;
	snprintf(label.text, sizeof(label.text), number < 100 ? "%.3g %s" : "%.0f %s", number,
		 units[unit]);
	return label;
}
