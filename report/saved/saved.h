/* Reads the JSON reports that brio and fio wrote. */
#ifndef BRIO_REPORT_SAVED_SAVED_H
#define BRIO_REPORT_SAVED_SAVED_H

#include "lib/text.h"
#include "report/runs/comparison.h"
#include "result/reader.h"

/* One file holds a result, a comparison, a qualification, or a result with its limits' verdict. */
struct saved {
	const char *path;
	const struct result *result;		     /* NULL for a comparison or a qualification */
	const struct comparison_request *comparison; /* NULL for a result that nothing judged */
	const struct qualification *qualification;
};

/* What a file with no result holds. */
static inline const char *saved_content(const struct saved *saved)
{
	return saved->qualification ? "a qualification" : "a comparison";
}

typedef VEC(struct saved) saved_list;

/* Appends the file, or each .json file in the folder, in order of their names. */
int saved_read(struct pool *pool, const char *path, saved_list *list, struct error *err);

/*
 * Its two steps, for a caller that keeps one file at a time. The second's error lacks the path.
 * With only_figures, the result may lack its timelines, heat maps and slowest operations.
 */
int saved_find(struct pool *pool, const char *path, text_list *paths, struct error *err);
int saved_read_file(struct pool *pool, const char *path, bool only_figures, struct saved *saved,
		    struct error *err);

/* The same for a text, which need not end with a NUL. */
int saved_parse(struct pool *pool, const char *text, size_t bytes, struct saved *saved,
		struct error *err);

void read_saved(struct reader *r, const struct node *report, struct saved *saved);

#endif
