/* The guards of protection information. Each starts from 0, and goes on from an earlier result. */
#ifndef BRIO_CRC_GUARD_H
#define BRIO_CRC_GUARD_H

#include "lib/base.h"

uint16_t guard_crc16(uint16_t crc, const void *data, size_t bytes); /* CRC-16/T10-DIF */
uint64_t guard_crc64(uint64_t crc, const void *data, size_t bytes); /* CRC-64/NVME */

#endif
