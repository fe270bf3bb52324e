/*
 * The layouts that a traced program shares with the tracer. Compiled programs outlive releases, so
 * nothing here moves: a layout grows only into its reserved words or at its end.
 */
#ifndef PROFTRACE_ABI_H
#define PROFTRACE_ABI_H

#include <stdint.h>

#include "probes.h"

#define PROFTRACE_MAX_CLASSES 16

/*
 * A record is a run of 64-bit words: a header, a time, the probe's numbers, and then its name
 * (ending in NUL) or its list (the full length, then the last elements).
 *
 * The header holds, from bit 0: type (8 bits), length in words (10), class (4), flags (2) and
 * sequence number (40). A slot numbers each class's probe calls from 1, so a gap is a loss.
 */
#define PROFTRACE_RECORD_HEADER(type, words, cls, flags, sequence)           \
	((uint64_t)(type) | (uint64_t)(words) << 8 | (uint64_t)(cls) << 18 | \
	 (uint64_t)(flags) << 22 | (uint64_t)(sequence) << 24)
#define PROFTRACE_RECORD_TYPE(header) ((uint32_t)(header)&0xff)
#define PROFTRACE_RECORD_WORDS(header) ((uint32_t)(header) >> 8 & 0x3ff)
#define PROFTRACE_RECORD_CLASS(header) ((uint32_t)(header) >> 18 & 0xf)
#define PROFTRACE_RECORD_FLAGS(header) ((uint32_t)(header) >> 22 & 0x3)
#define PROFTRACE_RECORD_SEQUENCE(header) ((header) >> 24)
#define PROFTRACE_SEQUENCE_BITS 40

#define PROFTRACE_RECORD_NULL 1U       /* the name or list was a null pointer */
#define PROFTRACE_RECORD_UNREADABLE 2U /* an argument could not be read */

/* Records that are no probe call. They take no sequence number. */
#define PROFTRACE_RECORD_LIST_PART 253 /* leading elements of the next record's list */
#define PROFTRACE_RECORD_THREAD_EXIT 254
#define PROFTRACE_RECORD_PROCESS_EXIT 255

#define PROFTRACE_NAME_WORDS 32
#define PROFTRACE_LIST_PART_WORDS 32
/* The longest record that this version writes. */
#define PROFTRACE_MAX_RECORD_WORDS (2 + PROFTRACE_MAX_ARGUMENTS + 33)

enum proftrace_clock {
	PROFTRACE_CLOCK_MONOTONIC,
	PROFTRACE_CLOCK_CYCLES
};

/*
 * A stage is two segments, used in turn. A segment has one owner, starts with this header, and is
 * what one hit of the hand_over site copies. No record crosses its end.
 */
#define PROFTRACE_SEGMENT_BYTES 8192U
#define PROFTRACE_STAGE_BYTES 16384U
#define PROFTRACE_SEGMENT_CLASSES 8

struct proftrace_segment {
	uint64_t block_id;
	uint64_t block_created_ns;
	uint64_t position; /* of this header, in all the bytes that the slot ever staged */
	uint32_t tid;
	uint16_t slot;
	uint8_t clock;
	uint8_t header_words;
	uint64_t fired[PROFTRACE_SEGMENT_CLASSES]; /* the slot's counts before the first record */
};

struct proftrace_counters {
	uint64_t tasks_ended;
	uint64_t ranges_begun;
	uint64_t waits_begun;
	uint64_t effects_begun;
};

struct proftrace_running {
	uint64_t task;
	uint64_t proc;
	uint64_t kind;
};

#define PROFTRACE_STACK_DEPTH 126U

/* One thread's part of the block. Only that thread writes it; its numbers survive a new owner. */
struct proftrace_slot {
	uint64_t head; /* the end of the last whole record; never reset; a release store */
	uint32_t tid;  /* in the thread's own PID namespace; 0 while the slot is free */
	uint32_t depth;
	uint32_t busy;	/* inside a staged probe: `stack` and `fired` may disagree */
	uint32_t eager; /* hand over after the next record */
	uint64_t reserved_hot;
	struct proftrace_counters counters;
	uint64_t fired[PROFTRACE_MAX_CLASSES]; /* probe calls while staging was on */
	/* Running tasks are 1 to `depth`, innermost last. Deeper ones share the final entry. */
	struct proftrace_running stack[PROFTRACE_STACK_DEPTH + 2];
	/* While the thread waits outside any task: the event, and a coarse wall-clock time. */
	uint64_t waits_for, waits_since_ns;
	uint64_t reserved[102];
	uint64_t stage[PROFTRACE_STAGE_BYTES / 8];
};

