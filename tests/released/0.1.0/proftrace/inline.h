/* How the header's functions are declared: inlined when optimising, and silent when unused. */
#ifndef PROFTRACE_INLINE_H
#define PROFTRACE_INLINE_H

#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define PROFTRACE_API static inline __attribute__((always_inline, unused))
#elif defined(__GNUC__)
#define PROFTRACE_API static inline __attribute__((unused))
#else
#define PROFTRACE_API static inline
#endif

#endif
