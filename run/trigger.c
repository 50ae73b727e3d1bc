/* The trigger: at a time, or when a file appears, the jobs stop and save their state. */

#include <unistd.h>

#include "run/supervisor.h"
#include "sys/shell.h"

#define FILE_POLL_NS (20 * NS_PER_MS)

uint64_t trigger_tick(struct supervisor *s, uint64_t now_ns)
{
	const struct trigger *trigger = &s->request->trigger;
	uint64_t due_ns = trigger->timeout_ns && s->io_start_ns
				  ? s->io_start_ns + trigger->timeout_ns
				  : NEVER;

	if (s->triggered)
		return NEVER;
	s->triggered =
		now_ns >= due_ns || (trigger->file && s->io_start_ns && !unlink(trigger->file));
	if (s->triggered)
		supervisor_stop_all(s);
	return trigger->file ? min_u64(due_ns, now_ns + FILE_POLL_NS) : due_ns;
}

int trigger_run_command(const struct supervisor *s, struct error *err)
{
	if (!s->triggered || !s->request->trigger.command)
		return 0;
	fflush(s->request->out);
	return shell_run(s->request->trigger.command, NULL, err) ? fail_within(err, "--trigger: ")
								 : 0;
}
