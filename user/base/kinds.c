#include "base/kinds.h"

#include "base/common.h"

const char *kinds_processor_name(uint64_t kind)
{
	static const char *const names[] = {
		"Thread", "GPU", "CPU", "Utility", "I/O", "Group", "Set", "OpenMP", "Python",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : "Processor";
}

const char *kinds_memory_name(uint64_t kind)
{
	static const char *const names[] = {
		"Memory",    "Global",	    "System", "Registered",  "Socket",
		"Zero-copy", "Framebuffer", "Disk",   "HDF5",	     "File",
		"L3",	     "L2",	    "L1",     "GPU managed", "GPU dynamic",
	};

	return names[kind < ARRAY_SIZE(names) ? kind : 0];
}
