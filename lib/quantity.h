/*
 * Reads numbers with units, and arithmetic on them. A text is read whole or refused; the error
 * says what is wrong with it, and the caller says where it came from.
 */
#ifndef BRIO_LIB_QUANTITY_H
#define BRIO_LIB_QUANTITY_H

#include "lib/error.h"

/*
 * A count or a size: 4096, 0x1000, 4k, 0.5m, 128*4k, (2^20). With kb_base 1024, k, kb and ki are
 * 1024 and KiB is 1000; with kb_base 1000, k and kb are 1000 and ki and KiB are 1024.
 */
int parse_size(const char *text, unsigned kb_base, uint64_t *value, struct error *err);
int parse_signed_size(const char *text, unsigned kb_base, int64_t *value, struct error *err);

/* A time: 30, 1.5, 5m, 250ms. A bare number is in unit_ns, but in microseconds in parentheses. */
int parse_time(const char *text, uint64_t unit_ns, uint64_t *ns, struct error *err);

int parse_decimal(const char *text, double *value, struct error *err);
/* Arithmetic whose result may have a fraction: 100/3. */
int parse_arithmetic(const char *text, double *value, struct error *err);

#endif
