/* The signing key changes once a day, so a request costs one hash and one HMAC. */
#include "engines/http/signer.h"

#include <errno.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <string.h>

#include "lib/error.h"

#define DIGEST_BYTES 32
#define ALGORITHM "AWS4-HMAC-SHA256"

static void must_work(bool worked)
{
	if (!worked)
		fatal(EIO, "OpenSSL cannot compute HMAC-SHA256");
}

/* With no key, it uses the last one. */
static void hmac(struct signer *s, const void *key, size_t key_bytes, const char *text,
		 unsigned char digest[DIGEST_BYTES])
{
	size_t length;

	must_work(EVP_MAC_init(s->hmac, key, key_bytes, NULL) &&
		  EVP_MAC_update(s->hmac, (const unsigned char *)text, strlen(text)) &&
		  EVP_MAC_final(s->hmac, digest, &length, DIGEST_BYTES));
}

static void fetch_algorithms(struct signer *s)
{
	EVP_MAC *mac = EVP_MAC_fetch(NULL, "HMAC", NULL);
	char name[] = "SHA256";
	const OSSL_PARAM params[] = { OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, name,
								       0),
				      OSSL_PARAM_construct_end() };

	s->sha256 = EVP_MD_fetch(NULL, name, NULL);
	s->hmac = mac ? EVP_MAC_CTX_new(mac) : NULL;
	EVP_MAC_free(mac);
	must_work(s->sha256 && s->hmac && EVP_MAC_CTX_set_params(s->hmac, params));
}

static void derive_key(struct signer *s, const char *time)
{
	unsigned char key[DIGEST_BYTES];

	if (!s->hmac)
		fetch_algorithms(s);
	memcpy(s->day, time, sizeof(s->day) - 1);
	buffer_clear(&s->text);
	buffer_add(&s->text, "AWS4", s->key);
	hmac(s, s->text.text, s->text.length, s->day, key);
	hmac(s, key, sizeof(key), s->region, key);
	hmac(s, key, sizeof(key), "s3", key);
	hmac(s, key, sizeof(key), "aws4_request", key);
	must_work(EVP_MAC_init(s->hmac, key, sizeof(key), NULL));
}

static void add_hex(struct buffer *out, const unsigned char digest[DIGEST_BYTES])
{
	char text[2 * DIGEST_BYTES];

	for (size_t i = 0; i < sizeof(text); i++)
		text[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
	buffer_add_bytes(out, text, sizeof(text));
}

void signer_sign(struct signer *s, const struct signed_request *request, struct buffer *out)
{
	unsigned char digest[DIGEST_BYTES];

	if (memcmp(s->day, request->time, sizeof(s->day) - 1) != 0)
		derive_key(s, request->time);
	buffer_clear(&s->names);
	buffer_clear(&s->text);
	buffer_add(&s->text, request->method, "\n", request->path, "\n", request->query, "\n");
	for (unsigned i = 0; i < request->header_count; i++) {
		buffer_add(&s->text, request->headers[i].name, ":", request->headers[i].value,
			   "\n");
		buffer_add(&s->names, i ? ";" : "", request->headers[i].name);
	}
	buffer_add(&s->text, "\n", s->names.text, "\n", request->payload_hash);
	must_work(EVP_Digest(s->text.text, s->text.length, digest, NULL, s->sha256, NULL));

	buffer_clear(&s->text);
	buffer_add(&s->text, ALGORITHM, "\n", request->time, "\n", s->day, "/", s->region,
		   "/s3/aws4_request\n");
	add_hex(&s->text, digest);
	hmac(s, NULL, 0, s->text.text, digest);

	buffer_add(out, ALGORITHM, " Credential=", s->key_id, "/", s->day, "/", s->region,
		   "/s3/aws4_request,SignedHeaders=", s->names.text, ",Signature=");
	add_hex(out, digest);
}

void signer_free(struct signer *s)
{
	EVP_MAC_CTX_free(s->hmac);
	EVP_MD_free(s->sha256);
	buffer_free(&s->names);
	buffer_free(&s->text);
}
