/* Writes out what a job had recorded for write_iolog when it was killed. */
#include "run/supervisor/trace_recovery.h"

#include <fcntl.h>
#include <unistd.h>

#include "sys/append.h"

#define PATIENCE_MS 1000

void traces_prepare_recovery(struct run_state *run)
{
	for (struct job *job = run->jobs; job < run->jobs + run->job_count; job++)
		if (job->plan->recording_path)
			job->slot->trace_buffer =
				pool_shared(&run->shared, sizeof(struct trace_buffer));
}

/* A buffer that was being written is left alone, since the file may have part of it. */
static bool has_remains(const struct job *job)
{
	const struct trace_buffer *buffer = job->slot->trace_buffer;

	return buffer && buffer->used && !buffer->is_being_written;
}

static void write_remains(void *argument)
{
	const struct run_state *run = argument;

	for (const struct job *job = run->jobs; job < run->jobs + run->job_count; job++) {
		const int fd = has_remains(job) ? open(job->plan->recording_path,
						       O_WRONLY | O_APPEND | O_CLOEXEC)
						: -1;

		if (fd >= 0) {
			append_records(fd, job->slot->trace_buffer->lines,
				       job->slot->trace_buffer->used, true);
			close(fd);
		}
	}
}

/* The trace may lie on the storage that stalled, so a process that can be killed writes it. */
void traces_recover(struct run_state *run)
{
	struct task task = { write_remains, run, run->arena,
			     &run->arena->slots[run->job_count + FILE_TASK_SLOT],
			     .may_be_abandoned = true };
	bool is_needed = false;

	for (const struct job *job = run->jobs; job < run->jobs + run->job_count; job++)
		is_needed |= has_remains(job);
	if (is_needed)
		task_start(&task);
	for (unsigned ms = 0; task.alive && ms < PATIENCE_MS; ms++) {
		usleep(1000);
		task_poll(&task, true);
	}
	task_abandon(&task);
}
