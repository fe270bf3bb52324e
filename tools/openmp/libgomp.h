/* Moving a program that gcc built from libgomp, which reports nothing, to LLVM's libomp. */
#ifndef OPENMP_LIBGOMP_H
#define OPENMP_LIBGOMP_H

/* Call it when libomp starts, before it looks at the thread's CPU affinity. */
void libgomp_note_libomp_start(void);

#endif
