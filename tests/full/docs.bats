#!/usr/bin/env bats
# The manual's commands that need Legate or Slurm.

load ../helpers
load ../docs/helpers

@test "every command of the pages with full blocks works" {
	local page
	need_root
	need "$BUILD/realm/stencil" "$PROFTRACE_CACHE"/{legate-26.6.1,slurm-1}/.complete
	run -0 grep -l '^```sh full$' "$ROOT"/docs/*.md
	for page in "${lines[@]}"; do
		FULL=1 run_page "${page#"$ROOT"/}" "$page"
	done
}
