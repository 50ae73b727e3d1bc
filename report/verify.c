/* What verify proved and what it found, in words. */
#include <inttypes.h>

#include "report/additions.h"
#include "report/text.h"
#include "report/units.h"

static void print_failure(FILE *out, const struct bad_range *failure)
{
	fputs("    ", out);
	print_line_text(out, failure->verdict);
	fputs(": ", out);
	print_line_text(out, failure->file);
	fprintf(out, ", offset %" PRIu64 ", %" PRIu64 " bytes", failure->offset, failure->bytes);
	if (failure->blocks > 1)
		fprintf(out, " (%" PRIu64 " blocks%s); the first", failure->blocks,
			failure->among_good_blocks ? " among good ones" : "");
	fputs(": ", out);
	print_line_text(out, failure->message);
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
		verify->verified_bytes, verify->bad_blocks);
	vec_for_each(failure, &verify->failures)
		print_failure(out, failure);
	vec_for_each(blind_spot, &verify->blind_spots) {
		fputs("    cannot see ", out);
		print_line_text(out, *blind_spot);
		fputc('\n', out);
	}
}

void print_verify_results(FILE *out, const struct result *result)
{
	if (result->verifies.count)
		fputs("\nVerify:\n", out);
	vec_for_each(verify, &result->verifies)
		print_verify(out, verify);
}
