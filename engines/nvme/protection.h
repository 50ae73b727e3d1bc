/* Metadata, and the protection information in it: a guard, an application tag and a reference tag.
 */
#ifndef BRIO_ENGINES_NVME_PROTECTION_H
#define BRIO_ENGINES_NVME_PROTECTION_H

#include "lib/base.h"

/* Bits of a command's dword 12. */
enum {
	CHECK_REFERENCE_TAG = 1 << 26,
	CHECK_APPLICATION_TAG = 1 << 27,
	CHECK_GUARD = 1 << 28,
	CONTROLLER_PROTECTS = 1 << 29, /* PRACT */
};

struct lba_format {
	uint32_t data_bytes, metadata_bytes;
	unsigned shift;		  /* of data_bytes */
	bool is_interleaved;	  /* each block's metadata follows its data in one buffer */
	unsigned protection_type; /* 1 to 3; 0 for none */
	unsigned tuple_bytes;	  /* 8 with a 16-bit guard, 16 with a 64-bit one; 0 for none */
	unsigned tuple_offset;	  /* in the metadata */
};

struct protection {
	uint32_t checks;
	uint16_t tag, tag_mask; /* the application's */
};

/* The low 32 or 48 bits of the block's address. */
uint64_t reference_tag_of(const struct lba_format *format, uint64_t lba);

/* Puts one block's tuple into its metadata. */
void protection_generate(const struct lba_format *format, const struct protection *protection,
			 uint64_t lba, const char *data, char *metadata);

/* Returns NULL, or words for the first check that fails. */
const char *protection_verify(const struct lba_format *format, const struct protection *protection,
			      uint64_t lba, const char *data, const char *metadata);

#endif
