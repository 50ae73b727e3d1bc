/* The top of the page: what ran, on which host and on which disk. */
#include "report/fact_words.h"
#include "report/html/sections.h"
#include "report/runs/formats.h"

#define MOST_JOBS 12
#define MOST_HOSTS 6
#define MOST_DISKS 4

static void put_term(struct document *doc, const char *term, const char *text)
{
	put_element(doc, "dt", term);
	put_element(doc, "dd", text);
}

static void put_jobs(struct document *doc, const struct result *result)
{
	struct table sections = { 0 };

	for (const struct job_result *job = result->jobs; job < result->jobs + result->job_count;
	     job++) {
		const text_list lines = section_lines(doc->pool, result, job->name, job->options);

		if (is_stand_in(job) ||
		    !table_add(&sections, doc->pool, text_join(doc->pool, &lines, "\n")) ||
		    sections.count > MOST_JOBS)
			continue;
		put_element(doc, "dt", sections.count > 1 ? "" : "Ran");
		fputs("<dd>", doc->out);
		put_element(doc, "span class=\"job\"", job->name);
		put_element(doc, "span",
			    pool_printf(doc->pool, ": %s", job_words(doc->pool, result, job)));
		fputs("</dd>\n", doc->out);
	}
	if (sections.count > MOST_JOBS)
		put_term(doc, "",
			 pool_printf(doc->pool, "and %zu more", sections.count - MOST_JOBS));
}

/* Adds nothing if the fact is absent or empty. */
static void add_fact(struct pool *pool, text_list *parts, const struct facts *facts,
		     const char *before, const char *key)
{
	const char *text = fact_words(pool, fact_named(facts, key));

	if (*text)
		*vec_push(pool, parts) = pool_printf(pool, "%s%s", before, text);
}

/* "name (detail, detail)". Either may be missing. */
static const char *with_details(struct pool *pool, const char *name, text_list details)
{
	const char *text = text_join(pool, &details, ", ");

	if (!name || !*name)
		return text;
	return details.count ? pool_printf(pool, "%s (%s)", name, text) : name;
}

static const char *machine_words(struct pool *pool, const struct facts *facts)
{
	const char *cpus = fact_words(pool, fact_named(facts, "cpus"));
	const char *memory = fact_words(pool, fact_named(facts, "memory_bytes"));
	text_list details = { 0 };

	add_fact(pool, &details, facts, "Linux ", "kernel");
	if (*cpus)
		*vec_push(pool, &details) =
			pool_printf(pool, "%s CPU%s", cpus, strcmp(cpus, "1") != 0 ? "s" : "");
	if (*memory)
		*vec_push(pool, &details) = pool_printf(pool, "%s of memory", memory);
	return with_details(pool, fact_text(facts, "hostname"), details);
}

static void put_hosts(struct document *doc, const struct result *result)
{
	struct pool *pool = doc->pool;
	struct text_set names = { 0 };

	vec_for_each(host, &result->hosts)
		text_set_add(pool, &names, host->name);
	for (size_t i = 0; i < result->job_count; i++)
		if (result->jobs[i].host)
			text_set_add(pool, &names, result->jobs[i].host);
	if (names.list.count)
		put_term(doc, names.list.count > 1 ? "Hosts" : "Host",
			 some_names(pool, names.list, MOST_HOSTS));
	else
		put_term(doc, "Host",
			 result->environment ? machine_words(pool, &result->environment->host)
					     : "not recorded");
}

/* "nvme0n1 (MODEL, 1.82 TiB), ext4 at /data" */
static const char *storage_words(struct pool *pool, const struct facts *facts)
{
	const char *type = fact_text(facts, "file_system"),
		   *point = fact_text(facts, "mount_point");
	text_list details = { 0 };
	const char *disk;

	add_fact(pool, &details, facts, "", "model");
	add_fact(pool, &details, facts, "", "device_bytes");
	disk = with_details(pool, fact_text(facts, "device") ?: fact_text(facts, "remote"),
			    details);
	if (!*disk)
		disk = fact_words(pool, fact_named(facts, type ? "mount_source" : "path"));
	if (!type || !point)
		return disk;
	if (!*disk || !strcmp(disk, type))
		return pool_printf(pool, "%s at %s", type, point);
	return pool_printf(pool, "%s, with %s at %s", disk, type, point);
}

/* fio records only the names of the disks. */
static void put_disks(struct document *doc, const struct result *result)
{
	struct pool *pool = doc->pool;
	struct text_set disks = { 0 };

	if (result->environment) {
		vec_for_each(facts, &result->environment->storage)
			text_set_add(pool, &disks, storage_words(pool, facts));
	} else {
		for (size_t i = 0; i < result->disk_count; i++)
			text_set_add(pool, &disks, result->disks[i].name);
	}
	if (!disks.list.count)
		put_term(doc, "Disk", result->environment ? "no local disk" : "not recorded");
	for (size_t i = 0; i < disks.list.count && i < MOST_DISKS; i++)
		put_term(doc, i ? "" : "Disk", disks.list.items[i]);
	if (disks.list.count > MOST_DISKS)
		put_term(doc, "", pool_printf(pool, "and %zu more", disks.list.count - MOST_DISKS));
}

void put_synopsis(struct document *doc, const struct result *result)
{
	fputs("<dl class=\"synopsis\">", doc->out);
	put_jobs(doc, result);
	put_hosts(doc, result);
	put_disks(doc, result);
	fputs("</dl>\n", doc->out);
}
