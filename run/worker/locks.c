/*
 * lockfile: a job holds a file's lock for as long as it has I/O in flight there.
 *
 * The way to the lock leads through a gate, and whoever waits for the lock keeps the gate shut.
 * So a job that has just let go cannot take the lock straight back, and readers cannot starve a
 * writer. A job finishes all its I/O before it waits, and so holds no lock then: none can deadlock.
 */
#include <errno.h>

#include "run/worker/worker.h"
#include "sys/futex.h"

#define HELD_ALONE UINT32_MAX
/* Neither a stop nor the death of a holder wakes those who wait. */
#define SLEEP_NS (50 * NS_PER_MS)
/* Longer for each sleeper, so that together they wake no more than 5,000 times a second. */
#define SLEEP_NS_EACH (200 * NS_PER_US)

static struct file_lock *lock_of(const struct worker *w, uint32_t file)
{
	return &w->locks[w->plan->files[file].lock];
}

/* Only one can take the gate, and only its keeper waits at the lock, so one is woken. */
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

bool lock_take(struct worker *w, const struct op *op)
{
	const bool alone = w->plan->file.locks == LOCKS_EXCLUSIVE || op->kind != OP_READ;
	struct file_lock *lock = lock_of(w, op->file);
	struct worker_file *f = &w->files[op->file];

	if (f->locked_ios && (f->locked_alone || !alone) && !lock->gate.takers) {
		f->locked_ios++;
		return true;
	}
	w->slot->locks_claimed++;
	if ((f->locked_ios || lock->gate.takers || !try_word(&lock->holders, alone)) &&
	    !take_in_turn(w, op, alone)) {
		w->slot->locks_claimed--;
		return false;
	}
	f->locked_ios = 1;
	f->locked_alone = alone;
	return true;
}

void lock_put(struct worker *w, uint32_t file)
{
	struct file_lock *lock = lock_of(w, file);
	struct worker_file *f = &w->files[file];

	if (--f->locked_ios)
		return;
	lock->holders.takers -= f->locked_alone ? HELD_ALONE : 1;
	w->slot->locks_claimed--;
	announce_change(&lock->holders);
}

void locks_abandon(struct worker *w)
{
	for (uint32_t i = 0; w->slot->locks_claimed && i < w->plan->workload.file_count; i++)
		while (w->files[i].locked_ios)
			lock_put(w, i);
}
