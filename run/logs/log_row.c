/* The two forms of a log's row. */
#include "run/logs/log_row.h"

#include <string.h>

#define IOPRIO_CLASS_SHIFT 13
#define IOPRIO_CLASS_REAL_TIME 1
#define ALL_COLUMNS (COLUMN_ISSUE_TIME | COLUMN_MAXIMUM | COLUMN_FULL_PRIORITY | COLUMN_OFFSET)

/* As fio 3.41 stores it, in the host's byte order. The last two are there only if logged. */
struct record {
	uint64_t time_ms, value, maximum;
	uint32_t ddir_and_columns;
	uint16_t ioprio, padding;
	uint64_t bytes;
	uint64_t offset, issue_ns;
};

/* A job can ask for millions of rows a second, which printf would make it wait for. */
char *log_print_number(char *to, uint64_t number)
{
	char digits[20], *first = digits + sizeof(digits);

	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	while (first < digits + sizeof(digits))
		*to++ = *first++;
	*to++ = ',';
	*to++ = ' ';
	return to;
}

char *log_end_line(char *end)
{
	end[-2] = '\n';
	return end - 1;
}

char *log_row_print(char *to, const struct log_row *row)
{
	to = log_print_number(to, row->time_ms);
	to = log_print_number(to, row->value);
	if (row->columns & COLUMN_MAXIMUM)
		to = log_print_number(to, row->maximum);
	to = log_print_number(to, row->ddir);
	to = log_print_number(to, row->bytes);
	if (row->columns & COLUMN_OFFSET)
		to = log_print_number(to, row->offset);
	if (row->columns & COLUMN_FULL_PRIORITY)
		to += snprintf(to, LOG_NUMBER_BYTES, "0x%04x, ", row->ioprio);
	else
		to = log_print_number(to,
				      row->ioprio >> IOPRIO_CLASS_SHIFT == IOPRIO_CLASS_REAL_TIME);
	if (row->columns & COLUMN_ISSUE_TIME)
		to = log_print_number(to, row->issue_ns);
	return log_end_line(to);
}

static size_t record_bytes(uint32_t columns)
{
	if (columns & COLUMN_ISSUE_TIME)
		return sizeof(struct record);
	return columns & COLUMN_OFFSET ? offsetof(struct record, issue_ns)
				       : offsetof(struct record, offset);
}

char *log_row_pack(char *to, const struct log_row *row)
{
	const struct record record = {
		.time_ms = row->time_ms,
		.value = row->value,
		.maximum = row->maximum,
		.ddir_and_columns = row->ddir | row->columns,
		.ioprio = row->ioprio,
		.bytes = row->bytes,
		.offset = row->offset,
		.issue_ns = row->issue_ns,
	};

	return mempcpy(to, &record, record_bytes(row->columns));
}

int log_row_unpack(const char *from, size_t bytes, struct log_row *row)
{
	struct record record = { 0 };

	memcpy(&record, from, min_u64(bytes, sizeof(record)));
	if ((record.ddir_and_columns & ~ALL_COLUMNS) >= DDIR_COUNT)
		return -1;
	*row = (struct log_row){
		.time_ms = record.time_ms,
		.value = record.value,
		.maximum = record.maximum,
		.bytes = record.bytes,
		.offset = record.offset,
		.issue_ns = record.issue_ns,
		.columns = record.ddir_and_columns & ALL_COLUMNS,
		.ioprio = record.ioprio,
		.ddir = (uint8_t)record.ddir_and_columns,
	};
	return bytes < record_bytes(row->columns) ? 0 : (int)record_bytes(row->columns);
}
