/* What a block device or an image file holds: file systems, partition tables and the like. */
#ifndef BRIO_SYS_SIGNATURES_H
#define BRIO_SYS_SIGNATURES_H

#include "sys/target.h"

struct signature {
	const char *type, *usage;
	uint64_t offset;     /* of its magic bytes, in the file or device that was searched */
	uint64_t start, end; /* the bytes of the target that belong to it */
	const char *behind;  /* NULL, or what backs a loop device, if it was found only there */
};

typedef VEC(struct signature) signature_list;

/*
 * Each signature claims the whole of the partition, device or file that it is in. Those in
 * partitions come first. Only in a build with libblkid.
 */
int signatures_find(struct pool *pool, const char *path, const struct target *target,
		    signature_list *signatures, struct error *err);

#endif
