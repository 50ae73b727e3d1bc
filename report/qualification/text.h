/* A qualification at the terminal: its plan, and its results. */
#ifndef BRIO_REPORT_QUALIFICATION_TEXT_H
#define BRIO_REPORT_QUALIFICATION_TEXT_H

#include "result/qualification.h"

struct qualification_plan {
	const struct qualification *q;
	uint64_t device_bytes;
	text_list losses; /* "/dev/sdb holds the signature ext4 ..." */
	const char *write_cache_now;
	const char *saved_path;
	bool replaces_file;
};

/* What the rest of the run destroys, and how long it takes. */
void print_qualification_plan(FILE *out, const struct qualification_plan *plan);

void print_qualification(FILE *out, const struct qualification *q);

#endif
