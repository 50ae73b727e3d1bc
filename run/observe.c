/* Evidence for findings. */
#include "run/observe.h"

void observe_files(const struct plan *plan, struct observation *observation)
{
	(void)plan;
	(void)observation;
}

void observe_start(const struct plan *plan, struct observation *observation)
{
	(void)plan;
	(void)observation;
}

void observe_end(const struct plan *plan, struct observation *observation)
{
	(void)plan;
	observation->complete = true;
}
