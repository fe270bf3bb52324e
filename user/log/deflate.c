#include "log/deflate.h"

#include <errno.h>
#include <stdbool.h>

#include "base/vec.h"

#ifdef HAVE_ISAL

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

const char log_deflate_library[] = "ISA-L";

struct compressor {
	struct isal_zstream stream;
	uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT] __attribute__((aligned(16)));
};

struct log_unpacker {
	struct inflate_state stream;
};

#define checksum(data, bytes) crc32_gzip_refl(0, data, bytes)

static bool compressor_start(struct compressor *compressor)
{
	(void)compressor;
	return true;
}

static void compressor_end(struct compressor *compressor)
{
	(void)compressor;
}

static void compressor_reset(struct compressor *compressor)
{
	struct isal_zstream *stream = &compressor->stream;

	isal_deflate_stateless_init(stream);
	stream->level = 1;
	stream->level_buf = compressor->level_buffer;
	stream->level_buf_size = sizeof(compressor->level_buffer);
	stream->flush = FULL_FLUSH;
}

static bool compressor_run(struct compressor *compressor)
{
	return isal_deflate_stateless(&compressor->stream) == COMP_OK;
}

static bool unpacker_start(struct log_unpacker *unpacker)
{
	isal_inflate_init(&unpacker->stream);
	unpacker->stream.crc_flag = ISAL_GZIP;
	return true;
}

static void unpacker_end(struct log_unpacker *unpacker)
{
	(void)unpacker;
}

static int unpacker_run(struct log_unpacker *unpacker)
{
	if (isal_inflate(&unpacker->stream) < 0)
		return -EBADMSG;
	return unpacker->stream.block_state == ISAL_BLOCK_FINISH;
}

#else

#include <zlib.h>

const char log_deflate_library[] = "zlib";

struct compressor {
	z_stream stream;
};

struct log_unpacker {
	z_stream stream;
};

#define checksum(data, bytes) crc32_z(0, data, bytes)

static bool compressor_start(struct compressor *compressor)
{
	return deflateInit2(&compressor->stream, 1, Z_DEFLATED, -MAX_WBITS, 8,
			    Z_DEFAULT_STRATEGY) == Z_OK;
}

static void compressor_end(struct compressor *compressor)
{
	deflateEnd(&compressor->stream);
}

static void compressor_reset(struct compressor *compressor)
{
	deflateReset(&compressor->stream);
}

static bool compressor_run(struct compressor *compressor)
{
	return deflate(&compressor->stream, Z_FULL_FLUSH) == Z_OK && compressor->stream.avail_out;
}

static bool unpacker_start(struct log_unpacker *unpacker)
{
	const int gzip_only = 16;

	return inflateInit2(&unpacker->stream, MAX_WBITS + gzip_only) == Z_OK;
}

static void unpacker_end(struct log_unpacker *unpacker)
{
	inflateEnd(&unpacker->stream);
}

static int unpacker_run(struct log_unpacker *unpacker)
{
	int status = inflate(&unpacker->stream, Z_NO_FLUSH);

	if (status == Z_STREAM_END)
		return 1;
	return status == Z_OK || status == Z_BUF_ERROR ? 0 : -EBADMSG;
}

#endif

/* The two libraries give their streams' fields the same names. */

struct log_packer {
	struct compressor compressor;
	VEC(uint8_t) out;
};

struct log_packer *log_packer_new(void)
{
	struct log_packer *packer = calloc(1, sizeof(*packer));

	if (packer && compressor_start(&packer->compressor))
		return packer;
	free(packer);
	return NULL;
}

void log_packer_free(struct log_packer *packer)
{
	if (!packer)
		return;
	compressor_end(&packer->compressor);
	VEC_FREE(&packer->out);
	free(packer);
}

int log_pack(struct log_packer *packer, const uint8_t *plain, size_t bytes,
	     struct log_packed *packed)
{
	struct compressor *compressor = &packer->compressor;
	size_t room = bytes + bytes / 8 + 1024;

	if (VEC_RESERVE(&packer->out, room))
		return -ENOMEM;
	compressor_reset(compressor);
	compressor->stream.next_in = (uint8_t *)plain;
	compressor->stream.avail_in = bytes;
	compressor->stream.next_out = packer->out.items;
	compressor->stream.avail_out = room;
	if (!compressor_run(compressor))
		return -ENOMEM;
	*packed = (struct log_packed){ packer->out.items, room - compressor->stream.avail_out,
				       bytes, checksum(plain, bytes) };
	return 0;
}

struct log_unpacker *log_unpacker_new(void)
{
	struct log_unpacker *unpacker = calloc(1, sizeof(*unpacker));

	if (unpacker && unpacker_start(unpacker))
		return unpacker;
	free(unpacker);
	return NULL;
}

void log_unpacker_free(struct log_unpacker *unpacker)
{
	if (unpacker)
		unpacker_end(unpacker);
	free(unpacker);
}

int log_unpack(struct log_unpacker *unpacker, struct log_window *in, struct log_window *out)
{
	int status;

	unpacker->stream.next_in = in->next;
	unpacker->stream.avail_in = in->bytes;
	unpacker->stream.next_out = out->next;
	unpacker->stream.avail_out = out->bytes;
	status = unpacker_run(unpacker);
	/* After damage, ISA-L may have stepped its output back to before where it began. */
	if (unpacker->stream.avail_out <= out->bytes)
		*out = (struct log_window){ out->next + (out->bytes - unpacker->stream.avail_out),
					    unpacker->stream.avail_out };
	*in = (struct log_window){ unpacker->stream.next_in, unpacker->stream.avail_in };
	return status;
}
