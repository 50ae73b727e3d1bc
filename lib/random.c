/* Fresh seeds, and random bytes in bulk. */
#include "lib/random.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/lanes.h"

uint64_t fresh_seed(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return derive_seed((uint64_t)now.tv_sec * NS_PER_SEC + (uint64_t)now.tv_nsec,
			   (uint64_t)gettid());
}

/* The loops for one width of register. */
struct form {
	void (*fill)(struct lanes *lanes, char *out, size_t lines);
	void (*fill_chunks)(const struct lanes *lanes, char *out, size_t bytes, size_t chunk_bytes,
			    size_t random_bytes);
	bool (*matches)(const struct lanes *lanes, const char *data, size_t bytes,
			size_t head_bytes, size_t tail_bytes);
};

/* A mask for a sector, which is zeros up to this place. */
static ALWAYS_INLINE const uint8_t *ones_from(size_t place)
{
	static const uint8_t edge[2 * SECTOR_BYTES] = { [(SECTOR_BYTES)... 2 * SECTOR_BYTES - 1] =
								0xff };

	return edge + SECTOR_BYTES - place;
}

#define VECTOR_BYTES 16
#define TARGET
#define FORM(name) name##_by_16
#include "lib/random_loops.h"

#ifdef __x86_64__
#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2")))
#define FORM(name) name##_by_32
#include "lib/random_loops.h"

#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f")))
#define FORM(name) name##_by_64
#include "lib/random_loops.h"
#endif

static const struct form *form = &form_by_16;

bool random_use_vectors(unsigned vector_bytes)
{
	if (vector_bytes == 16)
		form = &form_by_16;
#ifdef __x86_64__
	else if (vector_bytes == 32 && __builtin_cpu_supports("avx2"))
		form = &form_by_32;
	else if (vector_bytes == 64 && __builtin_cpu_supports("avx512f"))
		form = &form_by_64;
#endif
	else
		return false;
	return true;
}

static __attribute__((constructor)) void use_widest_vectors(void)
{
#ifdef __x86_64__
	__builtin_cpu_init();
#endif
	for (unsigned bytes = CACHE_LINE; !random_use_vectors(bytes);)
		bytes /= 2;
}

void random_fill(void *buffer, size_t bytes, uint64_t seed)
{
	const size_t lines = bytes / CACHE_LINE;
	struct lanes lanes;

	lanes_seed(&lanes, seed);
	form->fill(&lanes, buffer, lines);
	for (unsigned i = 0; i < LANES; i++)
		lanes.a[i] += lanes.b[i];
	memcpy((char *)buffer + lines * CACHE_LINE, lanes.a, bytes % CACHE_LINE);
}

void random_fill_chunks(void *buffer, size_t bytes, uint64_t seed, size_t chunk_bytes,
			size_t random_bytes)
{
	struct lanes lanes;

	lanes_seed(&lanes, seed);
	form->fill_chunks(&lanes, buffer, bytes, chunk_bytes, random_bytes);
}

bool random_matches(const void *data, size_t bytes, uint64_t seed, size_t head_bytes,
		    size_t tail_bytes)
{
	struct lanes lanes;

	lanes_seed(&lanes, seed);
	return form->matches(&lanes, data, bytes, head_bytes, tail_bytes);
}