/*
 * A table holds what is open now. Key 0 is free, and PROFTRACE_KEY_BUSY is being filled. A reader
 * loads the key, copies the value, and keeps it if the key is still the same. An id that finds no
 * room is counted in `overflows`.
 */
#define PROFTRACE_KEY_BUSY UINT64_MAX
#define PROFTRACE_TABLE(value_type, capacity) \
	struct {                              \
		uint64_t overflows;           \
		uint64_t reserved[7];         \
		uint64_t keys[capacity];      \
		value_type values[capacity];  \
	}

/* Times in the tables and the history are wall-clock times, which no time namespace shifts. */
struct proftrace_blocked { /* by task */
	uint64_t event;
	uint64_t proc;
	uint64_t kind;
	uint64_t since_ns; /* coarse */
};

struct proftrace_pending { /* by the effect's event */
	uint64_t probe;	   /* the record type of the probe that started it */
	uint64_t subject;  /* the index space or instance */
	uint64_t task;	   /* that started it, or 0 */
	uint64_t since_ns; /* coarse */
	char name[32];	   /* the start of an async effect's name */
};

struct proftrace_instance { /* by instance */
	uint64_t mem;
	uint64_t size_bytes;
};

struct proftrace_frame_mark {
	uint64_t number; /* from 1; 0 while it is being written */
	uint64_t time_ns;
	struct proftrace_counters counters; /* of all threads */
	uint64_t reserved[2];
};

#define PROFTRACE_BLOCK_NAME "proftrace"
#define PROFTRACE_BLOCK_MAGIC UINT64_C(0x31637274666f7270)
#define PROFTRACE_BLOCK_VERSION 1
#define PROFTRACE_SLOTS 2048U
#define PROFTRACE_CATALOG_WORDS 262144U
#define PROFTRACE_FRAME_HISTORY 128U

struct proftrace_block_header {
	uint64_t magic; /* written last */
	uint64_t id;
	uint64_t created_ns; /* wall clock */
	uint32_t version;
	uint32_t clock;
	uint64_t slots_offset;
	uint32_t slot_bytes;
	uint32_t slot_count;
	uint32_t slots_used; /* no slot at or past this index was ever taken */
	uint32_t threads_without_slot;
	uint64_t catalog_words; /* reserved so far; a record counts once its header is non-zero */
	uint64_t catalog_overflows;
	uint64_t frames;
	uint64_t pid; /* of its creator, in that process's own PID namespace */
	uint64_t reserved[21];
};

/* A sealed memfd, one per ELF module and process. The slots follow at `slots_offset`. */
struct proftrace_block {
	struct proftrace_block_header header;
	struct proftrace_frame_mark history[PROFTRACE_FRAME_HISTORY];
	PROFTRACE_TABLE(struct proftrace_blocked, 8192) blocked;
	PROFTRACE_TABLE(struct proftrace_pending, 4096) pending;
	PROFTRACE_TABLE(struct proftrace_instance, 32768) instances;
	PROFTRACE_TABLE(uint64_t, 32768)
	described;				   /* a hash of each description, to skip repeats */
	uint64_t catalog[PROFTRACE_CATALOG_WORDS]; /* description records; the latest one counts */
};

/*
 * The kernel raises a semaphore while its site is attached. A site is this header's own if its
 * semaphore lies in the structure that starts at the semaphore of a hand_over site.
 */
struct proftrace_semaphores {
	uint16_t hand_over;
	uint16_t wait_stack;
	uint16_t reserved[30];
	union {
		uint32_t any;
		struct {
			uint16_t staged;   /* the semaphore of enable_CLASS */
			uint16_t observed; /* set by the program itself, for profiling requests */
		} by;
	} classes[PROFTRACE_MAX_CLASSES];
	uint16_t direct[256]; /* by record type */
};

/* Names the abstract socket on which a launching tracer waits for new blocks. */
#define PROFTRACE_SOCKET_VARIABLE "PROFTRACE_SOCKET"

#endif
