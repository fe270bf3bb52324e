# Reads Legion's version and the names of its own tasks from its headers, for kinds.cc.

BEGIN {
	FS = "\""
}

/^#define LEGION_VERSION / {
	version = $2
}

/^#define LEGION_META_TASKS/, !/\\$/ {
	if (/__op__\(LG_/)
		names = names " \"" $2 "\","
}

END {
	print "#define BUILT_LEGION_VERSION \"" (names ? version : "") "\""
	print "#define BUILT_LEGION_META_TASKS" names
}
