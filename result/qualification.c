/* Writes a qualification as JSON, and reads it back. What follows from its rounds is not read. */
#include "result/qualification.h"

#include "result/fields.h"

const char *const purge_names[] = {
	[PURGE_FORMAT] = "format", [PURGE_DISCARD] = "discard", [PURGE_NONE] = "none"
};

static const char *const figure_keys[PTS_FIGURES] = { "iops", "bw_bytes", "lat_mean_ns",
						      "lat_max_ns" };
static const char *const ending_names[] = { "unfinished", "steady", "round-limit", "write-limit" };

void qualification_add_cycles(struct pool *pool, struct qualification *q)
{
	for (unsigned id = 0; id < PTS_TESTS; id++)
		if (q->settings.tests & 1U << id)
			pts_add_cycles(pool, &q->cycles, &pts_tests[id], q->device.capacity_bytes,
				       q->device.sector_bytes);
}

static void begin_cell(struct json_writer *json, const struct pts_cell *cell)
{
	json_begin_object(json, NULL);
	json_put_uint(json, "bs", cell->block_bytes);
	json_put_uint(json, "read_percent", cell->read_percent);
}

/* Each figure is a row, with a value for each round. */
static void put_history(struct json_writer *json, const struct pts_cycle *cycle, size_t cell)
{
	const struct pts_window window = pts_window_of(cycle);

	begin_cell(json, &cycle->cells.items[cell]);
	if (cycle->cells.items[cell].is_tracked && window.count == PTS_WINDOW) {
		const struct pts_fit fit = pts_cell_fit(cycle, cell, window);

		json_begin_object(json, "tracked");
		json_put_string(json, "figure", figure_keys[cycle->test->figure]);
		json_put_float(json, "mean", fit.mean);
		json_put_float(json, "range_percent", fit.range_percent);
		json_put_float(json, "slope_percent", fit.slope_percent);
		json_end_object(json);
	}
	for (unsigned f = 0; f < PTS_FIGURES; f++) {
		json_begin_row(json, figure_keys[f]);
		vec_for_each(round, &cycle->rounds)
			json_put_float(json, NULL, (*round)[cell].of[f]);
		json_end_array(json);
	}
	json_begin_row(json, "written_bytes");
	vec_for_each(round, &cycle->rounds)
		json_put_uint(json, NULL, (*round)[cell].written_bytes);
	json_end_array(json);
	json_end_object(json);
}

static void put_cycle(struct json_writer *json, const struct pts_cycle *cycle)
{
	const struct pts_window window = pts_window_of(cycle);

	json_begin_object(json, NULL);
	json_put_bool(json, "preconditioned", cycle->is_preconditioned);
	json_put_string(json, "ending", ending_names[pts_ending(cycle)]);
	json_put_uint(json, "rounds", cycle->rounds.count);
	json_begin_row(json, "window");
	for (size_t i = 0; i < window.count; i++)
		json_put_uint(json, NULL, window.first + i * window.stride + 1);
	json_end_array(json);
	json_begin_array(json, "history");
	for (size_t i = 0; i < cycle->cells.count; i++)
		put_history(json, cycle, i);
	json_end_array(json);
	json_end_object(json);
}

static void put_results(struct json_writer *json, const struct pts_cycle *cycle)
{
	for (size_t i = 0; cycle->rounds.count && i < cycle->cells.count; i++) {
		const struct pts_measurement result = pts_cell_result(cycle, i);

		begin_cell(json, &cycle->cells.items[i]);
		for (unsigned f = 0; f < PTS_FIGURES; f++)
			json_put_float(json, figure_keys[f], result.of[f]);
		json_end_object(json);
	}
}

static void put_test(struct json_writer *json, const struct qualification *q,
		     const struct pts_test *test)
{
	bool is_steady = true;
	size_t rounds = 0;

	vec_for_each(cycle, &q->cycles) {
		is_steady &= cycle->test != test || pts_ending(cycle) == PTS_STEADY;
		rounds += cycle->test == test ? cycle->rounds.count : 0;
	}
	json_begin_object(json, NULL);
	json_put_string(json, "name", test->name);
	json_put_bool(json, "steady", is_steady);
	json_put_uint(json, "rounds", rounds);
	json_begin_array(json, "cells");
	vec_for_each(cycle, &q->cycles)
		if (cycle->test == test)
			put_results(json, cycle);
	json_end_array(json);
	json_begin_array(json, "cycles");
	vec_for_each(cycle, &q->cycles)
		if (cycle->test == test)
			put_cycle(json, cycle);
	json_end_array(json);
	json_end_object(json);
}

