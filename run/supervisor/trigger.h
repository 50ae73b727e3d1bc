/* The trigger: at a time, or when a file appears, the jobs stop and save their state. */
#ifndef BRIO_RUN_SUPERVISOR_TRIGGER_H
#define BRIO_RUN_SUPERVISOR_TRIGGER_H

#include "lib/error.h"

struct trigger {
	const char *file;    /* NULL for none */
	uint64_t timeout_ns; /* 0 for none */
	const char *command;
	bool has_fired;
};

/* start_ns is 0 until I/O has begun. Returns when it is next needed. */
uint64_t trigger_tick(struct trigger *trigger, uint64_t start_ns, uint64_t now_ns);
/* Does nothing unless it has fired. */
int trigger_run_command(const struct trigger *trigger, struct error *err);

#endif
