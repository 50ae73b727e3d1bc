/* Findings about options that probably do not do what the user meant. */
#include <ctype.h>

#include "job/parse/values.h"
#include "job/plan/planner.h"

/* Any number of findings can quote one setting. A path still fits. */
#define MOST_QUOTED_BYTES 4096

static const char *quoted_value(struct pool *pool, const struct setting *setting)
{
	return text_head(pool, setting_text(setting), MOST_QUOTED_BYTES);
}

/* The file's name and the line are at the end. */
static const char *quoted_origin(struct pool *pool, const struct setting *setting)
{
	return text_tail(pool, setting->origin, MOST_QUOTED_BYTES);
}

/* Options such as direct and buffered set the same thing. */
static const struct setting *winner_over(last_settings lasts, const struct setting *setting)
{
	vec_for_each(last, &lasts) {
		const struct option_row *row = (*last)->row;

		if (row == setting->row ||
		    (row->field == setting->row->field && !row->refusal && !row->needless))
			return *last;
	}
	return setting;
}

static void find_override(struct planner *planner, struct plan *plan, const struct setting *flag,
			  const struct setting *winner)
{
	const char *given, *used, *origin;

	if (!setting_is_a_flag(flag) || setting_is_a_flag(winner) ||
	    (winner->row == flag->row && !strcasecmp(setting_text(flag), setting_text(winner))))
		return;
	/* Global lines of filename add up, as all rules do. */
	if ((flag->row->type == &filenames_value && winner->global) ||
	    flag->row->type == &texts_value)
		return;
	given = quoted_value(planner->pool, flag);
	used = quoted_value(planner->pool, winner);
	origin = quoted_origin(planner->pool, winner);
	*vec_push(planner->pool, &plan->findings) = (struct finding){
		.id = "option-overridden",
		.message = pool_printf(
			planner->pool,
			"The flag --%s=%s had no effect: %s sets %s=%s, and a job file wins over flags. "
			"Remove that line, or write ${NAME} there and set it in the environment.",
			flag->row->name, given, origin, winner->row->name, used),
		.evidence =
			FACTS(planner->pool, { "option", EVIDENCE_TEXT, .text = flag->row->name },
			      { "flag_value", EVIDENCE_TEXT, .text = given },
			      { "used_value", EVIDENCE_TEXT, .text = used },
			      { "origin", EVIDENCE_TEXT, .text = origin }),
	};
}

static void find_decimal_unit(struct planner *planner, struct plan *plan,
			      const struct setting *setting)
{
	const struct value_type *type = setting->row->type;
	const char *value = setting_text(setting), *unit = strcasestr(value, "ib");
	const char *prefixes = "kmgtp",
		   *prefix = unit && unit > value
				     ? strchr(prefixes, tolower((unsigned char)unit[-1]))
				     : NULL;

	if (!prefix || !isdigit((unsigned char)*value) || planner->options->kb_base != 1024 ||
	    type == &text_value || type == &free_text_value || type == &paths_value ||
	    type == &filenames_value || type == &pattern_value)
		return;
	value = quoted_value(planner->pool, setting);
	*vec_push(planner->pool, &plan->findings) = (struct finding){
		.id = "decimal-unit",
		.message = pool_printf(
			planner->pool,
			"In %s=%s, %.3s was read as 10^%d, not 2^%d, as fio reads it. Write %c for the power of two, or set kb_base=1000.",
			setting->row->name, value, unit - 1, 3 * (int)(prefix - prefixes + 1),
			10 * (int)(prefix - prefixes + 1), *prefix),
		.evidence = FACTS(
			planner->pool, { "option", EVIDENCE_TEXT, .text = setting->row->name },
			{ "value", EVIDENCE_TEXT, .text = value },
			{ "origin", EVIDENCE_TEXT, .text = quoted_origin(planner->pool, setting) }),
	};
}

void plan_option_findings(struct planner *planner, struct plan *plan)
{
	struct pool scratch = { 0 };
	const last_settings lasts = settings_last_of_each(&scratch, planner->options->settings);

	vec_for_each(setting, &planner->options->settings) {
		const struct setting *winner = winner_over(lasts, setting);

		if (winner == setting)
			find_decimal_unit(planner, plan, setting);
		else
			find_override(planner, plan, setting, winner);
	}
	pool_free(&scratch);
}