static void put_named_facts(struct json_writer *json, const char *key, const struct facts *facts)
{
	json_begin_object(json, key);
	put_facts(json, facts);
	json_end_object(json);
}

static void put_setup(struct json_writer *json, const struct qualification *q)
{
	json_begin_object(json, "device");
	json_put_string(json, "path", q->device.path);
	json_put_string(json, "identity", q->device.identity);
	json_put_string(json, "model", q->device.model);
	json_put_string(json, "serial", q->device.serial);
	json_put_string(json, "firmware", q->device.firmware);
	json_put_uint(json, "capacity_bytes", q->device.capacity_bytes);
	json_put_uint(json, "sector_bytes", q->device.sector_bytes);
	json_put_string(json, "write_cache", q->device.write_cache);
	json_put_string(json, "write_cache_to_restore", q->write_cache_to_restore);
	json_end_object(json);
	json_begin_object(json, "settings");
	json_put_string(json, "class", q->settings.class->name);
	json_put_string(json, "purge", purge_names[q->settings.purge]);
	json_put_uint(json, "runtime_ns", q->settings.cell_ns);
	json_put_uint(json, "threads", q->settings.threads);
	json_put_uint(json, "iodepth", q->settings.depth);
	json_put_string(json, "ioengine", q->settings.engine);
	json_put_string(json, "options", q->settings.options);
	json_end_object(json);
	put_named_facts(json, "host", &q->host);
	if (!q->health.lifetime.count)
		return;
	json_begin_object(json, "health");
	put_named_facts(json, "celsius", &q->health.celsius);
	put_named_facts(json, "run", &q->health.run);
	put_named_facts(json, "lifetime", &q->health.lifetime);
	json_end_object(json);
}

static void put_remarks(struct json_writer *json, const struct qualification *q)
{
	json_begin_array(json, "departures");
	vec_for_each(departure, &q->departures)
		json_put_string(json, NULL, *departure);
	json_end_array(json);
	json_begin_array(json, "findings");
	vec_for_each(finding, &q->findings) {
		json_begin_object(json, NULL);
		json_put_string(json, "id", finding->id);
		json_put_string(json, "job", finding->job);
		json_put_string(json, "message", finding->message);
		json_end_object(json);
	}
	json_end_array(json);
}

void qualification_write(FILE *out, const struct qualification *q)
{
	struct json_writer json = { .out = out };

	json_begin_object(&json, NULL);
	json_begin_object(&json, "brio");
	json_put_int(&json, "format_version", JSON_FORMAT_VERSION);
	json_put_string(&json, "version", q->release);
	json_begin_object(&json, "qualification");
	json_put_int(&json, "version", QUALIFICATION_VERSION);
	json_put_string(&json, "method", "PTS-style");
	json_put_bool(&json, "complete", !qualification_next(q));
	json_put_uint(&json, "timestamp_ms", q->start_epoch_ms);
	put_setup(&json, q);
	put_remarks(&json, q);
	json_begin_array(&json, "tests");
	for (unsigned id = 0; id < PTS_TESTS; id++)
		if (q->settings.tests & 1U << id)
			put_test(&json, q, &pts_tests[id]);
	json_end_array(&json);
	json_end_object(&json);
	json_end_object(&json);
	json_end_object(&json);
}

static void read_device(struct reader *r, const struct node *node, struct qualification *q)
{
	q->device = (struct qualified_device){
		.path = get_text(r, node, "path"),
		.identity = get_text(r, node, "identity"),
		.model = get_text(r, node, "model"),
		.serial = get_text(r, node, "serial"),
		.firmware = get_text(r, node, "firmware"),
		.write_cache = get_text(r, node, "write_cache"),
		.capacity_bytes = get_count(r, node, "capacity_bytes"),
		.sector_bytes = get_count(r, node, "sector_bytes"),
	};
	q->write_cache_to_restore = get_text(r, node, "write_cache_to_restore");
	if (!q->device.capacity_bytes || q->device.sector_bytes > PTS_LARGEST_SECTOR_BYTES)
		reject(r, "its device has no capacity, or sectors that are too large");
}

static void read_settings(struct reader *r, const struct node *node, struct qualify_settings *s)
{
	for (unsigned id = 0; id < PTS_CLASSES; id++)
		if (!strcmp(get_text(r, node, "class"), pts_classes[id].name))
			s->class = &pts_classes[id];
	for (unsigned purge = PURGE_FORMAT; purge <= PURGE_NONE; purge++)
		if (!strcmp(get_text(r, node, "purge"), purge_names[purge]))
			s->purge = purge;
	if (!s->class || !s->purge)
		reject(r, "its \"class\" or its \"purge\" is unknown");
	s->cell_ns = get_count(r, node, "runtime_ns");
	s->threads = (unsigned)get_int(r, node, "threads");
	s->depth = (unsigned)get_int(r, node, "iodepth");
	s->engine = get_text(r, node, "ioengine");
	s->options = get_text(r, node, "options");
}

