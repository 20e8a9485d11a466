#!/bin/sh
# Compiles src into libc.a. The member "digest" lets a test notice an archive that is older than its source.
set -eu
here=$PWD
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export LC_ALL=C
cat build.sh src/* | sha256sum | cut -c1-64 >"$work/digest"
cd "$work"
clang-22 --target=wasm32-wasip1 -mcpu=lime1 -std=gnu17 -O2 -ffreestanding -nostdlibinc -fno-math-errno -ffp-contract=off -fno-ident \
  -Wall -Werror -c "$here"/src/*.c
rm -f "$here/libc.a"
llvm-ar-22 rcsD "$here/libc.a" ./*.o digest
