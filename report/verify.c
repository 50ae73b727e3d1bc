/* What verify proved and what it found, in words and in JSON. */
#include <inttypes.h>

#include "report/additions.h"
#include "report/text.h"
#include "report/units.h"

static uint64_t failed_blocks(const struct verify_result *verify)
{
	uint64_t blocks = 0;

	for (unsigned v = 0; v < VERDICT_COUNT; v++)
		blocks += verify->failed_blocks[v];
	return blocks;
}

static void print_failure(FILE *out, const char *path, const struct verify_failure *failure)
{
	fprintf(out, "    %s: ", verdict_name(failure->verdict));
	print_line_text(out, path);
	fprintf(out, ", offset %" PRIu64 ", %" PRIu64 " bytes", failure->offset, failure->bytes);
	if (failure->blocks > 1)
		fprintf(out, " (%" PRIu64 " blocks%s); the first", failure->blocks,
			failure->sparse ? " among good ones" : "");
	fputs(": ", out);
	print_line_text(out, failure->evidence);
	fputc('\n', out);
}

static void print_verify(FILE *out, const struct verify_result *verify)
{
	fputs("  ", out);
	print_line_text(out, verify->job);
	fputs(": ", out);
	print_line_text(out, verify->method);
	fprintf(out, ", verified %s (%" PRIu64 " bytes), bad blocks: %" PRIu64 "\n",
		label_bytes(verify->verified_bytes, DEFAULT_FIGURES, 1024).text,
		verify->verified_bytes, failed_blocks(verify));
	for (size_t i = 0; i < verify->failure_count; i++)
		print_failure(out, verify->failure_paths[i], &verify->failures[i]);
	for (unsigned i = 0; i < verify->blind_spot_count; i++) {
		fputs("    cannot see ", out);
		print_line_text(out, verify->blind_spots[i]);
		fputc('\n', out);
	}
}

void print_verify_results(FILE *out, const struct result *result)
{
	if (result->verify_count)
		fputs("\nVerify:\n", out);
	for (size_t i = 0; i < result->verify_count; i++)
		print_verify(out, &result->verifies[i]);
}

static void put_if_known(struct json_writer *json, const char *key, uint64_t value)
{
	if (value != NEVER)
		json_put_uint(json, key, value);
}

static void put_failure(struct json_writer *json, const char *path,
			const struct verify_failure *failure)
{
	json_begin_object(json, NULL);
	json_put_string(json, "verdict", verdict_name(failure->verdict));
	json_put_string(json, "file", path);
	json_put_uint(json, "offset", failure->offset);
	json_put_uint(json, "length", failure->bytes);
	json_put_uint(json, "blocks", failure->blocks);
	if (failure->sparse)
		json_put_bool(json, "among_good_blocks", true);
	json_put_string(json, "message", failure->evidence);
	json_begin_object(json, "evidence");
	json_put_uint(json, "first_bad_offset", failure->first_bad_offset);
	json_put_uint(json, "bad_bytes", failure->bad_bytes);
	put_if_known(json, "expected_write", failure->expected_write);
	put_if_known(json, "found_write", failure->found_write);
	put_if_known(json, "belongs_at", failure->belongs_at);
	json_end_object(json);
	json_end_object(json);
}

static void put_verify(struct json_writer *json, const struct verify_result *verify)
{
	json_begin_object(json, NULL);
	json_put_string(json, "job", verify->job);
	json_put_string(json, "method", verify->method);
	json_put_uint(json, "written_bytes", verify->written_bytes);
	json_put_uint(json, "verified_bytes", verify->verified_bytes);
	json_put_uint(json, "unsequenced_bytes", verify->unsequenced_bytes);
	json_put_uint(json, "bad_blocks", failed_blocks(verify));
	json_begin_array(json, "failures");
	for (size_t i = 0; i < verify->failure_count; i++)
		put_failure(json, verify->failure_paths[i], &verify->failures[i]);
	json_end_array(json);
	json_begin_array(json, "cannot_see");
	for (unsigned i = 0; i < verify->blind_spot_count; i++)
		json_put_string(json, NULL, verify->blind_spots[i]);
	json_end_array(json);
	json_end_object(json);
}

void put_verify_results(struct json_writer *json, const struct result *result)
{
	if (!result->verify_count)
		return;
	json_begin_array(json, "verify");
	for (size_t i = 0; i < result->verify_count; i++)
		put_verify(json, &result->verifies[i]);
	json_end_array(json);
}
