/* What the floors share: they take a row's flags, and write just enough JSON. */
#ifndef BRIO_T_BENCH_FLOOR_H
#define BRIO_T_BENCH_FLOOR_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "lib/clock.h"
#include "lib/quantity.h"

static char **arguments;

/* The last value of --name=VALUE. */
static const char *option(const char *name, const char *fallback)
{
	const size_t length = strlen(name);

	for (char **word = arguments + 1; *word; word++)
		if (!strncmp(*word + 2, name, length) && (*word)[2 + length] == '=')
			fallback = *word + 3 + length;
	return fallback;
}

static uint64_t number(const char *name, const char *fallback)
{
	struct error error;
	uint64_t value;

	if (parse_size(option(name, fallback), 1024, &value, &error))
		errx(1, "--%s: %s", name, error.text);
	return value;
}

static uint64_t runtime_option_ns(void)
{
	struct error error;
	uint64_t ns;

	if (parse_time(option("runtime", "1"), NS_PER_SEC, &ns, &error))
		errx(1, "--runtime: %s", error.text);
	return ns;
}

static void take_arguments(int argc, char **argv)
{
	arguments = argv;
	if (argc == 2 && !strcmp(argv[1], "--version"))
		exit(puts("floor") < 0);
}

static double user_seconds(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
}

struct start {
	double user_seconds;
	uint64_t ns;
};

static struct start start_measuring(void)
{
	return (struct start){ user_seconds(), monotonic_ns() };
}

static void write_report(struct start start, uint64_t spent_ns, uint64_t ios)
{
	const double seconds = (double)spent_ns / (double)NS_PER_SEC;
	FILE *out = fopen(option("output", "/dev/stdout"), "we");

	if (!out)
		err(1, "--output");
	fprintf(out,
		"{\"jobs\": [{\"error\": 0, \"usr_cpu\": %f, \"read\": {\"iops\": %f, \"total_ios\": %lu},\n"
		"           \"write\": {\"iops\": 0, \"total_ios\": 0}}]}\n",
		100 * (user_seconds() - start.user_seconds) / seconds, (double)ios / seconds, ios);
	if (fclose(out))
		err(1, "--output");
}

#endif
