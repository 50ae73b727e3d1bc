/* No message here repeats a value that could hold a secret. */
#include "engines/http/check.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>

#define DEFAULT_SILENCE_NS (30 * NS_PER_SEC)

static bool is_endpoint(struct pool *pool, const char *text)
{
	CURLU *url = curl_url();
	const bool parses =
		url && *text && !strpbrk(text, "/?#\\ ") &&
		!curl_url_set(url, CURLUPART_URL, pool_printf(pool, "http://%s/", text), 0);

	curl_url_cleanup(url);
	return parses;
}

static int check_endpoints(struct http_config *c, struct engine_setup *setup, struct error *err)
{
	if (strchr(c->host, '@'))
		return fail(
			err, EINVAL,
			"http_host may not hold a user or a password; use http_user and http_pass");
	c->endpoints = text_split(setup->pool, c->host, ",");
	vec_for_each(endpoint, &c->endpoints) {
		if (is_endpoint(setup->pool, *endpoint))
			continue;
		setup->blamed_option = "http_host";
		return fail(
			err, EINVAL,
			"each server must be HOST or HOST:PORT; https= chooses the scheme, and filename or directory gives the path");
	}
	return 0;
}

/* An empty value is none, as when a variable is set to nothing. */
static int check_header_values(struct http_config *c, struct error *err)
{
	for (const struct engine_option *option = http_options; option->name; option++) {
		const char **value = (const char **)((char *)c + option->field);

		if (option->type != ENGINE_TEXT && option->type != ENGINE_SECRET)
			continue;
		if (*value && !**value)
			*value = option->fallback;
		for (const char *at = *value; at && *at; at++)
			if (control_length(at))
				return fail(
					err, EINVAL,
					"%s%s%s holds a line break or another control character",
					option->name, option->variable ? " or " : "",
					option->variable ?: "");
	}
	return 0;
}

static int check_credentials(const struct http_config *c, struct error *err)
{
	if (c->mode == MODE_S3 && !c->key != !c->key_id)
		return fail(err, EINVAL, "an S3 key also needs %s",
			    c->key ? "http_s3_keyid or AWS_ACCESS_KEY_ID"
				   : "http_s3_key or AWS_SECRET_ACCESS_KEY");
	if (c->sse_key && c->mode != MODE_S3)
		return fail(err, EINVAL, "http_s3_sse_customer_key needs http_mode=s3");
	if (c->sse_key && strlen(c->sse_key) != SSE_KEY_BYTES)
		return fail(err, EINVAL, "http_s3_sse_customer_key must have %d characters",
			    SSE_KEY_BYTES);
	if (c->mode == MODE_WEBDAV && c->password && !c->user)
		return fail(err, EINVAL, "http_pass needs http_user");
	return 0;
}

int check_for_file_ops(void *config, struct engine_setup *setup, struct error *err)
{
	struct http_config *c = config;

	setup->traits.place = c->host;
	c->silence_ns = setup->timeout_ns ?: DEFAULT_SILENCE_NS;
	/* No cache of this machine lies between the job and the server. */
	setup->direct = false;
	return check_header_values(c, err) || check_endpoints(c, setup, err) ||
			       check_credentials(c, err)
		       ? -1
		       : 0;
}

int check_for_blocks(void *config, struct engine_setup *setup, struct error *err)
{
	struct http_config *c = config;
	const bool by_range = c->object_mode == OBJECTS_BY_RANGE;

	if (check_for_file_ops(config, setup, err))
		return -1;
	c->block_bytes = setup->block_bytes;
	setup->traits = (struct engine_traits){ .blocks_are_objects = !by_range,
						.creates_filled = by_range,
						.place = c->host };
	if (by_range && (setup->ddirs & ~(1U << DDIR_READ))) {
		setup->blamed_option = "http_object_mode";
		return fail(
			err, EINVAL,
			"this only reads, since a write, a trim or unlink would replace or delete the whole object; use http_object_mode=block or file_ops");
	}
	if (!by_range && !c->block_bytes && (setup->ddirs & ~(1U << DDIR_WRITE)))
		return fail(
			err, EINVAL,
			"each block is an object named by its offset and size, so a job that reads, trims or unlinks needs one bs, and offsets that far apart; http_object_mode=range reads any range");
	return 0;
}
