/* Keeps the patterns of a command. */
#include "job/parse/patterns.h"

#include "crc/checksum.h"
#include "job/parse/values.h"

int pattern_get(struct pool *pool, struct expansion *expansion, const char *text,
		struct pattern *pattern, struct error *err)
{
	void **known = table_place(&expansion->patterns, pool, text);

	if (!*known) {
		if (pattern_parse(pool, text, pattern, err))
			return -1;
		pattern->crc = crc32c(0, pattern->bytes, pattern->length);
		*known = pool_copy(pool, pattern, sizeof(*pattern));
	}
	*pattern = *(const struct pattern *)*known;
	return 0;
}
