/* The checksums of verify blocks, behind one interface, each in the form that fio stores. */
#ifndef BRIO_CRC_CHECKSUM_H
#define BRIO_CRC_CHECKSUM_H

#include "lib/base.h"

/* The numbers are those of the type field in a block's header. */
enum checksum_type {
	CHECKSUM_META = 1, /* none */
	CHECKSUM_MD5 = 2,
	CHECKSUM_CRC64 = 3,
	CHECKSUM_CRC32 = 4,
	CHECKSUM_CRC32C = 5,
	CHECKSUM_CRC16 = 7,
	CHECKSUM_CRC7 = 8,
	CHECKSUM_SHA256 = 9,
	CHECKSUM_SHA512 = 10,
	CHECKSUM_SHA3_224 = 11,
	CHECKSUM_SHA3_256 = 12,
	CHECKSUM_SHA3_384 = 13,
	CHECKSUM_SHA3_512 = 14,
	CHECKSUM_XXHASH = 15,
	CHECKSUM_SHA1 = 16,
	CHECKSUM_PATTERN_HEADER = 17, /* none */
};

#define LONGEST_CHECKSUM_FIELD 128

struct checksum {
	const char *name;
	enum checksum_type type;
	unsigned field_bytes;  /* its room in a block */
	unsigned digest_bytes; /* the leading part of that room which it fills */

	/* Safe in any thread. NULL if digest_bytes is 0, or if the package is missing. */
	void (*digest)(void *out, const void *data, size_t bytes);

	/* What to install if this build cannot compute it; otherwise NULL. */
	const char *missing_package;
};

/* NULL if the type is unknown. */
const struct checksum *checksum_of_type(unsigned type);

/* Inverts nothing: start from ~0 for the form that blocks hold. */
uint32_t crc32c(uint32_t crc, const void *data, size_t bytes);

#endif
