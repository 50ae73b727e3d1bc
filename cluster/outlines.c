/* A host's outlines, its neighbours' and their final states, to and from JSON. */
#include "cluster/outlines.h"

#include "job/remote_jobs.h"

void put_outlines(struct json_writer *json, const struct plan_set *set)
{
	struct pool pool = { 0 };
	const struct host_ranges ranges = plans_list_ranges(&pool, set);
	bool *writes = pool_new(&pool, bool, set->plans.count);

	json_put_string(json, "writes", ranges_text(&pool, &ranges.writes));
	json_put_string(json, "checks", ranges_text(&pool, &ranges.checks));
	json_put_string(json, "doubts", ranges_text(&pool, &ranges.doubts));
	vec_for_each(range, &ranges.writes)
		writes[range->job] = true;
	json_begin_array(json, "jobs");
	vec_for_each(plan, &set->plans) {
		json_begin_object(json, NULL);
		if (writes[plan->index]) {
			json_put_string(json, "name", plan->name);
			json_put_string(json, "outline", outline_text(&pool, plan));
		}
		json_end_object(json);
	}
	json_end_array(json);
	pool_free(&pool);
}

static uint64_t count_at(struct reader *r, const struct node *array, size_t index)
{
	return as_count(r, item_at(array, index));
}

static int read_remote_job(struct reader *r, const struct node *node, struct plan_set *set)
{
	const struct node *links = get_array(r, node, "links");
	const char *host = get_text(r, node, "host");
	struct plan *plan = vec_push(r->pool, &set->remote_plans);

	if (outline_read(r->pool, get_text(r, node, "outline"), set, plan, r->err))
		return fail_within(r->err, "from host %s: ", host);
	plan->name = pool_printf(r->pool, "%s on %s", get_text(r, node, "name"), host);
	plan->remote = pool_new(r->pool, struct remote_job, 1);
	plan->remote->rank = (unsigned)get_int(r, node, "rank");
	plan->remote->number = (uint16_t)get_int(r, node, "job");
	for (size_t i = 0; i < count_of(links); i += 3)
		if (plans_link_file(set, plan, count_at(r, links, i), count_at(r, links, i + 1),
				    count_at(r, links, i + 2), r->err))
			return -1;
	return 0;
}

int read_neighbours(struct pool *pool, const struct node *request, struct plan_set *set,
		    struct error *err)
{
	struct reader r = { .pool = pool, .err = err };
	const struct node *jobs = get_array(&r, request, "jobs"),
			  *doubts = get_array(&r, request, "doubts");

	for_each_node(job, jobs)
		if (read_remote_job(&r, job, set))
			return -1;
	for (size_t i = 0; i < count_of(doubts); i += 2)
		if (plans_note_unknown_writer(set, count_at(&r, doubts, i),
					      count_at(&r, doubts, i + 1), err))
			return -1;
	return r.failed ? -1 : plans_relate_hosts(pool, set, err);
}

void put_final_state(struct json_writer *json, unsigned job, const struct verify_state *state)
{
	struct pool pool = { 0 };

	json_put_uint(json, "job", job);
	json_put_string(json, "state", state_text(&pool, state));
	pool_free(&pool);
}

int read_final_state(const struct node *message, const struct plan_set *set, struct pool *scratch,
		     struct error *err)
{
	struct reader r = { .pool = scratch, .err = err };
	const uint64_t job = get_count(&r, message, "job");

	if (!set || job >= set->remote_plans.count)
		return fail(err, EPROTO, "it has the state of an unknown job");
	return state_read(get_text(&r, message, "state"),
			  &set->remote_plans.items[job].remote->final_state, err);
}
