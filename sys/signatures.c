/* Lists the signatures on a device, through libblkid. */
#include <blkid.h>
#include <errno.h>
#include <stdlib.h>

#include "sys/usage.h"

static const char *value_of(struct pool *pool, blkid_probe probe, const char *name)
{
	const char *value;

	return blkid_probe_lookup_value(probe, name, &value, NULL) ? NULL
								   : pool_strdup(pool, value);
}

int device_signatures(struct pool *pool, const char *path, signature_list *signatures,
		      struct error *err)
{
	blkid_probe probe = blkid_new_probe_from_filename(path);

	if (!probe)
		return fail_errno(err, errno, "cannot look for signatures on %s", path);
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
			*vec_push(pool, signatures) =
				(struct signature){ type, usage ? usage : "other",
						    offset ? strtoull(offset, NULL, 10) : 0,
						    bytes };
	}
	blkid_free_probe(probe);
	return 0;
}
