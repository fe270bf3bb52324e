/* Naming the functions at an address, inlined ones included. */
#ifndef CAPTURE_FRAMES_H
#define CAPTURE_FRAMES_H

#include <elfutils/libdwfl.h>

/* A line for each, innermost first: "name (file.c:12)". To be freed; NULL without memory. */
char *frames_describe(Dwfl *dwfl, Dwarf_Addr address);

#endif
