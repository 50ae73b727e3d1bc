/* Gives each of strace's lines to its thread, and each new thread its parent's descriptors. */
#ifndef BRIO_RECORD_PROCESSES_H
#define BRIO_RECORD_PROCESSES_H

#include "record/descriptors.h"

#define THREAD_BUCKETS 1024

struct processes {
	struct recording *recording;
	struct descriptors *inherited; /* for the command, until its first line */
	uint64_t command_pid;	       /* 0 until then */
	bool has_command_ended;
	int command_status; /* as wait() gives it, but with SIGKILL for any signal */
	size_t thread_count;
	struct thread *threads[THREAD_BUCKETS];
};

/* The calls that it must see, in the form of strace's -e trace=. */
const char *processes_traced_calls(struct pool *pool);

void processes_read_line(struct processes *processes, char *text);

/* Ends the threads that are left. */
void processes_end(struct processes *processes);

#endif
