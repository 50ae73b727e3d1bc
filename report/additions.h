/* What brio reports beyond fio: verify results, findings and hosts, in words. */
#ifndef BRIO_REPORT_ADDITIONS_H
#define BRIO_REPORT_ADDITIONS_H

#include "result/result.h"

/* A table of the operations of file_ops; nothing if no job has any. */
void print_file_ops(FILE *out, const struct result *result);

#define REPLIES_TITLE "HTTP replies"

/* A row for each entry that had a reply from a server. */
struct grid grid_of_replies(struct pool *pool, const struct result *result);
void print_replies(FILE *out, const struct result *result);

void print_verify_results(FILE *out, const struct result *result);

/* It also lists the checks that did not run. */
void print_findings(FILE *out, const struct result *result);

#define SKIPPED_CHECKS_TITLE "Checks that did not run"

/* "page-cache, unsynced-writes (a and 2 more): REASON", for each reason. */
text_list skipped_check_lines(struct pool *pool, result_list runs);
/* "where" ends the title, as in " on the base". */
void print_skipped_checks(FILE *out, const char *where, result_list runs);

/* "4 hosts, with a start skew of ...", as a sentence. */
const char *start_skew_words(struct pool *pool, const struct result *result);
/* It writes nothing for a local run. */
void print_hosts(FILE *out, const struct result *result);

#define DRIVES_TITLE "NVMe drives"

/* Named lines of text. The first says which drive it is. */
struct facts drive_in_words(struct pool *pool, const struct drive_result *drive);
void print_drives(FILE *out, const struct result *result);

void print_raw_results(FILE *out, const struct result *result);

#define PEAK_JOB_TITLE "The simplest job file within 2% of the best"

/* The winner, its limit, and what was skipped. Each of these gives nothing for another command. */
text_list peak_lines(struct pool *pool, const struct peak_result *peak);
void print_peak_job_file(FILE *out, const struct peak_result *peak, const char *indent);
void print_peak(FILE *out, const struct peak_result *peak);

#endif
