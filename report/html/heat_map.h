/* The picture of one heat map. */
#ifndef BRIO_REPORT_HTML_HEAT_MAP_H
#define BRIO_REPORT_HTML_HEAT_MAP_H

#include "report/html/markup.h"

/* Whether it has a column, and latencies or a stall. Its lists need not agree in length. */
bool is_drawable(const struct heat_map *map);
/* The map is drawable. */
void put_heat_map(struct document *doc, const struct heat_map *map, const char *caption);

#endif
