/*
 * A key's bucket is either the first part of its path or a part of the host's name. Only a listing
 * needs to know which, and the first one asks: the root of a bucket's own host lists keys.
 */
#include "engines/http/listing.h"

#include <errno.h>
#include <string.h>

#include "engines/http/xml.h"

static enum {
	STYLE_UNKNOWN,
	STYLE_PATH,
	STYLE_VIRTUAL_HOST
} style;

struct page {
	const struct listing *listing;
	bool is_listing, is_truncated;
	struct buffer token;
};

void listing_reset(void)
{
	style = STYLE_UNKNOWN;
}

static void note_path(const struct page *page, const char *path, bool is_folder)
{
	const char *slash = strrchr(path, '/');

	if (page->listing)
		page->listing->found(page->listing->context, slash ? slash + 1 : path, is_folder);
}

static void take_s3_element(void *context, const char *name, const char *text)
{
	struct page *page = context;

	if (!strcmp(name, "Key"))
		note_path(page, text, false);
	else if (!strcmp(name, "IsTruncated"))
		page->is_truncated = !strcmp(text, "true");
	else if (!strcmp(name, "NextContinuationToken"))
		buffer_add(&page->token, text);
	page->is_listing |= !strcmp(name, "ListBucketResult");
}

/* The href of a collection ends with a slash, and so gives no name. */
static void take_dav_element(void *context, const char *name, const char *text)
{
	struct page *page = context;

	if (!strcmp(name, "href")) {
		char *path = allocated(curl_easy_unescape(NULL, text, 0, NULL));

		note_path(page, path, false);
		curl_free(path);
	}
	page->is_listing |= !strcmp(name, "multistatus");
}

static void request_page(struct operation *o, const char *token);

static void end_page(struct request *r)
{
	struct operation *o = r->spec.owner;
	struct page page = { .listing = o->listing };
	const bool is_s3 = r->spec.method == HTTP_GET;

	if (!r->response.code &&
	    (!xml_read(&r->body, is_s3 ? take_s3_element : take_dav_element, &page) ||
	     !page.is_listing || (page.is_truncated && !page.token.length)))
		request_fail(r, EPROTO, "HTTP %u, but the body is not a sound listing",
			     r->response.status);
	if (!r->response.code && page.is_truncated)
		request_page(o, page.token.text);
	else
		operation_end(o, 0);
	buffer_free(&page.token);
}

static void end_first_request(struct request *r)
{
	if (!r->response.status) {
		operation_end(r->spec.owner, 0);
		return;
	}
	style = !r->response.code && xml_find(&r->body, "ListBucketResult", NULL)
			? STYLE_VIRTUAL_HOST
			: STYLE_PATH;
	request_page(r->spec.owner, NULL);
}

static void request_page(struct operation *o, const char *token)
{
	const char *path = path_from_root(o->io_u->call->path);
	const size_t bucket_bytes = style == STYLE_PATH ? strcspn(path, "/") : 0;
	const char *folder = path + bucket_bytes + (path[bucket_bytes] == '/');

	buffer_clear(&o->query);
	buffer_add_bytes(&o->query, path, bucket_bytes);
	buffer_set_path(&o->path, o->query.text);
	buffer_clear(&o->query);
	if (token) {
		buffer_add(&o->query, "continuation-token=");
		buffer_add_encoded(&o->query, token, false);
		buffer_add(&o->query, "&");
	}
	buffer_add(&o->query, "delimiter=%2F&list-type=2&", style ? "" : "max-keys=1&", "prefix=");
	buffer_add_encoded(&o->query, folder, false);
	buffer_add(&o->query, *folder && folder[strlen(folder) - 1] != '/' ? "%2F" : "");
	buffer_add_encoded(&o->query, o->listing ? o->listing->prefix : "", false);
	operation_request(o, (struct request_spec){ HTTP_GET, .query = o->query.text, .lists = true,
						    .done = style ? end_page : end_first_request });
}

void listing_start(struct operation *o)
{
	const unsigned mode = o->queue->client.config->mode;

	if (mode == MODE_S3) {
		request_page(o, NULL);
	} else if (mode == MODE_WEBDAV) {
		buffer_add(&o->path, o->path.text[o->path.length - 1] == '/' ? "" : "/");
		operation_request(o, (struct request_spec){ HTTP_PROPFIND, .done = end_page });
	} else {
		request_fail(&o->request, ENOTSUP, "http_mode=swift has no listing");
		operation_end(o, 0);
	}
}
