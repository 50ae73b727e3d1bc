/* The parts of the page. Each writes nothing if it has nothing to show. */
#ifndef BRIO_REPORT_HTML_SECTIONS_H
#define BRIO_REPORT_HTML_SECTIONS_H

#include "report/html/markup.h"
#include "report/page.h"

#define MOST_TABLE_ROWS 256

/* What ran, on which host and on which disk. */
void put_synopsis(struct document *doc, const struct result *result);
/* "random reads of 4 KiB, direct I/O, engine libaio, queue depth 32, for 10.0 s" */
const char *job_words(struct pool *pool, const struct result *result, const struct job_result *job);

void put_verdict(struct document *doc, const struct comparison *comparison);
/* The figures behind the verdict. */
void put_judged_figures(struct document *doc, const struct comparison *comparison);
/* The runs of both sides, for the figures that were judged. */
void put_sides(struct document *doc, const struct comparison *comparison);

void put_trend(struct document *doc, const struct trend *trend);

void put_data_sheet(struct document *doc, const struct qualification *q);

/* Interruptions and failed jobs. */
void put_outcome(struct document *doc, result_list runs);
void put_findings_section(struct document *doc, const char *heading, result_list runs);
/* What verify proved or found. */
void put_verify(struct document *doc, result_list runs);
void put_headline_figures(struct document *doc, const struct summary *summary);
void put_replies_section(struct document *doc, const struct result *result);
void put_hosts_section(struct document *doc, const struct result *result);

/* The throughput of several results, side by side. */
void put_overview(struct document *doc, const struct page *page);

void put_sweep_charts(struct document *doc, const struct summary *summary);
/* Charts of time and of the latency distribution. */
void put_details(struct document *doc, const struct result *result, const struct summary *summary);

/* A few heat maps, those with stalls first. */
void put_heat_maps(struct document *doc, const struct result *result);
/* Only those with stalls. */
void put_stalled_runs(struct document *doc, const char *heading, result_list runs);
void put_slowest(struct document *doc, result_list runs);

/* A job's copies, and its other points in a sweep, have the same lines. */
text_list section_lines(struct pool *pool, const struct result *result, const char *name,
			struct option_texts options);
void put_job_text(struct document *doc, const struct result *result);
void put_environment_facts(struct document *doc, const struct result *result);

#endif
