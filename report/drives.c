/* What the NVMe drives said of themselves, in words. */
#include "report/additions.h"
#include "report/fact_words.h"
#include "report/text.h"

/* Other counts are left out when they are 0. */
#define ALWAYS_SHOWN "read_bytes written_bytes media_errors percent_used"

static void add_line(struct pool *pool, struct facts *lines, const char *name, const char *text)
{
	*vec_push(pool, lines) = (struct evidence){ name, EVIDENCE_TEXT, .text = text };
}

static const char *figures_in_words(struct pool *pool, const struct facts *facts, const char *unit)
{
	text_list parts = { 0 };

	vec_for_each(fact, facts)
		if (fact->kind != EVIDENCE_COUNT || fact->count || *unit ||
		    text_has_word(ALWAYS_SHOWN, fact->name))
			*vec_push(pool, &parts) =
				pool_printf(pool, "%s %s%s", fact_name(pool, fact->name),
					    fact_words(pool, fact), unit);
	return text_join(pool, &parts, ", ");
}

struct facts drive_in_words(struct pool *pool, const struct drive_result *drive)
{
	struct facts lines = { 0 };

	add_line(pool, &lines, "drive",
		 pool_printf(pool, "%s%s%s (%s): %s, firmware %s", drive->device,
			     drive->host ? " on " : "", drive->host ?: "", drive->job, drive->model,
			     drive->firmware));
	add_line(pool, &lines, "temperature", figures_in_words(pool, &drive->celsius, " C"));
	add_line(pool, &lines, "this run", figures_in_words(pool, &drive->run, ""));
	add_line(pool, &lines, "lifetime", figures_in_words(pool, &drive->lifetime, ""));
	return lines;
}

void print_drives(FILE *out, const struct result *result)
{
	struct pool pool = { 0 };

	if (result->drives.count)
		fputs("\n" DRIVES_TITLE ":\n", out);
	vec_for_each(drive, &result->drives) {
		const struct facts lines = drive_in_words(&pool, drive);

		print_text_line(out, "  %s", lines.items->text);
		for (size_t i = 1; i < lines.count; i++)
			print_text_line(out, "    %s: %s", lines.items[i].name,
					lines.items[i].text);
	}
	pool_free(&pool);
}
