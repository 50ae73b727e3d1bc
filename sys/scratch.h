/* Temporary files, which are removed however the process ends. */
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

/* TMPDIR, or else /var/tmp. */
const char *scratch_folder(void);
/* Returns the descriptor of a new file there that has no name, or -1 with errno. */
int scratch_open_nameless(void);

/* Removes them now. It may be NULL. */
void scratch_remove(const struct scratch *scratch);

#endif
