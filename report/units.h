/* Numbers and times as text, changing unit at the same points as fio's reports. */
#ifndef BRIO_REPORT_UNITS_H
#define BRIO_REPORT_UNITS_H

#include "result/result.h"

/* Returned by value, so that several can be arguments of one printf. */
struct label {
	char text[48];
};

/* "9999", "44.5k": the prefix grows until the whole part fits in `figures` digits. */
struct label label_count(uint64_t count, unsigned figures);
/* Likewise "174MiB" if kb_base is 1024, and "182MB" if it is 1000. */
struct label label_bytes(uint64_t bytes, unsigned figures, unsigned kb_base);
/* "4 KiB", "1.82 TiB". */
struct label size_label(uint64_t bytes);

/* An amount is shown twice: in the job's own base, and then in the other. */
struct both_bases {
	struct label own, other;
};

struct both_bases in_both_bases(uint64_t bytes, const struct report_style *style);
/* The same for a bandwidth, without its "/s". unit_base may turn it into bits: "40.0Mibit". */
struct both_bases rate_in_both_bases(uint64_t bytes_per_sec, const struct report_style *style);

/* At most five characters up to 999 s: "850ns", "1.2ms", "38s". */
struct label label_short_latency(uint64_t ns);

/* "01m:05s", with hours and days in front when there are any. */
struct label label_duration(uint64_t seconds);
/* "Fri Dec 25 12:53:00 2026", in local time. */
struct label label_date(uint64_t epoch_ms);

/* The fewest decimals that show this percentile as it is. */
int percentile_decimals(double percent);
/* "99.900000": six decimals, or more if six would name another percentile. */
struct label label_percentile(double percent);

struct time_unit {
	const char *name; /* "nsec", "usec" or "msec" */
	uint64_t ns;
};

/* The unit for a list of latencies, and for a summary, whose deviation must stay visible too. */
struct time_unit time_unit_for_range(uint64_t min_ns, uint64_t max_ns);
struct time_unit time_unit_for_summary(uint64_t min_ns, uint64_t max_ns, double stddev_ns);

#endif
