/* The guards of protection information. */
#include "crc/guard.h"

#include "crc/backends.h"

uint16_t guard_crc16(uint16_t crc, const void *data, size_t bytes)
{
#if HAVE_ISAL
	return isal_t10dif(crc, data, bytes);
#else
	return (uint16_t)table_crc(&t10dif_model, __builtin_bswap16(crc), data, bytes);
#endif
}

uint64_t guard_crc64(uint64_t crc, const void *data, size_t bytes)
{
	return ~table_crc(&nvme_crc64_model, ~crc, data, bytes);
}
