/*
 * lockfile: a job holds a file's lock for as long as it has I/O in flight there.
 *
 * A job takes a second lock, the gate, before it waits for the file's, and keeps it while it waits.
 * So a job that has just unlocked cannot lock again ahead of it, and readers cannot starve a
 * writer. A job finishes all its I/O before it waits, and so holds no lock then: none can deadlock.
 */
#include <errno.h>

#include "run/worker/locks.h"
#include "sys/futex.h"

#define HELD_ALONE UINT32_MAX
/* Neither a stop nor the death of a holder wakes those who wait. */
#define SLEEP_NS (50 * NS_PER_MS)
/* Longer for each sleeper, so that together they wake no more than 5,000 times a second. */
#define SLEEP_NS_EACH (200 * NS_PER_US)

/* One for each of the job's files. */
struct held_lock {
	uint32_t ios; /* in flight, which the lock is held for */
	bool alone;
};

/* A job that shares none of its files has no one to take turns with. */
void locks_init(struct worker *w)
{
	const uint32_t count = w->plan->workload.file_count;

	for (uint32_t i = 0; w->plan->file.locks && !w->locks && i < count; i++)
		if (w->plan->files[i].lock->users > 1)
			w->locks = pool_new(&w->pool, struct held_lock, count);
}

static struct file_lock *lock_of(const struct worker *w, uint32_t file)
{
	return &w->arena->locks[w->plan->files[file].lock->index];
}

/* Only one can take the gate, and only its holder waits at the lock, so one is woken. */
static void announce_change(struct lock_word *word)
{
	if (!word->sleepers)
		return;
	word->changes++;
	futex_wake_one(&word->changes);
}

/* Counts one more holder in the word, or takes it alone. */
static bool try_word(struct lock_word *word, bool alone)
{
	uint32_t seen = word->takers;

	while (alone ? !seen : seen != HELD_ALONE)
		if (atomic_compare_exchange_weak(&word->takers, &seen,
						 alone ? HELD_ALONE : seen + 1))
			return true;
	return false;
}

/* The write of a trimwrite pair is issued even after a stop. */
static bool await_word(struct worker *w, const struct op *op, struct lock_word *word, bool alone)
{
	struct error err;
	bool taken;

	word->sleepers++;
	for (;;) {
		const uint32_t changes = word->changes;
		uint64_t wake_ns;

		taken = try_word(word, alone);
		if (taken || (!worker_attend(w) && !op->follows_trim))
			break;
		wake_ns = w->now_ns + SLEEP_NS + word->sleepers * SLEEP_NS_EACH;
		futex_wait(&word->changes, changes,
			   w->alarm_ns > w->now_ns ? min_u64(wake_ns, w->alarm_ns) : wake_ns);
		if (changes == word->changes && lock_of(w, op->file)->is_orphaned) {
			error_format(&err, EOWNERDEAD, "lockfile: a job died while it used %s",
				     w->plan->files[op->file].path);
			worker_fail(w, &err);
			break;
		}
	}
	word->sleepers--;
	return taken;
}

static bool take_in_turn(struct worker *w, const struct op *op, bool alone)
{
	struct file_lock *lock = lock_of(w, op->file);
	bool taken;

	loop_drain(w);
	if (w->abandoned || !await_word(w, op, &lock->gate, true))
		return false;
	taken = await_word(w, op, &lock->holders, alone);
	lock->gate.takers = 0;
	announce_change(&lock->gate);
	return taken;
}

/* The worker alone writes the count, so it needs no locked instruction. */
static void count_claim(struct worker *w, int change)
{
	atomic_store_explicit(&w->slot->locks_claimed, w->slot->locks_claimed + change,
			      memory_order_release);
}

bool lock_take(struct worker *w, const struct op *op)
{
	const bool alone = w->plan->file.locks == LOCKS_EXCLUSIVE || op->kind != OP_READ;
	struct file_lock *lock = lock_of(w, op->file);
	struct held_lock *f = &w->locks[op->file];

	if (f->ios && (f->alone || !alone) && !lock->gate.takers) {
		f->ios++;
		return true;
	}
	count_claim(w, 1);
	if ((f->ios || lock->gate.takers || !try_word(&lock->holders, alone)) &&
	    !take_in_turn(w, op, alone)) {
		count_claim(w, -1);
		return false;
	}
	f->ios = 1;
	f->alone = alone;
	return true;
}

void lock_put(struct worker *w, uint32_t file)
{
	struct file_lock *lock = lock_of(w, file);
	struct held_lock *f = &w->locks[file];

	if (--f->ios)
		return;
	lock->holders.takers -= f->alone ? HELD_ALONE : 1;
	count_claim(w, -1);
	announce_change(&lock->holders);
}

void locks_abandon(struct worker *w)
{
	for (uint32_t i = 0; w->slot->locks_claimed && i < w->plan->workload.file_count; i++)
		while (w->locks[i].ios)
			lock_put(w, i);
}
