/* What brio peak found, in words. A saved result may lack any of its texts. */
#include "report/additions.h"
#include "report/runs/summary.h"

text_list peak_lines(struct pool *pool, const struct peak_result *peak)
{
	text_list lines = { 0 };

	if (!peak->reason)
		return lines;
	if (peak->trials.count) {
		const struct peak_trial_result *final = &peak->trials.items[peak->trials.count - 1];

		*vec_push(pool, &lines) =
			pool_printf(pool, "%s: %s IOPS with %s, measured again after %zu trials.",
				    final->meets_rules ? "Peak" : "No peak",
				    label_metric(METRIC_IOPS, final->ios_per_sec).text,
				    final->options, peak->trials.count - 1);
	}
	*vec_push(pool, &lines) = (char *)peak->reason;
	vec_for_each(skipped, &peak->skipped)
		*vec_push(pool, &lines) = pool_printf(pool, "Skipped %s", *skipped);
	return lines;
}

void print_peak_job_file(FILE *out, const struct peak_result *peak, const char *indent)
{
	for (const char *line = peak->job_file; line && *line; line += *line == '\n') {
		const int length = (int)strcspn(line, "\n");

		print_text_line(out, "%s%.*s", indent, length, line);
		line += length;
	}
}

void print_peak(FILE *out, const struct peak_result *peak)
{
	struct pool pool = { 0 };
	const text_list lines = peak_lines(&pool, peak);

	if (lines.count)
		fputc('\n', out);
	vec_for_each(line, &lines)
		print_text_line(out, "%s", *line);
	if (peak->job_file)
		fprintf(out, "\n%s:\n\n", PEAK_JOB_TITLE);
	print_peak_job_file(out, peak, "");
	pool_free(&pool);
}
