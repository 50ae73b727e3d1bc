/* Any CRC of up to 64 bits, eight bytes at a step, from tables that are built on first use. */
#include <endian.h>
#include <pthread.h>
#include <string.h>

#include "crc/backends.h"

struct table {
	bool built;
	uint64_t after[8][256]; /* [n][byte]: the register after that byte and n zeros */
};

/*
 * The register shifts right by a byte for each byte of input, as a reflected CRC's does. One that
 * is not reflected does the same when it is aligned to the top of 64 bits and byte-swapped.
 */
struct crc_model {
	uint64_t polynomial; /* without its highest term, and reflected if the CRC is */
	unsigned bits;
	bool reflected;
	struct table *table;
};

const struct crc_model crc7_model = { 0x09, 7, false, &(struct table){ 0 } };
const struct crc_model crc16_model = { 0xa001, 16, true, &(struct table){ 0 } };
const struct crc_model crc32_model = { 0x04c11db7, 32, false, &(struct table){ 0 } };
const struct crc_model crc64_model = { 0x95ac9329ac4bc9b5, 64, true, &(struct table){ 0 } };
const struct crc_model t10dif_model = { 0x8bb7, 16, false, &(struct table){ 0 } };
const struct crc_model nvme_crc64_model = { 0x9a6c9329ac4bc9b5, 64, true, &(struct table){ 0 } };
static const struct crc_model crc32c_model = { 0x82f63b78, 32, true, &(struct table){ 0 } };

static uint64_t register_after_byte(const struct crc_model *model, uint64_t byte)
{
	uint64_t crc = model->reflected ? byte : byte << 56;

	for (unsigned bit = 0; bit < 8; bit++)
		if (model->reflected)
			crc = crc >> 1 ^ (crc & 1 ? model->polynomial : 0);
		else
			crc = crc << 1 ^ (crc >> 63 ? model->polynomial << (64 - model->bits) : 0);
	return model->reflected ? crc : __builtin_bswap64(crc);
}

static uint64_t add_byte(const struct table *table, uint64_t crc, uint8_t byte)
{
	return table->after[0][(uint8_t)crc ^ byte] ^ crc >> 8;
}

static COLD void build(struct table *table, const struct crc_model *model)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	if (!table->built) {
		for (unsigned byte = 0; byte < 256; byte++)
			table->after[0][byte] = register_after_byte(model, byte);
		for (unsigned n = 1; n < 8; n++)
			for (unsigned byte = 0; byte < 256; byte++)
				table->after[n][byte] =
					add_byte(table, table->after[n - 1][byte], 0);
		__atomic_store_n(&table->built, true, __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&lock);
}

uint64_t table_crc(const struct crc_model *model, uint64_t crc, const void *start, size_t bytes)
{
	struct table *table = model->table;
	const uint8_t *data = start;

	if (unlikely(!__atomic_load_n(&table->built, __ATOMIC_ACQUIRE)))
		build(table, model);

	for (; bytes >= 8; data += 8, bytes -= 8) {
		uint64_t word;

		memcpy(&word, data, 8);
		word = le64toh(word) ^ crc;
		crc = 0;
#pragma GCC unroll 8
		for (unsigned n = 0; n < 8; n++)
			crc ^= table->after[7 - n][(uint8_t)(word >> 8 * n)];
	}
	while (bytes--)
		crc = add_byte(table, crc, *data++);
	return model->reflected ? crc : __builtin_bswap64(crc) >> (64 - model->bits);
}

uint32_t table_crc32c(uint32_t crc, const void *data, size_t bytes)
{
	return table_crc(&crc32c_model, crc, data, bytes);
}