static const struct node *row_of(struct reader *r, const struct node *history, const char *key,
				 size_t rounds)
{
	const struct node *row = get_array(r, history, key);

	if (count_of(row) != rounds)
		reject(r, "\"%s\" does not have a value for each of %zu rounds", key, rounds);
	return row;
}

static void read_cycle(struct reader *r, const struct node *node, struct pts_cycle *cycle)
{
	const struct node *histories = get_array(r, node, "history");
	const size_t rounds = get_count(r, node, "rounds");

	cycle->is_preconditioned = get_bool(r, node, "preconditioned");
	if (rounds > cycle->test->most_rounds)
		reject(r, "its %s test has too many rounds", cycle->test->name);
	for (size_t n = 0; !r->failed && n < rounds; n++)
		*vec_push(r->pool, &cycle->rounds) =
			pool_new(r->pool, struct pts_measurement, cycle->cells.count);
	for (size_t i = 0; !r->failed && i < cycle->cells.count; i++) {
		const struct node *history = item_at(histories, i);

		if (get_count(r, history, "bs") != cycle->cells.items[i].block_bytes ||
		    get_count(r, history, "read_percent") != cycle->cells.items[i].read_percent)
			reject(r, "its %s test does not have the method's cells",
			       cycle->test->name);
		for (size_t n = 0; n < rounds; n++) {
			struct pts_measurement *m = &cycle->rounds.items[n][i];

			for (unsigned f = 0; f < PTS_FIGURES; f++)
				m->of[f] = as_figure(
					r, item_at(row_of(r, history, figure_keys[f], rounds), n));
			m->written_bytes = as_count(
				r, item_at(row_of(r, history, "written_bytes", rounds), n));
		}
	}
}

static void read_test(struct reader *r, const struct node *node, struct qualification *q)
{
	const char *name = get_text(r, node, "name");
	const size_t first = q->cycles.count;
	unsigned id = 0;

	while (id < PTS_TESTS && strcmp(name, pts_tests[id].name) != 0)
		id++;
	if (id == PTS_TESTS || q->settings.tests >> id) {
		reject(r, "its test \"%.40s\" is unknown, or out of order", name);
		return;
	}
	q->settings.tests |= 1U << id;
	pts_add_cycles(r->pool, &q->cycles, &pts_tests[id], q->device.capacity_bytes,
		       q->device.sector_bytes);
	for (size_t i = first; i < q->cycles.count; i++)
		read_cycle(r, item_at(get_array(r, node, "cycles"), i - first),
			   &q->cycles.items[i]);
}

const struct qualification *qualification_read(struct reader *r, const struct node *brio)
{
	const struct node *node = get_object(r, brio, "qualification");
	const struct node *departures = get_array(r, node, "departures");
	const struct node *findings = get_array(r, node, "findings");
	const struct node *health = get_object(r, node, "health");
	const struct node *tests = get_array(r, node, "tests");
	struct qualification *q = pool_new(r->pool, struct qualification, 1);

	if (get_count(r, node, "version") != QUALIFICATION_VERSION)
		reject(r, "its qualification is not of version %d, which this brio reads",
		       QUALIFICATION_VERSION);
	q->release = get_text(r, brio, "version");
	q->start_epoch_ms = get_count(r, node, "timestamp_ms");
	q->host = read_facts(r, member(node, "host"));
	q->health.celsius = read_facts(r, member(health, "celsius"));
	q->health.run = read_facts(r, member(health, "run"));
	q->health.lifetime = read_facts(r, member(health, "lifetime"));
	read_device(r, get_object(r, node, "device"), q);
	read_settings(r, get_object(r, node, "settings"), &q->settings);
	for_each_node(departure, departures)
		*vec_push(r->pool, &q->departures) = (char *)as_text(r, departure);
	for_each_node(finding, findings)
		*vec_push(r->pool, &q->findings) =
			(struct finding){ .id = get_text(r, finding, "id"),
					  .job = get_text(r, finding, "job"),
					  .message = get_text(r, finding, "message") };
	for_each_node(test, tests)
		read_test(r, test, q);
	if (!q->cycles.count)
		reject(r, "its qualification has no tests");
	return q;
}
