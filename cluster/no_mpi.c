/* brio itself has no launcher. */
#include "cluster/transport.h"

struct transport *launcher_join(void)
{
	return NULL;
}

void launcher_leave(int status)
{
	(void)status;
}
