/*
 * Tells each host of the other hosts' jobs that write the ranges which it checks, and later of how
 * far they came. A host hears of no other job, so hosts with ranges of their own cost nothing here.
 */
#include <stdlib.h>

#include "cluster/controller.h"
#include "job/remote_jobs.h"

struct listener {
	unsigned rank;
	unsigned place; /* of the job among that host's neighbours */
};

struct outlined_job {
	const char *name, *outline;
	VEC(struct listener) listeners; /* for its final state */
};

struct outlined_host {
	VEC(struct outlined_job) jobs;
	range_list checks, doubts;
};

struct write {
	struct keyed_range range;
	unsigned rank;
	uint64_t farthest_end; /* of this one, and of those before it that have its key */
};

struct match {
	const struct write *write;
	const struct keyed_range *check;
};

typedef VEC(struct match) match_list;

struct relay {
	struct outlined_host *hosts; /* by rank */
	VEC(struct write) writes;
};

void relay_begin(struct hosts *hosts)
{
	pool_free(&hosts->relay_pool);
	hosts->relay = pool_new(&hosts->relay_pool, struct relay, 1);
	hosts->relay->hosts = pool_new(&hosts->relay_pool, struct outlined_host, hosts->count);
}

int relay_take_outlines(struct hosts *hosts, const struct host *host, struct error *err)
{
	const struct node *answer = &host->answer.root;
	struct relay *relay = hosts->relay;
	struct outlined_host *own = &relay->hosts[rank_of(hosts, host)];
	struct reader r = { .pool = &hosts->relay_pool, .err = err };
	const struct node *jobs = get_array(&r, answer, "jobs");
	range_list writes;

	for_each_node(job, jobs)
		*vec_push(r.pool, &own->jobs) = (struct outlined_job){
			text_printable(r.pool, get_text(&r, job, "name")),
			.outline = get_text(&r, job, "outline"),
		};
	if (ranges_read(r.pool, get_text(&r, answer, "writes"), &writes, err) ||
	    ranges_read(r.pool, get_text(&r, answer, "checks"), &own->checks, err) ||
	    ranges_read(r.pool, get_text(&r, answer, "doubts"), &own->doubts, err))
		return -1;
	vec_for_each(range, &writes) {
		if (range->job >= own->jobs.count)
			return fail(err, EPROTO, "it lists a range of a job that it lacks");
		*vec_push(r.pool, &relay->writes) =
			(struct write){ *range, .rank = rank_of(hosts, host) };
	}
	return r.failed ? -1 : 0;
}

