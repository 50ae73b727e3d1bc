/* --crctest: how fast each checksum is on this machine. */
#ifndef BRIO_CRC_SPEED_H
#define BRIO_CRC_SPEED_H

#include "lib/error.h"
#include "lib/text.h"

/* The names are separated by commas; "" means all, and "help" or "list" prints them. */
int checksum_speed_test(FILE *out, struct pool *pool, const char *names, struct error *err);

#endif
