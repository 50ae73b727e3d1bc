/* A row of a bandwidth, IOPS or latency log: as text, and as a record of a compressed log. */
#ifndef BRIO_RUN_LOGS_LOG_ROW_H
#define BRIO_RUN_LOGS_LOG_ROW_H

#include <stdio.h>

#include "job/logs.h"
#include "lib/error.h"

/* Room for a row in either form, and for a number with the separator after it. */
#define LOG_ROW_BYTES 192
#define LOG_NUMBER_BYTES 22

struct log_row {
	uint64_t time_ms, value, maximum;
	uint64_t bytes, offset, issue_ns;
	uint32_t columns; /* a mask of COLUMN_ bits */
	uint16_t ioprio;
	uint8_t ddir;
};

/*
 * Each of these returns the end of what it wrote, and may change the rest of its room. There is at
 * least one row, and all have the same columns.
 */
char *log_rows_print(char *to, const struct log_row *rows, size_t count);
char *log_rows_pack(char *to, const struct log_row *rows, size_t count);
/* The number, a comma and a space. */
char *log_print_number(char *to, uint64_t number);
/* Turns the last separator into the end of the line. */
char *log_end_line(char *end);

/* Returns the record's length, 0 if more bytes are needed, or -1 if it is not a record. */
int log_row_unpack(const char *from, size_t bytes, struct log_row *row);

/* Prints a compressed log as text (log_inflate.c). */
int log_inflate(const char *path, FILE *out, struct error *err);

#endif
