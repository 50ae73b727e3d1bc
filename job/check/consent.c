/* Gets consent to overwrite a signature. */
#include "job/check/consent.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "job/parse/settings.h"

#define VARIABLE "BRIO_OVERWRITE_SIGNATURE"

int consent_from_environment(struct pool *pool, struct expansion *expansion,
			     enum signature_policy *answer, struct error *err)
{
	const char *value = "${" VARIABLE "}";

	if (expand_variables(pool, expansion, &value, err))
		return -1;
	for (const struct choice *choice = option_find("overwrite_signature")->choices;
	     choice->word; choice++) {
		*answer = choice->value;
		if (!strcasecmp(*value ? value : "ask", choice->word))
			return 0;
	}
	return fail(err, EINVAL, VARIABLE "=%.200s: expected always, never or ask", value);
}

/*
 * The terminal that standard input is, wherever the other streams go; NULL if there is none. A
 * command in the background would be stopped by its read, with nobody to see the question.
 */
static FILE *open_terminal(void)
{
	const pid_t foreground = tcgetpgrp(STDIN_FILENO);

	if (!isatty(STDIN_FILENO) || (foreground > 0 && foreground != getpgrp()))
		return NULL;
	return fopen(foreground > 0 ? "/dev/tty" : "/dev/stdin", "we");
}

/* The whole line is taken, so that no part of it answers the next question. */
static bool person_agrees(FILE *terminal, const char *question)
{
	char first = '\0', byte = '\0';

	print_text_line(terminal, "brio: %s, which this run would destroy.", question);
	fputs("Proceed anyway? (y,N) ", terminal);
	fflush(terminal);
	while (byte != '\n' && read(STDIN_FILENO, &byte, 1) == 1)
		first = (char)(first ? first : byte);
	return first == 'y' || first == 'Y';
}

int consent_ask(const text_list *questions, bool is_dry_run, struct error *err)
{
	FILE *terminal;
	int status = 0;

	if (!questions->count)
		return 0;
	terminal = open_terminal();
	if (!terminal)
		return fail(err, EPERM,
			    "%s, which this run would destroy, and there is no terminal to ask at; "
			    "to go on, set overwrite_signature=always, or " VARIABLE
			    "=always in the environment",
			    questions->items[0]);
	vec_for_each(question, questions)
		if (!status && !is_dry_run && !person_agrees(terminal, *question))
			status = fail(err, ECANCELED, "%s, and was left alone", *question);
	fclose(terminal);
	return status;
}
