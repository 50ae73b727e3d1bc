/* The parts of the manual and of shell completion that come from the tables of options. */
#ifndef BRIO_PACKAGING_GENERATE_H
#define BRIO_PACKAGING_GENERATE_H

#include "cli/usage.h"
#include "job/parse/values.h"

typedef VEC(const struct option_row *) row_list;

struct tables {
	struct pool *pool;
	row_list flags;	  /* in the order of their table */
	row_list options; /* this and the rest by name */
	row_list refused;
	row_list usable; /* the flags and the options */
};

static inline bool is_flag(const struct option_row *row)
{
	for (size_t i = 0; i < flag_row_count; i++)
		if (row == &flag_rows[i])
			return true;
	return false;
}

/* A flag that is given alone, such as --readonly. */
static inline bool is_bare(const struct option_row *row)
{
	return row->type == &flag_value || !*row->type->description;
}

/* words.c: the words that a row's value is drawn from, if it has such. */
text_list value_words(struct pool *pool, const struct option_row *row);

/* manual.c */
void man_version(const struct tables *tables);
void man_synopses(const struct tables *tables);
void man_subcommands(const struct tables *tables);
void man_flags(const struct tables *tables);
void man_options(const struct tables *tables);
void man_refused(const struct tables *tables);
void man_engines(const struct tables *tables);
void markdown_flags(const struct tables *tables);
void markdown_options(const struct tables *tables);
void markdown_refused(const struct tables *tables);

/* completion.c */
void bash_options(const struct tables *tables);
void bash_values(const struct tables *tables);
void bash_subcommand_flags(const struct tables *tables);
void subcommand_names(const struct tables *tables);
void zsh_flags(const struct tables *tables);
void zsh_options(const struct tables *tables);
void zsh_subcommands(const struct tables *tables);
void zsh_subcommand_flags(const struct tables *tables);
void option_names(const struct tables *tables);

#endif
