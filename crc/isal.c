/* CRCs from ISA-L, which picks its vector code at run time. */
#include <isa-l/crc.h>
#include <isa-l/crc64.h>

#include "crc/backends.h"

/*
 * ISA-L can return with the upper halves of the vector registers in use, which slows all the SSE
 * code that follows (sha256 by a third). No vector register is live just after a call.
 */
static ALWAYS_INLINE uint64_t leave_vector_code(uint64_t crc)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx"))
		__asm__ volatile("vzeroupper" ::: "memory");
#endif
	return crc;
}

/* ISA-L inverts these two on the way in and on the way out; blocks hold them plain. */
uint32_t isal_crc32(const void *data, size_t bytes)
{
	return leave_vector_code(~crc32_ieee(UINT32_MAX, data, bytes));
}

uint64_t isal_crc64(const void *data, size_t bytes)
{
	return leave_vector_code(~crc64_jones_refl(UINT64_MAX, data, bytes));
}

uint16_t isal_t10dif(uint16_t crc, const void *data, size_t bytes)
{
	return leave_vector_code(crc16_t10dif(crc, data, bytes));
}

uint32_t isal_crc32c(uint32_t crc, const void *data, size_t bytes)
{
	unsigned char *next = (unsigned char *)data;

	/* Its length is an int. */
	for (; unlikely(bytes > GIB); next += GIB, bytes -= GIB)
		crc = crc32_iscsi(next, (int)GIB, crc);
	return leave_vector_code(crc32_iscsi(next, (int)bytes, crc));
}
