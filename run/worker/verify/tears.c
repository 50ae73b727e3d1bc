/*
 * Decides whether a cell that is not whole is a legal tear. Its tags name most of the writes that
 * it is made of. For sectors with no tag, the writes that may have followed are made again.
 */
#include "integrity/tear.h"
#include "run/worker/verify/verifier.h"

/*
 * Nothing records how far a job had come when it crashed. So the search goes this far beyond the
 * last write that is known: in writes to the one cell, and in all.
 */
#define MOST_UNKNOWN_OVERWRITES 4096
#define MOST_UNKNOWN_WRITES (UINT64_C(1) << 26)
/* After this many the job has failed, and a search would only slow its report. */
#define MOST_VAIN_SEARCHES 64

struct search {
	struct worker *w;
	const struct check *check;
	bool replays_writes;
};

static uint64_t writes_at_most(const struct worker *w, const struct writer *writer, uint64_t nonce)
{
	const struct verify_state *state = writer->state;

	if (writer->issued_writes && !*writer->issued_writes)
		return 0;
	if (state->resumed)
		return NEVER;
	if (writer->issued_writes)
		return *writer->issued_writes;
	if (writer == &w->verifier->history.own && writer->plan->verify.stamps)
		return w->verifier->writes_issued;
	return state->complete && state->nonce == nonce ? writer_sure_writes(writer) : NEVER;
}

static void try_writer(const struct search *s, struct tear *tear, struct writer *writer)
{
	struct worker *w = s->w;
	const struct read_back *read_back = &w->verifier->read_back;
	const struct expectation *expected = tear->reading->expected;
	const uint64_t offset = tear->reading->offset,
		       most = writes_at_most(w, writer, expected->write.nonce);
	const uint64_t known =
		most != NEVER ? most
			      : max_u64(state_sure_writes(writer->state), tear->latest_index);
	const uint64_t until = min_u64(most, add_saturating(known, MOST_UNKNOWN_WRITES));
	const bool is_expected =
		expected->knowledge != KNOWN_ADDRESS && writer == read_back->writer;
	struct op writes[SOURCE_BLOCK_OPS];
	uint64_t overwrites = 0;

	if (!until || !tear->unexplained)
		return;
	if (!writer->search)
		writer->search = pool_new(&w->pool, struct write_stream, 1);
	write_stream_copy(writer->search,
			  is_expected ? &read_back->last.stream : writer_stream(w, writer),
			  &w->pool);
	while (write_stream_is_before(writer->search, until) && tear->unexplained &&
	       overwrites < MOST_UNKNOWN_OVERWRITES && !w->arena->interrupted) {
		const uint64_t first = writer->search->writes;
		const unsigned count = write_stream_next(writer->search, writes, until);

		for (unsigned i = 0; i < count && tear->unexplained; i++) {
			const struct op *write = &writes[i];
			struct write_id id = { expected->write.nonce, first + i,
					       .job = (uint16_t)writer->state->job };

			if (writer_own_file(writer, write->file) != s->check->file ||
			    offset < write->offset || offset >= write->offset + write->bytes)
				continue;
			overwrites += first + i > known;
			id.stream = state_stream(writer->state, write->file);
			/* Under dedupe, a version 1 state cannot make its blocks again, so any
			 * later write passes. */
			if (verify_can_render(tear->format))
				tear_try(tear, id, write->offset);
			else
				tear->unexplained = 0;
		}
	}
}

static bool is_legal_tear(void *context, const struct block_format *format,
			  const struct reading *reading)
{
	const struct search *s = context;
	struct verifier *v = s->w->verifier;
	struct tear tear;

	tear_begin(&tear, format, reading, v->explained_sectors);
	if (tear.is_hopeless || !tear.unexplained)
		return !tear.is_hopeless;
	if (!s->replays_writes || v->vain_searches >= MOST_VAIN_SEARCHES)
		return false;
	history_list_others(s->w);
	if (reading->expected->knowledge != KNOWN_ADDRESS)
		try_writer(s, &tear, v->read_back.writer);
	vec_for_each(writer, &v->history.others)
		if (writer->may_follow && plan_has_known_writes(writer->plan))
			try_writer(s, &tear, writer);
	v->vain_searches += tear.unexplained != 0;
	return !tear.unexplained;
}

void tears_judge(struct worker *w, struct check *check, bool searches)
{
	struct verifier *v = w->verifier;
	struct search search = { w, check, searches };

	if (!v->explained_sectors)
		v->explained_sectors = pool_new(
			&w->pool, bool, tear_most_sectors(workload_largest_io(&w->plan->workload)));
	check->expected.is_legal_tear = is_legal_tear;
	check->expected.context = &search;
	verify_judge(check->format, &check->expected, check->data, check->bytes, v->scratch,
		     &check->judgement);
	check->expected.is_legal_tear = NULL;
	check->expected.context = NULL;
}
