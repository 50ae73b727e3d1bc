/* brio itself has no launcher. */
#include "cluster/transport.h"

struct transport *launcher_join(agent_main *serve)
{
	(void)serve;
	return NULL;
}

void launcher_leave(int status)
{
	(void)status;
}
