/* From the pieces of a write to a verdict, and its evidence in words. */
#include "integrity/diagnosis.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

void diagnosis_begin(struct diagnosis *d, const struct expectation *expected)
{
	d->expected = expected;
	d->start = d->first_bad_offset = NEVER;
	d->end = d->bad_pieces = d->bad_bytes = d->boundaries = 0;
	memset(d->counts, 0, sizeof(d->counts));
}

static void extend(struct diagnosis *d, uint64_t offset, uint64_t bytes, bool is_bad)
{
	if (d->start != NEVER && is_bad != d->last_is_bad && !d->boundaries++)
		d->first_boundary = offset;
	d->last_is_bad = is_bad;
	d->start = min_u64(d->start, offset);
	d->end = max_u64(d->end, offset + bytes);
}

void diagnosis_add_good(struct diagnosis *d, uint64_t offset, uint64_t bytes)
{
	extend(d, offset, bytes, false);
	d->counts[PIECE_GOOD]++;
}

void diagnosis_add_piece(struct diagnosis *d, const struct piece *piece)
{
	extend(d, piece->offset, piece->bytes, piece->kind != PIECE_GOOD);
	if (!d->counts[piece->kind]++)
		d->first[piece->kind] = *piece;
	if (piece->kind == PIECE_GOOD)
		return;
	d->bad_pieces++;
	d->bad_bytes +=
		piece->kind == PIECE_DAMAGED && piece->compared ? piece->bad_bytes : piece->bytes;
	d->first_bad_offset =
		min_u64(d->first_bad_offset,
			piece->kind == PIECE_DAMAGED ? piece->first_bad_offset : piece->offset);
}

/*
 * A write that was cut short leaves one boundary. Zeros or noise in the middle of a write, or in
 * its first sector alone, are more likely to have come after it.
 */
static enum verdict verdict_of(const struct diagnosis *d)
{
	const bool has_ours = d->counts[PIECE_GOOD] || d->counts[PIECE_DAMAGED];

	if (d->counts[PIECE_MISPLACED])
		return VERDICT_MISDIRECTED;
	if (d->counts[PIECE_STALE])
		return d->counts[PIECE_GOOD] ? VERDICT_TORN : VERDICT_STALE;
	if (!has_ours)
		return VERDICT_LOST;
	if (d->counts[PIECE_DAMAGED] || d->boundaries > 1 ||
	    (d->bad_pieces == 1 && !d->last_is_bad))
		return VERDICT_CORRUPT;
	return VERDICT_TORN;
}

static PRINTF_LIKE(2, 3) void say(struct verify_failure *failure, const char *format, ...)
{
	size_t used = strlen(failure->evidence);
	va_list args;

	va_start(args, format);
	vsnprintf(failure->evidence + used, sizeof(failure->evidence) - used, format, args);
	va_end(args);
}

static void say_write(struct verify_failure *failure, const struct expectation *expected,
		      const struct piece *piece)
{
	time_t seconds = (time_t)(nonce_epoch_us(piece->id.nonce) / 1000000);
	char when[32] = "";
	struct tm parts;

	if (!piece->is_ours) {
		say(failure, "a block that fio wrote");
		return;
	}
	failure->found_write = piece->id.index;
	say(failure, "write %" PRIu64, piece->id.index);
	if (piece->id.nonce != expected->write.nonce) {
		if (gmtime_r(&seconds, &parts))
			strftime(when, sizeof(when), "%F %T", &parts);
		say(failure, " of %s run (%s UTC)",
		    piece->id.nonce < expected->write.nonce ? "an earlier" : "a", when);
	} else if (piece->id.job != expected->write.job) {
		say(failure, " of job number %u", piece->id.job + 1U);
	} else if (piece->id.stream != expected->write.stream) {
		say(failure, " to another of this job's files");
	}
}

/* What stands where the write should. */
static void say_intruder(struct verify_failure *failure, const struct diagnosis *d)
{
	if (d->counts[PIECE_STALE])
		say_write(failure, d->expected, &d->first[PIECE_STALE]);
	else
		say(failure,
		    d->counts[PIECE_UNKNOWN] ? "bytes that no verify job wrote" : "only zeros");
}

static void say_damage(struct verify_failure *failure, const struct diagnosis *d)
{
	const struct piece *piece = &d->first[PIECE_DAMAGED];

	if (!d->counts[PIECE_DAMAGED]) {
		say(failure, "%" PRIu64 " bytes from offset %" PRIu64 " hold ", d->bad_bytes,
		    d->first_bad_offset);
		say_intruder(failure, d);
	} else if (piece->compared) {
		say(failure, "%" PRIu64 " %s; at offset %" PRIu64 ", 0x%02x was read for 0x%02x",
		    d->bad_bytes, d->bad_bytes == 1 ? "byte differs" : "bytes differ",
		    piece->first_bad_offset, piece->found_byte, piece->wanted_byte);
	} else {
		say(failure,
		    "the header or the checksum at offset %" PRIu64 " does not fit its data",
		    piece->offset);
	}
}

void diagnosis_conclude(const struct diagnosis *d, struct verify_failure *failure)
{
	const struct piece *misplaced = &d->first[PIECE_MISPLACED];

	*failure = (struct verify_failure){
		.verdict = verdict_of(d),
		.offset = d->start,
		.bytes = d->end - d->start,
		.blocks = 1,
		.first_bad_offset = d->first_bad_offset,
		.bad_bytes = d->bad_bytes,
		.expected_write =
			d->expected->knowledge == KNOWN_ADDRESS ? NEVER : d->expected->write.index,
		.found_write = NEVER,
		.belongs_at = NEVER,
	};
	switch (failure->verdict) {
	case VERDICT_MISDIRECTED:
		failure->belongs_at = misplaced->belongs_at;
		say(failure, "offset %" PRIu64 " holds ", misplaced->offset);
		say_write(failure, d->expected, misplaced);
		say(failure, ", which belongs at offset %" PRIu64, misplaced->belongs_at);
		break;
	case VERDICT_TORN:
		say(failure, "the write breaks at offset %" PRIu64 "; %" PRIu64 " bytes hold ",
		    d->first_boundary, d->bad_bytes);
		say_intruder(failure, d);
		break;
	case VERDICT_CORRUPT:
		say_damage(failure, d);
		break;
	default:
		say(failure, "it holds ");
		say_intruder(failure, d);
	}
	if (failure->expected_write != NEVER)
		say(failure, "; write %" PRIu64 " was expected", failure->expected_write);
}
