/* Prints the plan and the results of a qualification as text. */
#include "report/qualification/text.h"

#include "report/qualification/words.h"
#include "report/units.h"

static void print_setup(FILE *out, struct pool *pool, const struct qualification *q)
{
	const struct facts facts = setup_facts(pool, q);

	vec_for_each(fact, &facts)
		print_text_line(out, "  %-9s %s", fact->name, fact->text);
}

static void print_departures(FILE *out, const text_list *departures)
{
	if (departures->count)
		fputs("\nDepartures from the method:\n", out);
	vec_for_each(departure, departures)
		print_text_line(out, "  %s", *departure);
}

static const char *span_words(struct pool *pool, uint64_t least_ns, uint64_t most_ns)
{
	return pool_printf(pool, "%s to %s", duration_words(pool, least_ns),
			   duration_words(pool, most_ns));
}

static void print_times(FILE *out, struct pool *pool, const struct qualification *q)
{
	const uint64_t fill_bytes = PTS_PRECONDITION_CAPACITIES * q->device.capacity_bytes;
	uint64_t least_ns = 0, most_ns = 0, all_fill_bytes = 0;
	struct grid grid = { .pool = pool };

	vec_for_each(cycle, &q->cycles) {
		const struct pts_test *test = cycle->test;
		const uint64_t round_ns = cycle->cells.count * q->settings.cell_ns;
		const size_t done = cycle->rounds.count, most = test->most_rounds - done;
		const size_t least =
			test->most_capacities
				? 1
				: max_u64(sub_saturating(pts_fewest_rounds(test), done), 1);
		const bool fills = !test->skips_preconditioning && !cycle->is_preconditioned;

		if (pts_ending(cycle) != PTS_UNFINISHED)
			continue;
		*vec_push(pool, &grid.rows) = (grid_row){ 0 };
		add_cell(&grid, "Test", false, cycle_title(pool, cycle));
		add_cell(&grid, "Preconditioning", true,
			 fills ? pool_strdup(pool, size_label(fill_bytes).text) : "-");
		add_cell(&grid, "Cells", true, pool_printf(pool, "%zu", cycle->cells.count));
		add_cell(&grid, "Rounds", true, pool_printf(pool, "%zu to %zu", least, most));
		add_cell(&grid, "Time", true, span_words(pool, least * round_ns, most * round_ns));
		least_ns += least * round_ns;
		most_ns += most * round_ns;
		all_fill_bytes += fills ? fill_bytes : 0;
	}
	grid_print(out, &grid);
	fprintf(out, "\nThe rounds take %s, by how soon the drive is steady.\n",
		span_words(pool, least_ns, most_ns));
	if (all_fill_bytes)
		fprintf(out, "Preconditioning writes %s, which adds %s at 1 GiB/s.\n",
			size_label(all_fill_bytes).text,
			duration_words(pool, mul_div(all_fill_bytes, NS_PER_SEC, 1024 * MIB)));
}

void print_qualification_plan(FILE *out, const struct qualification_plan *plan)
{
	const struct qualification *q = plan->q;
	struct pool pool = { 0 };

	fputs("Plan of a PTS-style qualification\n", out);
	print_setup(out, &pool, q);
	fputc('\n', out);
	print_times(out, &pool, q);
	print_text_line(out, "Each round is saved in %s%s.", plan->saved_path,
			plan->replaces_file ? ", in place of the run that is there" : "");
	if (strcmp(plan->write_cache_now, q->device.write_cache) != 0)
		fprintf(out, "The write cache is turned %s, and %s again at the end.\n",
			q->device.write_cache, plan->write_cache_now);
	print_departures(out, &q->departures);
	fputc('\n', out);
	print_text_line(out, "This destroys all data on %s (%s).", q->device.path,
			size_label(plan->device_bytes).text);
	vec_for_each(loss, &plan->losses)
		print_text_line(out, "%s.", *loss);
	fputc('\n', out);
	pool_free(&pool);
}

static void print_cells(FILE *out, struct pool *pool, const struct pts_cycle *cycle,
			enum pts_figure figure)
{
	const struct grid grid = grid_of_cells(pool, cycle, figure);

	grid_print(out, &grid);
}

static void print_cycle(FILE *out, struct pool *pool, const struct pts_cycle *cycle)
{
	const enum pts_figure figure = cycle->test->figure;

	fprintf(out, "\n%s: %s\n", cycle_title(pool, cycle), ending_words(pool, cycle));
	if (!cycle->rounds.count)
		return;
	if (cycle->test->skips_preconditioning) {
		fprintf(out, "%s: %s in the first round, and %s at the end\n",
			cell_words(pool, cycle->cells.items),
			figure_words(pool, figure, cycle->rounds.items[0]->of[figure]),
			figure_words(pool, figure, pts_cell_result(cycle, 0).of[figure]));
		return;
	}
	print_cells(out, pool, cycle, figure);
	if (figure == PTS_MEAN_LATENCY_NS)
		print_cells(out, pool, cycle, PTS_MAX_LATENCY_NS);
}

void print_qualification(FILE *out, const struct qualification *q)
{
	struct pool pool = { 0 };
	const text_list departures = all_departures(&pool, q);
	const struct facts health = health_facts(&pool, q);

	fprintf(out, "\nPTS-style qualification%s\n", qualification_next(q) ? ", unfinished" : "");
	print_setup(out, &pool, q);
	vec_for_each(cycle, &q->cycles)
		print_cycle(out, &pool, cycle);
	if (health.count)
		fputs("\nThe drive's health:\n", out);
	vec_for_each(fact, &health)
		print_text_line(out, "  %s: %s", fact->name, fact->text);
	print_departures(out, &departures);
	if (q->findings.count)
		fputs("\nFindings, each with the first run that had it:\n", out);
	vec_for_each(finding, &q->findings)
		print_text_line(out, "  %s (%s): %s", finding->id, finding->job, finding->message);
	pool_free(&pool);
}
