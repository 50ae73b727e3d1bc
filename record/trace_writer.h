/* Turns the events of a finished recording into a trace of version 3. */
#ifndef BRIO_RECORD_TRACE_WRITER_H
#define BRIO_RECORD_TRACE_WRITER_H

#include "record/shape.h"

/* Fills in the shape, which starts zeroed. The caller checks the stream for errors. */
int trace_write(FILE *out, struct recording *recording, struct shape *shape, struct error *err);

#endif
