/* Finds room for the words beside the points of a chart. */
#include <math.h>
#include <string.h>

#include "report/html/chart.h"

#define CHARACTER_WIDTH 6.8
#define TAG_HEIGHT 11.0
#define MARK_SIZE 8.0
#define GAP 5.0

/* By its centre. */
struct box {
	double x, y, width, height;
};

typedef VEC(struct box) box_list;

static size_t overlaps(const box_list *boxes, struct box box)
{
	size_t count = 0;

	vec_for_each(other, boxes)
		count += fabs(box.x - other->x) * 2 < box.width + other->width &&
			 fabs(box.y - other->y) * 2 < box.height + other->height;
	return count;
}

static bool is_in_plot(struct box box)
{
	return box.x - box.width / 2 > PLOT_LEFT && box.x + box.width / 2 < PICTURE_WIDTH &&
	       box.y - box.height / 2 > 0 && box.y + box.height / 2 < PLOT_BOTTOM;
}

/* A line is stood in for by dots along it. */
static void add_dots(struct pool *pool, box_list *dots, struct box from, struct box to)
{
	int count = (int)(hypot(to.x - from.x, to.y - from.y) / GAP);

	for (int i = 1; i < count; i++)
		*vec_push(pool, dots) = (struct box){ from.x + (to.x - from.x) * i / count,
						      from.y + (to.y - from.y) * i / count, 2, 2 };
}

static struct box box_of_mark(const struct chart *chart, const struct point *point)
{
	return (struct box){ plot_x(chart, point->x), plot_y(chart, point->y), MARK_SIZE,
			     MARK_SIZE };
}

/* Of the free places around the mark, the first that least line runs through. */
static bool find_room(const box_list *taken, const box_list *dots, struct box mark, struct box *tag)
{
	static const double ways[][2] = {
		{ 0, -1 },	{ 1, 0 },     { -1, 0 },     { 0, 1 },
		{ -0.9, -0.9 }, { 0.9, 0.9 }, { 0.9, -0.9 }, { -0.9, 0.9 },
	};
	size_t fewest = SIZE_MAX;

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		struct box box = *tag;
		size_t crossings;

		box.x = mark.x + ways[i][0] * (box.width / 2 + GAP);
		box.y = mark.y + ways[i][1] * (box.height / 2 + GAP);
		if (!is_in_plot(box) || overlaps(taken, box))
			continue;
		crossings = overlaps(dots, box);
		if (crossings < fewest) {
			fewest = crossings;
			*tag = box;
		}
	}
	return fewest != SIZE_MAX;
}

void put_tags(struct document *doc, const struct chart *chart)
{
	box_list taken = { 0 }, dots = { 0 };

	vec_for_each(series, &chart->series) {
		vec_for_each(point, &series->points) {
			if (point->tag)
				*vec_push(doc->pool, &taken) = box_of_mark(chart, point);
			if (point > series->points.items)
				add_dots(doc->pool, &dots, box_of_mark(chart, point - 1),
					 box_of_mark(chart, point));
		}
	}
	vec_for_each(series, &chart->series) {
		vec_for_each(point, &series->points) {
			struct box tag = { .height = TAG_HEIGHT };

			if (!point->tag || !isfinite(point->y))
				continue;
			tag.width = CHARACTER_WIDTH * (double)strlen(point->tag) + 3;
			if (!find_room(&taken, &dots, box_of_mark(chart, point), &tag))
				continue;
			*vec_push(doc->pool, &taken) = tag;
			put_element(doc,
				    pool_printf(doc->pool,
						"text class=\"tag\" x=\"%.1f\" y=\"%.1f\"", tag.x,
						tag.y + 3.5),
				    point->tag);
		}
	}
}
