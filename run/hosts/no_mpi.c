/* brio itself has no launcher. */
#include "run/hosts/transport.h"

struct transport *launcher_join(void)
{
	return NULL;
}

void launcher_leave(int status)
{
	(void)status;
}
