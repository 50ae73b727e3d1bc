/* Parses the lines of "strace -f -ttt -y -X raw". Every function works in place. */
#ifndef BRIO_RECORD_STRACE_LINE_H
#define BRIO_RECORD_STRACE_LINE_H

#include "lib/base.h"

enum line_kind {
	LINE_CALL,
	LINE_UNFINISHED, /* the start of a call; another thread's line came before its end */
	LINE_RESUMED,	 /* the rest of such a call */
	LINE_EXIT,
	LINE_SUPERSEDED, /* another thread of the process has called execve, and takes this pid */
	LINE_SIGNAL,
};

struct strace_line {
	enum line_kind kind;
	uint64_t pid, time_us;
	char *text; /* the call or its part; the exit status, if any; the pid of the thread that
		       supersedes */
};

#define CALL_ARGUMENTS 6

struct call {
	const char *name;
	char *arguments[CALL_ARGUMENTS]; /* empty past the last */
	char *result;			 /* NULL if the call failed or has not returned */
};

/* Each returns false if the text is not what strace prints. */
bool strace_line_parse(char *text, struct strace_line *line);
bool call_parse(char *text, struct call *call);

/* The number in "12", "0x41", "[12]" or "3</path>"; 0 if there is none. */
int64_t argument_number(const char *argument);
/* The number after "flags=". */
int64_t argument_flags(const char *argument);
/* The pid that a fork has returned, as strace numbers it. */
uint64_t result_pid(const char *result);

/* Each removes the escapes, so it can be asked once. NULL if the argument is of another kind. */
char *argument_string(char *argument);
char *argument_path(char *descriptor);
bool argument_is_deleted(const char *descriptor);

#endif
