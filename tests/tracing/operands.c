/*
 * Sites written in x86-64 assembly. `operands forms` passes a value in each form of operand, and
 * prints the values. `operands red_zone HITS` fails if a hit changes the 128 bytes below the stack.
 * -DUNREADABLE=FORM adds a site with that operand.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>

#ifdef __x86_64__

uint64_t words[4] = { 11, 0xfedcba9876543210, 33, 44 };
__thread uint64_t per_thread = 55;

/* clang-format off */
#define POINT(name, arguments) \
	"990: nop\n" \
	".pushsection .note.stapsdt,\"\",@note\n" \
	".balign 4\n" \
	".4byte 8, 992f - 991f, 3\n" \
	".asciz \"stapsdt\"\n" \
	"991: .8byte 990b, _.stapsdt.base, 0\n" \
	".asciz \"proftrace\", \"" name "\", \"" arguments "\"\n" \
	"992: .balign 4\n" \
	".popsection\n"
/* clang-format on */

#define FORM(form, value)                                                                         \
	do {                                                                                      \
		__asm__ __volatile__(POINT("make_valid", "8@%%rdi " form)                         \
				     :                                                            \
				     : "D"(++event), "a"(words[1]), "b"(words), "c"(UINT64_C(2)), \
				       "S"(&words[3])                                             \
				     : "memory");                                                 \
		STAP_PROBE1(proftrace, effect_done, event);                                       \
		printf("%llu\n", (unsigned long long)(value));                                    \
	} while (0)

static void pass_forms(void)
{
	uint64_t event = 0;

	FORM("8@%%rax", 0xfedcba9876543210);
	FORM("4@%%eax", 0x76543210);
	FORM("2@%%ax", 0x3210);
	FORM("1@%%al", 0x10);
	FORM("1@%%ah", 0x32);
	FORM("-4@$-5", -5LL);
	FORM("8@$0x123456789", 0x123456789);
	FORM("8@(%%rbx)", 11);
	FORM("8@-8(%%rsi)", 33);
	FORM("4@12(%%rbx)", 0xfedcba98);
	FORM("-4@12(%%rbx)", 0xfffffffffedcba98);
	FORM("-1@15(%%rbx)", -2LL);
	FORM("8@(%%rbx,%%rcx,8)", 33);
	FORM("8@16(%%rbx,%%rcx,4)", 44);
	FORM("8@6(%%rbx,%%rcx)", 0xfedcba9876543210);
	FORM("8@words(%%rip)", 11);
	FORM("8@words+16(%%rip)", 33);
	FORM("8@24+words(%%rip)", 44);
	FORM("8@%%fs:per_thread@tpoff", per_thread);
#ifdef UNREADABLE
	FORM(UNREADABLE, 0);
#endif
}

/* clang-format off */
#define DEFINE_LEAF(name, padding) \
	static __attribute__((noinline)) uint64_t name(uint64_t pattern) \
	{ \
		uint64_t changed = 0; \
		\
		__asm__ __volatile__(".irp i,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16\n" \
				     "mov %1, -8*\\i(%%rsp)\n" \
				     ".endr\n" \
				     ".p2align 4\n" POINT("frame", "") padding "\n" \
				     ".irp i,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16\n" \
				     "xor %1, -8*\\i(%%rsp)\n" \
				     "or -8*\\i(%%rsp), %0\n" \
				     ".endr" \
				     : "+&r"(changed) \
				     : "r"(pattern) \
				     : "cc", "memory"); \
		return changed; \
	}
/* clang-format on */

/* Kernels have had a fast path for each of the longer nops. */
DEFINE_LEAF(with_nop1, "")
DEFINE_LEAF(with_nop5, ".byte 0x0f,0x1f,0x44,0,0")
DEFINE_LEAF(with_nop10, ".byte 0x66,0x2e,0x0f,0x1f,0x84,0,0,0,0,0")

int main(int argc, char **argv)
{
	uint64_t changed = 0;

	if (argc == 2 && !strcmp(argv[1], "forms"))
		pass_forms();
	for (uint64_t hit = argc == 3 ? strtoull(argv[2], NULL, 10) : 0; hit; hit--)
		changed |= with_nop1(~hit) | with_nop5(~hit) | with_nop10(~hit);
	return changed != 0;
}

#else

int main(void)
{
	return 1;
}

#endif
