/* What the files that write the JSON report share. */
#ifndef BRIO_REPORT_JSON_PARTS_H
#define BRIO_REPORT_JSON_PARTS_H

#include "report/runs/comparison.h"
#include "result/json_writer.h"

/* An array of whole reports. */
void put_reports(struct json_writer *json, const char *key, result_list runs);

/* A row of latencies, each with its count. It writes nothing if none was kept. */
void put_histogram(struct json_writer *json, const char *key, const struct latency_result *latency);

/* "entries": what each job holds beyond fio's figures. */
void put_entries(struct json_writer *json, const struct result *result);

/* Each of these two writes nothing for a result of another kind. */
void put_sweep(struct json_writer *json, const struct result *result,
	       const struct comparison *comparison);
void put_repetitions(struct json_writer *json, const struct result *result);

/* The result is the document's own, or NULL. */
void put_comparison(struct json_writer *json, const struct comparison *comparison,
		    const struct result *result);

/* Writes nothing unless the comparison is that of `brio check`. */
void put_check(struct json_writer *json, const struct comparison *comparison);

#endif
