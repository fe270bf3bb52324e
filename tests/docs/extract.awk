# Turns a page into the shell script of its `sh` blocks. A block of another language whose first
# line is a comment with only a file name in it is saved under that name.

/^ *```/ && !inside {
	inside = 1
	language = $0
	sub(/^ *```/, "", language)
	indent = index($0, "`")
	first = NR + 1
	text = ""
	next
}

/^ *```/ {
	inside = 0
	if (language == "sh" || (full && language == "sh full")) {
		traces = text ~ /proftrace (trace )?(-[^-h]|--[^hv])/
		printf "begin_block %d %d\n%s", first, traces, text
	} else if (name) {
		printf "cat >%s <<'END_OF_BLOCK'\n%sEND_OF_BLOCK\n", name, text
	}
	name = ""
	next
}

inside {
	text = text substr($0, indent) "\n"
	if (NR == first && $1 ~ /^(\/\*|\/\/|#)$/ && $2 ~ /^[A-Za-z0-9_-]+\.[a-z]+$/ && NF <= 3)
		name = $2
}
