/*
 * io_timeout. A job that is stuck in a system call cannot report, so it enters each operation in a
 * table before it starts it, and the supervisor's watchdog reads that table.
 */
#ifndef BRIO_RUN_IN_FLIGHT_H
#define BRIO_RUN_IN_FLIGHT_H

#include "ioengine.h"
#include "lib/clock.h"

struct in_flight_entry {
	_Atomic uint64_t since_ns; /* 0 while it is free */
	struct op op;
	const char *call; /* a literal, if this is not one of the job's operations */
};

/* In memory that the job's process shares. */
struct in_flight_table {
	struct in_flight_entry call;
	struct in_flight_entry
		output; /* a wait for a log or a trace, during which nothing is reaped */
	unsigned count;
	struct in_flight_entry ios[]; /* by io_u.index */
};

/* An overdue call is checked a second time before it counts as stalled. */
struct overdue_call {
	uint64_t since_ns, second_look_ns;
};

/* Each does nothing without an in-flight table. */
static inline void in_flight_add_io(struct in_flight_table *in_flight, const struct io_u *io_u,
				    uint64_t now_ns)
{
	if (!in_flight)
		return;
	in_flight->ios[io_u->index].op = io_u->op;
	atomic_store_explicit(&in_flight->ios[io_u->index].since_ns, now_ns, memory_order_release);
}

static inline void in_flight_remove_io(struct in_flight_table *in_flight, const struct io_u *io_u)
{
	if (in_flight)
		atomic_store_explicit(&in_flight->ios[io_u->index].since_ns, 0,
				      memory_order_release);
}

static inline void in_flight_add_call(struct in_flight_table *in_flight, const char *call,
				      uint32_t file)
{
	if (!in_flight)
		return;
	in_flight->call.call = call;
	in_flight->call.op = (struct op){ .file = file };
	in_flight->call.since_ns = monotonic_ns();
}

/* For an operation on a tree that is made outside the loop. It is removed as a call is. */
static inline void in_flight_add_op(struct in_flight_table *in_flight, const struct op *op)
{
	if (!in_flight)
		return;
	in_flight->call.call = NULL;
	in_flight->call.op = *op;
	in_flight->call.since_ns = monotonic_ns();
}

static inline void in_flight_remove_call(struct in_flight_table *in_flight)
{
	if (in_flight)
		in_flight->call.since_ns = 0;
}

static inline void in_flight_add_output(struct in_flight_table *in_flight, const char *what)
{
	if (!in_flight)
		return;
	in_flight->output.call = what;
	in_flight->output.since_ns = monotonic_ns();
}

static inline void in_flight_remove_output(struct in_flight_table *in_flight)
{
	if (in_flight)
		in_flight->output.since_ns = 0;
}

#endif
