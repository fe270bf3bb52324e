/* The argument shapes of probes.h, spelled in C, so that the table can define every probe. */
#ifndef PROFTRACE_SHAPES_H
#define PROFTRACE_SHAPES_H

/* What follows a probe's plain numbers. */
enum proftrace_tail {
	PROFTRACE_TAIL_NONE,
	PROFTRACE_TAIL_NAME,
	PROFTRACE_TAIL_LIST
};

/* D(..., parameters, arguments, argument count, tail, all arguments as five numbers) */
/* clang-format off */
#define PROFTRACE_SHAPE_none(D, ...) D(__VA_ARGS__, (void), (), 0, NONE, 0, 0, 0, 0, 0)
#define PROFTRACE_SHAPE_q(D, ...) D(__VA_ARGS__, (uint64_t a), (a), 1, NONE, a, 0, 0, 0, 0)
#define PROFTRACE_SHAPE_qq(D, ...) \
	D(__VA_ARGS__, (uint64_t a, uint64_t b), (a, b), 2, NONE, a, b, 0, 0, 0)
#define PROFTRACE_SHAPE_qu(D, ...) \
	D(__VA_ARGS__, (uint64_t a, uint32_t b), (a, b), 2, NONE, a, b, 0, 0, 0)
#define PROFTRACE_SHAPE_qqq(D, ...) \
	D(__VA_ARGS__, (uint64_t a, uint64_t b, uint64_t c), (a, b, c), 3, NONE, a, b, c, 0, 0)
#define PROFTRACE_SHAPE_quq(D, ...) \
	D(__VA_ARGS__, (uint64_t a, uint32_t b, uint64_t c), (a, b, c), 3, NONE, a, b, c, 0, 0)
#define PROFTRACE_SHAPE_uuu(D, ...) \
	D(__VA_ARGS__, (uint32_t a, uint32_t b, uint32_t c), (a, b, c), 3, NONE, a, b, c, 0, 0)
#define PROFTRACE_SHAPE_qqqq(D, ...) \
	D(__VA_ARGS__, (uint64_t a, uint64_t b, uint64_t c, uint64_t d), (a, b, c, d), 4, NONE, \
	  a, b, c, d, 0)
#define PROFTRACE_SHAPE_qquu(D, ...) \
	D(__VA_ARGS__, (uint64_t a, uint64_t b, uint32_t c, uint32_t d), (a, b, c, d), 4, NONE, \
	  a, b, c, d, 0)
#define PROFTRACE_SHAPE_qqqqq(D, ...) \
	D(__VA_ARGS__, (uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e), \
	  (a, b, c, d, e), 5, NONE, a, b, c, d, e)
#define PROFTRACE_SHAPE_s(D, ...) \
	D(__VA_ARGS__, (const char *a), (a), 1, NAME, PROFTRACE_ADDRESS(a), 0, 0, 0, 0)
#define PROFTRACE_SHAPE_us(D, ...) \
	D(__VA_ARGS__, (uint32_t a, const char *b), (a, b), 2, NAME, a, PROFTRACE_ADDRESS(b), 0, 0, 0)
#define PROFTRACE_SHAPE_qs(D, ...) \
	D(__VA_ARGS__, (uint64_t a, const char *b), (a, b), 2, NAME, a, PROFTRACE_ADDRESS(b), 0, 0, 0)
#define PROFTRACE_SHAPE_qlu(D, ...) \
	D(__VA_ARGS__, (uint64_t a, const uint64_t *b, uint32_t c), (a, b, c), 3, LIST, \
	  a, PROFTRACE_ADDRESS(b), c, 0, 0)
/* clang-format on */

#ifdef __cplusplus
#define PROFTRACE_ADDRESS(pointer) reinterpret_cast<uintptr_t>(pointer)
#else
#define PROFTRACE_ADDRESS(pointer) ((uintptr_t)(pointer))
#endif

/* The number of plain numbers among `count` arguments. */
#define PROFTRACE_NUMBERS(count, tail) ((count)-PROFTRACE_TAIL_##tail)

#endif
