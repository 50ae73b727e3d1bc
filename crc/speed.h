/* --crctest: how fast each checksum is on this machine. */
#ifndef BRIO_CRC_SPEED_H
#define BRIO_CRC_SPEED_H

#include <stdio.h>

#include "lib/error.h"

/* The names are separated by commas; "" means all, and "help" or "list" prints them. */
int checksum_speed_test(FILE *out, const char *names, struct error *err);

#endif
