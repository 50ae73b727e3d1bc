/* The words that an option's value is drawn from. */
#include "packaging/generate/generate.h"

text_list value_words(struct pool *pool, const struct option_row *row)
{
	text_list words = { 0 };

	if (!strcmp(row->name, "fail-on-finding"))
		return text_split(pool, FINDING_IDS, " ");
	if (row->type == &engine_value || !strcmp(row->name, "enghelp"))
		for (const struct ioengine *const *engine = ioengines; *engine; engine++)
			text_list_add(pool, &words, pool_strdup(pool, (*engine)->name));
	for (const struct choice *choice = row->choices; choice && choice->word; choice++)
		text_list_add(pool, &words, pool_strdup(pool, choice->word));
	return words;
}
