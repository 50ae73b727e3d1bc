/* Gives the jobs that use one range at one time the same cells. */
#include "job/common_cells.h"

#include "job/planner.h"
#include "job/rivals.h"

/* Writers that overlap, directly or through others, need one size of cell. This is a union-find. */
struct party {
	struct party *leader; /* NULL in the leader, which holds the figures */
	uint64_t grain_bytes, pattern_reach;
	bool has_rivals;
};

struct settlement {
	struct plan_set *set;
	const claim_list *claims;
	struct party *parties; /* by plan */
	const struct survey *survey;
	bool merged;
	struct error *err;
};

static bool verifies(const struct plan *plan)
{
	return plan->verify.enabled;
}

static bool has_real_cells(const struct plan *plan)
{
	return plan->verify.has_format && !plan->verify.pretends;
}

static bool judges(const struct plan *plan)
{
	return has_real_cells(plan) && plan_looks(plan);
}

static bool writes_cells(const struct plan *plan)
{
	return plan->verify.has_format && plan_has_writes(plan);
}

static bool writes_and_judges(const struct plan *plan)
{
	return writes_cells(plan) && judges(plan);
}

static bool only_writes(const struct plan *plan)
{
	return writes_cells(plan) && !judges(plan);
}

static bool only_judges(const struct plan *plan)
{
	return judges(plan) && !plan_has_writes(plan);
}

static bool stores(const struct plan *plan)
{
	return plan_has_writes(plan) && !plan->verify.replays;
}

static bool stores_to_a_mapping(const struct plan *plan)
{
	return stores(plan) && plan_maps(plan);
}

static bool stamps(const struct plan *plan)
{
	return has_real_cells(plan) && plan->verify.stamps;
}

static bool stamps_to_a_mapping(const struct plan *plan)
{
	return stamps(plan) && plan_maps(plan);
}

static struct party *party_of(const struct settlement *s, const struct plan *plan)
{
	struct party *party = &s->parties[plan->index];

	for (; party->leader; party = party->leader)
		if (party->leader->leader)
			party->leader = party->leader->leader;
	return party;
}

static uint64_t by_job(void *context, const struct plan *plan)
{
	(void)context;
	return plan->index;
}

static uint64_t by_format(void *context, const struct plan *plan)
{
	const struct block_format *format = &plan->verify.format;

	(void)context;
	if (!plan->verify.has_format)
		return NEVER;
	return format->checksum ? format->header_offset << 16 | format->checksum->type : 0;
}

static uint64_t by_party(void *context, const struct plan *plan)
{
	const struct settlement *s = context;

	return (uint64_t)(party_of(s, plan) - s->parties);
}

static int run_survey(struct settlement *s, const claim_list *claims, const struct survey *survey)
{
	s->survey = survey;
	return rivals_survey(claims, survey, s);
}

/* A rival whose label is not the claim's own, or NULL. */
static const struct claim *stranger(struct settlement *s, const struct claim *claim,
				    const struct rivals *rivals)
{
	return rivals->label != s->survey->label(s, claim->plan) ? rivals->first : rivals->other;
}

static int refuse(const struct settlement *s, const struct claim *judge, const struct claim *writer,
		  const char *why)
{
	return fail(s->err, EINVAL, "job %s cannot verify %s while job %s writes the same range%s",
		    judge->plan->name, judge->plan->files[judge->file].path, writer->plan->name,
		    why);
}

static int refuse_unlike(const struct settlement *s, const struct claim *judge,
			 const struct claim *writer)
{
	return refuse(
		s, judge, writer,
		" with other verify options or alignment; give them the same, or ranges of their own");
}

static int check_formats(void *context, const struct claim *claim, const struct rivals *rivals)
{
	const struct claim *unlike = stranger(context, claim, rivals);

	claim->plan->verify.state.shared = true;
	return unlike && judges(claim->plan) ? refuse_unlike(context, claim, unlike) : 0;
}

/* No lock orders stores to a mapping, so two writes can mix within a sector. */
static int check_mappings(void *context, const struct claim *claim, const struct rivals *rivals)
{
	const struct claim *other = stranger(context, claim, rivals);

	return other ? refuse(context, claim, other,
			      ", since writes by ioengine=mmap can mix with others; give them ranges of their own")
		     : 0;
}

/* One byte, repeated, reads the same however it is cut. */
static bool is_uniform(const struct block_format *format)
{
	return !format->checksum && format->pattern.is_uniform;
}

static bool has_room(const struct plan *plan, uint64_t cell_bytes)
{
	const struct block_format *format = &plan->verify.format;

	if (!format->checksum)
		return format->cell_bytes || is_uniform(format);
	return cell_bytes >= format->header_offset + HEADER_BYTES + format->checksum->field_bytes +
				     SMALLEST_CELL_PAYLOAD;
}

static void shrink(struct party *party, uint64_t grain_bytes, uint64_t pattern_reach)
{
	party->grain_bytes = gcd(party->grain_bytes, grain_bytes);
	party->pattern_reach = max_u64(party->pattern_reach, pattern_reach);
	party->has_rivals = true;
}

static void merge(struct settlement *s, struct party *party, const struct claim *rival)
{
	struct party *theirs = rival ? party_of(s, rival->plan) : party;

	if (theirs == party)
		return;
	shrink(party, theirs->grain_bytes, theirs->pattern_reach);
	theirs->leader = party;
	s->merged = true;
}

static uint64_t grain_with(const struct settlement *s, uint64_t grain_bytes,
			   const struct claim *claim, const struct claim *rival)
{
	return rival ? gcd(gcd(grain_bytes, party_of(s, rival->plan)->grain_bytes),
			   claims_distance(claim, rival))
		     : grain_bytes;
}

