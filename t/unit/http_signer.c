/* The signer against the examples in Amazon's description of Signature Version 4 for S3. */
#include "engines/http/signer.h"
#include "t/unit/support.h"

#define EMPTY "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
#define TIME "20130524T000000Z"
#define SCOPE "AWS4-HMAC-SHA256 Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request,"

static void signs_as_amazon_does(void **state)
{
	const struct header headers[] = { { "host", "examplebucket.s3.amazonaws.com" },
					  { "range", "bytes=0-9" },
					  { "x-amz-content-sha256", EMPTY },
					  { "x-amz-date", TIME } };
	const struct header no_range[] = { headers[0], headers[2], headers[3] };
	struct signer signer = { "AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
				 .region = "us-east-1" };
	struct buffer out = { 0 };

	(void)state;
	/* The key of the day before must not be kept. */
	signer_sign(
		&signer,
		&(struct signed_request){ "GET", "/", "", headers, 1, EMPTY, "20130523T235959Z" },
		&out);
	buffer_clear(&out);
	signer_sign(&signer,
		    &(struct signed_request){ "GET", "/test.txt", "", headers, 4, EMPTY, TIME },
		    &out);
	assert_string_equal(
		out.text,
		SCOPE "SignedHeaders=host;range;x-amz-content-sha256;x-amz-date,"
		      "Signature=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
	buffer_clear(&out);
	signer_sign(&signer,
		    &(struct signed_request){ "GET", "/", "max-keys=2&prefix=J", no_range, 3, EMPTY,
					      TIME },
		    &out);
	assert_string_equal(
		out.text,
		SCOPE "SignedHeaders=host;x-amz-content-sha256;x-amz-date,"
		      "Signature=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
	buffer_free(&out);
	signer_free(&signer);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(signs_as_amazon_does) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
