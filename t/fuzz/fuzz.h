/*
 * What the fuzz targets share. A target defines fuzz_one(), and is linked with libFuzzer or with
 * the seeded driver. While it runs, the only files that exist are those that it has offered.
 */
#ifndef BRIO_T_FUZZ_FUZZ_H
#define BRIO_T_FUZZ_FUZZ_H

#include <stdio.h>
#include <string.h>

#include "lib/error.h"
#include "lib/text.h"

/* The input has a NUL after it and may be changed. Returns whether the parser accepted it. */
bool fuzz_one(struct pool *pool, char *input, size_t bytes);

/* Runs fuzz_one() on a copy of the input, in a pool of its own and away from the file system. */
bool fuzz_confined(const void *input, size_t bytes);

/* Until fuzz_one() returns, fopen() of the name reads these bytes. */
void offer_file(const char *name, const char *data, size_t bytes);

/* Likewise, open() of a host's log in the current folder succeeds, and what is written is lost. */
void offer_logs(void);

_Noreturn void broken(const char *condition, const char *format, ...) PRINTF_LIKE(2, 3);
#define must(condition, ...) ((condition) ? (void)0 : broken(#condition, __VA_ARGS__))

/* Whether a call that returned this status failed. A failure must have a code and a message. */
bool refused(int status, struct error *err);

/* Makes one change that suits text, such as an extreme number or a lost line. Gives the size. */
size_t mutate(char *data, size_t bytes, size_t room, uint64_t seed);

#endif
