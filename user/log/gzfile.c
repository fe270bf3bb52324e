#include "log/gzfile.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/common.h"

/* An old tail stays as padding if it is under this share of the new body; else the body moves. */
#define PADDING_SHARE 64
#define STEP_BYTES (13107 * sizeof(empty_block))

static const uint8_t gzip_header[] = { 0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 3 };
static const uint8_t empty_block[] = { 0, 0, 0, 0xff, 0xff };
static const uint8_t last_block[] = { 1, 0, 0, 0xff, 0xff };

static int write_at(const struct log_file *file, const uint8_t *data, size_t bytes, uint64_t offset)
{
	while (bytes) {
		ssize_t done = file->is_stream ? write(file->fd, data, bytes) :
						 pwrite(file->fd, data, bytes, (off_t)offset);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return done ? -errno : -ENOSPC;
		data += done;
		bytes -= done;
		offset += done;
	}
	return 0;
}

void log_file_init(struct log_file *file, int fd)
{
	struct stat status;

	*file = (struct log_file){ .fd = fd };
	file->is_stream = fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_size ||
			  (fcntl(fd, F_GETFL) & (O_ACCMODE | O_APPEND)) != O_RDWR;
	file->error = write_at(file, gzip_header, sizeof(gzip_header), 0);
	if (!file->error)
		file->body_end = file->end = sizeof(gzip_header);
}

/* The old tail's room, as a whole number of empty blocks. */
static uint64_t gap_bytes(const struct log_file *file)
{
	const uint64_t unit = sizeof(empty_block);

	return (file->end - file->body_end + unit - 1) / unit * unit;
}

uint64_t log_file_bytes(const struct log_file *file)
{
	return file->body_end + gap_bytes(file) + file->staged_bytes;
}

static void extend(struct log_checksum *sum, uint32_t crc, uint64_t bytes)
{
	sum->crc = crc32_combine(sum->crc, crc, (z_off_t)bytes);
	sum->bytes += bytes;
}

static int add_to_tail(struct log_file *file, const void *data, size_t bytes)
{
	if (VEC_RESERVE(&file->tail, file->tail.count + bytes))
		return -ENOMEM;
	memcpy(file->tail.items + file->tail.count, data, bytes);
	file->tail.count += bytes;
	return 0;
}

static int end_member(struct log_file *file)
{
	struct log_checksum sum = file->body_sum;
	uint32_t trailer[2];

	extend(&sum, file->tail_sum.crc, file->tail_sum.bytes);
	file->tail_sum = (struct log_checksum){ 0 };
	trailer[0] = sum.crc;
	trailer[1] = (uint32_t)sum.bytes;
	return add_to_tail(file, last_block, sizeof(last_block)) ?:
		       add_to_tail(file, trailer, sizeof(trailer));
}

static int add(struct log_file *file, struct log_packer *packer, bool to_tail, const uint8_t *plain,
	       size_t bytes)
{
	struct log_packed packed;
	int err = log_pack(packer, plain, bytes, &packed);

	if (err)
		return err;
	extend(to_tail ? &file->tail_sum : &file->body_sum, packed.crc, packed.plain_bytes);
	if (to_tail)
		return add_to_tail(file, packed.data, packed.bytes);
	err = write_at(file, packed.data, packed.bytes, log_file_bytes(file));
	file->staged_bytes += packed.bytes;
	VEC_FREE(&file->held);
	return err;
}

static int pad_gap(const struct log_file *file, uint64_t gap)
{
	uint8_t blocks[STEP_BYTES];
	int err = 0;

	for (size_t i = 0; i < min_u64(gap, sizeof(blocks)); i += sizeof(empty_block))
		memcpy(blocks + i, empty_block, sizeof(empty_block));
	for (uint64_t done = 0; done < gap && !err; done += sizeof(blocks))
		err = write_at(file, blocks, min_u64(gap - done, sizeof(blocks)),
			       file->body_end + done);
	return err;
}

static int close_gap(const struct log_file *file, uint64_t gap)
{
	const uint64_t total = file->staged_bytes + file->tail.count;
	uint8_t buffer[STEP_BYTES];

	for (uint64_t done = 0; done < total;) {
		ssize_t got = pread(file->fd, buffer, min_u64(total - done, sizeof(buffer)),
				    (off_t)(file->body_end + gap + done));
		int err;

		if (got <= 0)
			return got ? -errno : -EIO;
		err = write_at(file, buffer, got, file->body_end + done);
		if (err)
			return err;
		done += got;
	}
	return ftruncate(file->fd, (off_t)(file->body_end + total)) ? -errno : 0;
}

static int commit(struct log_file *file)
{
	const uint64_t gap = gap_bytes(file);
	const bool pad = file->staged_bytes >= gap * PADDING_SHARE;
	int err = end_member(file);

	if (err)
		return err;
	if (file->is_stream) {
		free(file->held.items);
		memcpy(&file->held, &file->tail, sizeof(file->held));
		memset(&file->tail, 0, sizeof(file->tail));
		return 0;
	}
	err = write_at(file, file->tail.items, file->tail.count, log_file_bytes(file));
	if (!err)
		err = pad ? pad_gap(file, gap) : close_gap(file, gap);
	if (err)
		return err;
	file->body_end += file->staged_bytes + (pad ? gap : 0);
	file->end = file->body_end + file->tail.count;
	file->staged_bytes = 0;
	VEC_FREE(&file->tail);
	return 0;
}

static int finish_stream(struct log_file *file)
{
	int err = file->error;

	if (!err && !file->held.count) {
		file->tail.count = 0;
		file->tail_sum = (struct log_checksum){ 0 };
		err = commit(file);
	}
	return err ?: write_at(file, file->held.items, file->held.count, 0);
}

static int finish(struct log_file *file)
{
	int err = 0;

	if (file->is_stream)
		err = finish_stream(file);
	else if (ftruncate(file->fd, (off_t)file->end))
		err = -errno;
	/* Network file systems may report a full disk only now. */
	if (close(file->fd) && !err)
		err = -errno;
	VEC_FREE(&file->tail);
	VEC_FREE(&file->held);
	return err;
}

int log_file_do(struct log_file *file, struct log_packer *packer, enum log_file_step step,
		const uint8_t *plain, size_t bytes)
{
	int err = 0;

	if (step == LOG_FILE_CLOSE)
		err = finish(file);
	else if (!file->error && step == LOG_FILE_COMMIT)
		err = commit(file);
	else if (!file->error && bytes)
		err = add(file, packer, step == LOG_FILE_TAIL, plain, bytes);
	if (!file->error)
		file->error = err;
	return file->error;
}
