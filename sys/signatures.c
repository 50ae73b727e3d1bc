/* Lists the signatures on a device or in an image file, through libblkid. */
#include "sys/signatures.h"

#include <blkid.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/text.h"
#include "sys/loops.h"

#define PARTITION_TABLE "partition table"

/* Random data holds a shorter magic number too often for it to prove anything alone. */
#define TELLING_MAGIC_BYTES 4
/* The two-byte magic numbers of these come with checks that random data does not pass. */
#define CHECKED_BY_LIBBLKID "dos vfat sun"
#define CONTEXT_BYTES 128
#define LEAST_CONTEXT_ZEROS 12

static const char *value_of(struct pool *pool, blkid_probe probe, const char *name)
{
	const char *value;

	return blkid_probe_lookup_value(probe, name, &value, NULL) ? NULL
								   : pool_strdup(pool, value);
}

/*
 * A real superblock is full of small numbers, so its zero bytes lie scattered among others. A
 * benchmark's data has next to none or, if it is made to compress, one long run of them.
 */
static bool looks_like_metadata(int fd, uint64_t magic_offset)
{
	char context[CONTEXT_BYTES];
	unsigned zeros = 0, runs = 0;

	if (pread(fd, context, sizeof(context), (off_t)round_down(magic_offset, CONTEXT_BYTES)) !=
	    sizeof(context))
		return true;
	for (size_t i = 0; i < sizeof(context); i++) {
		zeros += !context[i];
		runs += !context[i] && (!i || context[i - 1]);
	}
	return zeros >= LEAST_CONTEXT_ZEROS && runs >= 3;
}

static void search(struct pool *pool, int fd, uint64_t start, uint64_t bytes,
		   signature_list *signatures)
{
	blkid_probe probe = blkid_new_probe();

	if (!probe || blkid_probe_set_device(probe, fd, (blkid_loff_t)start, (blkid_loff_t)bytes)) {
		blkid_free_probe(probe);
		return;
	}
	blkid_probe_enable_superblocks(probe, 1);
	blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_TYPE | BLKID_SUBLKS_USAGE |
							 BLKID_SUBLKS_MAGIC | BLKID_SUBLKS_BADCSUM);
	blkid_probe_enable_partitions(probe, 1);
	blkid_probe_set_partitions_flags(probe, BLKID_PARTS_MAGIC | BLKID_PARTS_FORCE_GPT);
	while (!blkid_do_probe(probe)) {
		const char *table = value_of(pool, probe, "PTTYPE");
		const char *type = table ? table : value_of(pool, probe, "TYPE");
		const char *usage = table ? PARTITION_TABLE : value_of(pool, probe, "USAGE");
		const char *place =
			value_of(pool, probe, table ? "PTMAGIC_OFFSET" : "SBMAGIC_OFFSET");
		const uint64_t offset = start + (place ? strtoull(place, NULL, 10) : 0);
		size_t magic_bytes = TELLING_MAGIC_BYTES;

		blkid_probe_lookup_value(probe, table ? "PTMAGIC" : "SBMAGIC", NULL, &magic_bytes);
		/* An Atari table has no magic number; libblkid reports one of its entries. */
		if (type && !strcmp(type, "atari"))
			magic_bytes = 0;
		if (type &&
		    (magic_bytes >= TELLING_MAGIC_BYTES ||
		     text_has_word(CHECKED_BY_LIBBLKID, type) || looks_like_metadata(fd, offset)))
			*vec_push(pool, signatures) =
				(struct signature){ type, usage ? usage : "other", offset, start,
						    .end = start +
							   (uint64_t)blkid_probe_get_size(probe) };
	}
	blkid_free_probe(probe);
}

/* Returns 0 or an errno. */
static int search_with_partitions(struct pool *pool, const char *path, signature_list *signatures)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	blkid_probe probe;
	blkid_partlist table;

	if (fd < 0)
		return errno;
	probe = blkid_new_probe();
	if (!probe) {
		close(fd);
		return ENOMEM;
	}
	table = blkid_probe_set_device(probe, fd, 0, 0) ? NULL : blkid_probe_get_partitions(probe);
	for (int i = 0; table && i < blkid_partlist_numof_partitions(table); i++) {
		blkid_partition partition = blkid_partlist_get_partition(table, i);

		search(pool, fd, (uint64_t)blkid_partition_get_start(partition) * SECTOR_BYTES,
		       (uint64_t)blkid_partition_get_size(partition) * SECTOR_BYTES, signatures);
	}
	blkid_free_probe(probe);
	search(pool, fd, 0, 0, signatures);
	close(fd);
	return 0;
}

/* A loop device with an offset or a size limit can cover part of a file system, and not show it. */
static void search_behind(struct pool *pool, const struct backing_range *backing,
			  signature_list *signatures)
{
	signature_list found = { 0 };

	search_with_partitions(pool, backing->path, &found);
	vec_for_each(signature, &found) {
		if (signature->start >= backing->end || signature->end <= backing->start ||
		    !strcmp(signature->usage, PARTITION_TABLE))
			continue;
		signature->start -= min_u64(signature->start, backing->start);
		signature->end -= backing->start;
		signature->behind = backing->path;
		*vec_push(pool, signatures) = *signature;
	}
}

int signatures_find(struct pool *pool, const char *path, const struct target *target,
		    signature_list *signatures, struct error *err)
{
	const struct backing_range backing = backing_range_of(pool, path, target);
	const int code = search_with_partitions(pool, path, signatures);

	if (code)
		return fail_errno(err, code, "cannot look for signatures on %s", path);
	if (backing.is_behind_loop && backing.path)
		search_behind(pool, &backing, signatures);
	return 0;
}
