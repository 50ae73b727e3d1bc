/*
 * The loops over lib/lanes.h. random.c includes this once for each width of register, since a
 * vector that is any wider would live in memory. It first defines VECTOR_BYTES, TARGET and FORM().
 */
#define VECTORS (CACHE_LINE / VECTOR_BYTES)
#define for_each_vector(i) _Pragma("GCC unroll 4") for (size_t i = 0; (i) < VECTORS; (i)++)
#define vector FORM(vector)
#define load FORM(load)

typedef uint64_t vector __attribute__((vector_size(VECTOR_BYTES)));

static ALWAYS_INLINE TARGET vector load(const void *line, size_t i)
{
	vector value;

	memcpy(&value, (const char *)line + i * VECTOR_BYTES, VECTOR_BYTES);
	return value;
}

static TARGET void FORM(fill)(struct lanes *lanes, char *out, size_t lines)
{
	vector a[VECTORS], b[VECTORS];

	memcpy(a, lanes->a, sizeof(a));
	memcpy(b, lanes->b, sizeof(b));
	for (; lines; lines--, out += CACHE_LINE) {
		for_each_vector(i) {
			const vector next = LANES_STEP(a[i], b[i]);

			memcpy(out + i * VECTOR_BYTES, &next, VECTOR_BYTES);
		}
	}
	memcpy(lanes->a, a, sizeof(a));
	memcpy(lanes->b, b, sizeof(b));
}

static TARGET void FORM(fill_chunks)(const struct lanes *lanes, char *out, size_t bytes,
				     size_t chunk_bytes, size_t random_bytes)
{
	const size_t whole_bytes = round_down(random_bytes, CACHE_LINE);
	vector a[VECTORS], b[VECTORS], kept[VECTORS];

	memcpy(a, lanes->a, sizeof(a));
	memcpy(b, lanes->b, sizeof(b));
	for_each_vector(i)
		kept[i] = ~load(ones_from(random_bytes - whole_bytes), i);
	for (const char *const end = out + bytes; out < end; out += chunk_bytes) {
		size_t at = 0;

		for (; at < whole_bytes; at += CACHE_LINE) {
			for_each_vector(i) {
				const vector next = LANES_STEP(a[i], b[i]);

				memcpy(out + at + i * VECTOR_BYTES, &next, VECTOR_BYTES);
			}
		}
		for_each_vector(i) {
			const vector next = LANES_STEP(a[i], b[i]) & kept[i];

			memcpy(out + at + i * VECTOR_BYTES, &next, VECTOR_BYTES);
		}
		while ((at += CACHE_LINE) < chunk_bytes) {
			for_each_vector(i) {
				const vector zeros = { 0 };

				(void)LANES_STEP(a[i], b[i]);
				memcpy(out + at + i * VECTOR_BYTES, &zeros, VECTOR_BYTES);
			}
		}
	}
}

static TARGET bool FORM(matches)(const struct lanes *lanes, const char *data, size_t bytes,
				 size_t head_bytes, size_t tail_bytes)
{
	const size_t last_line = SECTOR_BYTES - CACHE_LINE;
	const char *const end = data + bytes;
	vector a[VECTORS], b[VECTORS], wrong = { 0 };
	uint64_t any = 0;

	memcpy(a, lanes->a, sizeof(a));
	memcpy(b, lanes->b, sizeof(b));
	for (size_t at = 0; at < last_line; at += CACHE_LINE)
		for_each_vector(i)
			wrong |= (LANES_STEP(a[i], b[i]) ^ load(data + at, i)) &
				 load(ones_from(head_bytes) + at, i);
	for (;;) {
		for_each_vector(i)
			wrong |= (LANES_STEP(a[i], b[i]) ^ load(data + last_line, i)) &
				 ~load(ones_from(CACHE_LINE - tail_bytes), i);
		data += SECTOR_BYTES;
		if (data == end)
			break;
		for (size_t at = 0; at < last_line; at += CACHE_LINE)
			for_each_vector(i)
				wrong |= LANES_STEP(a[i], b[i]) ^ load(data + at, i);
	}
	for (size_t i = 0; i < VECTOR_BYTES / sizeof(any); i++)
		any |= wrong[i];
	return !any;
}

static const struct form FORM(form) = { FORM(fill), FORM(fill_chunks), FORM(matches) };

#undef load
#undef vector
#undef for_each_vector
#undef VECTORS
#undef FORM
#undef TARGET
#undef VECTOR_BYTES
