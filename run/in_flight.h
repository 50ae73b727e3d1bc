/*
 * io_timeout. A job that is stuck in a system call can say nothing, so it posts each operation on
 * a board before it starts it, and the supervisor reads the board.
 */
#ifndef BRIO_RUN_IN_FLIGHT_H
#define BRIO_RUN_IN_FLIGHT_H

#include "ioengine.h"
#include "lib/clock.h"

struct posting {
	_Atomic uint64_t since_ns; /* 0 while it is free */
	struct op op;
	const char *call; /* a literal, if this is not one of the job's operations */
};

/* In memory that the job's process shares. */
struct board {
	struct posting call;
	struct posting output; /* a wait for a log or a trace, during which nothing is reaped */
	unsigned count;
	struct posting ios[]; /* by io_u.index */
};

/* The supervisor's memory of a call that was overdue. */
struct suspicion {
	uint64_t since_ns, second_look_ns;
};

/* "since_ns" is 0 if no call is outstanding. Unless it has stalled, says when to ask again. */
bool is_stalled(struct suspicion *suspicion, uint64_t since_ns, uint64_t timeout_ns,
		uint64_t now_ns, uint64_t *next_ns);

/* Each does nothing without a board. */
static inline void board_post_io(struct board *board, const struct io_u *io_u)
{
	if (!board)
		return;
	board->ios[io_u->index].op = io_u->op;
	board->ios[io_u->index].since_ns = monotonic_ns();
}

static inline void board_clear_io(struct board *board, const struct io_u *io_u)
{
	if (board)
		board->ios[io_u->index].since_ns = 0;
}

static inline void board_post_call(struct board *board, const char *call, uint32_t file)
{
	if (!board)
		return;
	board->call.call = call;
	board->call.op.file = file;
	board->call.since_ns = monotonic_ns();
}

static inline void board_clear_call(struct board *board)
{
	if (board)
		board->call.since_ns = 0;
}

static inline void board_post_output(struct board *board, const char *what)
{
	if (!board)
		return;
	board->output.call = what;
	board->output.since_ns = monotonic_ns();
}

static inline void board_clear_output(struct board *board)
{
	if (board)
		board->output.since_ns = 0;
}

#endif
