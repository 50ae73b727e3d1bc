/* Writes a job that has the shape of a recording. */
#include <inttypes.h>

#include "record/shape.h"

/* Of those that are open at once: well within the customary limit of 1024. */
#define MOST_OPEN_FILES 256

struct size_limits {
	uint64_t largest, unit;
};

/* A direction with no I/O takes the other's figures. */
static const struct direction_shape *direction_of(const struct shape *shape, unsigned ddir)
{
	return &shape->of[shape->of[ddir].count ? ddir : !ddir];
}

static struct size_limits print_sizes(FILE *out, const struct shape *shape, unsigned directions)
{
	struct size_limits limits = { .largest = 1 };

	fputs("bssplit=", out);
	for (unsigned d = 0; d < directions; d++) {
		struct typical_size shares[SIZE_CLASSES];
		const size_t count = shape_sizes(direction_of(shape, d), shares);

		for (size_t i = 0; i < count; i++) {
			fprintf(out, "%s%" PRIu64 "/%u",
				i   ? ":"
				: d ? ","
				    : "",
				shares[i].bytes, shares[i].percent);
			limits.largest = max_u64(limits.largest, shares[i].bytes);
			limits.unit = gcd(limits.unit, shares[i].bytes);
		}
	}
	fputc('\n', out);
	return limits;
}

static void print_order(FILE *out, const struct shape *shape, unsigned directions)
{
	const uint64_t reads = shape->of[DDIR_READ].count;
	unsigned random[2];

	for (unsigned d = 0; d < 2; d++)
		random[d] = 100 - share_percent(direction_of(shape, d)->sequential,
						direction_of(shape, d)->count);
	fprintf(out, "rw=%s%s\n", random[0] || random[1] ? "rand" : "",
		directions == 2 ? "rw"
		: reads		? "read"
				: "write");
	if (directions == 2)
		fprintf(out, "rwmixread=%u\n", share_percent(reads, shape_ios(shape)));
	if (random[0] || random[1])
		fprintf(out, "percentage_random=%u,%u\nnorandommap=1\n", random[0], random[1]);
}

/*
 * Files of one size that together hold about as much as the program's. The end of a file cuts I/Os
 * short and upsets the mix, so a job of several sizes gets fewer and larger files.
 */
static void print_files(FILE *out, const struct shape *shape, struct size_limits sizes)
{
	const uint64_t largest = sizes.largest;
	const uint64_t least =
		sizes.unit == largest
			? 1
			: min_u64(64 * largest, max_u64(shape->extent_bytes, 16 * MIB));
	const uint64_t file_bytes =
		round_up(max_u64(shape->extent_bytes / shape->files, least), largest);
	const uint64_t count = max_u64((shape->extent_bytes + file_bytes / 2) / file_bytes, 1);

	fprintf(out, "nrfiles=%" PRIu64 "\nfilesize=%" PRIu64 "\n", count, file_bytes);
	if (count > MOST_OPEN_FILES)
		fprintf(out, "openfiles=%d\n", MOST_OPEN_FILES);
	fprintf(out,
		"# number_ios ends the job; io_size only lets it pass over the files more than once.\n"
		"number_ios=%" PRIu64 "\nio_size=%" PRIu64 "\n",
		shape_ios(shape), shape_ios(shape) * largest);
}

static void print_syncs(FILE *out, const struct shape *shape)
{
	const uint64_t writes = shape->of[DDIR_WRITE].count,
		       syncs = shape->syncs + shape->datasyncs;

	if (writes && syncs == 1)
		fputs("end_fsync=1\n", out);
	else if (writes && syncs)
		fprintf(out, "%s=%" PRIu64 "\n",
			shape->syncs > shape->datasyncs ? "fsync" : "fdatasync",
			max_u64((writes + syncs / 2) / syncs, 1));
}

void job_file_print(FILE *out, const struct shape *shape)
{
	const unsigned directions =
		shape->of[DDIR_READ].count && shape->of[DDIR_WRITE].count ? 2 : 1;
	struct size_limits sizes;

	fputs("# The sizes, mix, order and syncs of a recorded program, at full speed and one I/O at a time.\n"
	      "# It makes files of its own in the working directory, or under --directory.\n"
	      "[recorded]\nioengine=psync\n",
	      out);
	print_order(out, shape, directions);
	sizes = print_sizes(out, shape, directions);
	print_syncs(out, shape);
	if (2 * shape->direct_ios > shape_ios(shape))
		fputs(sizes.unit % SECTOR_BYTES
			      ? "# Most I/Os were direct, but direct=1 cannot take all of these sizes.\n"
			      : "direct=1\n",
		      out);
	print_files(out, shape, sizes);
}
