/* The list of checksums, and which back end computes each in this build. */
#include "crc/checksum.h"

#include <endian.h>
#include <string.h>

#include "crc/backends.h"

#if HAVE_ISAL
#define best_crc32 isal_crc32
#define best_crc64 isal_crc64
#else
#define best_crc32(data, bytes) table_crc(&crc32_model, 0, data, bytes)
#define best_crc64(data, bytes) table_crc(&crc64_model, 0, data, bytes)
#endif

/* These stand for the last two fields of a row. */
#if HAVE_LIBCRYPTO
#define FROM_LIBCRYPTO(function) function, NULL
#else
#define FROM_LIBCRYPTO(function) NULL, "libssl-dev (apt) or openssl-devel (dnf)"
#endif

#if HAVE_XXHASH
#define FROM_XXHASH(function) function, NULL
#else
#define FROM_XXHASH(function) NULL, "libxxhash-dev (apt) or xxhash-devel (dnf)"
#endif

static void store_little_endian(void *out, uint64_t value, size_t bytes)
{
	value = htole64(value);
	memcpy(out, &value, bytes);
}

static void digest_crc7(void *out, const void *data, size_t bytes)
{
	store_little_endian(out, table_crc(&crc7_model, 0, data, bytes), 1);
}

static void digest_crc16(void *out, const void *data, size_t bytes)
{
	store_little_endian(out, table_crc(&crc16_model, 0, data, bytes), 2);
}

static void digest_crc32(void *out, const void *data, size_t bytes)
{
	store_little_endian(out, best_crc32(data, bytes), 4);
}

static void digest_crc32c(void *out, const void *data, size_t bytes)
{
	store_little_endian(out, crc32c(UINT32_MAX, data, bytes), 4);
}

static void digest_crc64(void *out, const void *data, size_t bytes)
{
	store_little_endian(out, best_crc64(data, bytes), 8);
}

#define ROW(type, name, ...) [type] = { name, type, __VA_ARGS__ }

static const struct checksum checksums[] = {
	ROW(CHECKSUM_META, "meta", 0, 0, NULL, NULL),
	ROW(CHECKSUM_MD5, "md5", 16, 16, FROM_LIBCRYPTO(digest_md5)),
	ROW(CHECKSUM_CRC64, "crc64", 8, 8, digest_crc64, NULL),
	ROW(CHECKSUM_CRC32, "crc32", 4, 4, digest_crc32, NULL),
	ROW(CHECKSUM_CRC32C, "crc32c", 4, 4, digest_crc32c, NULL),
	ROW(CHECKSUM_CRC16, "crc16", 2, 2, digest_crc16, NULL),
	ROW(CHECKSUM_CRC7, "crc7", 1, 1, digest_crc7, NULL),
	ROW(CHECKSUM_SHA256, "sha256", 64, 32, FROM_LIBCRYPTO(digest_sha256)),
	ROW(CHECKSUM_SHA512, "sha512", 128, 64, FROM_LIBCRYPTO(digest_sha512)),
	ROW(CHECKSUM_SHA3_224, "sha3-224", 28, 28, FROM_LIBCRYPTO(digest_sha3_224)),
	ROW(CHECKSUM_SHA3_256, "sha3-256", 32, 32, FROM_LIBCRYPTO(digest_sha3_256)),
	ROW(CHECKSUM_SHA3_384, "sha3-384", 48, 48, FROM_LIBCRYPTO(digest_sha3_384)),
	ROW(CHECKSUM_SHA3_512, "sha3-512", 64, 64, FROM_LIBCRYPTO(digest_sha3_512)),
	ROW(CHECKSUM_XXHASH, "xxhash", 4, 4, FROM_XXHASH(digest_xxhash)),
	ROW(CHECKSUM_SHA1, "sha1", 20, 20, FROM_LIBCRYPTO(digest_sha1)),
	ROW(CHECKSUM_PATTERN_HEADER, "pattern_hdr", 0, 0, NULL, NULL),
};

const struct checksum *checksum_of_type(unsigned type)
{
	return type < ARRAY_SIZE(checksums) && checksums[type].name ? &checksums[type] : NULL;
}
