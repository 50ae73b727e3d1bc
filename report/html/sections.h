/* The parts of the page. Each writes nothing if it has nothing to show. */
#ifndef BRIO_REPORT_HTML_SECTIONS_H
#define BRIO_REPORT_HTML_SECTIONS_H

#include "report/html/markup.h"
#include "report/page.h"

#define MOST_TABLE_ROWS 256

void put_verdict(struct document *doc, const struct comparison *comparison);
/* The runs of both sides, for the figures that were judged. */
void put_sides(struct document *doc, const struct comparison *comparison);

/* Interruptions, failed jobs, and what verify proved or found. */
void put_outcome(struct document *doc, result_list runs);
void put_findings_section(struct document *doc, result_list runs);
void put_headline_figures(struct document *doc, const struct summary *summary);
void put_hosts_section(struct document *doc, const struct result *result);

/* The throughput of several results, side by side. */
void put_overview(struct document *doc, const struct page *page);

void put_sweep_charts(struct document *doc, const struct summary *summary);
/* Charts of time and of the latency distribution. */
void put_details(struct document *doc, const struct result *result, const struct summary *summary);

void put_job_text(struct document *doc, const struct result *result);
void put_environment_facts(struct document *doc, const struct result *result);

#endif
