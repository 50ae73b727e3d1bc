/* The verdict of a whole comparison, and the sentences that explain it. */
#include <math.h>

#include "report/runs/formats.h"
#include "report/runs/judge.h"

/* A smaller change is printed as 0.0%. */
#define LEAST_SHOWN_CHANGE 0.0005

static const char *method_of(struct pool *pool, const struct comparison_request *request)
{
	const size_t base = request->base.runs.count, new = request->new.runs.count;

	if (!request->base.name)
		return new == 1 ? "one run" : pool_printf(pool, "the median of %zu runs", new);
	if (request->paired)
		return pool_printf(pool, "%zu interleaved pair%s", new, new == 1 ? "" : "s");
	return pool_printf(pool, "%zu saved run%s against %zu", base, base == 1 ? "" : "s", new);
}

static void note_method(struct judge *j)
{
	const struct comparison_request *request = j->request;

	vec_for_each(change, &j->c->changes) {
		if (change->new.quoted != change->new.median) {
			note(j, "A limit on max judges the highest of the runs, not their median.");
			break;
		}
	}
	if (j->uses_schedule)
		note(j,
		     "The latency of a paced job is counted from when its rate wanted each I/O to start.");
	if (j->lacks_schedule)
		note(j,
		     "Where only one side records a schedule, a change in latency is counted from submission.");
	if (j->is_partial)
		note(j, "A run failed or was interrupted, so nothing is judged.");
	else if (j->runs_needed && request->trusts_few_runs)
		note(j,
		     "These runs are too few to tell a change from noise, and were judged as they stand.");
	else if (j->runs_needed && request->paired)
		note(j,
		     "Too few runs to tell a change from noise: it takes at least %zu pairs, and 20 is better.",
		     j->runs_needed);
	else if (j->runs_needed)
		note(j,
		     "Too few runs to tell a change from noise: save at least %zu on each side with --repeat, or add --trust-single-runs.",
		     j->runs_needed);
	else if (request->base.name && !request->paired)
		note(j,
		     "Saved runs were not interleaved, so any drift of the machine between them counts as a change.");
}

static void note_opposite_signs(struct judge *j)
{
	text_list names = { 0 };
	bool paired = true;

	vec_for_each(change, &j->c->changes) {
		if (!change->base.count || fabs(change->shift.ratio - 1) < LEAST_SHOWN_CHANGE ||
		    (change->shift.ratio - 1) * (change->new.median - change->base.median) >= 0)
			continue;
		*vec_push(j->pool, &names) = pool_printf(j->pool, "%s %s", change->subject->label,
							 figure_name(change).text);
		paired &= change->paired;
	}
	if (names.count)
		note(j,
		     "For %s, the change and the medians point in opposite directions: the change comes from %s, while each median is of one side alone and so follows the noise of its middle runs.",
		     some_names(j->pool, names, 4),
		     paired ? "the ratio within each pair, which cancels the machine's drift"
			    : "the ratios of every new run to every base run");
}

static void give_verdict(struct judge *j)
{
	struct comparison *c = j->c;
	const struct change *worst = NULL;
	const bool regressed = has_regression(c);
	size_t judged = 0, alike = 0;

	c->verdict = j->is_partial || j->has_gap || j->is_refused ? GATE_INCONCLUSIVE : GATE_PASS;
	vec_for_each(change, &c->changes)
		c->verdict = change->verdict > c->verdict ? change->verdict : c->verdict;
	vec_for_each(change, &c->changes) {
		judged += change->rule != NULL;
		if (regressed && misses_limit(change))
			continue;
		alike += change->verdict == c->verdict;
		worst = !worst && change->rule && change->verdict == c->verdict ? change : worst;
	}
	if (c->error)
		c->headline = pool_printf(j->pool, "Error: %s.", c->error);
	else if (c->verdict == GATE_PASS)
		c->headline =
			pool_printf(j->pool, "Pass: %zu figure%s judged, and within the rules.",
				    judged, judged == 1 ? "" : "s");
	else if (worst && c->verdict == GATE_REGRESSION)
		c->headline = pool_printf(j->pool,
					  "%s in %zu of %zu judged figures: %s, which breaks %s.",
					  regressed ? "Regression" : "Limit missed", alike, judged,
					  change_words(j->pool, worst), worst->rule->text);
	else if (j->is_partial || !worst)
		c->headline =
			j->is_partial
				? "Inconclusive: the runs are not complete."
				: "Inconclusive: a figure that should be judged is missing, or has too few samples.";
	else if (j->is_unlike || j->runs_needed)
		c->headline = j->is_unlike ? "Inconclusive: the environments differ."
					   : "Inconclusive: too few runs.";
	else
		c->headline = pool_printf(
			j->pool,
			"Inconclusive: %s, which is too noisy for %s. More or longer runs would tell.",
			change_words(j->pool, worst), worst->rule->text);
}

void conclude(struct judge *j)
{
	const struct comparison_request *request = j->request;
	struct comparison *c = j->c;

	c->method = method_of(j->pool, request);
	note_method(j);
	note_opposite_signs(j);
	give_verdict(j);
	if (request->profile.name)
		judge_fitness(j);
	if (c->verdict == GATE_INCONCLUSIVE && request->inconclusive_is && !j->is_partial &&
	    !j->is_refused)
		c->headline = pool_printf(
			j->pool, "%s It counts as a %s, by --on-inconclusive.", c->headline,
			request->inconclusive_is == GATE_PASS ? "pass" : "failure");
}
