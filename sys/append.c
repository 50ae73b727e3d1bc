/* Appends whole records. */
#include "sys/append.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Not if another job has appended since, or if this is a pipe. */
static bool take_back(int fd, size_t bytes)
{
	const off_t end = lseek(fd, 0, SEEK_CUR);

	return end >= 0 && lseek(fd, 0, SEEK_END) == end && !ftruncate(fd, end - (off_t)bytes);
}

int append_records(int fd, const char *data, size_t bytes, bool is_text)
{
	for (size_t done = 0; done < bytes;) {
		const ssize_t put = write(fd, data + done, bytes - done);
		const int code = put > 0 ? 0 : put ? errno : EIO;

		if (!code) {
			done += (size_t)put;
		} else if (code != EINTR) {
			const char *newline = is_text ? memrchr(data, '\n', done) : NULL;
			const size_t whole = newline ? (size_t)(newline - data) + 1 : 0;

			if (done > whole)
				take_back(fd, done - whole);
			return code;
		}
	}
	return 0;
}
