/* The types of option values: each reads a text into its field of struct options. */
#ifndef BRIO_JOB_PARSE_VALUES_H
#define BRIO_JOB_PARSE_VALUES_H

#include "options.h"

/* For the rows of the option table and the flag table. */
/* clang-format off */
#define REFUSED(name_, ...) { .name = name_, .type = &any_value, .refusal = __VA_ARGS__ }
/* clang-format on */

/* Types that many options share (values.c). */
extern const struct value_type any_value, text_value, free_text_value, secret_value, boolean_value,
	flag_value, inverse_value, number_value, at_least_one_value, count_flag_value,
	complement_value, signed_value, signed_flag_value, numbers_value, block_sizes_value,
	amount_value, job_size_value, range_value, time_value, times_value, time_range_value,
	decimal_value, percentage_value, fraction_value, zone_skip_value, choice_value,
	choices_value;

/* Each setting adds to a text_list, and replaces no earlier one. */
extern const struct value_type texts_value;
int read_text(const struct assignment *a);
int read_another(const struct assignment *a);

/* Types with a small language of their own (notations.c). */
extern const struct value_type kb_base_value, engine_value, rw_value, file_service_value,
	memory_value, paths_value, filenames_value, bssplit_value, size_split_value, bsrange_value,
	cpus_value, percentiles_value, range_sync_value, steadystate_value, gtod_reduce_value;

/* distributions.c. read_skew() takes "PARAMETER[:CENTRE]" or NULL, once the kind is set. */
extern const struct value_type distribution_value;
int read_skew(const struct assignment *a, const char *text, struct distribution *distribution);

/* Reads WORD or WORD:ARGUMENT, and stores the choice. The argument is NULL if there is none. */
int read_choice_and_argument(const struct assignment *a, const struct choice **choice,
			     const char **argument);

/* control_values.c, priority_values.c, patterns.c and file_ops.c */
extern const struct value_type errnos_value, cpu_mask_value, node_cpus_value, node_policy_value,
	cmdprio_bssplit_value, pattern_value, file_ops_value;

const char *without_percent_sign(struct pool *pool, const char *text);

/* For those readers. Each keeps to the row's limits or choices. */
int read_limited(const struct assignment *a, const char *text, uint64_t *value);
int read_bounds(const struct assignment *a, const char *text, struct range *range);
int read_choice(const struct assignment *a, const char *text, const struct choice **choice);
/* Words separated by commas. The field is an unsigned mask of their values. */
int read_choices(const struct assignment *a);

/*
 * Reads "read,write,trim" into an array by direction. The last part given also serves the
 * directions after it; an empty part leaves its direction as it was.
 */
int read_each_ddir(const struct assignment *a, size_t item_bytes,
		   int (*read)(const struct assignment *part));
/* The mask of the directions that such a value does not leave as they were. */
unsigned ddirs_given(struct pool *pool, const struct setting *setting);

#endif
