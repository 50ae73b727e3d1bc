/* What --idle-prof measured, in words and in JSON. */
#include "report/report.h"
#include "report/sections.h"
#include "report/units.h"

void report_idleness(FILE *out, const struct idleness_result *idleness)
{
	fputs("CPU idleness:\n", out);
	if (idleness->mode != IDLE_CALIBRATE)
		fprintf(out, "  system: %.2f%%\n", idleness->system_percent);
	if (idleness->mode == IDLE_PER_CPU) {
		vec_for_each(cpu, &idleness->cpus)
			fprintf(out, "%s %.2f%%", cpu == idleness->cpus.items ? "  percpu:" : ",",
				cpu->percent);
		fputc('\n', out);
	}
	fprintf(out, "  unit work: mean=%.2fus, stddev=%.2f\n", idleness->unit_mean_us,
		idleness->unit_stddev_us);
}

void put_idleness(struct json_writer *json, const struct idleness_result *idleness)
{
	if (!idleness)
		return;
	json_begin_object(json, "cpu_idleness");
	json_put_float(json, "system", idleness->system_percent);
	for (size_t i = 0; idleness->mode == IDLE_PER_CPU && i < idleness->cpus.count; i++) {
		struct label key;

		snprintf(key.text, sizeof(key.text), "cpu-%u", idleness->cpus.items[i].number);
		json_put_float(json, key.text, idleness->cpus.items[i].percent);
	}
	json_put_float(json, "unit_mean", idleness->unit_mean_us);
	json_put_float(json, "unit_stddev", idleness->unit_stddev_us);
	json_end_object(json);
}
