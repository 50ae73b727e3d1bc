/* What a worker does for its logs: it passes each I/O to the writer, or keeps a window's maxima. */
#ifndef BRIO_RUN_LOG_RING_H
#define BRIO_RUN_LOG_RING_H

#include <stdatomic.h>

#include "ioengine.h"
#include "job/logs.h"

/* The worker wakes the writer, and the writer gives room back, in steps of this many entries. */
#define LOG_RING_STEP 4096

struct logged_io {
	uint64_t start_ns, issue_ns, done_ns;
	uint64_t offset, bytes;
	uint16_t ioprio;
	uint8_t ddir;
};

/* In shared memory, with one producer and one consumer. The counts wrap. */
struct log_ring {
	uint32_t entries; /* a power of two */
	_Atomic uint32_t produced;
	_Atomic uint32_t consumed CACHE_ALIGNED;
	_Atomic uint32_t wakeups; /* the writer sleeps on it */
	_Atomic bool abandoned;	  /* there is no writer, and the job has failed */
	struct logged_io ios[] CACHE_ALIGNED;
};

/* The logs' part of a slot. */
struct log_tap {
	struct log_ring *ring;		   /* NULL unless each I/O is logged */
	_Atomic uint64_t waited_ns;	   /* for room in the ring */
	struct in_flight_table *in_flight; /* NULL without io_timeout */
	/* By kind of latency. The supervisor takes each, and leaves zero. */
	_Atomic uint64_t maxima_ns[DDIR_COUNT][LOG_HIST];
};

/* A multiple of the cache line; 0 for no entries. */
static inline size_t log_ring_bytes(uint64_t entries)
{
	return entries ? round_up(sizeof(struct log_ring) + entries * sizeof(struct logged_io),
				  CACHE_LINE)
		       : 0;
}

/* Waits while the ring is full: no row is dropped. */
void log_tap_io(struct log_tap *tap, const struct io_u *io_u, uint64_t done_ns, uint16_t ioprio);

#endif
