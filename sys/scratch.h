/* Removes temporary files, however the process ends. */
#ifndef BRIO_SYS_SCRATCH_H
#define BRIO_SYS_SCRATCH_H

#include "lib/error.h"
#include "lib/text.h"

struct scratch {
	text_list files;
	/* "DIR/NAME": all in DIR whose name begins so, with all that it holds; or NULL. */
	const char *prefix;
};

/* Starts a process that removes them once the caller and its jobs have ended, even by SIGKILL. */
int scratch_remove_at_exit(const struct scratch *scratch, struct error *err);

/* Removes them now. It may be NULL. */
void scratch_remove(const struct scratch *scratch);

#endif
