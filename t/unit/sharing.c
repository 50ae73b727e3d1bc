/* plans_relate() against its definition, which compares every job with every other. */
#include "t/unit/support.h"

#include "job/planner.h"

#define FEW_JOBS 12
#define MANY_JOBS 100
#define FILES 2
#define TRIALS 20000

static const struct ioengine plain_engine = { .name = "plain" };
static const struct ioengine mapping_engine = { .name = "mapping", .flags = ENGINE_MAPS };

struct trial {
	struct pool pool;
	struct rng rng;
	struct plan_set set;
	struct target_uses files[FILES];
	unsigned job_count;
};

static unsigned draw(struct trial *t, unsigned below)
{
	return (unsigned)rng_below(&t->rng, below);
}

/* One job in this many, or fewer among many jobs: else every trial would be refused. */
static bool is_odd(struct trial *t, unsigned one_in)
{
	return !draw(t, one_in * (1 + t->job_count / FEW_JOBS * 3));
}

/* Few values of each, so that twins are common. */
static struct plan draw_job(struct trial *t, unsigned stage)
{
	const bool writes = draw(t, 3), verifies = !is_odd(t, 30);
	const bool replays = verifies && writes && !draw(t, 10);
	const unsigned places = t->job_count > FEW_JOBS ? 4 * t->job_count : 6;
	struct region *regions = pool_new(&t->pool, struct region, FILES);
	struct plan plan = {
		.name = "job",
		.stage = stage,
		.engine = is_odd(t, 60) ? &mapping_engine : &plain_engine,
		.workload = { .ddirs = 1U << (writes ? DDIR_WRITE : DDIR_READ),
			      .file_count = 1 + !draw(t, 4) },
		.file.renews = is_odd(t, 25),
		.verify = { .enabled = verifies,
			    .has_format = verifies,
			    .replays = replays,
			    .stamps = verifies && writes && !replays,
			    .checks_reads = verifies && !writes,
			    .reads_back = verifies && writes && !replays && draw(t, 2) },
	};

	if (verifies)
		plan.verify.format = (struct block_format){
			.checksum = checksum_of_type(is_odd(t, 40) ? CHECKSUM_PATTERN_HEADER
								   : CHECKSUM_CRC32C),
			.cell_bytes = draw(t, 4) ? 64 * KIB : 4 * KIB << draw(t, 4),
			.pattern_reach = draw(t, 8) ? 64 * KIB : 128 * KIB,
		};
	if (is_odd(t, 80))
		plan.verify.format.cell_bytes = 0;
	plan.workload.regions = regions;
	plan.files = pool_new(&t->pool, struct plan_file, FILES);
	for (uint32_t i = 0; i < plan.workload.file_count; i++) {
		regions[i] = (struct region){ draw(t, 2) ? 0 : 96 * KIB * draw(t, places),
					      128 * KIB << draw(t, 3) };
		regions[i].start += is_odd(t, 50) ? 20 : 0;
		plan.files[i] =
			(struct plan_file){ .path = "file", .uses = &t->files[!draw(t, 4)] };
	}
	return plan;
}

static void add_job(struct trial *t, struct plan plan)
{
	plan.index = (unsigned)t->set.plans.count;
	*vec_push(&t->pool, &t->set.plans) = plan;
	t->set.stage_count = plan.stage + 1;
	for (uint32_t i = 0; i < plan.workload.file_count; i++) {
		struct target_uses *uses = plan.files[i].uses;

		*vec_push(&t->pool, &uses->list) = (struct target_use){ plan.index, i };
		uses->is_verified |= plan.verify.enabled;
		uses->is_renewed |= plan.file.renews;
	}
}

static void draw_jobs(struct trial *t)
{
	const unsigned waiting = draw(t, 4);

	t->job_count = 1 + draw(t, draw(t, 20) ? FEW_JOBS : MANY_JOBS);
	for (unsigned stage = 0; t->set.plans.count < t->job_count; stage += is_odd(t, 8)) {
		const unsigned earlier = (unsigned)t->set.plans.count;
		const uint64_t increment = 32 * KIB * draw(t, 3);
		struct plan plan = draw_job(t, stage);

		if (earlier && draw(t, 3) < waiting) {
			const struct plan *waitee =
				&t->set.plans.items[draw(t, 2) ? earlier - 1 : draw(t, earlier)];

			plan.control =
				(struct control_policy){ .waits = true,
							 .waitee = waitee->index - waitee->clone };
		}
		for (plan.clone_count = draw(t, 5) ? 1 : 4; plan.clone < plan.clone_count;
		     plan.clone++) {
			struct region *next =
				pool_copy(&t->pool, plan.workload.regions, FILES * sizeof(*next));

			add_job(t, plan);
			next->start += increment;
			plan.workload.regions = next;
		}
	}
}

static bool waits_for(const struct plan *plans, const struct plan *job, const struct plan *other)
{
	for (; job->control.waits; job = &plans[job->control.waitee])
		if (job->control.waitee == other->index - other->clone)
			return true;
	return false;
}

static bool writes(const struct plan *plan)
{
	return workload_has(&plan->workload, DDIR_WRITE);
}

static bool looks(const struct plan *plan)
{
	return plan->verify.reads_back || plan->verify.checks_reads || plan->verify.replays;
}

static bool has_room(const struct block_format *format)
{
	return format->cell_bytes >=
	       HEADER_BYTES + format->checksum->field_bytes + SMALLEST_CELL_PAYLOAD;
}

