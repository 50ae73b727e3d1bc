/* Says what a recording holds, and what it lacks. */
#include <inttypes.h>

#include "lib/text.h"
#include "record/shape.h"
#include "report/units.h"

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void print_direction(FILE *out, const struct shape *shape, unsigned ddir)
{
	const struct direction_shape *direction = &shape->of[ddir];
	struct typical_size shares[SIZE_CLASSES];
	const size_t count = shape_sizes(direction, shares);

	if (!count)
		return;
	fprintf(out, "  %-6s %" PRIu64 " I/O%s (%u%%), %s, %u%% sequential\n         sizes:",
		ddir_name(ddir), direction->count, plural(direction->count),
		share_percent(direction->count, shape_ios(shape)),
		label_bytes(direction->bytes, 4, 1024).text,
		share_percent(direction->sequential, direction->count));
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%s %s %u%%", i ? "," : "", label_bytes(shares[i].bytes, 4, 1024).text,
			shares[i].percent);
	fputc('\n', out);
}

static void print_mapped(FILE *out, const struct files *files)
{
	const char *example = NULL;
	uint64_t count = 0;

	vec_for_each(file, &files->all)
		if ((*file)->is_mapped && file_is_wanted(files, *file) && !count++)
			example = (*file)->home->text;
	if (count)
		print_text_line(out, "Not seen: I/O through mmap, on %" PRIu64 " file%s%s %s",
				count, plural(count), count == 1 ? ":" : " such as", example);
}

static void print_gap(FILE *out, const char *kind, uint64_t count, const char *noun,
		      const char *rest)
{
	if (count)
		fprintf(out, "%s: %" PRIu64 " %s%s %s\n", kind, count, noun, plural(count), rest);
}

void summary_print(FILE *out, const struct shape *shape, const struct recording *recording,
		   const char *trace_path)
{
	if (shape_ios(shape)) {
		print_text_line(out, "Recorded %" PRIu64 " file%s over %.3f s in %s", shape->files,
				plural(shape->files), (double)shape->duration_us / 1e6, trace_path);
		print_direction(out, shape, DDIR_READ);
		print_direction(out, shape, DDIR_WRITE);
		fprintf(out, "  syncs  %" PRIu64 " fsync, %" PRIu64 " fdatasync\n", shape->syncs,
			shape->datasyncs);
	}
	if (shape->direct_ios)
		fprintf(out,
			"  direct %u%% of the I/Os; a replay needs direct=1 to bypass the page cache\n",
			share_percent(shape->direct_ios, shape_ios(shape)));
	print_gap(out, "Left out", shape->system_ios, "read", "of libraries and system files");
	print_gap(out, "Left out", shape->outside_ios, "I/O", "outside --under");
	print_gap(out, "Left out", shape->other_syncs + recording->other_syncs, "sync",
		  "of directories, ranges, file systems or files that the trace lacks");
	print_gap(out, "Left out", recording->unread_lines, "line",
		  "from strace that brio could not read");
	print_gap(out, "Guessed", shape->guessed_offsets, "offset",
		  "in files whose size or position the program never showed");
	print_mapped(out, &recording->files);
	if (recording->uses_io_uring)
		fputs("Not seen: I/O through io_uring, which the command set up\n", out);
	if (recording->uses_aio)
		fputs("Not seen: I/O through Linux AIO (libaio), which the command set up\n", out);
}
