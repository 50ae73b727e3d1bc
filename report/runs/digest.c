/* Sweeps and repetitions say the same thing many times. This gathers each once. */
#include "report/runs/formats.h"

void text_set_add(struct pool *pool, struct text_set *set, const char *text)
{
	if (table_add(&set->known, pool, text))
		*vec_push(pool, &set->list) = (char *)text;
}

const char *some_names(struct pool *pool, text_list names, size_t most)
{
	const size_t others = sub_saturating(names.count, most);
	const char *text;

	names.count -= others;
	text = text_join(pool, &names, ", ");
	return others ? pool_printf(pool, "%s and %zu more", text, others) : text;
}

static struct digest *digest_of(struct pool *pool, digest_list *digests, const struct finding *f)
{
	vec_for_each(digest, digests)
		if (!strcmp(digest->first->id, f->id))
			return digest;
	vec_push(pool, digests)->first = f;
	return &digests->items[digests->count - 1];
}

result_list finding_sources(struct pool *pool, const struct result *result)
{
	result_list all = { 0 };

	vec_for_each(run, &result->repetitions)
		*vec_push(pool, &all) = *run;
	*vec_push(pool, &all) = *result;
	return all;
}

digest_list digest_findings(struct pool *pool, result_list runs)
{
	digest_list digests = { 0 };

	vec_for_each(run, &runs) {
		vec_for_each(f, &run->findings) {
			struct digest *digest = digest_of(pool, &digests, f);

			text_set_add(pool, &digest->jobs, f->job);
			text_set_add(pool, &digest->cases,
				     pool_printf(pool, "%s: %s", f->job, f->message));
			digest->messages_differ |= strcmp(digest->first->message, f->message) != 0;
		}
	}
	return digests;
}
