/* The options that engines own. */
#ifndef BRIO_JOB_PARSE_ENGINE_ROWS_H
#define BRIO_JOB_PARSE_ENGINE_ROWS_H

#include "options.h"

static inline bool is_engine_row(const struct option_row *row)
{
	return row->field >= sizeof(struct options);
}

/* NULL if the engine has no such option. */
const struct engine_option *engine_option_find(const struct ioengine *engine, const char *name);

/* Its field is in the engine's configuration. */
struct option_row engine_row_of(const struct engine_option *option);

#endif
