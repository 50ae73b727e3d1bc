/* Each line as a quantity, an option with its value, an axis of --sweep and a rule of --fail-if. */
#include <inttypes.h>
#include <math.h>

#include "job/parse/sweep.h"
#include "job/parse/values.h"
#include "lib/quantity.h"
#include "report/runs/rule.h"
#include "t/fuzz/fuzz.h"

static void check_size(struct pool *pool, const char *text, unsigned kb_base)
{
	struct error err = { 0 };
	uint64_t size, again;
	int64_t signed_size;

	refused(parse_signed_size(text, kb_base, &signed_size, &err), &err);
	if (refused(parse_size(text, kb_base, &size, &err), &err))
		return;
	must(!parse_size(pool_printf(pool, "%" PRIu64, size), kb_base, &again, &err) &&
		     again == size,
	     "the size %s does not read back", text);
	text = pool_printf(pool, " %s\t", text_replace(pool, text, "k", "K"));
	must(!parse_size(text, kb_base, &again, &err) && again == size,
	     "spaces or letter case change the size '%s'", text);
}

static void check_quantity(struct pool *pool, const char *text)
{
	struct error err = { 0 };
	uint64_t ns, again;
	double decimal;

	check_size(pool, text, 1000);
	check_size(pool, text, 1024);
	if (!refused(parse_time(text, NS_PER_SEC, &ns, &err), &err))
		must(!parse_time(pool_printf(pool, "%" PRIu64 "ns", ns), 1, &again, &err) &&
			     again == ns,
		     "the time %s does not read back", text);
	if (!refused(parse_decimal(text, &decimal, &err), &err))
		must(isfinite(decimal), "%s", text);
}

static bool check_option(struct pool *pool, const char *line)
{
	struct error err = { 0 };
	struct setting setting;
	struct options options;
	struct expansion expansion = { 0 };
	struct assignment a = {
		.options = &options, .pool = pool, .expansion = &expansion, .err = &err
	};
	const struct option_row *row;
	uint64_t number;

	if (refused(setting_parse(pool, &expansion, line, "line", &setting, &err), &err))
		return false;
	row = setting.row;
	must(!options_read(pool, &expansion, (setting_list){ 0 }, &options, &err), "%s", err.text);
	if (refused(option_assign(&a, row, setting.value, &options), &err))
		return false;
	if (row->type == &number_value) {
		number = *(uint64_t *)a.field;
		must(number >= (uint64_t)row->min && (!row->max || number <= row->max),
		     "%s is beyond its limits", line);
	}
	return true;
}

static void check_axis(struct pool *pool, struct sweep *sweep, const char *line)
{
	struct error err = { 0 };
	size_t points;

	if (refused(sweep_add_axis(pool, &(struct expansion){ 0 }, sweep, line, &err), &err))
		return;
	points = sweep_points(sweep);
	must(points && points <= MOST_POINTS, "%s makes %zu points", line, points);
	must(sweep_point(pool, sweep, points - 1).count == sweep->axes.count, "%s", line);
}

static void check_rule(struct pool *pool, const char *line)
{
	struct error err = { 0 };
	struct rule rule;

	if (refused(rule_parse(pool, line, &rule, &err), &err))
		return;
	must(isfinite(rule.limit) && rule.limit >= 0, "%s has the limit %g", line, rule.limit);
	must(rule.metric.percent >= 0 && rule.metric.percent <= 100, "%s", line);
}

bool fuzz_one(struct pool *pool, char *input, size_t bytes)
{
	struct sweep sweep = { 0 };
	bool accepted = false;

	offer_file("other", "pattern", bytes % 8);
	for (const char *line; (line = strsep(&input, "\n"));) {
		const char *equals = strchr(line, '=');

		line = pool_strdup(pool, line);
		check_quantity(pool, equals ? equals + 1 : line);
		check_rule(pool, line);
		/* Looking for the nearest name is slow, and job_file.c covers it. */
		if (!option_find(pool_strndup(pool, line, strcspn(line, "="))))
			continue;
		accepted |= check_option(pool, line);
		check_axis(pool, &sweep, line);
	}
	return accepted;
}
