#!/bin/bash
# usage: packages.sh DIR
# Builds libraries from Debian's source packages with clang-22 -O2, each to DIR/NAME.bc and DIR/NAME.ll, and
# lists them in DIR/cases.tsv. It fetches the sources that DIR/src lacks, for which apt needs a deb-src entry.
set -euo pipefail
shopt -s extglob
mkdir -p "${1:?usage: $0 DIR}/src"
cd "$1"
out=$PWD
printf 'name\trunnable\n' >cases.tsv

# package NAME enters the sources of a package.
package() {
  cd "$out/src"
  compgen -G "$1-*/" >/dev/null || apt-get -qq source "$1"
  cd "$1"-*/
}

# library NAME FLAGS SOURCE... compiles the sources and joins them.
library() {
  local name=$1 flags=$2 parts=() source
  shift 2
  printf '%s\tno\n' "$name" >>"$out/cases.tsv"
  [ ! -e "$out/$name.ll" ] || return 0
  for source; do
    # shellcheck disable=SC2086
    clang-22 -w -O2 -fPIC $flags -c -emit-llvm "$source" -o "$source.bc"
    parts+=("$source.bc")
  done
  llvm-link-22 "${parts[@]}" -o "$out/$name.bc"
  llvm-dis-22 "$out/$name.bc"
}

package libyaml
library libyaml '-Iinclude -DYAML_VERSION_STRING="0" -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=0 -DYAML_VERSION_PATCH=0' src/*.c
package mujs
library mujs '' one.c
package libpng1.6
cp scripts/pnglibconf.h.prebuilt pnglibconf.h
library libpng '' png!(test).c
package libuv1
library libuv '-Iinclude -Isrc -D_GNU_SOURCE' src/*.c \
  src/unix/{async,core,dl,epoll,fs,getaddrinfo,getnameinfo,linux-core,linux-inotify,loop,loop-watcher,pipe,poll,process,signal,stream,tcp,thread,tty,udp}.c
package jq
library jq '-D_GNU_SOURCE -DIEEE_8087' src/{bytecode,compile,execute,jv,jv_alloc,jv_aux,jv_dtoa,jv_parse,jv_print,jv_unicode,linker,util}.c
package leveldb
library leveldb '-I. -Iinclude -DLEVELDB_PLATFORM_POSIX' db/{db_impl,version_set,version_edit,log_reader,repair}.cc table/{block,table,table_builder}.cc
package re2
library re2 -I. re2/{compile,dfa,parse,prog,re2,regexp}.cc
package yaml-cpp
library yaml-cpp -Iinclude src/{emitter,node_data,parser,scanner,scantoken,singledocparser}.cpp
