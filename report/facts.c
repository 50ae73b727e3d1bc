/* What the raw engine saw, in words. */
#include <inttypes.h>

#include "report/additions.h"
#include "report/text.h"

#define FACTS_PER_LINE 4

void print_raw_results(FILE *out, const struct result *result)
{
	if (result->raw.count)
		fputs("\nRaw devices:", out);
	vec_for_each(facts, &result->raw) {
		for (size_t i = 0; i < facts->count; i++) {
			const struct evidence *fact = &facts->items[i];

			fputs(!i ? "\n  " : i % FACTS_PER_LINE ? ", " : "\n    ", out);
			print_line_text(out, fact->name);
			fputc('=', out);
			if (fact->kind == EVIDENCE_COUNT)
				fprintf(out, "%" PRIu64, fact->count);
			else if (fact->kind == EVIDENCE_RATIO)
				fprintf(out, "%.2f", fact->ratio);
			else
				print_line_text(out, fact->text);
		}
	}
	if (result->raw.count)
		fputc('\n', out);
}
