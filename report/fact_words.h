/* The facts of an environment in words and units, and how two machines differ in them. */
#ifndef BRIO_REPORT_FACT_WORDS_H
#define BRIO_REPORT_FACT_WORDS_H

#include "result/result.h"

/* As within a sentence: "CPU governor", "mount point". */
const char *fact_name(struct pool *pool, const char *key);
/* With its unit; "" for NULL. */
const char *fact_words(struct pool *pool, const struct evidence *fact);

/* Copies the fact, unless the list has its name with the same value. */
void add_machine_fact(struct pool *pool, struct facts *machine, struct evidence fact);
/* The facts that bear on speed. Several disks or hosts can give one name several values. */
struct facts machine_facts(struct pool *pool, const struct result *result);

/* In words. A side that lacks the fact is NULL. */
struct fact_change {
	const char *name, *before, *after;
};

typedef VEC(struct fact_change) fact_changes;

fact_changes machine_changes(struct pool *pool, struct facts before, struct facts after);

#endif
