#!/usr/bin/env bash
# Builds libtownsfolk, static and shared, and installs it with its header, its pkg-config file and
# its CMake package.
#
#   crates/ffi/install.sh PREFIX
#
# PROFILE (release) and TARGET (this machine) are cargo's. DESTDIR stages the files elsewhere.
set -euo pipefail
[[ $# == 1 && $1 != -* ]] || { echo "usage: $0 PREFIX" >&2; exit 2; }
here=$(cd "$(dirname "$0")" && pwd)
root=${DESTDIR:-}$1
profile=${PROFILE:-release}
manifest=(--manifest-path "$here/Cargo.toml")
version=$(cargo pkgid "${manifest[@]}" | sed 's/.*[@#]//')
# Within a major version the ABI only grows.
abi=${version%%.*}

case ${TARGET:-$(rustc --print host-tuple)} in
*-apple-*)
    suffix=dylib shared=libtownsfolk.$abi.dylib name=-install_name,@rpath/$shared system="-liconv" ;;
*-linux-gnu*)
    suffix=so shared=libtownsfolk.so.$abi name=-soname,$shared system="-lpthread -ldl -lm" ;;
*)
    echo "error: this script knows Linux and macOS; for other systems see docs/c.md" >&2
    exit 1 ;;
esac

cargo rustc "${manifest[@]}" --profile "$profile" ${TARGET:+--target "$TARGET"} \
    --crate-type staticlib,cdylib -- -C "link-arg=-Wl,$name"
built=$(cargo metadata "${manifest[@]}" --no-deps --format-version 1 |
    sed 's/.*"target_directory":"\([^"]*\)".*/\1/')/${TARGET:-}/$([[ $profile == dev ]] && echo debug || echo "$profile")

mkdir -p "$root"/{include,lib/pkgconfig,lib/cmake/townsfolk}
install -m 644 "$here/include/townsfolk.h" "$root/include/"
install -m 644 "$built/libtownsfolk_ffi.a" "$root/lib/libtownsfolk.a"
install -m 755 "$built/libtownsfolk_ffi.$suffix" "$root/lib/$shared"
ln -sf "$shared" "$root/lib/libtownsfolk.$suffix"
fill() {
    sed "s/@VERSION@/$version/; s/@ABI@/$abi/; s/@SHARED@/$shared/; s/@SYSTEM@/$system/" \
        "$here/install/$1.in" >"$root/lib/$2/$1"
}
fill townsfolk.pc pkgconfig
fill townsfolk-config.cmake cmake/townsfolk
fill townsfolk-config-version.cmake cmake/townsfolk
echo "Installed townsfolk $version in $root."