static int order_of(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_place(const void *a, const void *b)
{
	const struct keyed_range *x = &((const struct write *)a)->range,
				 *y = &((const struct write *)b)->range;

	return order_of(x->key, y->key) ?: order_of(x->start, y->start);
}

static void sort_writes(struct relay *relay)
{
	if (relay->writes.count)
		qsort(relay->writes.items, relay->writes.count, sizeof(struct write), by_place);
	vec_for_each(write, &relay->writes) {
		const bool follows =
			write > relay->writes.items && write[-1].range.key == write->range.key;

		write->farthest_end =
			max_u64(write->range.end, follows ? write[-1].farthest_end : 0);
	}
}

/* How many writes have a lower key than the range, or have its key and start before its end. */
static size_t writes_before_end(const struct relay *relay, const struct keyed_range *range)
{
	const struct write end = { .range = { .key = range->key, .start = range->end } };
	size_t low = 0, high = relay->writes.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (by_place(&relay->writes.items[middle], &end) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Walks back from *place to the next write of another host that meets the range, if any is left. */
static const struct write *next_write(const struct relay *relay, const struct keyed_range *range,
				      unsigned rank, size_t *place)
{
	while (*place) {
		const struct write *write = &relay->writes.items[--*place];

		if (write->range.key != range->key || write->farthest_end <= range->start)
			break;
		if (write->rank != rank && write->range.end > range->start)
			return write;
	}
	return NULL;
}

static int by_writing_job(const void *a, const void *b)
{
	const struct write *x = ((const struct match *)a)->write,
			   *y = ((const struct match *)b)->write;

	return order_of(x->rank, y->rank) ?: order_of(x->range.job, y->range.job);
}

static match_list matches_of(struct pool *pool, const struct relay *relay, unsigned rank)
{
	match_list matches = { 0 };

	vec_for_each(check, &relay->hosts[rank].checks) {
		size_t place = writes_before_end(relay, check);

		for (const struct write *write; (write = next_write(relay, check, rank, &place));)
			*vec_push(pool, &matches) = (struct match){ write, check };
	}
	if (matches.count)
		qsort(matches.items, matches.count, sizeof(struct match), by_writing_job);
	return matches;
}

/* Handles the leading matches that belong to one job, and returns their number. */
static size_t put_job(struct json_writer *json, struct hosts *hosts, struct listener listener,
		      const struct match *matches, size_t most)
{
	const struct write *write = matches->write;
	struct outlined_job *job = &hosts->relay->hosts[write->rank].jobs.items[write->range.job];
	bool is_checked_later = false;
	size_t count = 0;

	json_begin_object(json, NULL);
	json_put_string(json, "host", hosts->items[write->rank].name);
	json_put_uint(json, "rank", write->rank);
	json_put_uint(json, "job", write->range.job);
	json_put_string(json, "name", job->name);
	json_put_string(json, "outline", job->outline);
	json_begin_array(json, "links");
	for (; count < most && !by_writing_job(matches, &matches[count]); count++) {
		json_put_uint(json, NULL, matches[count].write->range.file);
		json_put_uint(json, NULL, matches[count].check->job);
		json_put_uint(json, NULL, matches[count].check->file);
		is_checked_later |= matches[count].check->stage > write->range.stage;
	}
	json_end_array(json);
	json_end_object(json);
	if (is_checked_later)
		*vec_push(&hosts->relay_pool, &job->listeners) = listener;
	return count;
}

static bool meets_other_storage(const struct relay *relay, const struct keyed_range *doubt,
				unsigned rank)
{
	size_t place = writes_before_end(relay, doubt);

	for (const struct write *write; (write = next_write(relay, doubt, rank, &place));)
		if (write->range.storage != doubt->storage)
			return true;
	return false;
}

static void send_neighbours(struct hosts *hosts, struct host *host)
{
	struct relay *relay = hosts->relay;
	struct listener listener = { .rank = rank_of(hosts, host) };
	struct pool pool = { 0 };
	struct draft draft;
	struct json_writer *json = draft_begin(&draft, "neighbours");
	const match_list matches = matches_of(&pool, relay, listener.rank);

	json_begin_array(json, "jobs");
	for (size_t i = 0; i < matches.count; listener.place++)
		i += put_job(json, hosts, listener, &matches.items[i], matches.count - i);
	json_end_array(json);
	json_begin_array(json, "doubts");
	vec_for_each(doubt, &relay->hosts[listener.rank].doubts) {
		if (!meets_other_storage(relay, doubt, listener.rank))
			continue;
		json_put_uint(json, NULL, doubt->job);
		json_put_uint(json, NULL, doubt->file);
	}
	json_end_array(json);
	hosts_send(hosts, host, &draft);
	pool_free(&pool);
}

void relay_send_neighbours(struct hosts *hosts)
{
	sort_writes(hosts->relay);
	vec_for_each(host, hosts)
		send_neighbours(hosts, host);
}

/* A host sends its states before it reaches the barrier, so they arrive before the message "go". */
void relay_state(struct hosts *hosts, const struct host *host, struct reader *r,
		 const struct node *message)
{
	const struct outlined_host *own =
		hosts->relay ? &hosts->relay->hosts[rank_of(hosts, host)] : NULL;
	const uint64_t job = get_count(r, message, "job");
	const char *text = get_text(r, message, "state");
	struct verify_state state;

	if (!own || job >= own->jobs.count || state_read(text, &state, r->err)) {
		reject(r, "\"state\" is not that of a job which was outlined");
		return;
	}
	vec_for_each(listener, &own->jobs.items[job].listeners) {
		struct draft draft;
		struct json_writer *json = draft_begin(&draft, "state");

		json_put_uint(json, "job", listener->place);
		json_put_string(json, "state", text);
		hosts_send(hosts, &hosts->items[listener->rank], &draft);
	}
}
