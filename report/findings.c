/* Findings, in words and in JSON. */
#include "report/additions.h"
#include "report/text.h"

void print_findings(FILE *out, const struct result *result)
{
	if (result->finding_count)
		fputs("\nFindings:\n", out);
	for (const struct finding *f = result->findings;
	     f && f < result->findings + result->finding_count; f++) {
		fprintf(out, "  %s (", f->id);
		print_line_text(out, f->job);
		fputs("): ", out);
		print_line_text(out, f->message);
		fputc('\n', out);
	}
}

static void put_evidence(struct json_writer *json, const struct evidence *evidence)
{
	if (evidence->kind == EVIDENCE_COUNT)
		json_put_uint(json, evidence->name, evidence->count);
	else if (evidence->kind == EVIDENCE_RATIO)
		json_put_float(json, evidence->name, evidence->ratio);
	else
		json_put_string(json, evidence->name, evidence->text);
}

void put_findings(struct json_writer *json, const struct result *result)
{
	json_begin_array(json, "findings");
	for (const struct finding *f = result->findings;
	     f && f < result->findings + result->finding_count; f++) {
		json_begin_object(json, NULL);
		json_put_string(json, "id", f->id);
		json_put_string(json, "job", f->job);
		json_put_string(json, "message", f->message);
		json_begin_object(json, "evidence");
		for (unsigned i = 0; i < f->evidence_count; i++)
			put_evidence(json, &f->evidence[i]);
		json_end_object(json);
		json_end_object(json);
	}
	json_end_array(json);
}
