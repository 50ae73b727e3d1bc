/* Reads the rules of --fail-if. */
#include "report/runs/rule.h"

#include <ctype.h>
#include <errno.h>

#include "lib/quantity.h"
#include "lib/spelling.h"
#include "lib/text.h"

/* If the text ends with the word, alone or after a dot or a colon, cuts that off. */
static bool cut_last_word(char *text, const char *word)
{
	const size_t length = strlen(text);
	char *start;

	if (length < strlen(word))
		return false;
	start = text + length - strlen(word);
	if (strcasecmp(start, word) != 0 || (start > text && !strchr(".:", start[-1])))
		return false;
	start[start > text ? -1 : 0] = '\0';
	return true;
}

static int cut_metric(struct pool *pool, char *text, struct metric *metric, struct error *err)
{
	static const struct {
		const char *word;
		enum metric_kind kind;
	} names[] = {
		{ "iops", METRIC_IOPS },	   { "bw", METRIC_BANDWIDTH },
		{ "bandwidth", METRIC_BANDWIDTH }, { "lat.mean", METRIC_MEAN_LATENCY },
		{ "lat", METRIC_MEAN_LATENCY },	   { "latency", METRIC_MEAN_LATENCY },
		{ "mean", METRIC_MEAN_LATENCY },   { "lat.max", METRIC_MAX_LATENCY },
		{ "max", METRIC_MAX_LATENCY },
	};
	const char *word = text + strlen(text);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		metric->kind = names[i].kind;
		if (cut_last_word(text, names[i].word))
			return 0;
	}
	while (word > text && (isdigit((unsigned char)word[-1]) || word[-1] == '.'))
		word--;
	word = pool_printf(pool, "p%s", word);
	if (!word[1] || !cut_last_word(text, word))
		return fail(
			err, EINVAL,
			"the metric must be iops, bw, lat (the mean), max or a percentile, as in read.iops or sync.p99.9");
	metric->kind = METRIC_PERCENTILE;
	cut_last_word(text, "clat");
	if (parse_decimal(word + 1, &metric->percent, err))
		return -1;
	if (metric->percent <= 0 || metric->percent > 100)
		return fail(err, EINVAL, "a percentile lies above 0 and up to 100, as in p99.9");
	return 0;
}

static int read_change(char *text, struct rule *rule, struct error *err)
{
	const bool falls = *text == '-';
	double percent;

	text[strlen(text) - 1] = '\0';
	if (parse_decimal(text_trim(text + (falls || *text == '+')), &percent, err))
		return -1;
	if (falls == rule->fails_above)
		return fail(err, EINVAL,
			    "write <-%g%% to fail on a drop, or >+%g%% to fail on a rise", percent,
			    percent);
	if (percent <= 0 || (falls && percent >= 100))
		return fail(err, EINVAL,
			    "a change must be more than 0%%, and a drop less than 100%%");
	rule->is_relative = true;
	rule->limit = 1 + (falls ? -percent : percent) / 100;
	return 0;
}

/* Units are the standard ones, whatever a job's kb_base: MB is 10^6 and MiB is 2^20. */
static int read_limit(struct pool *pool, const char *text, struct rule *rule, struct error *err)
{
	uint64_t limit;

	if (*text == '-' || *text == '+')
		return fail(err, EINVAL, "a change needs its %% sign, as in %s%%", text);
	if (rule->metric.kind <= METRIC_BANDWIDTH) {
		if (parse_size(text_replace(pool, text, "/s", ""), 1000, &limit, err))
			return -1;
	} else if (!isalpha((unsigned char)text[strlen(text) - 1])) {
		return fail(err, EINVAL, "a latency needs its unit, as in %sms", text);
	} else if (parse_time(text_replace(pool, text, "µ", "u"), 1, &limit, err)) {
		return -1;
	}
	rule->limit = (double)limit;
	return limit ? 0 : fail(err, EINVAL, "a limit must be more than 0");
}

static int read_figure(struct pool *pool, char *text, struct rule *rule, struct error *err)
{
	const char *whole = pool_strdup(pool, text);

	if (cut_metric(pool, text, &rule->metric, err))
		return -1;
	/* "append:iops" is about a job of that name, and "append.iops" about the operation. */
	while (rule->direction < ANY_DIRECTION &&
	       ((rule->direction >= FIRST_FILE_OP && whole[strlen(text)] == ':') ||
		!cut_last_word(text, direction_name(rule->direction))))
		rule->direction++;
	rule->job = *text ? text : NULL;
	return 0;
}

