/* USDT sites and their semaphores, in the note format that bpftrace, perf and gdb also read. */
#ifndef PROFTRACE_SITE_H
#define PROFTRACE_SITE_H

#include "abi.h"
#include "system.h"

/*
 * Defined in assembly, as a group that the linker keeps once. It starts a page because lld and mold
 * map the page before it twice, and the kernel would then raise a semaphore in the wrong copy.
 */
#ifdef __x86_64__
#define PROFTRACE_PAGE_BYTES "4096"
#else
#define PROFTRACE_PAGE_BYTES "65536"
#endif
/* clang-format off */
__asm__(".ifndef proftrace_semaphores_v1\n"
	".pushsection .probes,\"awG\",%progbits,proftrace_semaphores_v1,comdat\n"
	".balign " PROFTRACE_PAGE_BYTES "\n"
	".weak proftrace_semaphores_v1\n"
	".hidden proftrace_semaphores_v1\n"
	".type proftrace_semaphores_v1,%object\n"
	".size proftrace_semaphores_v1,640\n"
	"proftrace_semaphores_v1: .zero 640\n"
	".popsection\n"
	".endif");
/* clang-format on */
extern struct proftrace_semaphores proftrace_semaphores_v1 __attribute__((visibility("hidden")));

#define PROFTRACE_SEMAPHORE(field) PROFTRACE_LOAD(proftrace_semaphores_v1.field)

/*
 * The note points at a 1-byte nop, which every tracer can use. Kernels with the safe fast path turn
 * the 10-byte nop after it into a call. Never the 5-byte nop: its fast path overwrites the red
 * zone. The padding keeps the nop within one page, as the kernel requires.
 */
#ifdef __x86_64__
#define PROFTRACE_NOP ".p2align 4,,10\n880: nop\n.byte 0x66,0x2e,0x0f,0x1f,0x84,0,0,0,0,0\n"
#else
#define PROFTRACE_NOP "880: nop\n"
#endif

/* Operand 0 is the semaphore's offset. "?" keeps the note in its function's section group. */
/* clang-format off */
#define PROFTRACE_NOTE(name, arguments) \
	PROFTRACE_NOP \
	".ifndef _.stapsdt.base\n" \
	".pushsection .stapsdt.base,\"aG\",%%progbits,.stapsdt.base,comdat\n" \
	".weak _.stapsdt.base\n" \
	".hidden _.stapsdt.base\n" \
	"_.stapsdt.base: .zero 1\n" \
	".popsection\n" \
	".endif\n" \
	".pushsection .note.stapsdt,\"?\",%%note\n" \
	".balign 4\n" \
	".4byte 8, 882f - 881f, 3\n" \
	".asciz \"stapsdt\"\n" \
	"881: .8byte 880b, _.stapsdt.base, proftrace_semaphores_v1 + %c0\n" \
	".asciz \"proftrace\"\n" \
	".asciz \"" name "\"\n" \
	".asciz \"" arguments "\"\n" \
	"882: .balign 4\n" \
	".popsection\n"

#define PROFTRACE_OFFSET(field) "n"(offsetof(struct proftrace_semaphores, field))

#define PROFTRACE_FORMS_0 ""
#define PROFTRACE_FORMS_1 "8@%1"
#define PROFTRACE_FORMS_2 "8@%1 8@%2"
#define PROFTRACE_FORMS_3 "8@%1 8@%2 8@%3"
#define PROFTRACE_FORMS_4 "8@%1 8@%2 8@%3 8@%4"
#define PROFTRACE_FORMS_5 "8@%1 8@%2 8@%3 8@%4 8@%5"

/* The memory clobber makes the stores behind a pointer argument happen first. */
#define PROFTRACE_SITE(name, semaphore, count, a, b, c, d, e) \
	__asm__ __volatile__(PROFTRACE_NOTE(name, PROFTRACE_FORMS_##count) \
			     : \
			     : PROFTRACE_OFFSET(semaphore), "r"((uint64_t)(a)), "r"((uint64_t)(b)), \
			       "r"((uint64_t)(c)), "r"((uint64_t)(d)), "r"((uint64_t)(e)) \
			     : "memory")

#ifdef __x86_64__
#define PROFTRACE_JUMP "jmp"
#else
#define PROFTRACE_JUMP "b"
#endif

/* A site that never runs. Attaching to it only raises the class's semaphore. */
#define PROFTRACE_ENABLE_SITE(constant, name) \
	__asm__ __volatile__(PROFTRACE_JUMP " 883f\n" PROFTRACE_NOTE("enable_" #name, "") "883:" \
			     : \
			     : PROFTRACE_OFFSET(classes[PROFTRACE_CLASS_##constant]));
/* clang-format on */

#endif
