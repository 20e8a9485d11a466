#!/bin/sh
# Makes the page's examples in generated/ from sources/. It needs clang, opt, llvm-ar, wasi-libc with libc++, rustc and Julia.
set -eu
: "${CLANG:=clang-22}" "${OPT:=opt-22}" "${AR:=llvm-ar-22}" "${RUSTC:=rustc}" "${JULIA:=julia-1.12}"
cd "$(dirname "$0")/sources"
out=../generated
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

emit() { "$CLANG" --target=x86_64-linux-gnu -fdebug-compilation-dir=. -fno-discard-value-names -S -emit-llvm -o - "$@"; }

# -O2 as far as the point where clang splits coroutines, so that the frames are those of a real build.
before_split=$("$OPT" -passes='default<O2>' -print-pipeline-passes -disable-output /dev/null | sed 's/,coro-split.*/))/')
for name in server generator; do
	emit -std=c++20 -O2 -g -fno-exceptions -Xclang -disable-llvm-passes $name.cpp >"$scratch/$name.ll"
	"$OPT" -S -passes="$before_split,globaldce" <"$scratch/$name.ll" >$out/$name.ll
done

emit --target=wasm32-wasi -Wno-deprecated -isystem /usr/include/wasm32-wasi/c++/v1 -std=c++20 -O2 -fno-exceptions -Xclang -disable-llvm-passes fibonacci.cpp |
	"$OPT" -S -passes="$before_split,globaldce" >$out/fibonacci.ll
cp primes.ll $out

emit -O1 -gline-tables-only checksum.c >$out/checksum.ll
emit -O1 -gline-tables-only buffers.c >$out/buffers.ll
"$RUSTC" --crate-type=lib -O -C debuginfo=line-tables-only --remap-path-prefix="$PWD=." --emit=llvm-ir -o $out/histogram.ll histogram.rs
"$JULIA" --startup-file=no -e 'using InteractiveUtils
	include_string(Main, read("particles.jl", String), "particles.jl")
	code_llvm(stdout, simulate, (Float64, Float64, Int); raw=true, dump_module=true, optimize=false, debuginfo=:none)' >$out/particles.ll

for target in x86_64-linux-gnu aarch64-linux-gnu armv7a-linux-gnueabihf; do
	folder=$out/${target%%-*}
	mkdir -p "$folder"
	for source in greet.c tiny/*.c; do
		"$CLANG" --target=$target -Os -ffreestanding -fno-pic -fno-ident -fno-asynchronous-unwind-tables -fno-unwind-tables \
			-c "$source" -o "$scratch/$(basename "$source" .c).o"
	done
	mv "$scratch/greet.o" "$folder"
	rm -f "$folder/libtiny.a"
	"$AR" rcD "$folder/libtiny.a" "$scratch"/*.o
done