/* Each step is one more kind of job that takes the cells of the writers around it. */
enum step {
	BESIDE_A_LOOKER,
	WRITER_OF_SECTORS,
	ANY_WRITER,
	READER,
	STEPS
};

struct model {
	struct plan *plans;
	size_t count;
	enum step step;
	bool changed;
};

static bool volunteers(const struct model *m, const struct plan *plan, uint32_t file)
{
	const uint64_t cell_bytes = plan->verify.format.cell_bytes;

	if (m->step == WRITER_OF_SECTORS)
		return cell_bytes &&
		       gcd(cell_bytes, plan->workload.regions[file].start) % SECTOR_BYTES == 0;
	return cell_bytes && m->step == ANY_WRITER;
}

static bool takes_cells(const struct model *m, const struct plan *a, uint32_t i,
			const struct plan *b, uint32_t j)
{
	if (m->step == READER)
		return !writes(a);
	return writes(a) && (looks(a) || looks(b) || (volunteers(m, a, i) && volunteers(m, b, j)));
}

/* What one use of a file makes of another's. Returns false if the job must be refused. */
static bool relate(struct model *m, struct plan *a, uint32_t i, const struct plan *b, uint32_t j)
{
	const struct region *own = &a->workload.regions[i], *theirs = &b->workload.regions[j];
	struct block_format *format = &a->verify.format;
	const struct block_format before = *format, *other = &b->verify.format;

	if (a != b && a->file.renews && (b->verify.enabled || !writes(b)))
		return false;
	if (!a->verify.enabled || !writes(b) || own->start >= theirs->start + theirs->bytes ||
	    theirs->start >= own->start + own->bytes)
		return true;
	a->verify.state.shared = true;
	if (a != b && a->verify.stamps && !b->verify.replays &&
	    (a->engine == &mapping_engine || b->engine == &mapping_engine))
		return false;
	if (format->checksum != other->checksum)
		return !looks(a);
	if (!takes_cells(m, a, i, b, j))
		return true;
	format->cell_bytes = gcd(gcd(max_u64(format->cell_bytes, 1), max_u64(other->cell_bytes, 1)),
				 (uint64_t)llabs((long long)(own->start - theirs->start)));
	format->pattern_reach = max_u64(format->pattern_reach, other->pattern_reach);
	m->changed |= format->cell_bytes != before.cell_bytes ||
		      format->pattern_reach != before.pattern_reach;
	return m->step == ANY_WRITER || has_room(format);
}

static bool relate_to_all(struct model *m, struct plan *a, uint32_t i)
{
	bool is_allowed = true;

	vec_for_each(use, &a->files[i].uses->list) {
		const struct plan *b = &m->plans[use->plan];

		if ((a != b || i != use->file) && a->stage == b->stage &&
		    !waits_for(m->plans, a, b) && !waits_for(m->plans, b, a))
			is_allowed &= relate(m, a, i, b, use->file);
	}
	return is_allowed;
}

/* Writers that cannot agree on cells with room for a header keep those that they had. */
static bool relate_all(struct trial *t, struct plan *plans, unsigned *kept)
{
	struct model m = { .plans = plans, .count = t->set.plans.count };
	bool is_allowed = true;

	for (; is_allowed && m.step < STEPS; m.step++) {
		const struct plan *before = pool_copy(&t->pool, plans, m.count * sizeof(*plans));

		do {
			m.changed = false;
			for (struct plan *plan = plans; plan < plans + m.count; plan++)
				for (uint32_t i = 0; i < plan->workload.file_count; i++)
					is_allowed &= relate_to_all(&m, plan, i);
		} while (m.changed);
		for (size_t i = 0; is_allowed && i < m.count; i++) {
			if (!plans[i].verify.enabled || has_room(&plans[i].verify.format))
				continue;
			*kept += plans[i].verify.format.cell_bytes !=
				 before[i].verify.format.cell_bytes;
			plans[i].verify.format = before[i].verify.format;
		}
	}
	return is_allowed;
}

static void random_jobs_relate_as_defined(void **state)
{
	unsigned refused = 0, shrunk = 0, kept = 0, large = 0;

	(void)state;
	for (unsigned seed = 0; seed < TRIALS; seed++) {
		struct trial t = { .rng = { derive_seed(1, seed) } };
		struct plan *expected;
		struct error err = { 0 };
		bool is_allowed;

		draw_jobs(&t);
		expected = pool_copy(&t.pool, t.set.plans.items,
				     t.set.plans.count * sizeof(*expected));
		is_allowed = relate_all(&t, expected, &kept);
		for (size_t i = 0; is_allowed && i < t.set.plans.count; i++)
			shrunk += expected[i].verify.format.cell_bytes !=
				  t.set.plans.items[i].verify.format.cell_bytes;
		refused += !is_allowed;
		large += is_allowed && t.job_count > MANY_JOBS / 2;
		require(!plans_relate(&t.set, &err) == is_allowed, "seed %u: %s", seed, err.text);
		for (size_t i = 0; is_allowed && i < t.set.plans.count; i++) {
			const struct verify_policy *v = &t.set.plans.items[i].verify;

			require(v->state.shared == expected[i].verify.state.shared &&
					v->format.cell_bytes ==
						expected[i].verify.format.cell_bytes &&
					v->format.pattern_reach ==
						expected[i].verify.format.pattern_reach,
				"seed %u, job %zu", seed, i);
		}
		pool_free(&t.pool);
	}
	assert_in_range(refused, TRIALS / 10, TRIALS / 2);
	assert_true(shrunk > TRIALS / 2 && kept > 20 && large > 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_jobs_relate_as_defined),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
