#!/usr/bin/env bash
# Adds a built site to the folder that a host serves, keeping every earlier version.
#
#   scripts/publish.sh dist/site FOLDER
set -euo pipefail
site=${1:?name the built site} folder=${2:?name the folder to publish into}
version=$(ls "$site/v")

if [ -d "$folder/v/$version" ] && ! diff -qr "$site/v/$version" "$folder/v/$version" >/dev/null; then
  echo "v/$version is already published with other content, and links may be pinned to it. Build with another VERSION." >&2
  exit 1
fi

mkdir -p "$folder"
previous=$(cat "$folder/latest.txt" 2>/dev/null || true)
# The page goes last, so that it never names an asset that has yet to arrive.
cp -R "$site/v" "$site/assets" "$folder/"
cp -R "$site/." "$folder/"
echo "$version" >"$folder/latest.txt"

# An open tab or a cached page may still ask for the assets of the release before.
if [ -n "$previous" ] && [ "$previous" != "$version" ]; then
  for asset in "$folder"/assets/*; do
    name=${asset##*/}
    [ -e "$site/assets/$name" ] || [ -e "$folder/v/$previous/assets/$name" ] || rm "$asset"
  done
fi
