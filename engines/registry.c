/* The list of engines. */
#include "engines/registry.h"

#include <ctype.h>
#include <string.h>

#include "engines/whole_file.h"

extern const struct ioengine sync_engine, pvsync_engine, pvsync2_engine, vsync_engine,
	libaio_engine, io_uring_engine, io_uring_cmd_engine, raw_engine, null_engine,
	posixaio_engine, mmap_engine, splice_engine, falloc_engine, ftruncate_engine, cpuio_engine,
	filecreate_engine, filestat_engine, filedelete_engine, dircreate_engine, dirstat_engine,
	dirdelete_engine, nbd_stand_in, rbd_stand_in, rados_stand_in, http_stand_in;

const struct ioengine *ioengines[MOST_ENGINES + 1] = {
	&psync_engine,	    &sync_engine,	  &pvsync_engine,
	&pvsync2_engine,    &vsync_engine,	  &libaio_engine,
	&io_uring_engine,   &io_uring_cmd_engine, &posixaio_engine,
	&mmap_engine,	    &splice_engine,	  &raw_engine,
	&null_engine,	    &falloc_engine,	  &ftruncate_engine,
	&cpuio_engine,	    &filecreate_engine,	  &filestat_engine,
	&filedelete_engine, &dircreate_engine,	  &dirstat_engine,
	&dirdelete_engine,  &nbd_stand_in,	  &rbd_stand_in,
	&rados_stand_in,    &http_stand_in,	  NULL,
};

const struct ioengine *const stream_engine = &sync_engine;

void ioengine_register(const struct ioengine *engine)
{
	size_t count = 0;

	while (count < MOST_ENGINES - 1 && ioengines[count])
		count++;
	ioengines[count] = engine;
}

const struct ioengine *ioengine_find(const char *name)
{
	char lower[64] = "";

	for (size_t i = 0; name[i] && i < sizeof(lower) - 1; i++)
		lower[i] = (char)tolower((unsigned char)name[i]);
	for (const struct ioengine *const *engine = ioengines; *engine; engine++)
		if (!strcmp((*engine)->name, lower) || ((*engine)->aliases && !strchr(lower, ' ') &&
							text_has_word((*engine)->aliases, lower)))
			return *engine;
	return NULL;
}

const struct ioengine *ioengine_for_file_ops(const struct ioengine *engine, unsigned file_ops)
{
	const struct ioengine *own = engine->file_ops ? engine : engine->for_file_ops;

	if (own)
		return file_ops & ~own->file_ops ? own->in_threads : own;
	return engine_opens_local_files(engine) &&
			       !(engine->flags & (ENGINE_MAPS | ENGINE_RAW | ENGINE_NO_DATA))
		       ? &whole_file_engine
		       : NULL;
}
