/* What computes the checksums. Only crc/ and its tests include this. */
#ifndef BRIO_CRC_BACKENDS_H
#define BRIO_CRC_BACKENDS_H

#include "lib/base.h"

/* table.c: runs anywhere, and inverts nothing. One that is not reflected starts from 0, or goes on
 * from a result whose bytes are swapped. */
extern const struct crc_model crc7_model, crc16_model, crc32_model, crc64_model, t10dif_model,
	nvme_crc64_model;
uint64_t table_crc(const struct crc_model *model, uint64_t crc, const void *start, size_t bytes);
uint32_t table_crc32c(uint32_t crc, const void *data, size_t bytes);

/* crc32c.c: the path that uses this CPU's CRC instructions, or NULL if it has none. */
typedef uint32_t crc32c_function(uint32_t crc, const void *data, size_t bytes);
crc32c_function *hardware_crc32c(void);

/* isal.c, if HAVE_ISAL: the same values as the tables give. */
uint32_t isal_crc32(const void *data, size_t bytes);
uint16_t isal_t10dif(uint16_t crc, const void *data, size_t bytes);
uint64_t isal_crc64(const void *data, size_t bytes);
uint32_t isal_crc32c(uint32_t crc, const void *data, size_t bytes);

/* openssl.c, if HAVE_LIBCRYPTO. */
void digest_md5(void *out, const void *data, size_t bytes);
void digest_sha1(void *out, const void *data, size_t bytes);
void digest_sha256(void *out, const void *data, size_t bytes);
void digest_sha512(void *out, const void *data, size_t bytes);
void digest_sha3_224(void *out, const void *data, size_t bytes);
void digest_sha3_256(void *out, const void *data, size_t bytes);
void digest_sha3_384(void *out, const void *data, size_t bytes);
void digest_sha3_512(void *out, const void *data, size_t bytes);

/* xxhash.c, if HAVE_XXHASH. */
void digest_xxhash(void *out, const void *data, size_t bytes);

#endif
