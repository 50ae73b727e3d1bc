/* Compares a cell's random bytes and tags, and takes their crc32c in one pass, on CPUs that gain by
 * it. */
#ifndef BRIO_INTEGRITY_ONE_PASS_H
#define BRIO_INTEGRITY_ONE_PASS_H

#include "integrity/format.h"

/*
 * Whether a cell of whole sectors holds this write's tags, this seed's bytes around them, and the
 * crc32c of its payload after its header. NULL unless the CPU has AVX-512 with VPCLMULQDQ.
 */
extern bool (*one_pass_matches)(const char *cell, size_t bytes, uint64_t seed,
				const struct write_id *id);

#endif
