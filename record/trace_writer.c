/* Names the recorded files, and writes their events as a trace. */
#include "record/trace_writer.h"

#include <inttypes.h>
#include <string.h>

#include "lib/text.h"
#include "sys/scratch.h"
#include "workload/workload.h"

/* With a suffix, such a name fits a line that fio can read, and any part of it fits a directory. */
#define LONGEST_NAME 230

struct writer {
	FILE *out;
	struct shape *shape;
	uint64_t start_us;
};

/*
 * The path, made relative so that no replay reaches the program's own files by default. What a line
 * could not hold becomes %XX. Of a path that is too long, the end is kept, as a file with no
 * folder.
 */
static char *name_for(const struct files *files, const struct recorded_file *file)
{
	const char *path = file->home->text + (files->under ? strlen(files->under) : 1);
	char name[3 * LONGEST_NAME + 8], *end = name;
	const bool is_cut = strlen(path) > LONGEST_NAME;

	for (path += is_cut ? strlen(path) - LONGEST_NAME : 0; *path;) {
		const size_t length = control_length(path) ? 0 : utf8_length(path);

		if (!length || strchr(" %", *path) || (end == name && *path == '-'))
			end += sprintf(end, "%%%02X", (unsigned char)*path++);
		else
			end = mempcpy(end, path, length), path += length;
	}
	*end = '\0';
	if (is_cut || end - name > LONGEST_NAME || end == name) {
		const char *slash = strrchr(name, '/'), *last = slash ? slash + 1 : name;

		return pool_printf(files->pool, "%%-long/%s",
				   text_head(files->pool, *last ? last : "_", LONGEST_NAME / 2));
	}
	return pool_strdup(files->pool, name);
}

/* Two files may have had one path, and a file's path may at another time have been a folder's. */
static void name_files(struct files *files)
{
	struct pool *pool = files->pool;
	struct table taken = { 0 };
	uint64_t serial = 1;

	vec_for_each(file, &files->all) {
		char *name;

		if (!(*file)->has_io || !file_is_wanted(files, *file))
			continue;
		(*file)->trace_name = name = name_for(files, *file);
		for (char *slash = name; (slash = strchr(slash, '/')); *slash++ = '/') {
			*slash = '\0';
			if (!table_find(&taken, name))
				table_add(&taken, pool, pool_strdup(pool, name));
		}
	}
	vec_for_each(file, &files->all)
		if ((*file)->trace_name && !table_add(&taken, pool, (*file)->trace_name))
			(*file)->trace_name =
				pool_printf(pool, "%s%%-%" PRIu64, (*file)->trace_name, ++serial);
}

static void begin_line(const struct writer *w, const struct recorded_file *file, unsigned action)
{
	fprintf(w->out, "%" PRIu64 " %s %s", w->shape->duration_us, file->trace_name,
		trace_words[action]);
}

static void write_line(const struct writer *w, const struct recorded_file *file, unsigned action)
{
	begin_line(w, file, action);
	fputc('\n', w->out);
}

/* Events come in the order of their ends, and bear the times of their starts. */
static void write_operation(struct writer *w, const struct event *event, uint64_t offset)
{
	struct recorded_file *file = event->file;
	struct shape *shape = w->shape;

	if (!shape->files)
		w->start_us = event->time_us;
	shape->duration_us =
		max_u64(shape->duration_us, sub_saturating(event->time_us, w->start_us));
	if (!file->is_added) {
		write_line(w, file, TRACE_ADD);
		shape->files++;
	}
	if (!file->is_open)
		write_line(w, file, TRACE_OPEN);
	file->is_added = file->is_open = true;
	begin_line(w, file, event->action);
	fprintf(w->out, " %" PRIu64 " %" PRIu32 "\n", offset, event->bytes);
	shape->syncs += event->action == TRACE_SYNC;
	shape->datasyncs += event->action == TRACE_DATASYNC;
	if (event->bytes)
		shape_add_io(shape, event, offset);
}

static void write_event(struct writer *w, const struct event *event)
{
	struct recorded_file *file = event->file;
	const struct old_size *from = event->position.from;
	const uint64_t offset = event->position.bytes + (from ? from->bytes : 0);

	if (event->action == TRACE_CLOSE) {
		if (file->is_open)
			write_line(w, file, TRACE_CLOSE);
		file->is_open = false;
		memset(file->next_offset, 0, sizeof(file->next_offset));
	} else if (file->trace_name) {
		/* A replay takes no offset past that of its largest file. */
		const uint64_t last = MAX_FILE_BYTES - event->bytes;

		w->shape->guessed_offsets +=
			event->is_guess || (from && !from->is_known) || offset > last;
		write_operation(w, event, min_u64(offset, last));
	} else if (!event->bytes) {
		w->shape->other_syncs++;
	} else if (file->is_inside) {
		w->shape->system_ios++;
	} else {
		w->shape->outside_ios++;
	}
}

int trace_write(FILE *out, struct recording *recording, struct shape *shape, struct error *err)
{
	struct writer writer = { out, shape, 0 };
	struct event event;

	if (recording->events_code || fseek(recording->events, 0, SEEK_SET))
		return fail_errno(err, recording->events_code ? recording->events_code : errno,
				  "cannot keep the recording in %s (see TMPDIR)", scratch_folder());
	files_settle(&recording->files);
	name_files(&recording->files);
	fputs(TRACE_HEADER_3 "\n", out);
	while (fread(&event, sizeof(event), 1, recording->events) == 1)
		write_event(&writer, &event);
	return ferror(recording->events) ? fail_errno(err, errno, "cannot read the recording back")
					 : 0;
}
