/* The parts of fio's reports that appear only on request. Each prints nothing for NULL. */
#ifndef BRIO_REPORT_SECTIONS_H
#define BRIO_REPORT_SECTIONS_H

#include "result/json_writer.h"
#include "result/result.h"

void print_steady_state(FILE *out, const struct steady_result *steady,
			const struct report_style *style);
void put_steady_state(struct json_writer *json, const struct steady_result *steady);

void put_idleness(struct json_writer *json, const struct idleness_result *idleness);

#endif
