/* Gathers findings, the drive's health and the host's facts over the runs of a qualification. */
#include "study/qualify/remarks.h"

/* The method asks for what these warn of, or the plan has told of it. */
#define FINDINGS_OF_THE_METHOD "unsynced-writes skipped-tails overwrote-signature rate-dropped"

static void set_fact(struct pool *pool, struct facts *facts, struct evidence fact)
{
	struct evidence *known = (struct evidence *)fact_named(facts, fact.name);

	fact.name = known ? known->name : pool_strdup(pool, fact.name);
	if (fact.kind == EVIDENCE_TEXT)
		fact.text = pool_strdup(pool, fact.text);
	*(known ? known : vec_push(pool, facts)) = fact;
}

/* 0 for none. A whole ratio is a count once it has been saved and read. */
static double number_of(const struct evidence *fact)
{
	return !fact || fact->kind == EVIDENCE_TEXT ? 0
	       : fact->kind == EVIDENCE_COUNT	    ? (double)fact->count
						    : fact->ratio;
}

static void keep_health(struct pool *pool, struct drive_result *all,
			const struct drive_result *last)
{
	vec_for_each(fact, &last->celsius) {
		const struct evidence *highest = fact_named(&all->celsius, "highest");

		if (strcmp(fact->name, "start") != 0 || !fact_named(&all->celsius, "start"))
			set_fact(pool, &all->celsius, *fact);
		if (text_has_word("start end", fact->name))
			set_fact(pool, &all->celsius,
				 (struct evidence){
					 "highest", EVIDENCE_RATIO,
					 .ratio = fmax(number_of(highest), fact->ratio) });
	}
	vec_for_each(fact, &last->run) {
		const uint64_t before = (uint64_t)number_of(fact_named(&all->run, fact->name));

		if (fact->kind == EVIDENCE_COUNT)
			set_fact(pool, &all->run,
				 (struct evidence){ fact->name, EVIDENCE_COUNT,
						    .count = before + fact->count });
	}
	vec_for_each(fact, &last->lifetime)
		set_fact(pool, &all->lifetime, *fact);
}

void qualify_keep_remarks(struct pool *pool, struct qualification *q, const struct result *result,
			  const char *where)
{
	if (!q->host.count && result->environment)
		vec_for_each(fact, &result->environment->host)
			if (strcmp(fact->name, "cpu_steal_percent") != 0) /* it is of one run */
				set_fact(pool, &q->host, *fact);
	if (result->drives.count == 1)
		keep_health(pool, &q->health, result->drives.items);
	vec_for_each(finding, &result->findings) {
		bool is_new = !text_has_word(FINDINGS_OF_THE_METHOD, finding->id);

		vec_for_each(known, &q->findings)
			is_new &= strcmp(known->id, finding->id) != 0;
		if (is_new)
			*vec_push(pool, &q->findings) = (struct finding){
				.id = pool_strdup(pool, finding->id),
				.job = pool_printf(pool, "%s, %s", where, finding->job),
				.message = pool_strdup(pool, finding->message),
			};
	}
}
