/* Choosing the run that stands for its repetitions. */
#include "t/unit/support.h"

#include <errno.h>

#include "result/join.h"

/* Each digit is the IOPS of a run, and an x is a run that failed. Gives the index of the choice. */
static size_t median_among(struct pool *pool, const char *rates)
{
	const size_t count = strlen(rates);
	struct result *results = pool_new(pool, struct result, count);
	const struct result **runs = pool_new(pool, const struct result *, count);

	for (size_t i = 0; i < count; i++) {
		struct job_result *job = pool_new(pool, struct job_result, 1);

		job->error = rates[i] == 'x' ? EIO : 0;
		job->ddir[DDIR_READ].ios = job->error ? 0 : (uint64_t)(rates[i] - '0');
		job->ddir[DDIR_READ].runtime_ns = NS_PER_SEC;
		results[i] = (struct result){ .jobs = job, .job_count = 1 };
		runs[i] = &results[i];
	}
	return (size_t)(result_median(runs, count) - results);
}

static void an_odd_number_gives_the_middle(void **state)
{
	assert_int_equal(median_among(*state, "7"), 0);
	assert_int_equal(median_among(*state, "91735"), 4);
}

static void an_even_number_gives_the_slower_of_the_middle_two(void **state)
{
	assert_int_equal(median_among(*state, "21"), 1);
	assert_int_equal(median_among(*state, "6248"), 2);
	assert_int_equal(median_among(*state, "50"), 1);
}

static void of_equals_the_first_stands(void **state)
{
	assert_int_equal(median_among(*state, "95551"), 1);
	assert_int_equal(median_among(*state, "0000"), 0);
}

static void the_first_failure_stands(void **state)
{
	assert_int_equal(median_among(*state, "123x5x7"), 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(an_odd_number_gives_the_middle),
		pooled_test(an_even_number_gives_the_slower_of_the_middle_two),
		pooled_test(of_equals_the_first_stands),
		pooled_test(the_first_failure_stands),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
