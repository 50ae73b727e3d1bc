/*
 * Runs a target on its seeds, and then on changed copies of them that follow from a number alone.
 * It needs no libFuzzer. Usage: TARGET ROUNDS SEED_FILE...
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/random.h"
#include "t/fuzz/fuzz.h"

#define ROOM (256 * KIB)
#define MOST_CHANGES 4
#define HANG_SECONDS 60

static char input[ROOM], where[512];
static size_t input_bytes;

/* The input goes to standard output, so that it can be kept. */
static void show_input(int number)
{
	signal(number, SIG_DFL);
	if (write(STDERR_FILENO, where, strlen(where)) > 0 &&
	    write(STDOUT_FILENO, input, input_bytes) >= 0)
		raise(number);
}

static bool run(const char *path, uint64_t round, unsigned changes)
{
	FILE *file = fopen(path, "re");

	must(file, "cannot open %s", path);
	input_bytes = fread(input, 1, ROOM, file);
	fclose(file);
	for (unsigned i = 0; i < changes; i++)
		input_bytes = mutate(input, input_bytes, ROOM, derive_seed(round, i));
	snprintf(where, sizeof(where), "failed on %s, with %u changes in round %ju\n", path,
		 changes, (uintmax_t)round);
	alarm(HANG_SECONDS);
	return fuzz_confined(input, input_bytes);
}

int main(int argc, char **argv)
{
	uint64_t rounds, seeds, accepted = 0;

	must(argc > 2, "usage: %s ROUNDS SEED_FILE...", argv[0]);
	rounds = strtoull(argv[1], NULL, 10);
	seeds = (uint64_t)argc - 2;
	signal(SIGABRT, show_input);
	signal(SIGALRM, show_input);
	for (uint64_t i = 0; i < seeds; i++)
		run(argv[2 + i], 0, 0);
	for (uint64_t round = 0; round < rounds; round++)
		accepted += run(argv[2 + round % seeds], round, 1 + round / seeds % MOST_CHANGES);
	signal(SIGABRT, SIG_DFL);
	must(!rounds || (accepted && accepted < rounds), "%s tests only one outcome", argv[0]);
	fprintf(stderr, "%s: %ju inputs, %ju accepted\n", argv[0], (uintmax_t)rounds,
		(uintmax_t)accepted);
	return 0;
}
