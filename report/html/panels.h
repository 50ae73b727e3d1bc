/*
 * Arranges a sweep for its charts. One swept option runs along each strand, and the others tell
 * the strands apart. Strands that are too many for one chart are shared out among panels.
 */
#ifndef BRIO_REPORT_HTML_PANELS_H
#define BRIO_REPORT_HTML_PANELS_H

#include "report/html/subjects.h"
#include "report/runs/knee.h"

struct strand {
	const char *name;
	subject_list subjects;	  /* by the value on the axis */
	const struct curve *knee; /* NULL unless the axis is the depth */
};

struct panel {
	const char *name; /* what its strands share; "" for nothing */
	VEC(struct strand) strands;
};

struct sweep_layout {
	struct pool *pool;
	const struct summary *summary;
	size_t axis; /* an index into summary.swept */
	const char *axis_name;
	bool is_numeric;
	VEC(const char *) values; /* of the axis */
	VEC(struct panel) panels;
};

/* The summary has a swept option and a subject. */
struct sweep_layout lay_out_sweep(struct pool *pool, const struct summary *summary);

const char *value_on_axis(const struct sweep_layout *sweep, const struct subject *subject);
/* An index into the values. */
size_t place_on_axis(const struct sweep_layout *sweep, const struct subject *subject);

#endif
