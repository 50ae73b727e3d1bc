/* Lists the signatures on a device and in its partitions, through libblkid. */
#include <blkid.h>
#include <errno.h>
#include <stdlib.h>

#include "sys/disks.h"
#include "sys/usage.h"

static const char *value_of(struct pool *pool, blkid_probe probe, const char *name)
{
	const char *value;

	return blkid_probe_lookup_value(probe, name, &value, NULL) ? NULL
								   : pool_strdup(pool, value);
}

/* A length of 0 is the whole device. */
static void search(struct pool *pool, int fd, blkid_loff_t start, blkid_loff_t length,
		   signature_list *signatures)
{
	blkid_probe probe = blkid_new_probe();

	if (!probe || blkid_probe_set_device(probe, fd, start, length)) {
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
		const char *usage = table ? "partition table" : value_of(pool, probe, "USAGE");
		const char *offset =
			value_of(pool, probe, table ? "PTMAGIC_OFFSET" : "SBMAGIC_OFFSET");
		size_t bytes = 1;

		blkid_probe_lookup_value(probe, table ? "PTMAGIC" : "SBMAGIC", NULL, &bytes);
		if (type)
			*vec_push(pool, signatures) = (struct signature){
				type, usage ? usage : "other",
				(uint64_t)start + (offset ? strtoull(offset, NULL, 10) : 0), bytes
			};
	}
	blkid_free_probe(probe);
}

int device_signatures(struct pool *pool, const char *path, signature_list *signatures,
		      struct error *err)
{
	blkid_probe probe = blkid_new_probe_from_filename(path);
	blkid_partlist table;

	if (!probe)
		return fail_errno(err, errno, "cannot look for signatures on %s", path);
	search(pool, blkid_probe_get_fd(probe), 0, 0, signatures);
	table = blkid_probe_get_partitions(probe);
	for (int i = 0; table && i < blkid_partlist_numof_partitions(table); i++) {
		blkid_partition partition = blkid_partlist_get_partition(table, i);

		search(pool, blkid_probe_get_fd(probe),
		       blkid_partition_get_start(partition) * SECTOR_BYTES,
		       blkid_partition_get_size(partition) * SECTOR_BYTES, signatures);
	}
	blkid_free_probe(probe);
	return 0;
}
