/*
 * The barriers. Before a start, the controller measures each host's clock offset by the quickest of
 * a few round trips, and sends each host the start time on its own clock. So the skew depends
 * neither on synchronized clocks, nor on how long the messages take.
 */
#include "cluster/controller.h"
#include "lib/clock.h"

#define PINGS 8
/*
 * A start is set this far ahead, for a delayed ACK and the sending to each host, plus a round trip.
 */
#define NOTICE_NS (50 * NS_PER_MS)
#define NOTICE_PER_HOST_NS (50 * NS_PER_US)
#define LONGEST_TRIP_NS NS_PER_SEC

static void await_all(struct barriers *m)
{
	vec_for_each(a, &m->participants) {
		a->is_awaited = !a->has_left;
		m->awaited += a->is_awaited;
	}
}

void barriers_begin(struct barriers *m, struct hosts *hosts)
{
	*m = (struct barriers){ .hosts = hosts };
	vec_for_each(host, hosts)
		vec_push(hosts->pool, &m->participants)->host = host;
	await_all(m);
}

static void ping(struct barriers *m, struct participant *a)
{
	a->ping_ns = monotonic_ns();
	hosts_tell(m->hosts, a->host, "ping");
}

static void set_clocks(struct barriers *m)
{
	m->sets_clocks = true;
	m->worst_trip_ns = 0;
	await_all(m);
	vec_for_each(a, &m->participants) {
		a->pings_left = PINGS;
		a->best_trip_ns = NEVER;
		if (a->is_awaited)
			ping(m, a);
	}
}

static void release(struct barriers *m)
{
	const uint64_t start_ns = monotonic_ns() + NOTICE_NS +
				  m->hosts->count * NOTICE_PER_HOST_NS +
				  min_u64(m->worst_trip_ns, LONGEST_TRIP_NS);

	vec_for_each(a, &m->participants) {
		struct draft draft;
		struct json_writer *json;

		if (a->has_left)
			continue;
		json = draft_begin(&draft, "go");
		json_put_uint(json, "meeting", m->current);
		if (m->sets_clocks) {
			json_put_uint(json, "at_ns", start_ns + a->offset_ns);
			*vec_push(m->hosts->pool, &a->offsets_ns) = a->offset_ns;
			a->clock_error_ns = max_u64(a->clock_error_ns, a->best_trip_ns / 2);
		}
		hosts_send(m->hosts, a->host, &draft);
	}
	if (m->sets_clocks && !m->first_start_ns)
		m->first_start_ns = start_ns;
	m->sets_clocks = false;
	m->current++;
	await_all(m);
}

static void stop_awaiting(struct barriers *m, struct participant *a)
{
	if (!a->is_awaited)
		return;
	a->is_awaited = false;
	if (--m->awaited || m->is_called_off)
		return;
	if (m->current % BARRIERS_PER_STAGE == BARRIER_START && !m->sets_clocks)
		set_clocks(m);
	else
		release(m);
}

static void take_pong(struct barriers *m, struct participant *a, uint64_t host_ns)
{
	const uint64_t trip_ns = monotonic_ns() - a->ping_ns;

	m->worst_trip_ns = max_u64(m->worst_trip_ns, trip_ns);
	if (trip_ns < a->best_trip_ns) {
		a->best_trip_ns = trip_ns;
		a->offset_ns = host_ns - (a->ping_ns + trip_ns / 2);
	}
	if (--a->pings_left)
		ping(m, a);
	else
		stop_awaiting(m, a);
}

void barriers_take(struct barriers *m, struct host *host, struct reader *r,
		   const struct message *message)
{
	struct participant *a = &m->participants.items[rank_of(m->hosts, host)];
	const bool is_pong = is_type(message, "pong");
	const uint64_t number = get_count(r, &message->root, is_pong ? "at_ns" : "meeting");

	if (m->is_called_off || a->has_left || r->failed)
		return;
	if (!a->is_awaited || is_pong != m->sets_clocks || (!is_pong && number != m->current))
		reject(r, "\"%s\" came out of turn", message->type);
	else if (is_pong)
		take_pong(m, a, number);
	else
		stop_awaiting(m, a);
}

void barriers_leave(struct barriers *m, const struct host *host)
{
	struct participant *a = &m->participants.items[rank_of(m->hosts, host)];

	a->has_left = true;
	stop_awaiting(m, a);
}

static uint64_t converted(uint64_t host_ns, uint64_t offset_ns, uint64_t from_ns, uint64_t to_ns)
{
	return host_ns ? min_u64(max_u64(host_ns - offset_ns, from_ns), to_ns) : 0;
}

/*
 * Clocks drift by parts in a million, so each stage has its own offset. Durations stay as they are.
 */
void barriers_convert(const struct participant *a, struct result *result, uint64_t from_ns,
		      uint64_t to_ns)
{
	for (struct job_result *job = result->jobs; job < result->jobs + result->job_count; job++) {
		const uint64_t span_ns = min_u64(job->end_ns - job->start_ns, to_ns);

		job->start_ns = converted(job->start_ns, a->offset_ns, from_ns, to_ns);
		job->end_ns = job->start_ns + span_ns;
	}
	result->stage_starts_ns.count = min_u64(result->stage_starts_ns.count, a->offsets_ns.count);
	for (size_t i = 0; i < result->stage_starts_ns.count; i++)
		result->stage_starts_ns.items[i] = converted(
			result->stage_starts_ns.items[i], a->offsets_ns.items[i], from_ns, to_ns);
}
