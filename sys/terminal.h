/* The size of a terminal. */
#ifndef BRIO_SYS_TERMINAL_H
#define BRIO_SYS_TERMINAL_H

#include <sys/ioctl.h>

/* All zeros if this is no terminal, or one of unknown size. */
static inline struct winsize terminal_size(int fd)
{
	struct winsize size = { 0 };

	ioctl(fd, TIOCGWINSZ, &size);
	return size;
}

#endif
