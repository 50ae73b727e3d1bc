/* Changes to an input that leave most of its syntax whole, so that it reaches the later checks. */
#include <ctype.h>

#include "lib/random.h"
#include "t/fuzz/fuzz.h"

/* clang-format off */
static const char *const numbers[] = {
	"0", "1", "-1", "2", "3", "100", "101", "511", "512", "65536", "0.5", "1e-300", "1e308",
	"-1e308", "2147483647", "2147483648", "4294967295", "4294967296", "4611686018427387904",
	"9223372036854775807", "9223372036854775808", "18446744073709551615",
	"18446744073709551616", "1.8e19",
};
static const char *const words[] = {
	"", "\"", "'", "\\\"", "\\u0001", "\xff", "\xc3\xa9", ";", ",", ":", "%", "%s", "<&>", "|",
	"(", ")", "*", "/", "^", "-", "..", "k", "p", "ms", " ", "\t", "\r", "\n", "=", "${SET}",
	"null", "[]", "{}",
};
/* clang-format on */

struct span {
	size_t start, end;
};

static int is_numeric(int byte)
{
	return isdigit(byte) || byte == '.';
}

static int is_in_line(int byte)
{
	return byte != '\n';
}

/* The first run of such bytes that ends after this place. */
static struct span run_of(int (*belongs)(int), const char *data, size_t bytes, size_t at)
{
	struct span span;

	while (at < bytes && !belongs((uint8_t)data[at]))
		at++;
	span = (struct span){ at, at };
	while (span.start && belongs((uint8_t)data[span.start - 1]))
		span.start--;
	while (span.end < bytes && belongs((uint8_t)data[span.end]))
		span.end++;
	return span;
}

size_t mutate(char *data, size_t bytes, size_t room, uint64_t seed)
{
	const size_t at = derive_seed(seed, 1) % (bytes + 1), pick = derive_seed(seed, 2);
	struct span old = { at, at }, copied = { 0 };
	char new[256] = "";
	size_t length;

	switch (derive_seed(seed, 0) % 10) {
	case 0:
		old.end += at < bytes;
		new[0] = (char)pick;
		break;
	case 1:
		old.end = min_u64(bytes, at + (1 << pick % 12));
		break;
	case 2:
		old = run_of(is_in_line, data, bytes, at);
		break;
	case 3:
		old.start = old.end = run_of(is_in_line, data, bytes, at).start;
		copied = run_of(is_in_line, data, bytes, pick % (bytes + 1));
		copied.end += copied.end < bytes;
		break;
	case 4:
		old = run_of(isalpha, data, bytes, at);
		copied = run_of(isalpha, data, bytes, pick % (bytes + 1));
		break;
	case 5:
	case 6:
		snprintf(new, sizeof(new), "%s", words[pick % ARRAY_SIZE(words)]);
		break;
	default:
		old = run_of(is_numeric, data, bytes, at);
		snprintf(new, sizeof(new), "%s", numbers[pick % ARRAY_SIZE(numbers)]);
	}
	length = min_u64(copied.end - copied.start, sizeof(new));
	memcpy(new, data + copied.start, length);
	length = length ? length : strlen(new);
	if (bytes - (old.end - old.start) + length > room)
		return bytes;
	memmove(data + old.start + length, data + old.end, bytes - old.end);
	memcpy(data + old.start, new, length);
	return bytes - (old.end - old.start) + length;
}