/* The sum says that some rival leaves the cells too small. This finds it. */
static int refuse_misfit(const struct settlement *s, const struct claim *claim)
{
	uint64_t grain_bytes = party_of(s, claim->plan)->grain_bytes;
	const struct claim *rival = s->claims->items, *judge, *writer;

	for (;; rival++) {
		if (!claims_are_rivals(claim, rival) || !s->survey->counts(rival->plan))
			continue;
		grain_bytes = grain_with(s, grain_bytes, claim, rival);
		if (!has_room(claim->plan, grain_bytes))
			break;
	}
	judge = judges(claim->plan) ? claim : rival;
	writer = judge == claim ? rival : claim;
	if (judge->plan->verify.format.cell_bytes && writer->plan->verify.format.cell_bytes)
		return refuse_unlike(s, judge, writer);
	return refuse(
		s, judge, writer,
		", since the sizes of bs_unaligned have no common factor; give them ranges of their own");
}

static int take_cells(void *context, const struct claim *claim, const struct rivals *rivals)
{
	struct settlement *s = context;
	struct party *party = party_of(s, claim->plan);
	uint64_t grain_bytes = gcd(party->grain_bytes, rivals->grain_bytes);

	grain_bytes = grain_with(s, grain_bytes, claim, rivals->first);
	grain_bytes = grain_with(s, grain_bytes, claim, rivals->other);
	if (!has_room(claim->plan, grain_bytes) &&
	    (judges(claim->plan) || judges(rivals->first->plan)))
		return refuse_misfit(s, claim);
	shrink(party, grain_bytes, rivals->pattern_reach);
	return 0;
}

static int join_party(void *context, const struct claim *claim, const struct rivals *rivals)
{
	struct settlement *s = context;

	if (take_cells(s, claim, rivals))
		return -1;
	merge(s, party_of(s, claim->plan), rivals->first);
	merge(s, party_of(s, claim->plan), rivals->other);
	return 0;
}

/* Each party that has a rival outside it merges with one, so each round halves their number. */
static int form_parties(struct settlement *s, const claim_list *claims,
			const struct survey *surveys, size_t survey_count)
{
	do {
		s->merged = false;
		for (size_t i = 0; i < survey_count; i++)
			if (run_survey(s, claims, &surveys[i]))
				return -1;
	} while (s->merged);
	return 0;
}

static void disband_parties(const struct settlement *s)
{
	vec_for_each(plan, &s->set->plans)
		s->parties[plan->index] =
			(struct party){ .grain_bytes = plan_grain_bytes(plan),
					.pattern_reach = plan->verify.format.pattern_reach };
}

static void adopt_cells(const struct settlement *s)
{
	vec_for_each(plan, &s->set->plans) {
		const struct party *party = party_of(s, plan);
		struct block_format *format = &plan->verify.format;

		if (!party->has_rivals || !has_real_cells(plan) || is_uniform(format) ||
		    !has_room(plan, party->grain_bytes))
			continue;
		format->cell_bytes = party->grain_bytes;
		format->pattern_reach = party->pattern_reach;
	}
}

/* Where either of two writers reads back, they must agree. */
static int settle_judging_writers(struct settlement *s)
{
	static const struct survey surveys[] = {
		{ writes_and_judges, writes_cells, by_party, join_party },
		{ only_writes, writes_and_judges, by_party, join_party },
	};

	if (form_parties(s, s->claims, surveys, ARRAY_SIZE(surveys)))
		return -1;
	adopt_cells(s);
	return 0;
}

/* Where neither does, those of one format agree if they can, for the sake of a later reader. */
static void settle_other_writers(struct pool *scratch, struct settlement *s, uint64_t unit_bytes)
{
	static const struct survey survey = { only_writes, only_writes, by_party, join_party };
	claim_list writers = { 0 };

	vec_for_each(claim, s->claims) {
		const uint64_t cell_bytes = claim->plan->verify.format.cell_bytes;

		if (only_writes(claim->plan) && cell_bytes && cell_bytes % unit_bytes == 0 &&
		    claim->range.start % unit_bytes == 0)
			*vec_push(scratch, &writers) =
				(struct claim){ claim->plan, claim->file, claim->range,
						by_format(s, claim->plan) };
	}
	claims_sort(&writers);
	form_parties(s, &writers, &survey, 1);
	adopt_cells(s);
}

/* A reader takes the cells of the writers, and gives them nothing. */
static int settle_readers(struct settlement *s)
{
	static const struct survey survey = { writes_cells, only_judges, by_job, take_cells };

	disband_parties(s);
	if (run_survey(s, s->claims, &survey))
		return -1;
	adopt_cells(s);
	return 0;
}

int cells_make_common(struct pool *scratch, struct plan_set *set, const claim_list *claims,
		      struct error *err)
{
	static const struct survey checks[] = {
		{ stores_to_a_mapping, stamps, by_job, check_mappings },
		{ stores, stamps_to_a_mapping, by_job, check_mappings },
		{ plan_has_writes, verifies, by_format, check_formats },
	};
	struct settlement s = { .set = set,
				.claims = claims,
				.parties = pool_new(scratch, struct party, set->plans.count),
				.err = err };

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
		if (run_survey(&s, claims, &checks[i]))
			return -1;
	disband_parties(&s);
	if (settle_judging_writers(&s))
		return -1;
	/* Those that write whole sectors go first, since an odd one can leave no room for any. */
	settle_other_writers(scratch, &s, SECTOR_BYTES);
	settle_other_writers(scratch, &s, 1);
	return settle_readers(&s);
}
