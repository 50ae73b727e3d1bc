/*
 * Sweeps the claims on a file in the order of time, once each way. A claim is told of those that
 * are over before it begins, and then of those that begin after it is over. Here a job lasts until
 * the last job that waits for it: so those that it is told of are those that may run beside it.
 */
#include "job/rivals.h"

#include <stdlib.h>
#include <string.h>

/* A claim begins at an even time, and is over at an odd one. */
struct event {
	uint64_t time;
	const struct claim *claim;
	size_t low, high; /* its range holds these of the starts, which are the tree's leaves */
};

/* Of a segment tree. Two ranges overlap if one of them holds the other's start. */
struct node {
	struct rivals starting; /* at a leaf below it */
	struct rivals covering; /* every leaf below it */
};

struct sweep {
	const struct survey *survey;
	void *context;
	struct event *events;
	uint64_t *starts;
	struct node *tree;
	size_t event_count, start_count;
};

static void add(struct rivals *sum, const struct rivals *more)
{
	if (!more->first)
		return;
	if (!sum->first) {
		*sum = *more;
		return;
	}
	if (!sum->other)
		sum->other = more->label != sum->label ? more->first : more->other;
	sum->grain_bytes = gcd(gcd(sum->grain_bytes, more->grain_bytes),
			       claims_distance(sum->first, more->first));
	sum->pattern_reach = max_u64(sum->pattern_reach, more->pattern_reach);
}

static void enter(const struct sweep *s, const struct event *event)
{
	const struct plan *plan = event->claim->plan;
	const struct rivals one = { event->claim, NULL, s->survey->label(s->context, plan),
				    plan_grain_bytes(plan), plan->verify.format.pattern_reach };
	size_t low = s->start_count + event->low, high = s->start_count + event->high;

	for (size_t at = low; at; at /= 2)
		add(&s->tree[at].starting, &one);
	for (; low < high; low /= 2, high /= 2) {
		if (low % 2)
			add(&s->tree[low++].covering, &one);
		if (high % 2)
			add(&s->tree[--high].covering, &one);
	}
}

static int ask(const struct sweep *s, const struct event *event)
{
	size_t low = s->start_count + event->low, high = s->start_count + event->high;
	struct rivals sum = { 0 };

	for (size_t at = low; at; at /= 2)
		add(&sum, &s->tree[at].covering);
	for (; low < high; low /= 2, high /= 2) {
		if (low % 2)
			add(&sum, &s->tree[low++].starting);
		if (high % 2)
			add(&sum, &s->tree[--high].starting);
	}
	return sum.first ? s->survey->tell(s->context, event->claim, &sum) : 0;
}

static int sweep_one_way(const struct sweep *s, bool backwards)
{
	memset(s->tree, 0, 2 * s->start_count * sizeof(*s->tree));
	for (size_t i = 0; i < s->event_count; i++) {
		const struct event *event = &s->events[backwards ? s->event_count - 1 - i : i];
		const bool arrives = event->time % 2 == backwards;

		if (arrives && s->survey->asks(event->claim->plan) && ask(s, event))
			return -1;
		if (!arrives && s->survey->counts(event->claim->plan))
			enter(s, event);
	}
	return 0;
}

static int by_value(const void *first, const void *second)
{
	const uint64_t *a = first, *b = second;

	return (*a > *b) - (*a < *b);
}

static int by_time(const void *first, const void *second)
{
	const struct event *a = first, *b = second;

	return a->time != b->time ? by_value(&a->time, &b->time)
				  : (a->claim > b->claim) - (a->claim < b->claim);
}

static void list_starts(struct sweep *s, const struct claim *claims, size_t count)
{
	for (size_t i = 0; i < count; i++)
		s->starts[i] = claims[i].range.start;
	qsort(s->starts, count, sizeof(*s->starts), by_value);
	s->start_count = 1;
	for (size_t i = 1; i < count; i++)
		if (s->starts[i] != s->starts[s->start_count - 1])
			s->starts[s->start_count++] = s->starts[i];
}

static size_t starts_below(const struct sweep *s, uint64_t offset)
{
	size_t low = 0, high = s->start_count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (s->starts[middle] < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool has_news(const struct survey *survey, const struct claim *claims, size_t count)
{
	bool counts = false, asks = false;

	for (size_t i = 0; i < count; i++) {
		counts |= survey->counts(claims[i].plan);
		asks |= survey->asks(claims[i].plan);
	}
	return count > 1 && counts && asks;
}

/* Claims of one turn all run together, so there each is given a time of its own. */
static int sweep(struct sweep *s, const struct claim *claims, size_t count)
{
	const bool is_one_turn = claims->plan->control.turn == claims[count - 1].plan->control.turn;

	if (!has_news(s->survey, claims, count))
		return 0;
	list_starts(s, claims, count);
	s->event_count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct control_policy *c = &claims[i].plan->control;
		const struct region range = claims[i].range;
		struct event event = { 2 * (is_one_turn ? i : c->turn), &claims[i],
				       starts_below(s, range.start),
				       starts_below(s, range.start + range.bytes) };

		s->events[s->event_count++] = event;
		event.time = 2 * (is_one_turn ? i : c->last_turn) + 1;
		s->events[s->event_count++] = event;
	}
	qsort(s->events, s->event_count, sizeof(*s->events), by_time);
	return sweep_one_way(s, false) ? -1 : sweep_one_way(s, true);
}

static bool share_a_turn(const struct claim *a, const struct claim *b)
{
	return claims_meet(a, b) && a->plan->control.turn == b->plan->control.turn;
}

/* How many claims, from this one on, go together. */
static size_t run_length(const claim_list *claims, size_t first,
			 bool (*go_together)(const struct claim *, const struct claim *))
{
	size_t end = first + 1;

	while (end < claims->count && go_together(&claims->items[first], &claims->items[end]))
		end++;
	return end - first;
}

static int sweep_all(struct sweep *s, const claim_list *claims)
{
	for (size_t i = 0, count; i < claims->count; i += count) {
		count = run_length(claims, i, claims_meet);
		if (count > run_length(claims, i, share_a_turn) &&
		    sweep(s, &claims->items[i], count))
			return -1;
	}
	for (size_t i = 0, count; i < claims->count; i += count) {
		count = run_length(claims, i, share_a_turn);
		if (sweep(s, &claims->items[i], count))
			return -1;
	}
	return 0;
}

int rivals_survey(const claim_list *claims, const struct survey *survey, void *context)
{
	struct sweep s = { .survey = survey, .context = context };
	struct pool scratch = { 0 };
	size_t most = 0;
	int status;

	if (!has_news(survey, claims->items, claims->count))
		return 0;
	for (size_t i = 0, count; i < claims->count; i += count) {
		count = run_length(claims, i, claims_meet);
		most = max_u64(most, count);
	}
	s.events = pool_new(&scratch, struct event, 2 * most);
	s.starts = pool_new(&scratch, uint64_t, most);
	s.tree = pool_new(&scratch, struct node, 2 * most);
	status = sweep_all(&s, claims);
	pool_free(&scratch);
	return status;
}
