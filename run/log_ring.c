/* The worker's side of the logs. */
#include "run/log_ring.h"

#include "io_u.h"
#include "run/in_flight.h"
#include "sys/futex.h"

/* Waits for room for a whole step. The first call also has the writer start to poll the ring. */
static COLD void begin_step(struct log_tap *tap, uint32_t produced)
{
	struct log_ring *ring = tap->ring;
	uint32_t consumed;

	ring->wakeups++;
	futex_wake_all(&ring->wakeups);
	in_flight_add_output(tap->in_flight, "a log");
	while (produced - (consumed = ring->consumed) > ring->entries - LOG_RING_STEP &&
	       !ring->abandoned) {
		uint64_t before_ns = monotonic_ns();

		futex_wait(&ring->consumed, consumed, before_ns + NS_PER_SEC);
		tap->waited_ns += monotonic_ns() - before_ns;
	}
	in_flight_remove_output(tap->in_flight);
}

static void raise_to(_Atomic uint64_t *maximum, uint64_t ns)
{
	if (ns > atomic_load_explicit(maximum, memory_order_relaxed))
		atomic_store_explicit(maximum, ns, memory_order_relaxed);
}

void log_tap_io(struct log_tap *tap, const struct io_u *io_u, uint64_t done_ns, uint16_t ioprio)
{
	struct log_ring *ring = tap->ring;
	uint32_t produced;

	if (!ring) {
		_Atomic uint64_t *maxima_ns = tap->maxima_ns[io_u->op.kind];

		raise_to(&maxima_ns[LOG_SLAT], core_of(io_u)->issue_ns - core_of(io_u)->start_ns);
		raise_to(&maxima_ns[LOG_CLAT], done_ns - core_of(io_u)->issue_ns);
		raise_to(&maxima_ns[LOG_LAT], done_ns - core_of(io_u)->start_ns);
		return;
	}
	produced = atomic_load_explicit(&ring->produced, memory_order_relaxed);
	if (unlikely(produced % LOG_RING_STEP == 0))
		begin_step(tap, produced);
	ring->ios[produced & (ring->entries - 1)] = (struct logged_io){
		.start_ns = core_of(io_u)->start_ns,
		.issue_ns = core_of(io_u)->issue_ns,
		.done_ns = done_ns,
		.offset = io_u->op.offset,
		.bytes = io_u->op.bytes,
		.ioprio = ioprio,
		.ddir = io_u->op.kind,
	};
	atomic_store_explicit(&ring->produced, produced + 1, memory_order_release);
}