int rule_parse_figure(struct pool *pool, const char *text, struct rule *rule, struct error *err)
{
	*rule = (struct rule){ .text = text };
	return read_figure(pool, text_trim(pool_strdup(pool, text)), rule, err);
}

int rule_parse(struct pool *pool, const char *text, struct rule *rule, struct error *err)
{
	char *left = pool_strdup(pool, text), *right = left + strlen(left);

	*rule = (struct rule){ .text = text };
	while (right > left && !strchr("<>", right[-1]))
		right--;
	if (right == left)
		return fail(err, EINVAL,
			    "a rule needs < or >, in quotes for the shell: 'read.iops<-10%%'");
	rule->condition = text + (right - left) - 1;
	rule->fails_above = right[-1] == '>';
	right[-1] = '\0';
	left = text_trim(left);
	right = text_trim(right);
	if (!*right || *right == '=')
		return fail(err, EINVAL, "a change or a limit must follow the < or >, with no =");
	if (read_figure(pool, left, rule, err))
		return -1;
	return right[strlen(right) - 1] == '%' ? read_change(right, rule, err)
					       : read_limit(pool, right, rule, err);
}

void rule_add_job(struct pool *pool, struct rule *rule, const char *job)
{
	if (table_add(&rule->job_names, pool, job))
		*vec_push(pool, &rule->jobs) = (char *)job;
}

const char *rule_location(struct pool *pool, const struct rule *rule)
{
	return rule->origin ? pool_printf(pool, "%s: fail_if=%s", rule->origin, rule->text)
			    : pool_printf(pool, "--fail-if=%s", rule->text);
}

static const char *direction_meant(const char *word)
{
	static const char *const synonyms[][2] = {
		{ "sync", "fsync fsyncs fdatasync datasync flush" },
		{ "read", "randread" },
		{ "write", "randwrite" },
		{ "trim", "randtrim discard" },
	};
	struct spelling spelling = { .typed = word };

	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (text_has_word(synonyms[i][1], word))
			return synonyms[i][0];
	for (unsigned direction = 0; direction < DIRECTION_COUNT; direction++)
		spelling_consider(&spelling, direction_name(direction), direction_name(direction));
	return spelling_meant(&spelling);
}

int rule_check_direction(struct pool *pool, const struct rule *rule, struct error *err)
{
	const char *start, *word, *end, *meant;

	if (!rule->job || rule->direction != ANY_DIRECTION || !rule->condition)
		return 0;
	start = strstr(rule->text, rule->job);
	word = end = start + strlen(rule->job);
	while (word > start && !strchr(".:", word[-1]))
		word--;
	meant = direction_meant(rule->job + (word - start));
	if (!meant || *end != '.')
		return 0;
	return fail(err, EINVAL, "%s: unknown direction '%s'; did you mean %.*s%s%s?",
		    rule_location(pool, rule), rule->job + (word - start), (int)(word - start),
		    start, meant,
		    text_trim(pool_strndup(pool, end, (size_t)(rule->condition - end))));
}

const char *rule_source(const struct rule *rule)
{
	return rule->words ? rule->words : "--fail-if";
}

bool rule_covers_job(const struct rule *rule, const char *job)
{
	return (!rule->job || !strcmp(rule->job, job)) &&
	       (!rule->jobs.count || table_find(&rule->job_names, job));
}

bool rule_covers(const struct rule *rule, const char *job, unsigned direction)
{
	if (!rule_covers_job(rule, job))
		return false;
	if (rule->metric.kind == METRIC_BANDWIDTH &&
	    direction_is_op(direction, ~(unsigned)FILE_OPS_WITH_DATA))
		return false;
	if (rule->direction == DDIR_READ && direction_is_op(direction, 1U << FILE_READ))
		return true;
	if (rule->direction == DDIR_WRITE)
		return fio_direction(direction) == DDIR_WRITE;
	if (rule->direction != ANY_DIRECTION)
		return rule->direction == direction;
	return direction != DIRECTION_SYNC || rule->metric.kind > METRIC_BANDWIDTH;
}
