/* Makes and checks the tuple of protection information. */
#include "engines/nvme/protection.h"

#include "crc/guard.h"

#define TAG_BYTES 2
#define ON_THE_HOST ", found by brio in what the controller returned"

static unsigned guard_bytes(const struct lba_format *format)
{
	return format->tuple_bytes == 8 ? 2 : 8;
}

static unsigned reference_bytes(const struct lba_format *format)
{
	return format->tuple_bytes - guard_bytes(format) - TAG_BYTES;
}

uint64_t reference_tag_of(const struct lba_format *format, uint64_t lba)
{
	return lba & ((UINT64_C(1) << 8 * reference_bytes(format)) - 1);
}

/* It covers the data, and the metadata that comes before the tuple. */
static uint64_t guard_of(const struct lba_format *format, const char *data, const char *metadata)
{
	if (guard_bytes(format) == 2)
		return guard_crc16(guard_crc16(0, data, format->data_bytes), metadata,
				   format->tuple_offset);
	return guard_crc64(guard_crc64(0, data, format->data_bytes), metadata,
			   format->tuple_offset);
}

/* These two go forward over a big-endian field. */
static void put(char **at, unsigned bytes, uint64_t value)
{
	while (bytes--)
		*(*at)++ = (char)(value >> 8 * bytes);
}

static uint64_t take(const char **at, unsigned bytes)
{
	uint64_t value = 0;

	while (bytes--)
		value = value << 8 | (uint8_t) * (*at)++;
	return value;
}

void protection_generate(const struct lba_format *format, const struct protection *protection,
			 uint64_t lba, const char *data, char *metadata)
{
	char *at = metadata + format->tuple_offset;

	put(&at, guard_bytes(format), guard_of(format, data, metadata));
	put(&at, TAG_BYTES, protection->tag);
	put(&at, reference_bytes(format), format->protection_type == 3 ? 0 : lba);
}

const char *protection_verify(const struct lba_format *format, const struct protection *protection,
			      uint64_t lba, const char *data, const char *metadata)
{
	const char *at = metadata + format->tuple_offset;
	const uint64_t guard = take(&at, guard_bytes(format));
	const uint64_t tag = take(&at, TAG_BYTES);
	const uint64_t reference = take(&at, reference_bytes(format));
	const bool is_type_3 = format->protection_type == 3;

	/* This turns the checks off, as in a block that was never written. */
	if (tag == UINT16_MAX && (!is_type_3 || reference == reference_tag_of(format, NEVER)))
		return NULL;
	if ((protection->checks & CHECK_GUARD) && guard != guard_of(format, data, metadata))
		return "End-to-end Guard Check Error" ON_THE_HOST;
	if ((protection->checks & CHECK_APPLICATION_TAG) &&
	    ((tag ^ protection->tag) & protection->tag_mask))
		return "End-to-end Application Tag Check Error" ON_THE_HOST;
	if ((protection->checks & CHECK_REFERENCE_TAG) && !is_type_3 &&
	    reference != reference_tag_of(format, lba))
		return "End-to-end Reference Tag Check Error" ON_THE_HOST;
	return NULL;
}
