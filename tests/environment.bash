# shellcheck shell=bash
# The variables that every test sees.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${BUILD:-build${SANITIZE:+/sanitize}}
[[ $BUILD == /* ]] || BUILD=$ROOT/$BUILD
export ROOT BUILD
export PROFTRACE=${PROFTRACE:-$BUILD/proftrace}
export PROFTRACE_CACHE=${PROFTRACE_CACHE:-/var/cache/proftrace}
export LEGION_PROF=${LEGION_PROF:-$PROFTRACE_CACHE/legion_prof-0.2603.0/bin/legion_prof}

# A sanitizer's finding must not pass for the status 1 that a test expects.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
# Under `sudo make test`, proftrace would act as a user who cannot enter the tests' folders.
unset SUDO_UID SUDO_GID SUDO_USER
