/* Sums the jobs' totals by their labels, and prints them for Prometheus. */
#include "report/metrics.h"

#include <inttypes.h>

#include "lib/text.h"

struct sums {
	uint64_t errors;
	struct op_progress ops[COUNTED_OPS];
};

struct metric_totals {
	const char *labels;
	struct sums ended; /* of the runs that are over */
	struct sums now;   /* those, and the current run */
};

/* The format has three escapes, and takes only valid UTF-8. */
static const char *add_label(struct pool *pool, const char *labels, const char *name,
			     const char *value)
{
	char *escaped, *to;

	if (!value)
		return labels;
	to = escaped = pool_new(pool, char, 3 * strlen(value) + 1);
	for (; *value; value += max_u64(utf8_length(value), 1)) {
		if (strchr("\\\"\n", *value)) {
			*to++ = '\\';
			*to++ = (char)(*value == '\n' ? 'n' : *value);
		} else if (!utf8_length(value) || control_length(value)) {
			to = stpcpy(to, "\xef\xbf\xbd");
		} else {
			to = mempcpy(to, value, utf8_length(value));
		}
	}
	return pool_printf(pool, "%s%s%s=\"%s\"", labels, *labels ? "," : "", name, escaped);
}

static struct metric_totals *totals_of(struct metrics *metrics, struct pool *scratch,
				       const struct run_name *run, const struct job_progress *job)
{
	const char *labels = add_label(scratch, "", "jobname", job->name);
	struct metric_totals *totals;

	labels = add_label(scratch, labels, "host", job->host);
	labels = add_label(scratch, labels, "point", run->point);
	labels = add_label(scratch, labels, "side", run->side);
	totals = table_find(&metrics->by_labels, labels);
	if (totals)
		return totals;
	totals = pool_new(&metrics->pool, struct metric_totals, 1);
	totals->labels = pool_strdup(&metrics->pool, labels);
	*table_place(&metrics->by_labels, &metrics->pool, totals->labels) = totals;
	return *vec_push(&metrics->pool, &metrics->totals) = totals;
}

static void add_job(struct sums *sums, const struct job_progress *job)
{
	sums->errors += job->errors;
	for (unsigned op = 0; op < COUNTED_OPS; op++) {
		const struct op_progress *part = &job->ops[op];
		struct op_progress *sum = &sums->ops[op];

		sum->is_used |= part->is_used;
		sum->ios += part->ios;
		sum->bytes += part->bytes;
		sum->sum_ns += part->sum_ns;
		sum->max_ns = max_u64(sum->max_ns, part->max_ns);
		for (unsigned i = 0; i < METRIC_BANDS; i++)
			sum->bands[i] += part->bands[i];
	}
}

void metrics_add(struct metrics *metrics, const struct run_name *run,
		 const struct progress *progress)
{
	struct pool scratch = { 0 };

	vec_for_each(totals, &metrics->totals)
		(*totals)->now = (*totals)->ended;
	vec_for_each(job, &progress->jobs)
		add_job(&totals_of(metrics, &scratch, run, job)->now, job);
	for (size_t i = 0; progress->is_last && i < metrics->totals.count; i++)
		metrics->totals.items[i]->ended = metrics->totals.items[i]->now;
	pool_free(&scratch);
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static double seconds(uint64_t ns)
{
	return (double)ns / (double)NS_PER_SEC;
}

static void print_ios(FILE *out, const char *name, const char *labels, const struct op_progress *op)
{
	fprintf(out, "%s{%s} %" PRIu64 "\n", name, labels, op->ios);
}

static void print_bytes(FILE *out, const char *name, const char *labels,
			const struct op_progress *op)
{
	fprintf(out, "%s{%s} %" PRIu64 "\n", name, labels, op->bytes);
}

static void print_histogram(FILE *out, const char *name, const char *labels,
			    const struct op_progress *op)
{
	uint64_t count = 0;

	for (unsigned i = 0; i < METRIC_BANDS; i++) {
		count += op->bands[i];
		fprintf(out, "%s_bucket{%s,le=\"", name, labels);
		if (metric_band_bound_ns(i) == NEVER)
			fputs("+Inf", out);
		else
			fprintf(out, "%g", seconds(metric_band_bound_ns(i)));
		fprintf(out, "\"} %" PRIu64 "\n", count);
	}
	fprintf(out, "%s_sum{%s} %.9f\n", name, labels, seconds(op->sum_ns));
	fprintf(out, "%s_count{%s} %" PRIu64 "\n", name, labels, count);
}

static void print_maximum(FILE *out, const char *name, const char *labels,
			  const struct op_progress *op)
{
	if (op->max_ns)
		fprintf(out, "%s{%s} %.9f\n", name, labels, seconds(op->max_ns));
}

void metrics_print(FILE *out, const struct metrics *metrics)
{
	static const struct {
		const char *name, *type, *help;
		unsigned op_count;
		void (*print)(FILE *, const char *, const char *, const struct op_progress *);
	} families[] = {
		{ "brio_operations_total", "counter", "Reads, writes, trims and syncs completed.",
		  COUNTED_OPS, print_ios },
		{ "brio_bytes_total", "counter", "Bytes read, written and trimmed.", DDIR_COUNT,
		  print_bytes },
		{ "brio_latency_seconds", "histogram",
		  "Completion latency of the timed operations.", COUNTED_OPS, print_histogram },
		{ "brio_latency_max_seconds", "gauge",
		  "The longest operation so far, with its submission.", COUNTED_OPS,
		  print_maximum },
	};
	struct pool pool = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		print_heading(out, families[i].name, families[i].type, families[i].help);
		vec_for_each(totals, &metrics->totals)
			for (unsigned op = 0; op < families[i].op_count; op++)
				if ((*totals)->now.ops[op].is_used)
					families[i].print(out, families[i].name,
							  add_label(&pool, (*totals)->labels, "op",
								    counted_op_name(op)),
							  &(*totals)->now.ops[op]);
	}
	print_heading(out, "brio_errors_total", "counter",
		      "Errors that a job passed over, and errors that ended one.");
	vec_for_each(totals, &metrics->totals)
		fprintf(out, "brio_errors_total{%s} %" PRIu64 "\n", (*totals)->labels,
			(*totals)->now.errors);
	pool_free(&pool);
}

void metrics_print_running(FILE *out, bool is_running)
{
	print_heading(out, "brio_running", "gauge", "1 while the command runs, and then 0.");
	fprintf(out, "brio_running %d\n", is_running);
}
