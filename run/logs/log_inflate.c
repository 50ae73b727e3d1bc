/* --inflate-log: a compressed log is zlib streams, one after another, of records or of text. */
#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "lib/error.h"
#include "run/logs/log_row.h"

struct inflater {
	z_stream stream;
	unsigned char packed[16 * KIB];
	char plain[64 * KIB];
	size_t held; /* bytes of plain that are not yet printed */
	bool begun, is_text;
};

/* Prints all that is whole. A histogram log is text; a record always holds a zero byte. */
static int print_held(struct inflater *z, FILE *out)
{
	char text[LOG_ROW_BYTES];
	struct log_row row;
	size_t used = 0;
	int length = 0;

	if (!z->begun)
		z->is_text = !memchr(z->plain, 0, z->held);
	if (z->is_text) {
		fwrite(z->plain, 1, z->held, out);
		used = z->held;
	}
	while (used < z->held &&
	       (length = log_row_unpack(z->plain + used, z->held - used, &row)) > 0) {
		fwrite(text, 1, (size_t)(log_rows_print(text, &row, 1) - text), out);
		used += (size_t)length;
	}
	z->begun |= used > 0;
	z->held -= used;
	memmove(z->plain, z->plain + used, z->held);
	return length < 0 ? -1 : 0;
}

static int inflate_all(struct inflater *z, FILE *in, FILE *out, struct error *err)
{
	z_stream *stream = &z->stream;
	int status;

	do {
		if (!stream->avail_in) {
			stream->next_in = z->packed;
			stream->avail_in = (uInt)fread(z->packed, 1, sizeof(z->packed), in);
			if (ferror(in))
				return fail_errno(err, errno, "cannot read it");
		}
		stream->next_out = (Bytef *)z->plain + z->held;
		stream->avail_out = (uInt)(sizeof(z->plain) - z->held);
		status = inflate(stream, Z_NO_FLUSH);
		z->held = sizeof(z->plain) - stream->avail_out;
		if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
			return fail(err, EILSEQ, "it is damaged, or is not a compressed log");
		if (print_held(z, out))
			return fail(err, EILSEQ, "its rows are not in the layout of fio 3.41");
		if (status == Z_STREAM_END)
			inflateReset(stream);
	} while (status != Z_BUF_ERROR);
	return stream->total_in || z->held ? fail(err, EILSEQ, "it is cut short") : 0;
}

int log_inflate(const char *path, FILE *out, struct error *err)
{
	struct inflater z = { 0 };
	FILE *in = fopen(path, "re");
	int status;

	if (!in)
		return fail_errno(err, errno, "--inflate-log: cannot open %s", path);
	status = inflateInit(&z.stream) == Z_OK ? inflate_all(&z, in, out, err)
						: fail_errno(err, ENOMEM, "cannot start zlib");
	inflateEnd(&z.stream);
	fclose(in);
	return status ? fail_within(err, "--inflate-log: %s: ", path) : 0;
}
