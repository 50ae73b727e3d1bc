/* The text of a log's rows, against printf. */
#include "t/unit/support.h"

#include "lib/random.h"
#include "run/logs/log_row.h"

#define ROWS 500

static void require_number(uint64_t number)
{
	char text[LOG_NUMBER_BYTES + 1], wanted[sizeof(text)];

	*log_print_number(text, number) = '\0';
	snprintf(wanted, sizeof(wanted), "%" PRIu64 ", ", number);
	assert_string_equal(text, wanted);
}

static void numbers_of_every_length_are_printed(void **state)
{
	(void)state;
	for (uint64_t number = 0; number <= 20000; number++)
		require_number(number);
	for (uint64_t power = 10; power <= UINT64_MAX / 10; power *= 10) {
		require_number(10 * power - 1);
		require_number(10 * power);
	}
	require_number(UINT64_MAX);
}

static void print_plainly(FILE *out, const struct log_row *row)
{
	fprintf(out, "%" PRIu64 ", %" PRIu64, row->time_ms, row->value);
	if (row->columns & COLUMN_MAXIMUM)
		fprintf(out, ", %" PRIu64, row->maximum);
	fprintf(out, ", %u, %" PRIu64, row->ddir, row->bytes);
	if (row->columns & COLUMN_OFFSET)
		fprintf(out, ", %" PRIu64, row->offset);
	if (row->columns & COLUMN_FULL_PRIORITY)
		fprintf(out, ", 0x%04x", row->ioprio);
	else
		fprintf(out, ", %d", row->ioprio >> 13 == 1);
	if (row->columns & COLUMN_ISSUE_TIME)
		fprintf(out, ", %" PRIu64, row->issue_ns);
	fputc('\n', out);
}

/* Half of the time it stays, since rows reuse the text of a column that repeats. */
static uint64_t redraw(struct rng *rng, uint64_t value)
{
	const uint64_t bits = rng_next(rng);

	return rng_percent(rng, 50) ? value : bits >> rng_below(rng, 64);
}

static void rows_with_any_columns_are_printed(void **state)
{
	static struct log_row rows[ROWS];
	static char text[ROWS * LOG_ROW_BYTES];
	struct rng rng = { 1 };

	(void)state;
	for (uint32_t set = 0; set < 16; set++) {
		struct log_row row = { .columns = set * COLUMN_ISSUE_TIME };
		char *wanted;
		size_t bytes;
		FILE *out = open_memstream(&wanted, &bytes);

		for (size_t i = 0; i < ROWS; i++) {
			row.time_ms = redraw(&rng, row.time_ms);
			row.value = redraw(&rng, row.value);
			row.maximum = redraw(&rng, row.maximum);
			row.bytes = redraw(&rng, row.bytes);
			row.offset = redraw(&rng, row.offset);
			row.issue_ns = redraw(&rng, row.issue_ns);
			row.ioprio = (uint16_t)redraw(&rng, row.ioprio);
			row.ddir = (uint8_t)rng_below(&rng, DDIR_COUNT);
			rows[i] = row;
			print_plainly(out, &row);
		}
		assert_int_equal(fclose(out), 0);
		assert_int_equal(log_rows_print(text, rows, ROWS) - text, bytes);
		assert_memory_equal(text, wanted, bytes);
		free(wanted);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_of_every_length_are_printed),
		cmocka_unit_test(rows_with_any_columns_are_printed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
