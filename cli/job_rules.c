/* Gathers what the job options fail_if, limit_source and figure_name say. */
#include "cli/subcommands.h"
#include "job/parse/values.h"

struct gatherer {
	struct pool *pool;
	struct comparison_request *request;
	rule_list figures;
	struct table known; /* the index of each setting's rule or figure */
	struct error *err;
};

static const char *job_name(const struct section *section)
{
	const char *name = section->title;

	vec_for_each(setting, &section->settings)
		if (!strcmp(setting->row->name, "name") && setting->value)
			name = setting->value;
	return name;
}

/* Reads "FIGURE: WORDS". The job's name may come first, with a colon of its own. */
static bool read_figure_and_words(struct pool *pool, const char *text, struct rule *figure)
{
	struct error ignored;

	for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
		if (rule_parse_figure(pool, pool_strndup(pool, text, (size_t)(colon - text)),
				      figure, &ignored))
			continue;
		figure->words = text_trim(pool_strdup(pool, colon + 1));
		return *figure->words;
	}
	return false;
}

/* A source for the rule's own figure comes first, then one for all, and then the rule's file. */
static const char *source_of(struct pool *pool, const struct section *section,
			     const struct setting *setting, const struct rule *rule)
{
	const char *general = setting->origin, *own = NULL;

	vec_for_each(other, &section->settings) {
		struct rule figure;

		if (strcmp(other->row->name, "limit_source") != 0 ||
		    (setting_is_a_flag(setting) && !setting_is_a_flag(other)))
			continue;
		if (!read_figure_and_words(pool, setting_text(other), &figure))
			general = setting_text(other);
		else if (is_same_metric(figure.metric, rule->metric) &&
			 (figure.direction == rule->direction || figure.direction == ANY_DIRECTION))
			own = figure.words;
	}
	return own ? own : general;
}

static int read_setting(struct gatherer *g, const struct section *section,
			const struct setting *setting, bool is_rule, struct rule *rule)
{
	if (!is_rule)
		return read_figure_and_words(g->pool, setting_text(setting), rule)
			       ? 0
			       : fail_setting(
					 setting, g->err,
					 "write a metric and its name, as in write.iops: commits a second");
	if (rule_parse(g->pool, setting->value ? setting->value : "", rule, g->err))
		return setting_blame(setting, g->err);
	rule->origin = setting->origin;
	rule->words = source_of(g->pool, section, setting, rule);
	return 0;
}

/* A global line is one rule for all the jobs below it, so that it need not apply to each. */
static int add_setting(struct gatherer *g, const struct section *section,
		       const struct setting *setting, bool is_rule)
{
	rule_list *list = is_rule ? &g->request->rules : &g->figures;
	void **index = table_place(&g->known, g->pool,
				   pool_printf(g->pool, "%s %s %s", setting->origin,
					       setting->row->name, setting_text(setting)));

	if (!*index) {
		*index = pool_copy(g->pool, &list->count, sizeof(list->count));
		if (read_setting(g, section, setting, is_rule, vec_push(g->pool, list)))
			return -1;
	}
	rule_add_job(g->pool, &list->items[*(size_t *)*index], job_name(section));
	return 0;
}

static bool has_rule(const struct section *section, const struct setting *rule)
{
	vec_for_each(setting, &section->settings)
		if (setting->row == rule->row && !strcmp(setting_text(setting), setting_text(rule)))
			return true;
	return false;
}

/* Results know a job only by its name, so a rule would also judge another job of that name. */
static int check_namesake(const struct section *section, const struct section *other,
			  struct error *err)
{
	vec_for_each(setting, &section->settings)
		if (!strcmp(setting->row->name, "fail_if") && !has_rule(other, setting))
			return fail_setting(setting, err,
					    "the job at %s is also named %s; rename one of them",
					    other->origin, job_name(other));
	return 0;
}

/* The controller does not know what $rank and its kin are on each host. */
static int check_fixed_name(const struct section *section, struct error *err)
{
	vec_for_each(setting, &section->settings)
		if (!strcmp(setting->row->name, "name") && setting->with_keywords &&
		    strcmp(setting->with_keywords, setting->value) != 0)
			return fail_setting(setting, err,
					    "a job with fail_if needs the same name on every host");
	return 0;
}

static int add_script(struct gatherer *g, const struct script *script)
{
	struct table by_name = { 0 };

	vec_for_each(section, &script->sections) {
		void **first = table_place(&by_name, g->pool, job_name(section));

		if (*first && (check_namesake(section, *first, g->err) ||
			       check_namesake(*first, section, g->err)))
			return -1;
		*first = (void *)section;
		vec_for_each(setting, &section->settings) {
			const bool is_rule = !strcmp(setting->row->name, "fail_if");

			if (is_rule && script->expansion->host.name &&
			    check_fixed_name(section, g->err))
				return -1;
			if ((is_rule || !strcmp(setting->row->name, "figure_name")) &&
			    add_setting(g, section, setting, is_rule))
				return -1;
		}
	}
	return 0;
}

/* The controller judges, and it never sees a job file that only a host has. */
static int check_controller_has(const struct command *command, const struct rule *rule,
				struct error *err)
{
	const struct expansion *expansion = command->script.expansion;
	const char *colon = rule->origin ? strrchr(rule->origin, ':') : NULL;

	if (!colon || !expansion->host.name || command->has_built_in_profile ||
	    note_find(&expansion->files, pool_strndup(command->script.pool, rule->origin,
						      (size_t)(colon - rule->origin))))
		return 0;
	return fail(err, EINVAL, "%s: a file of --remote-config takes no rule; use --fail-if",
		    rule_location(command->script.pool, rule));
}

int job_rules_gather(struct pool *pool, const struct command *command,
		     struct comparison_request *request, struct error *err)
{
	struct gatherer g = { .pool = pool, .request = request, .err = err };
	const size_t typed = request->rules.count;

	vec_for_each(script, &command->host_scripts)
		if (add_script(&g, script))
			return -1;
	/* In a comparison, the base's rules count only if the new side has none. */
	for (size_t side = command->side_count; side-- && request->rules.count == typed;)
		if (add_script(&g, &command->sides[side].script))
			return -1;
	vec_for_each(rule, &request->rules)
		if (check_controller_has(command, rule, err))
			return -1;
	vec_for_each(axis, &command->sweep.axes)
		if (axis->items->row->type == &texts_value)
			return fail(err, EINVAL, "--sweep: %s cannot be swept",
				    axis->items->row->name);
	if (command->mode == MODE_CHECK)
		request->profile = (struct profile){ command->operands.items[0],
						     command->has_built_in_profile, g.figures };
	return 0;
}
