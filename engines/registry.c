/* The list of engines. */
#include <string.h>

#include "ioengine.h"

extern const struct ioengine sync_engine, psync_engine, pvsync_engine, pvsync2_engine, vsync_engine,
	libaio_engine, io_uring_engine, raw_engine, null_engine, posixaio_engine, mmap_engine,
	splice_engine, falloc_engine, ftruncate_engine, cpuio_engine, filecreate_engine,
	filestat_engine, filedelete_engine, dircreate_engine, dirstat_engine, dirdelete_engine;

const struct ioengine *const ioengines[] = {
	&psync_engine,	   &sync_engine,
	&pvsync_engine,	   &pvsync2_engine,
	&vsync_engine,	   &libaio_engine,
	&io_uring_engine,  &posixaio_engine,
	&mmap_engine,	   &splice_engine,
	&raw_engine,	   &null_engine,
	&falloc_engine,	   &ftruncate_engine,
	&cpuio_engine,	   &filecreate_engine,
	&filestat_engine,  &filedelete_engine,
	&dircreate_engine, &dirstat_engine,
	&dirdelete_engine, NULL,
};

const struct ioengine *ioengine_find(const char *name)
{
	if (!strcasecmp(name, "aio") || !strcasecmp(name, "linuxaio"))
		return &libaio_engine;
	for (const struct ioengine *const *engine = ioengines; *engine; engine++)
		if (!strcasecmp((*engine)->name, name))
			return *engine;
	return NULL;
}
