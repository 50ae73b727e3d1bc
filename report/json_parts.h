/* What the files that write the JSON report share. */
#ifndef BRIO_REPORT_JSON_PARTS_H
#define BRIO_REPORT_JSON_PARTS_H

#include "report/json_writer.h"
#include "report/runs/comparison.h"

/* Rises when a key under "brio" changes its meaning or goes away. */
#define JSON_FORMAT_VERSION 1

/* An array of whole reports. */
void put_reports(struct json_writer *json, const char *key, result_list runs);

/* "entries": what each job holds beyond fio's figures. */
void put_entries(struct json_writer *json, const struct result *result);

/* Each of these two writes nothing for a result of another kind. */
void put_sweep(struct json_writer *json, const struct result *result);
void put_repetitions(struct json_writer *json, const struct result *result);

/* The result is the document's own, or NULL. */
void put_comparison(struct json_writer *json, const struct comparison *comparison,
		    const struct result *result);

#endif
