#!/bin/sh
# Makes the zstd streams that ask for a larger window than the limit. Made with zstd 1.5.4.
set -eu
cd "$(dirname "$0")"
plain=$(mktemp)
trap 'rm -f "$plain"' EXIT

# From a pipe, zstd does not know that the content is small.
echo 'main;work 7' | zstd --long=31 >window-small.zst

head -c 130M /dev/zero >"$plain"
zstd -c --long=31 "$plain" >window-near.zst

# The second list of numbers refers to the first, 130 MiB before it.
{ seq 500; head -c 130M /dev/zero; seq 500; } >"$plain"
zstd -c --long=31 "$plain" >window-far.zst
