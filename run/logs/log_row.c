/* The two forms of a log's row. */
#include "run/logs/log_row.h"

#include <string.h>

#include "lib/digits.h"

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

static ALWAYS_INLINE char *print_number(char *to, uint64_t number)
{
	return mempcpy(digits_print(to, number), ", ", 2);
}

char *log_print_number(char *to, uint64_t number)
{
	return print_number(to, number);
}

char *log_end_line(char *end)
{
	end[-2] = '\n';
	return end - 1;
}

static char *print_priority(char *to, const struct log_row *row)
{
	if (row->columns & COLUMN_FULL_PRIORITY)
		return to + snprintf(to, LOG_NUMBER_BYTES, "0x%04x, ", row->ioprio);
	return print_number(to, row->ioprio >> IOPRIO_CLASS_SHIFT == IOPRIO_CLASS_REAL_TIME);
}

/* A column as text, kept for the rows that repeat it. */
struct column {
	uint64_t value;
	size_t length;
	char text[24];
};

static NOINLINE void keep_number(struct column *column, uint64_t number)
{
	column->value = number;
	column->length = (size_t)(print_number(column->text, number) - column->text);
}

static NOINLINE void keep_priority(struct column *column, const struct log_row *row)
{
	column->value = row->ioprio;
	column->length = (size_t)(print_priority(column->text, row) - column->text);
}

static ALWAYS_INLINE char *put_column(char *to, const struct column *column)
{
	memcpy(to, column->text, sizeof(column->text));
	return to + column->length;
}

char *log_rows_print(char *to, const struct log_row *rows, size_t count)
{
	const uint32_t columns = rows->columns;
	struct column time = { 0 }, size = { 0 }, priority = { 0 };

	keep_number(&time, rows->time_ms);
	keep_number(&size, rows->bytes);
	keep_priority(&priority, rows);
	for (const struct log_row *row = rows; row < rows + count; row++) {
		if (unlikely(row->time_ms != time.value))
			keep_number(&time, row->time_ms);
		if (unlikely(row->bytes != size.value))
			keep_number(&size, row->bytes);
		if (unlikely(row->ioprio != priority.value))
			keep_priority(&priority, row);
		to = print_number(put_column(to, &time), row->value);
		if (unlikely(columns & COLUMN_MAXIMUM))
			to = print_number(to, row->maximum);
		*to = (char)('0' + row->ddir);
		to = put_column(mempcpy(to + 1, ", ", 2), &size);
		if (columns & COLUMN_OFFSET)
			to = print_number(to, row->offset);
		to = put_column(to, &priority);
		if (columns & COLUMN_ISSUE_TIME)
			to = print_number(to, row->issue_ns);
		to = log_end_line(to);
	}
	return to;
}

static size_t record_bytes(uint32_t columns)
{
	if (columns & COLUMN_ISSUE_TIME)
		return sizeof(struct record);
	return columns & COLUMN_OFFSET ? offsetof(struct record, issue_ns)
				       : offsetof(struct record, offset);
}

static char *pack(char *to, const struct log_row *row)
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

char *log_rows_pack(char *to, const struct log_row *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		to = pack(to, &rows[i]);
	return to;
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
