/* Reads byte patterns, and fills buffers with them. */
#include "lib/pattern.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/random.h"

struct builder {
	struct pool *pool;
	const char *at;
	VEC(char) bytes;
	VEC(size_t) offset_places;
	text_list files;
	struct error *err;
};

static void add_byte(struct builder *b, unsigned byte)
{
	*vec_push(b->pool, &b->bytes) = (char)byte;
}

static int add_file(struct builder *b, char *path)
{
	FILE *file = fopen(path, "re");
	int code;

	if (!file)
		return fail_errno(b->err, errno, "cannot open %s", path);
	*vec_push(b->pool, &b->files) = path;
	while (b->bytes.count < LONGEST_PATTERN && !feof(file) && !ferror(file)) {
		b->bytes.items =
			pool_grow(b->pool, b->bytes.items, b->bytes.count, &b->bytes.room, 1);
		b->bytes.count +=
			fread(b->bytes.items + b->bytes.count, 1,
			      min_u64(b->bytes.room, LONGEST_PATTERN) - b->bytes.count, file);
	}
	code = ferror(file) ? errno : 0;
	fclose(file);
	return code ? fail_errno(b->err, code, "cannot read %s", path) : 0;
}

static int add_quoted(struct builder *b)
{
	const char *start = b->at + 1, *end = strchr(start, *b->at);

	if (!end)
		return fail(b->err, EINVAL, "the closing %c is missing", *b->at);
	b->at = end + 1;
	if (*end == '\'')
		return add_file(b, pool_strndup(b->pool, start, (size_t)(end - start)));
	while (start < end)
		add_byte(b, (unsigned char)*start++);
	return 0;
}

static bool starts_hex(const char *text)
{
	return !strncasecmp(text, "0x", 2) && isxdigit((unsigned char)text[2]);
}

/* Bytes in the order written. An odd number of digits lacks a leading zero. */
static void add_hex(struct builder *b)
{
	size_t count = 0;

	b->at += 2;
	while (isxdigit((unsigned char)b->at[count]) && !starts_hex(b->at + count))
		count++;
	while (count) {
		char digits[3] = { 0 };
		size_t taken = 2 - count % 2;

		memcpy(digits, b->at, taken);
		add_byte(b, (unsigned)strtoul(digits, NULL, 16));
		b->at += taken;
		count -= taken;
	}
}

/* A 32-bit number, low byte first, without its leading zero bytes. 70xab is 7 and then 0xab. */
static int add_decimal(struct builder *b)
{
	char *end;
	long long number = strtoll(b->at, &end, 10);
	uint32_t bits;

	if (end > b->at + 1 && isdigit((unsigned char)end[-2]) && starts_hex(end - 1)) {
		end--;
		number /= 10;
	}
	bits = (uint32_t)number;
	if (end == b->at)
		return fail(b->err, EINVAL,
			    "cannot read '%.200s'; write 0xHEX, a number, \"text\" or 'file'",
			    b->at);
	if (number < INT32_MIN || number > UINT32_MAX)
		return fail(b->err, ERANGE, "a number above 32 bits must be written in hex");
	b->at = end;
	do
		add_byte(b, bits & 0xff);
	while (bits >>= 8);
	return 0;
}

static void add_offset(struct builder *b)
{
	b->at += 2;
	*vec_push(b->pool, &b->offset_places) = b->bytes.count;
	for (size_t i = 0; i < sizeof(uint64_t); i++)
		add_byte(b, 0);
}

/* A device is taken to be endless, and a pipe to be empty. */
static uint64_t file_bytes(const char *name, size_t length)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%.*s", (int)length, name);
	if (stat(path, &status))
		return 0;
	return S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode) ? LONGEST_PATTERN
								  : (uint64_t)status.st_size;
}

size_t pattern_room(const char *text)
{
	uint64_t own_bytes = strlen(text), read_bytes = 0;

	for (const char *at = text; (at = strpbrk(at, "%\"'")); at++) {
		const char *end = *at == '%' ? at : strchr(at + 1, *at);

		if (!end)
			break;
		if (*at == '%')
			own_bytes += sizeof(uint64_t);
		else if (*at == '\'')
			read_bytes = add_saturating(read_bytes,
						    file_bytes(at + 1, (size_t)(end - at - 1)));
		at = end;
	}
	return own_bytes + min_u64(read_bytes, LONGEST_PATTERN);
}

int pattern_parse(struct pool *pool, const char *text, struct pattern *pattern, struct error *err)
{
	struct builder b = { .pool = pool, .at = text, .err = err };

	b.bytes.room = pattern_room(text);
	b.bytes.items = pool_new(pool, char, b.bytes.room);
	while (*b.at) {
		if (starts_hex(b.at))
			add_hex(&b);
		else if (!strncasecmp(b.at, "%o", 2))
			add_offset(&b);
		else if (*b.at == '"' || *b.at == '\'' ? add_quoted(&b) : add_decimal(&b))
			return -1;
	}
	if (!b.bytes.count)
		return fail(err, EINVAL, "the pattern is empty");
	*pattern = (struct pattern){ .bytes = b.bytes.items,
				     .length = b.bytes.count,
				     .offset_places = b.offset_places.items,
				     .offset_count = b.offset_places.count,
				     .files = b.files };
	pattern->is_uniform = !pattern->offset_count &&
			      !memcmp(pattern->bytes, pattern->bytes + 1, pattern->length - 1);
	return 0;
}

void pattern_fill_from(const struct pattern *pattern, uint64_t skip, uint64_t offset, char *buffer,
		       size_t bytes)
{
	const size_t length = pattern->length, phase = length ? skip % length : 0;
	size_t filled = min_u64(length, bytes), head = min_u64(length - phase, filled);

	if (!filled) {
		memset(buffer, 0, bytes);
		return;
	}
	memcpy(mempcpy(buffer, pattern->bytes + phase, head), pattern->bytes, filled - head);
	for (size_t i = 0; i < pattern->offset_count * sizeof(offset); i++) {
		size_t place = pattern->offset_places[i / sizeof(offset)] + i % sizeof(offset);

		place = place >= phase ? place - phase : place + length - phase;
		if (place < filled)
			buffer[place] = (char)(offset >> 8 * (i % sizeof(offset)));
	}
	for (; filled < bytes; filled *= 2)
		memcpy(buffer + filled, buffer, min_u64(filled, bytes - filled));
}

void filler_fill(const struct filler *filler, char *buffer, size_t bytes, uint64_t seed)
{
	size_t chunk = filler->chunk_bytes ? min_u64(filler->chunk_bytes, bytes) : bytes;
	size_t fixed = chunk * filler->fixed_percent / 100;

	if (filler->fixed_percent == 100) {
		pattern_fill_from(&filler->pattern, 0, 0, buffer, bytes);
		return;
	}
	if (fixed && !filler->pattern.length && chunk % CACHE_LINE == 0 && bytes % chunk == 0) {
		random_fill_chunks(buffer, bytes, seed, chunk, chunk - fixed);
		return;
	}
	random_fill(buffer, bytes, seed);
	for (size_t at = chunk - fixed; fixed && at < bytes; at += chunk)
		pattern_fill_from(&filler->pattern, 0, 0, buffer + at, min_u64(fixed, bytes - at));
}
