/*
 * What is known of a program's I/O. Its events wait in a nameless file until it has ended: only
 * then is it known which files are libraries, and where the appends to old files went.
 */
#ifndef BRIO_RECORD_RECORDING_H
#define BRIO_RECORD_RECORDING_H

#include <errno.h>
#include <stdio.h>

#include "record/files.h"
#include "workload/trace.h"

struct event {
	uint64_t time_us;
	struct recorded_file *file;
	struct position position;
	uint32_t bytes;
	uint8_t action; /* an enum trace_action: an operation, or TRACE_CLOSE */
	bool appends, is_direct;
	bool is_guess; /* the descriptor came from elsewhere, at a position that nobody has told */
};

struct recording {
	struct files files;
	FILE *events;
	int events_code;  /* the errno of the first write of one that failed */
	uint64_t time_us; /* of the latest call */
	uint64_t writes_in_flight;
	bool has_started; /* the command has been executed */

	/* What the trace cannot hold. */
	bool uses_io_uring, uses_aio;
	uint64_t other_syncs, unread_lines;
};

static inline void recording_add(struct recording *recording, struct event event)
{
	event.time_us = recording->time_us;
	if (fwrite(&event, sizeof(event), 1, recording->events) != 1 && !recording->events_code)
		recording->events_code = errno;
}

/* For memory that is freed while the program runs. Running out of it is fatal. */
static inline void *allocated(void *memory)
{
	if (!memory)
		fatal(ENOMEM, "out of memory");
	return memory;
}

#endif
