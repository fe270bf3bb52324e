# shellcheck shell=bash
start "$BUILD/live/subject" hang >subject.out
wait_for_line subject.out '^ready'
