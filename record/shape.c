/* Counts the I/Os of a recorded trace by direction, size and order. */
#include "record/shape.h"

void shape_add_io(struct shape *shape, const struct event *event, uint64_t offset)
{
	struct direction_shape *direction = &shape->of[event->action];
	struct size_class *class = &direction->sizes[log2_floor(2 * (uint64_t)event->bytes - 1)];
	struct recorded_file *file = event->file;
	const uint64_t end = offset + event->bytes;

	direction->count++;
	direction->bytes += event->bytes;
	direction->sequential += event->appends || offset == file->next_offset[event->action];
	file->next_offset[event->action] = end;
	shape->extent_bytes += sub_saturating(end, file->extent);
	file->extent = max_u64(file->extent, end);
	shape->direct_ios += event->is_direct;
	class->count++;
	class->bytes += event->bytes;
	if (!class->lead)
		class->leader = event->bytes;
	class->lead = class->leader == event->bytes ? class->lead + 1 : class->lead - 1;
}

/* The size that most have, or else the mean. */
static uint64_t typical_bytes(const struct size_class *class)
{
	return 2 * class->lead >= class->count ? class->leader : class->bytes / class->count;
}

/* Running totals are rounded, so what one class loses goes to the next. */
size_t shape_sizes(const struct direction_shape *direction,
		   struct typical_size shares[SIZE_CLASSES])
{
	uint64_t ios = 0;
	unsigned given = 0;
	size_t count = 0;

	for (size_t i = 0; direction->count && i < SIZE_CLASSES; i++) {
		unsigned percent;

		ios += direction->sizes[i].count;
		percent = (unsigned)(mul_div(ios, 200, direction->count) + 1) / 2;
		if (percent > given)
			shares[count++] =
				(struct typical_size){ typical_bytes(&direction->sizes[i]),
						       percent - given };
		given = percent;
	}
	return count;
}

unsigned share_percent(uint64_t part, uint64_t whole)
{
	if (!part || part == whole)
		return part ? 100 : 0;
	return (unsigned)min_u64(max_u64((mul_div(part, 200, whole) + 1) / 2, 1), 99);
}
