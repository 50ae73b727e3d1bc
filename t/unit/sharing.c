/* plans_relate() against its definition, which compares every job with every other. */
#include "t/unit/support.h"

#include "job/planner.h"

#define MOST_JOBS 12
#define FILES 2
#define TRIALS 20000

static const struct ioengine plain_engine = { .name = "plain" };
static const struct ioengine mapping_engine = { .name = "mapping", .flags = ENGINE_MAPS };

struct trial {
	struct pool pool;
	struct rng rng;
	struct plan_set set;
	struct target_uses files[FILES];
};

static unsigned draw(struct trial *t, unsigned below)
{
	return (unsigned)rng_below(&t->rng, below);
}

/* Few values of each, so that twins are common. Odd jobs are rare, or every trial would be refused.
 */
static struct plan draw_job(struct trial *t, unsigned stage)
{
	const bool writes = draw(t, 3), verifies = draw(t, 30);
	struct region *regions = pool_new(&t->pool, struct region, FILES);
	struct plan plan = {
		.name = "job",
		.stage = stage,
		.engine = draw(t, 60) ? &plain_engine : &mapping_engine,
		.workload = { .ddirs = 1U << (writes ? DDIR_WRITE : DDIR_READ),
			      .file_count = 1 + !draw(t, 4) },
		.file.renews = !draw(t, 25),
		.verify = { .enabled = verifies,
			    .has_format = verifies,
			    .stamps = verifies && writes,
			    .checks_reads = verifies && !writes,
			    .reads_back = verifies && writes && draw(t, 2) },
	};

	if (verifies)
		plan.verify.format = (struct block_format){
			.checksum = checksum_of_type(draw(t, 40) ? CHECKSUM_CRC32C
								 : CHECKSUM_PATTERN_HEADER),
			.cell_bytes = draw(t, 4) ? 64 * KIB : 4 * KIB << draw(t, 4),
			.pattern_reach = draw(t, 8) ? 64 * KIB : 128 * KIB,
		};
	plan.workload.regions = regions;
	plan.files = pool_new(&t->pool, struct plan_file, FILES);
	for (uint32_t i = 0; i < plan.workload.file_count; i++) {
		regions[i] = (struct region){ draw(t, 2) ? 0 : 96 * KIB * draw(t, 6),
					      128 * KIB << draw(t, 3) };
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
	const unsigned count = 1 + draw(t, MOST_JOBS), waiting = draw(t, 4);

	for (unsigned stage = 0; t->set.plans.count < count; stage += !draw(t, 8)) {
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

/* What one use of a file makes of another's. Returns false if the job must be refused. */
static bool relate(struct plan *a, uint32_t i, const struct plan *b, uint32_t j)
{
	const struct region *own = &a->workload.regions[i], *theirs = &b->workload.regions[j];
	struct verify_policy *v = &a->verify;

	if (a != b && a->file.renews &&
	    (b->verify.enabled || workload_has(&b->workload, DDIR_READ)))
		return false;
	if (!v->enabled || !workload_has(&b->workload, DDIR_WRITE) ||
	    own->start >= theirs->start + theirs->bytes || theirs->start >= own->start + own->bytes)
		return true;
	v->state.shared = true;
	if (a != b && v->stamps && (a->engine == &mapping_engine || b->engine == &mapping_engine))
		return false;
	if (v->format.checksum != b->verify.format.checksum)
		return !v->reads_back && !v->checks_reads;
	v->format.cell_bytes = gcd(gcd(v->format.cell_bytes, b->verify.format.cell_bytes),
				   (uint64_t)llabs((long long)(own->start - theirs->start)));
	v->format.pattern_reach = max_u64(v->format.pattern_reach, b->verify.format.pattern_reach);
	return true;
}

static bool relate_to_all(struct plan *plans, struct plan *a, uint32_t i)
{
	bool is_allowed = true;

	vec_for_each(use, &a->files[i].uses->list) {
		const struct plan *b = &plans[use->plan];

		if ((a != b || i != use->file) && a->stage == b->stage && !waits_for(plans, a, b) &&
		    !waits_for(plans, b, a))
			is_allowed &= relate(a, i, b, use->file);
	}
	return is_allowed;
}

/* No cell has further to travel than there are jobs. */
static bool relate_all(struct plan *plans, size_t count)
{
	bool is_allowed = true;

	for (size_t step = 0; step < count * count; step++)
		for (uint32_t i = 0; i < plans[step % count].workload.file_count; i++)
			is_allowed &= relate_to_all(plans, &plans[step % count], i);
	return is_allowed;
}

static void random_jobs_relate_as_defined(void **state)
{
	unsigned refused = 0, shrunk = 0;

	(void)state;
	for (unsigned seed = 0; seed < TRIALS; seed++) {
		struct trial t = { .rng = { derive_seed(1, seed) } };
		struct plan *expected;
		struct error err = { 0 };
		bool is_allowed;

		draw_jobs(&t);
		expected = pool_copy(&t.pool, t.set.plans.items,
				     t.set.plans.count * sizeof(*expected));
		is_allowed = relate_all(expected, t.set.plans.count);
		for (size_t i = 0; is_allowed && i < t.set.plans.count; i++)
			shrunk += expected[i].verify.format.cell_bytes !=
				  t.set.plans.items[i].verify.format.cell_bytes;
		refused += !is_allowed;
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
	assert_true(shrunk > TRIALS / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_jobs_relate_as_defined),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
