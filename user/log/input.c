#include "log/input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"

/* Reads until `wanted` bytes are at hand or the file ends. */
static int fill(struct log_input *input, size_t wanted)
{
	struct log_window *unread = &input->unread;

	while (unread->bytes < wanted) {
		ssize_t got;

		if (unread->bytes)
			memmove(input->buffer, unread->next, unread->bytes);
		unread->next = input->buffer;
		got = TEMP_FAILURE_RETRY(read(input->fd, input->buffer + unread->bytes,
					      sizeof(input->buffer) - unread->bytes));
		if (got <= 0)
			return got ? -errno : 0;
		unread->bytes += got;
		input->position.file_bytes += got;
	}
	return 0;
}

/* Returns 1 if a gzip member begins here, 0 if not, or a negative errno. */
static int begin_member(struct log_input *input)
{
	/* ISA-L forgets a header's flags between calls, so it gets the header in one piece. */
	int err = fill(input, 1024);

	if (err || input->unread.bytes < 2 || memcmp(input->unread.next, "\x1f\x8b", 2) != 0)
		return err;
	input->unpacker = log_unpacker_new();
	input->position.members++;
	return input->unpacker ? 1 : -ENOMEM;
}

static int read_plain(struct log_input *input, struct log_window *out)
{
	int err = fill(input, 1);
	size_t bytes = min_u64(out->bytes, input->unread.bytes);

	memcpy(out->next, input->unread.next, bytes);
	input->unread.next += bytes;
	input->unread.bytes -= bytes;
	out->bytes -= bytes;
	return err;
}

static int read_gzip(struct log_input *input, struct log_window *out)
{
	for (const size_t room = out->bytes; out->bytes == room;) {
		bool starved;
		int status;

		/* Anything but another member after the trailer is stale, or not yet committed. */
		if (!input->unpacker && (status = begin_member(input)) <= 0)
			return status;
		status = fill(input, 1);
		if (status)
			return status;
		starved = !input->unread.bytes;
		status = log_unpack(input->unpacker, &input->unread, out);
		if (status < 0)
			return status;
		if (status) {
			log_unpacker_free(input->unpacker);
			input->unpacker = NULL;
		} else if (starved && out->bytes == room) {
			return -ENODATA;
		}
	}
	return 0;
}

ssize_t log_input_read(struct log_input *input, uint8_t *out, size_t room)
{
	struct log_window window = { out, room };

	if (!input->started) {
		int status = begin_member(input);

		input->started = true;
		input->is_gzip = status > 0;
		input->error = status < 0 ? status : 0;
	}
	if (!input->error)
		input->error = (input->is_gzip ? read_gzip : read_plain)(input, &window);
	return window.bytes < room ? (ssize_t)(room - window.bytes) : input->error;
}

void log_input_close(struct log_input *input)
{
	log_unpacker_free(input->unpacker);
	close(input->fd);
}
