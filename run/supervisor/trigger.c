/* Tells when the trigger fires, and runs its command. */
#include "run/supervisor/trigger.h"

#include <stdio.h>
#include <unistd.h>

#include "sys/shell.h"

#define FILE_POLL_NS (20 * NS_PER_MS)

uint64_t trigger_tick(struct trigger *trigger, uint64_t start_ns, uint64_t now_ns)
{
	const uint64_t due_ns =
		trigger->timeout_ns && start_ns ? start_ns + trigger->timeout_ns : NEVER;

	if (trigger->has_fired)
		return NEVER;
	trigger->has_fired =
		now_ns >= due_ns || (trigger->file && start_ns && !unlink(trigger->file));
	return trigger->file ? min_u64(due_ns, now_ns + FILE_POLL_NS) : due_ns;
}

int trigger_run_command(const struct trigger *trigger, struct error *err)
{
	if (!trigger->has_fired || !trigger->command)
		return 0;
	fflush(NULL);
	return shell_run(trigger->command, NULL, err) ? fail_within(err, "--trigger: ") : 0;
}
