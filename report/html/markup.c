/* The plain elements of the page. */
#include "report/html/markup.h"

#include <string.h>

#include "report/text.h"

/* A longer table scrolls in a box, so that the charts stay within reach. */
#define ROWS_IN_VIEW 32

void put_element(struct document *doc, const char *tag, const char *text)
{
	fprintf(doc->out, "<%s>", tag);
	print_markup_text(doc->out, text ? text : "");
	fprintf(doc->out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void put_note(struct document *doc, const char *text)
{
	put_element(doc, "p class=\"note\"", text);
	fputc('\n', doc->out);
}

void put_left_out(struct document *doc, size_t count, size_t shown, const char *things)
{
	if (count > shown)
		put_note(doc, pool_printf(doc->pool, "Left out: %zu of %zu %s.", count - shown,
					  count, things));
}

void begin_section(struct document *doc, const char *heading)
{
	fputs("<section>", doc->out);
	put_element(doc, pool_printf(doc->pool, "h%u", doc->level++), heading);
	fputc('\n', doc->out);
}

void end_section(struct document *doc)
{
	doc->level--;
	fputs("</section>\n", doc->out);
}

void put_table(struct document *doc, const struct grid *grid, const char *const *row_classes)
{
	fprintf(doc->out, "<div class=\"table%s\" tabindex=\"0\"><table><thead><tr>",
		grid->rows.count > ROWS_IN_VIEW ? " long" : "");
	vec_for_each(column, &grid->columns)
		put_element(doc, column->is_figure ? "th class=\"n\"" : "th", column->title);
	fputs("</tr></thead><tbody>\n", doc->out);
	for (size_t r = 0; r < grid->rows.count; r++) {
		const grid_row *row = &grid->rows.items[r];

		if (row_classes && *row_classes[r])
			fprintf(doc->out, "<tr class=\"%s\">", row_classes[r]);
		else
			fputs("<tr>", doc->out);
		for (size_t c = 0; c < grid->columns.count; c++)
			put_element(doc, grid->columns.items[c].is_figure ? "td class=\"n\"" : "td",
				    row->items[c]);
		fputs("</tr>\n", doc->out);
	}
	fputs("</tbody></table></div>\n", doc->out);
}
