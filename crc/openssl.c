/*
 * md5, sha1, sha2 and sha3 from OpenSSL's libcrypto.
 *
 * The calls of OpenSSL 1.1 keep their state on the stack and need no start-up, where EVP allocates
 * for each digest. sha3 has no such calls.
 */
#define OPENSSL_API_COMPAT 10101

#include <errno.h>
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <pthread.h>

#include "crc/backends.h"
#include "lib/error.h"

void digest_md5(void *out, const void *data, size_t bytes)
{
	MD5_CTX state;

	MD5_Init(&state);
	MD5_Update(&state, data, bytes);
	MD5_Final(out, &state);
}

void digest_sha1(void *out, const void *data, size_t bytes)
{
	SHA_CTX state;

	SHA1_Init(&state);
	SHA1_Update(&state, data, bytes);
	SHA1_Final(out, &state);
}

void digest_sha256(void *out, const void *data, size_t bytes)
{
	SHA256_CTX state;

	SHA256_Init(&state);
	SHA256_Update(&state, data, bytes);
	SHA256_Final(out, &state);
}

void digest_sha512(void *out, const void *data, size_t bytes)
{
	SHA512_CTX state;

	SHA512_Init(&state);
	SHA512_Update(&state, data, bytes);
	SHA512_Final(out, &state);
}

static OSSL_LIB_CTX *library;
static EVP_MD *sha3_224, *sha3_256, *sha3_384, *sha3_512;

/* In a context of our own, so that the system's openssl.cnf cannot take an algorithm away. */
static void fetch_sha3(void)
{
	OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL);
	library = OSSL_LIB_CTX_new();
	sha3_224 = EVP_MD_fetch(library, "SHA3-224", NULL);
	sha3_256 = EVP_MD_fetch(library, "SHA3-256", NULL);
	sha3_384 = EVP_MD_fetch(library, "SHA3-384", NULL);
	sha3_512 = EVP_MD_fetch(library, "SHA3-512", NULL);
}

static void digest_sha3(EVP_MD *const *algorithm, void *out, const void *data, size_t bytes)
{
	static pthread_once_t fetched = PTHREAD_ONCE_INIT;

	pthread_once(&fetched, fetch_sha3);
	if (likely(*algorithm && EVP_Digest(data, bytes, out, NULL, *algorithm, NULL)))
		return;
	/* To go on with no digest would blame the device. */
	fatal(ENOMEM, "OpenSSL cannot compute sha3: out of memory, or built without it");
}

void digest_sha3_224(void *out, const void *data, size_t bytes)
{
	digest_sha3(&sha3_224, out, data, bytes);
}

void digest_sha3_256(void *out, const void *data, size_t bytes)
{
	digest_sha3(&sha3_256, out, data, bytes);
}

void digest_sha3_384(void *out, const void *data, size_t bytes)
{
	digest_sha3(&sha3_384, out, data, bytes);
}

void digest_sha3_512(void *out, const void *data, size_t bytes)
{
	digest_sha3(&sha3_512, out, data, bytes);
}
